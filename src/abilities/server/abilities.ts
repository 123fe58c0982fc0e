import { show } from "../../core/errors.ts";
import type { Server, Unsubscribe } from "../../index.ts";
import { Abilities } from "../abilities.ts";
import type { Vocabulary } from "../names.ts";
import type { AbilitySystem } from "../system.ts";
import type { ServerActor } from "./actor.ts";
import { type ProposedHit, ServerArena, type ServerRefusal } from "./arena.ts";

/** A server's abilities. */
export class ServerAbilities<V extends Vocabulary = Vocabulary> extends Abilities<V, ServerActor<V>> {
  /** @internal */
  readonly arena: ServerArena;

  /** @internal */
  constructor(server: Server, system: AbilitySystem) {
    super();
    this.arena = new ServerArena(server, system);
  }

  override find(entity: { readonly id: number } | undefined): ServerActor<V> | undefined {
    const { actors, server } = this.arena;
    // A game's `onSpawn` handler can run before the kit's own.
    const spawned =
      entity === undefined || actors.get(entity.id)?.runner !== undefined ? undefined : server.get(entity.id);
    if (spawned && [...this.arena.system.catalogue.actorTypes].some((type) => spawned.is(type)))
      this.arena.add(spawned);
    return super.find(entity);
  }

  /** Adds a check for every hit, an AI's too. It returns a reason to refuse it, or `undefined`. */
  addRule(rule: (hit: ProposedHit<ServerActor<V>>) => string | undefined): Unsubscribe {
    return this.arena.rules.add("rule", (hit) => {
      const reason = rule(hit as never);
      if (reason === undefined || typeof reason === "string") return reason;
      throw new TypeError(`addRule: return a reason to refuse the hit or undefined to allow it, not ${show(reason)}`);
    });
  }

  /** Called for each activation, claim, hit or input that a client is refused. */
  onRefusal(handler: (refusal: ServerRefusal) => unknown): Unsubscribe {
    return this.arena.refusalHandlers.add("refusal", handler);
  }
}

/** Runs a system's actors on a server, starting with those already there. */
export function serveAbilities<V extends Vocabulary, Data>(
  server: Server<Data>,
  system: AbilitySystem<V>,
): ServerAbilities<V> {
  return new ServerAbilities(server as Server, system as AbilitySystem<never>);
}
