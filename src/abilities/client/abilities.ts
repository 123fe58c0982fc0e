import type { Client, ClientEntity, Unsubscribe } from "../../index.ts";
import { Abilities } from "../abilities.ts";
import type { Actor } from "../actor.ts";
import type { Cue, Occasion, Vocabulary } from "../names.ts";
import type { AbilitySystem } from "../system.ts";
import { ClientArena, type PredictAbilitiesOptions, type Refusal } from "./arena.ts";

export type ClientActor<V extends Vocabulary = Vocabulary> = Actor<V, ClientEntity>;

const followed = new WeakSet<Client>();

/** A client's abilities. */
export class ClientAbilities<V extends Vocabulary = Vocabulary> extends Abilities<V, ClientActor<V>> {
  /** @internal */
  readonly arena: ClientArena;

  /** @internal */
  constructor(client: Client, system: AbilitySystem, options: PredictAbilitiesOptions) {
    super();
    if (followed.has(client)) throw new Error("This client already has its abilities. Call predictAbilities once");
    followed.add(client);
    this.arena = new ClientArena(client, system, options);
  }

  /** The actor that this client plays: its view target if it owns that, or else the first that it owns. */
  get own(): ClientActor<V> | undefined {
    const { played, presences, client } = this.arena;
    // A recording plays nobody, but its HUD is still that of whoever was recorded.
    const seated = client.isPlayback ? [...presences.values()].filter(({ actor }) => actor.entity.owned) : [...played];
    const owned = seated.map(({ actor }) => actor as ClientActor<V>);
    return owned.find(({ entity }) => entity === client.viewTarget) ?? owned[0];
  }

  override find(entity: { readonly id: number } | undefined): ClientActor<V> | undefined {
    const { actors, client, system } = this.arena;
    // A game's `onEnter` handler can run before the kit's own.
    const entered = entity === undefined || actors.has(entity.id) ? undefined : client.get(entity.id);
    if (entered && [...system.catalogue.actorTypes].some((type) => entered.is(type))) this.arena.add(entered);
    return super.find(entity);
  }

  /** Plays a cue. A function that it returns is called when a lasting cue ends, or a predicted one is rolled back. */
  onCue(cue: Cue, handler: (occasion: Occasion<ClientActor<V>>) => unknown): Unsubscribe {
    const { arena } = this;
    const unsubscribe = arena.cueHandlers.add(cue, handler as never);
    arena.batch(() => {
      for (const { lastingCues } of arena.presences.values()) lastingCues.update();
    });
    return unsubscribe;
  }

  /** Called when the server has refused something, once the prediction has been rolled back. */
  onRefusal(handler: (refusal: Refusal<ClientActor<V>>) => unknown): Unsubscribe {
    return this.arena.refusalHandlers.add("refusal", handler as never);
  }
}

/** Follows a system's actors on a client, and runs the abilities of those that it owns from each `client.frame()`. */
export function predictAbilities<V extends Vocabulary>(
  client: Client,
  system: AbilitySystem<V>,
  options: PredictAbilitiesOptions<ClientActor<V>> = {},
): ClientAbilities<V> {
  return new ClientAbilities(client, system as AbilitySystem<never>, options as PredictAbilitiesOptions);
}
