import {
  type Client,
  type ClientEntity,
  type Crossing,
  type EntityDefinition,
  geometry,
  type Server,
  type Vec2,
  type Vec3,
} from "../../index.ts";
import type { Ability } from "../ability.ts";
import type { Actor, Aim, AnyEntity } from "../actor.ts";
import { Arena, sent } from "../arena.ts";
import type { Cause } from "../cause.ts";
import { OWNER_FIELDS } from "../fields.ts";
import { Handlers } from "../handlers.ts";
import { type Host, hosts } from "../hosts.ts";
import type { Notice, Order, SentCue } from "../messages.ts";
import { Cue, type Occasion, TargetKind } from "../names.ts";
import type { HitRefusal, StartRefusal } from "../refusals.ts";
import type { Hit } from "../swing.ts";
import type { AbilitySystem } from "../system.ts";
import { Outbox } from "./outbox.ts";
import { Presence } from "./presence.ts";
import { Recent } from "./recent.ts";

export interface PredictAbilitiesOptions<A = Actor> {
  /** Where the player aims now (default: the way that the actor faces). */
  readonly aim?: (actor: A) => Aim | undefined;
  /** The server, if it is in this process. `connectLocal` gives it by itself. */
  readonly host?: Server;
}

export interface Refusal<A = Actor> {
  readonly actor: A;
  readonly ability: Ability;
  /** One of the kit's, or what a game's rule returned. */
  readonly reason: StartRefusal | HitRefusal | (string & Record<never, never>);
  /** The one hit that was refused. Without it, the ability has been cancelled. */
  readonly hit: Hit | undefined;
}

export type CueHandler = (occasion: Occasion) => unknown;

/** A step that is older than this, as after a stall, is not the present any more. */
const STALE_STEP_SECONDS = 0.25;
/** How far an entity can be drawn from its newest position. */
const DRAWN_AWAY_METRES = 25;

export class ClientArena extends Arena {
  readonly isServer = false;
  readonly client: Client;
  readonly options: PredictAbilitiesOptions;
  readonly outbox: Outbox;
  readonly presences = new Map<number, Presence>();
  readonly played = new Set<Presence>();
  /** Owned ones that came before the welcome, which has the tick rate that their state is read with. */
  readonly early = new Set<Presence>();
  readonly cueHandlers = new Handlers<Cue, CueHandler>();
  readonly refusalHandlers = new Handlers<"refusal", (refusal: Refusal) => unknown>();
  private readonly playedCues = new Recent<number, true>();
  private readonly undos = new Recent<() => unknown, Cause>();

  constructor(client: Client, system: AbilitySystem, options: PredictAbilitiesOptions) {
    super(system, client);
    const { AbilityNotice, AbilityCue } = system.messages;
    const watched = [
      ...OWNER_FIELDS,
      "abilityShown",
      ...system.attributes.flatMap(({ field, baseField, isSecret }) => (isSecret ? [field] : [field, baseField])),
    ];
    this.client = client;
    this.options = options;
    this.outbox = new Outbox(client, system.messages);
    for (const type of system.catalogue.actorTypes) {
      client.onEnter(type, (entity) => this.add(entity));
      client.onLeave(type, (entity) => this.remove(entity));
      for (const field of watched)
        client.onChange(type, field as never, ({ id }) => this.batch(() => this.presences.get(id)?.refresh()));
    }
    client.onEvent(AbilityNotice, (payload) => {
      const notice = payload as Notice;
      this.seatEarly();
      this.batch(() => this.presences.get(notice.actor)?.predictor?.hear(notice));
    });
    client.onEvent(AbilityCue, (payload) => {
      const cue = payload as Omit<SentCue, "occasion"> & { occasion: Parameters<typeof sent>[0] };
      this.batch(() => this.hearCue({ ...cue, occasion: sent(cue.occasion) }));
    });
    client.onCross((crossing) => this.cross(crossing));
    client.onConnect(() => this.seatEarly());
    client.onBack(() => this.seatEarly());
    client.onReset(() => this.outbox.restart());
    client.onFrame(() => this.update());
  }

  get tickRate(): number {
    return this.client.tickRate;
  }

  get host(): Host | undefined {
    const server = this.options.host ?? (this.client as { localServer?: Server }).localServer;
    return server && hosts.get(server);
  }

  get actionTick(): number {
    const { actionTime, serverTime, tickRate } = this.client;
    return Math.round(Math.max(actionTime, serverTime - STALE_STEP_SECONDS) * tickRate);
  }

  /** The player's own is drawn at once, and those of others as their state and their cues arrive. */
  drawnTime(actor: Actor): number {
    const { client } = this;
    const arriving = client.shownTime + client.interpolationDelaySeconds;
    return this.presences.get(actor.id)?.drawnTime ?? arriving;
  }

  seen(entity: AnyEntity, field: string): unknown {
    return entity.alive ? this.client.interpolate(entity, field as never) : Reflect.get(entity, field);
  }

  near(types: readonly EntityDefinition[], centre: Vec3, radius: number): AnyEntity[] {
    return types.flatMap((type) => {
      const { position = "" } = this.client.game.outline(type);
      return this.client.query(type).filter((entity) => {
        const place = Reflect.get(entity, position) as Vec2 | Vec3 | undefined;
        return (
          place &&
          geometry.lengthOf(geometry.minus(geometry.toWorldPoint(place, position), centre)) <=
            radius + DRAWN_AWAY_METRES
        );
      });
    });
  }

  playCue(cue: Cue, occasion: Occasion): void {
    if (this.scope?.isShared && !this.isFirstPlay(this.cueKey(cue, occasion) as number)) return;
    this.play(cue, occasion);
  }

  hearCue({ cue: name, occasion, near, predicted }: SentCue): void {
    const cue = this.system.catalogue.find(name, Cue);
    if (cue && (predicted?.peer !== this.client.peerId || this.isFirstPlay(predicted.key)))
      this.play(cue, this.received(occasion), near);
  }

  keepUndo(cause: Cause | undefined, result: unknown): void {
    if (cause !== undefined && typeof result === "function") this.undos.set(() => result(), cause);
  }

  /** Calls what handlers returned for all that followed from `refused`. */
  undo(refused: Cause): void {
    const undos = [...this.undos].filter(([, cause]) => cause.comesFrom(refused)).map(([undo]) => undo);
    for (const undo of undos) this.undos.delete(undo);
    this.tell(undos.reverse());
  }

  /** Starts following an entity, if it is an actor and that has not been done yet. */
  add(entity: ClientEntity): void {
    if (this.presences.has(entity.id) || !entity.alive) return;
    const presence = new Presence(this, entity);
    this.presences.set(entity.id, presence);
    this.actors.set(entity.id, presence.actor);
    this.batch(() => this.unsettle(presence));
  }

  private remove(entity: ClientEntity): void {
    const presence = this.presences.get(entity.id);
    if (presence?.actor.entity !== entity) return;
    this.presences.delete(entity.id);
    this.actors.delete(entity.id);
    this.batch(() => presence.leave());
  }

  /** Files the actors under their new ids, and has the orders that are sent again name those. */
  private cross({ idNow, revise }: Crossing): void {
    const { system, scenery, presences, actors } = this;
    const renamed = (order: Order): Order => {
      const hits = order.claim?.hits.map((hit) => {
        const kind = system.catalogue.find(hit.kind, TargetKind);
        return kind === undefined || scenery.kinds.get(kind)?.idsAreEntities ? { ...hit, id: idNow(hit.id) } : hit;
      });
      return { ...order, actor: idNow(order.actor), claim: order.claim && hits && { ...order.claim, hits } };
    };
    revise(system.messages.AbilityOrder, (payload) => ({ order: renamed((payload as { order: Order }).order) }));
    this.outbox.forgetRecent();
    const all = [...presences.values()];
    presences.clear();
    actors.clear();
    for (const presence of all.filter(({ actor }) => actor.entity.alive)) {
      presences.set(presence.actor.id, presence);
      actors.set(presence.actor.id, presence.actor);
    }
    for (const presence of all) if (!presence.actor.entity.alive) this.batch(() => presence.leave());
  }

  private seatEarly(): void {
    const early = [...this.early];
    this.early.clear();
    for (const presence of early) this.batch(() => presence.refresh());
  }

  private update(): void {
    if (this.played.size === 0) return;
    this.batch(() => {
      for (const presence of this.played) presence.update();
      this.outbox.repeat(this.actionTick);
    });
  }

  private play(cue: Cue, occasion: Occasion, near?: Vec3): void {
    const about = occasion.target ?? occasion.instigator;
    const point = occasion.point ?? (about && this.scenery.centreOf(about.entity)) ?? near;
    this.tellUndoably(this.cueHandlers.of(cue), { ...occasion, point });
  }

  private isFirstPlay(key: number): boolean {
    return !this.playedCues.has(key) && Boolean(this.playedCues.set(key, true));
  }
}
