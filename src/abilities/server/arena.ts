import { setting } from "../../core/errors.ts";
import type { Counter, Entity, EntityDefinition, Peer, Server, Vec3 } from "../../index.ts";
import type { Ability } from "../ability.ts";
import type { Actor, AnyEntity } from "../actor.ts";
import type { Dose } from "../applying.ts";
import { Arena, sent } from "../arena.ts";
import type { Effect } from "../effect.ts";
import { Handlers } from "../handlers.ts";
import { type Host, hosts } from "../hosts.ts";
import { LONGEST_REASON, type Order } from "../messages.ts";
import type { Cue, Occasion } from "../names.ts";
import { HIT_REFUSALS, type HitRefusal, START_REFUSALS, type StartRefusal } from "../refusals.ts";
import type { Player, Run } from "../run.ts";
import type { Hit } from "../swing.ts";
import type { AbilitySystem } from "../system.ts";
import { Abroad, referring } from "./abroad.ts";
import { ServerActor } from "./actor.ts";
import { type Due, Orders } from "./orders.ts";
import { type Bookmark, MEMORY_SECONDS, ServerRunner } from "./runner.ts";

/** A hit that has passed the kit's own checks. */
export interface ProposedHit<A = Actor> {
  readonly attacker: A;
  readonly ability: Ability;
  readonly level: number;
  readonly target: A | undefined;
  readonly hit: Hit;
}

export interface ServerRefusal {
  readonly peer: Peer;
  readonly what: "activation" | "hit" | "input";
  readonly reason: string;
}

/** An order that was lost twice comes about this many round trips late. */
const RESEND_ROUND_TRIPS = 3;

export class ServerArena extends Arena implements Host {
  readonly isServer = true;
  readonly server: Server;
  readonly rules = new Handlers<"rule", (hit: ProposedHit) => string | undefined>();
  readonly refusalHandlers = new Handlers<"refusal", (refusal: ServerRefusal) => unknown>();
  /** The actors of players, whose paths are kept. */
  readonly played = new Set<ServerRunner>();
  readonly abroad: Abroad;
  readonly confirmedHits: Counter;
  private readonly refusedHits: Readonly<Record<HitRefusal, Counter>>;
  private readonly refusedStarts: Readonly<Record<StartRefusal, Counter>>;
  private readonly orders = new Map<Peer, Orders>();
  /** Those that got orders in this tick. They catch up after the last, so that late ones still act in their order. */
  private readonly behind = new Set<ServerRunner>();
  /** Of those that are arriving from another zone. */
  private readonly bookmarks = new WeakMap<Entity, Bookmark>();
  private readonly latenessSeconds: number;

  constructor(server: Server, system: AbilitySystem) {
    super(system, server);
    const { monitor } = server;
    const { AbilityOrder, AbilityRepeats } = system.messages;
    if (hosts.has(server)) throw new Error("This server already has its abilities. Call serveAbilities once");
    this.server = server;
    this.latenessSeconds = setting("latenessSeconds", system.options.latenessSeconds, 0.35, 0, MEMORY_SECONDS);
    this.confirmedHits = monitor.counter("confirmed_hits", "Hits that clients claimed and the server accepted");
    this.refusedHits = monitor.counterBy("refused_hits", "Claimed hits that were refused", "reason", HIT_REFUSALS);
    this.refusedStarts = monitor.counterBy(
      "refused_activations",
      "Abilities that clients were refused",
      "reason",
      START_REFUSALS,
    );
    server.onCommand(AbilityOrder, (peer, payload) =>
      this.ordersOf(peer).receive((payload as { order: Order }).order, false),
    );
    server.onCommand(AbilityRepeats, (peer, payload) => {
      for (const order of (payload as { orders: Order[] }).orders) this.ordersOf(peer).receive(order, true);
    });
    server.onTick(() => this.played.size > 0 && this.batch(() => this.tick()));
    server.onAway((peer) => this.abandon(peer));
    this.abroad = new Abroad(this);
    server.carry("abilities", {
      pack: ({ id }) => this.runnerOf(id)?.bookmark,
      unpack: (entity, bookmark) => this.bookmarks.set(entity, bookmark),
      isBusy: ({ id }) => {
        const runner = this.runnerOf(id);
        const hasOrders = runner?.peer !== undefined && this.orders.get(runner.peer)?.isIdle === false;
        return hasOrders || (runner?.runs.length ?? 0) > 0;
      },
    });
    server.onDepart((peer) => {
      this.orders.get(peer)?.stop();
      this.orders.delete(peer);
    });
    for (const type of system.catalogue.actorTypes) {
      // Here an error is thrown, and not just reported, so that a save which cannot be read stops the server from starting.
      for (const entity of server.query(type)) this.add(entity);
      for (const copies of [false, "only"] as const) {
        server.onSpawn(type, (entity) => this.add(entity), { copies });
        server.onDespawn(type, (entity) => this.remove(entity), { copies });
      }
    }
    hosts.set(server, this);
  }

  get tickRate(): number {
    return this.server.settings.tickRate;
  }

  drawnTime(): number {
    return this.server.time;
  }

  seen(entity: AnyEntity, field: string): unknown {
    return Reflect.get(entity, field);
  }

  near(types: readonly EntityDefinition[], near: Vec3, radius: number): AnyEntity[] {
    return this.server.query(types, { near, radius, copies: true });
  }

  keepUndo(): void {}

  override forward(effect: Effect, dose: Dose, occasion: Occasion & { readonly target: Actor }): void {
    this.abroad.apply(effect, dose, occasion);
  }

  playCue(cue: Cue, occasion: Occasion): void {
    const { server, scope } = this;
    const { AbilityCue } = this.system.messages;
    const player = scope?.run.player;
    const peer = scope && (scope.isShared || player) ? (scope.run.runner as ServerRunner).peer : undefined;
    const predicted = peer && { peer: peer.id, key: this.cueKey(cue, occasion) as number };
    const payload = { cue: cue.name, occasion: referring(occasion), predicted, near: undefined as Vec3 | undefined };
    player?.hear({ cue: { ...payload, occasion: sent(occasion) } });
    if (scope?.run.ability.policy === "local-only") return;
    const about = occasion.target?.entity.alive ? occasion.target : occasion.instigator;
    const source = about?.entity.alive ? (about.entity as Entity) : undefined;
    const at = occasion.point ?? (source && this.scenery.poseOf(source)?.position);
    if (occasion.point === undefined) payload.near = at;
    if (at !== undefined) server.emit(AbilityCue, payload, { at, source });
    else if (source !== undefined) server.sendToViewers(source, AbilityCue, payload);
  }

  /** Starts running an entity's abilities, if it is an actor and they are not running yet. A copy is only read. */
  add(entity: Entity): void {
    const known = this.actors.get(entity.id);
    if (!entity.alive || known?.runner !== undefined) return;
    const actor = known ?? new ServerActor(this, entity);
    const runner = entity.isCopy ? undefined : new ServerRunner(this, actor, this.bookmarks.get(entity));
    this.actors.set(entity.id, actor);
    if (runner === undefined) return;
    this.bookmarks.delete(entity);
    this.batch(() => this.unsettle(runner));
  }

  seat(actorId: number, peerId: number, player: Player | undefined): ServerRunner | undefined {
    const runner = this.runnerOf(actorId);
    if (runner === undefined || (player !== undefined && runner.peer?.id !== peerId)) return undefined;
    if (player === undefined) runner.abandon(false);
    runner.checkPlayer();
    runner.host = player;
    return runner;
  }

  /** How far back a peer may date an order. */
  latenessTicks(peer: Peer | undefined): number {
    const seconds = this.latenessSeconds + (RESEND_ROUND_TRIPS * (peer?.roundTripMs ?? 0)) / 1000;
    return this.ticksOf(Math.min(MEMORY_SECONDS, seconds));
  }

  /** How much of an order's lateness is made up at once. */
  get forgivenTicks(): number {
    return this.ticksOf(this.latenessSeconds);
  }

  heldTicks(peer: Peer | undefined): number {
    return (peer && this.orders.get(peer)?.heldTicks) ?? 0;
  }

  obey(peer: Peer, order: Due): void {
    const runner = this.runnerOf(order.actor);
    if (runner?.peer !== peer) {
      this.refuse(peer, order, "not-yours");
      return;
    }
    this.behind.add(runner);
    runner.checkPlayer();
    runner.obey(peer, order);
  }

  /** Tells a client that its order, or one hit of that, is refused. */
  refuse(peer: Peer, order: Order, reason: string, hit?: number): void {
    const what = order.verb === "activate" ? "activation" : order.claim ? "hit" : "input";
    const hitReason = HIT_REFUSALS.find((known) => known === reason) ?? "rule";
    if (what === "activation") this.refusedStarts[reason as StartRefusal].add();
    if (what === "hit")
      this.refusedHits[hitReason].add(hit === undefined ? Math.max(1, order.claim?.hits.length ?? 0) : 1);
    const refused = { order: order.number, hit, reason: reason.slice(0, LONGEST_REASON) };
    peer.send(this.system.messages.AbilityNotice, { actor: order.actor, refused });
    this.tell(this.refusalHandlers.of("refusal"), { peer, what, reason });
  }

  objectionTo(attacker: Actor, { ability, level }: Run, hit: Hit): string | undefined {
    for (const rule of this.rules.of("rule")) {
      // A rule that throws refuses the hit.
      const verdict = this.attempt(() => ({ reason: rule({ attacker, ability, level, target: hit.actor, hit }) }));
      const reason = verdict === undefined ? "rule" : verdict.reason;
      if (reason !== undefined) return reason;
    }
    return undefined;
  }

  private runnerOf(actorId: number): ServerRunner | undefined {
    return this.actors.get(actorId)?.runner as ServerRunner | undefined;
  }

  /** For one that has despawned, or has changed zones. */
  private remove({ id, alive, isCopy }: Entity): void {
    const runner = this.runnerOf(id);
    if (!alive) this.actors.delete(id);
    if (runner === undefined || (alive && !isCopy)) return;
    this.played.delete(runner);
    this.behind.delete(runner);
    try {
      this.batch(() => {
        runner.abandon(true);
        this.unsettle(runner);
      });
    } finally {
      if (alive) runner.actor.runner = undefined;
    }
  }

  private ordersOf(peer: Peer): Orders {
    const orders = this.orders.get(peer) ?? new Orders(this, peer);
    this.orders.set(peer, orders);
    return orders;
  }

  private abandon(peer: Peer): void {
    for (const runner of [...this.played]) if (runner.peer === peer) runner.abandon(false);
  }

  private tick(): void {
    for (const runner of this.behind) runner.catchUp();
    this.behind.clear();
    for (const runner of this.played) {
      runner.checkPlayer();
      if (runner.peer === undefined) this.played.delete(runner);
      else runner.notePlace();
    }
  }
}
