import { Ability } from "../ability.ts";
import { Cause } from "../cause.ts";
import { type ActorEntity, readSheet } from "../fields.ts";
import type { Notice, Order } from "../messages.ts";
import type { Occasion } from "../names.ts";
import type { StartRefusal } from "../refusals.ts";
import type { Answer, Run } from "../run.ts";
import { type Change, Runner } from "../runner.ts";
import { claimOf, type Hit, type Shot, type Swing } from "../swing.ts";
import type { ClientArena } from "./arena.ts";
import type { Presence } from "./presence.ts";
import { Recent } from "./recent.ts";

/** A change that the server's state does not have yet. */
interface Predicted {
  readonly change: Change;
  readonly cause: Cause | undefined;
  /** The server has made it, or never will, once it has got past this order and this tick. */
  readonly order: number;
  readonly tick: number;
  /** Set for what a local-only ability did, which no server confirms. */
  readonly localRun: Run | undefined;
}

/** What an order led to. */
interface Sent {
  readonly ability: Ability;
  readonly cause: Cause;
  readonly hits: { readonly cause: Cause; readonly hit: Hit }[];
}

/** What fell due in a slow frame is dated at most this far back. */
const BACKDATE_SECONDS = 0.1;
/** A prediction that has waited this much longer than a round trip asks the server how far it has got. */
const SYNC_SECONDS = 0.5;

/** One actor on the client that owns it: the server's state, with what it has predicted since on top. */
export class ClientRunner extends Runner {
  declare readonly arena: ClientArena;
  private predicted: Predicted[] = [];
  private readonly sent = new Recent<number, Sent>();
  private readonly startedIds = new Recent<number, true>();
  private readonly local = new Cause(0, undefined, 0);
  private readonly entity: ActorEntity;
  private readonly presence: Presence;
  private syncedTick = -Infinity;

  constructor(arena: ClientArena, presence: Presence) {
    const entity = presence.actor.entity as unknown as ActorEntity;
    super(arena, presence.actor, readSheet(arena, entity));
    this.entity = entity;
    this.presence = presence;
  }

  get clock(): number {
    return this.presence.tick;
  }

  /** Starts again from the server's newest state. */
  rebuild(): void {
    const { arena, entity } = this;
    const { peer, order, tick } = entity.abilityAck ?? { peer: 0, order: 0, tick: 0 };
    const acked = peer === arena.client.peerId ? order : 0;
    arena.outbox.acknowledge(acked);
    const isOpen = (each: Predicted): boolean =>
      each.localRun ? this.stillMatters(each.localRun) : each.order > acked || each.tick > tick;
    this.predicted = this.predicted.filter(isOpen);
    this.sheet = readSheet(arena, entity);
    for (const { change, tick: at } of this.predicted) change(this.sheet, at);
    arena.unsettle(this);
  }

  /** Called each frame. */
  update(): void {
    const { arena, clock } = this;
    this.advance(clock);
    const overdueTick = clock - arena.ticksOf(SYNC_SECONDS + arena.client.roundTripMs / 1000);
    if (this.syncedTick > overdueTick || !this.predicted.some(({ tick }) => tick < overdueTick)) return;
    this.syncedTick = clock;
    this.rebuild();
    const isOverdue = this.predicted.some(({ tick, localRun }) => !localRun && tick < overdueTick);
    if (isOverdue && !arena.client.away) this.send({ verb: "sync" });
  }

  hear({ started, resumed, ended, refused }: Notice): void {
    const { arena } = this;
    const about = started ?? resumed ?? ended;
    if (about !== undefined) this.presence.reach(about.tick);
    this.advance(this.clock);
    const run = this.runs.find(({ id }) => id === about?.run);
    const ability = arena.system.catalogue.find(started?.ability, Ability);
    if (started && ability && !this.startedIds.has(started.run)) {
      const { run: id, level, tick } = started;
      const settings = { id, ability, level, parent: undefined, order: 0, occasion: arena.received(started.occasion) };
      this.at(tick, () => this.start({ ...settings, role: "predicting", player: this.presence, isServerLed: true }));
    }
    if (resumed && run?.pause?.event && run.pause.number === resumed.wait) {
      run.isServerLed = true;
      this.step(run, resumed.tick, resumed.occasion && { isYes: true, occasion: arena.received(resumed.occasion) });
    }
    if (ended && run) {
      run.isBereft = true;
      this.at(ended.tick, () => this.cancel(run));
    }
    if (refused) this.rollBack(refused);
    this.advance(this.clock);
  }

  launch(ability: Ability, level: number, occasion: Occasion): "started" | StartRefusal {
    const scope = this.arena.scopeOf(this);
    const isPredicted = ability.policy === "local-predicted" && scope?.isShared === true;
    if (scope === undefined || !(isPredicted || ability.policy === "local-only")) return "policy";
    const obstacle = this.obstacleTo(ability, level);
    if (obstacle !== undefined) return obstacle;
    const heritage = this.heritage(scope, ability, occasion);
    this.startedIds.set(heritage.id, true);
    return this.start({
      ...heritage,
      ability,
      level,
      occasion,
      role: isPredicted ? "predicting" : "alone",
      player: this.presence,
    });
  }

  decide(run: Run, wait: number, answer: Answer): Answer {
    if (run.role !== "predicting") return answer;
    const { arena } = this;
    const isServers = run.swing?.options.tracedBy === "server";
    const shot = answer.shot && (isServers ? { ...answer.shot, hits: [] } : answer.shot);
    const earliest = this.clock - (run.isServerLed ? 0 : arena.ticksOf(BACKDATE_SECONDS));
    run.tick = arena.outbox.date(Math.max(run.tick, earliest));
    this.cursor = run.tick;
    const claim = shot && claimOf(shot, arena.client.shownTime);
    run.order = this.send({ verb: answer.isYes ? "yes" : "no", run: run.id, wait, claim });
    this.sent.set(run.order, { ability: run.ability, cause: run, hits: [] });
    return { ...answer, shot };
  }

  trace(swing: Swing): Shot {
    return this.presence.trace(swing);
  }

  override noteHit(cause: Cause, hit: Hit): void {
    if (this.arena.scope?.isShared) this.sent.get(cause.order)?.hits.push({ cause, hit });
  }

  settle(): void {
    this.interrupt();
    this.presence.settle();
  }

  protected begin(ability: Ability): "started" | StartRefusal {
    const obstacle = this.obstacleToInput(ability);
    if (obstacle !== undefined) return obstacle;
    const settings = { ability, level: this.sheet.levels.get(ability) as number, occasion: {}, parent: undefined };
    const played = { ...settings, player: this.presence, isServerLed: false };
    if (ability.policy === "local-only")
      return this.start({ ...played, id: this.local.idFor(""), order: 0, role: "alone" });
    const number = this.send({ verb: "activate", ability: ability.name });
    const parent = new Cause(number, undefined, number);
    this.sent.set(number, { ability, cause: parent, hits: [] });
    if (ability.policy !== "local-predicted") return "started";
    return this.start({ ...played, id: number, parent, order: number, role: "predicting" });
  }

  protected record(change: Change): void {
    const scope = this.arena.scopeOf(this);
    const localRun = scope?.run.role === "alone" ? scope.run : undefined;
    const order = Math.max(scope?.cause.order ?? 0, scope?.run.order ?? 0);
    this.predicted.push({ change, cause: scope?.cause, order, tick: this.now, localRun });
    change(this.sheet, this.now);
  }

  protected override noteWithdrawn(run: Run): void {
    run.order = this.sendCancel(run) ?? run.order;
  }

  /** What cancelled it here may never happen on the server, whose twin would then wait for ever. */
  protected override noteEnded(run: Run, isCancelled: boolean): void {
    if (isCancelled) this.sendCancel(run);
  }

  private sendCancel(run: Run): number | undefined {
    if (run.role !== "predicting" || run.isBereft || this.entity.abilityAck === undefined || !this.entity.alive)
      return undefined;
    run.isBereft = true;
    return this.send({ verb: "cancel", run: run.id });
  }

  private send(order: Omit<Order, "number" | "actor" | "tick">): number {
    const { outbox } = this.arena;
    return outbox.send({ ...order, actor: this.actor.id, tick: outbox.date(this.now) });
  }

  /** Takes back an order or one of its hits, with all that followed from it. */
  private rollBack({ order, hit: index, reason }: NonNullable<Notice["refused"]>): void {
    const sent = this.sent.get(order);
    if (sent === undefined) return;
    const claimed = index === undefined ? undefined : sent.hits[index];
    const cause = index === undefined ? sent.cause : claimed?.cause;
    if (cause !== undefined) {
      this.cancel(cause);
      this.predicted = this.predicted.filter((each) => !each.cause?.comesFrom(cause));
      this.rebuild();
      this.arena.undo(cause);
    }
    const refusal = { actor: this.actor, ability: sent.ability, reason, hit: claimed?.hit };
    this.arena.tell(this.arena.refusalHandlers.of("refusal"), refusal);
  }

  private stillMatters(run: Run): boolean {
    const { sheet, lasting, now } = this;
    return (
      !run.isOver || (sheet.readyTicks.get(run.ability) ?? 0) > now || lasting.some(({ holder }) => holder === run.id)
    );
  }
}
