import { type Entity, hashText, type Peer, type Unsubscribe } from "../../index.ts";
import { Ability } from "../ability.ts";
import type { Actor, Aim } from "../actor.ts";
import { type Arena, sent } from "../arena.ts";
import { type Ack, type ActorEntity, readSheet } from "../fields.ts";
import type { Notice } from "../messages.ts";
import type { Occasion } from "../names.ts";
import type { HitRefusal, StartRefusal } from "../refusals.ts";
import type { Answer, Player, Run } from "../run.ts";
import { type Change, Runner } from "../runner.ts";
import { claimOf, type Hit, type Shot, type Swing } from "../swing.ts";
import { DEAD } from "../tags.ts";
import { stanceOf, trace } from "../trace.ts";
import { Watch } from "../watch.ts";
import type { ServerArena } from "./arena.ts";
import { adopt, judge, sight } from "./claims.ts";
import { type Due, LEAD_SLACK_SECONDS } from "./orders.ts";
import { Path } from "./path.ts";
import { nextPeriodTick, takePeriods } from "./periods.ts";
import { Publisher } from "./publisher.ts";

/** What has ended is kept this long for a player's actor, whose late orders and replayed steps ask about the past. */
export const MEMORY_SECONDS = 1.5;
const LONGEST_JOURNEY_SECONDS = 15;
const NO_ACK: Omit<Ack, "tick"> = { peer: 0, order: 0 };

export function playerOf(entity: Entity): Peer | undefined {
  const owner = entity.alive ? entity.owner : undefined;
  return owner !== undefined && "kick" in owner && !("is" in owner) ? owner : undefined;
}

/** How far an actor had got in the zone that it has left. */
export interface Bookmark {
  readonly tick: number;
  readonly order: number;
  readonly footings: Path["footings"] | undefined;
}

/** One actor on the server, where its sheet is the truth. */
export class ServerRunner extends Runner {
  declare readonly arena: ServerArena;
  /** A listen server's own player, if it plays this actor. */
  host: Player | undefined = undefined;
  private readonly entity: Entity & ActorEntity;
  private readonly watch: Watch;
  private lastPeer: Peer | undefined = undefined;
  private path: Path | undefined = undefined;
  private ack = NO_ACK;
  private readonly publisher: Publisher;
  private wasSpent: boolean;
  private launches = 0;
  private dueTick = Infinity;
  private stopTimer: Unsubscribe | undefined = undefined;

  constructor(arena: ServerArena, actor: Actor, bookmark: Bookmark | undefined) {
    const entity = actor.entity as Entity & ActorEntity;
    super(arena, actor, readSheet(arena, entity));
    this.entity = entity;
    this.publisher = new Publisher(this.sheet, entity);
    // What an activation held ended with its process. Periods that passed while the actor was away are not made up, unless
    // it was only between two zones.
    const paidTick = Math.max(bookmark?.tick ?? this.clock, this.clock - arena.ticksOf(LONGEST_JOURNEY_SECONDS));
    if (this.sheet.applied.length > 0)
      this.sheet.applied = this.sheet
        .lasting(paidTick)
        .flatMap((applied) => (applied.holder === 0 ? { ...applied, paidTick } : []));
    if (bookmark !== undefined) this.ack = { peer: this.peer?.id ?? 0, order: bookmark.order };
    if (bookmark?.footings !== undefined) this.path = new Path(bookmark.footings);
    this.wasSpent = this.sheet.isSpent(this.lasting) && this.sheet.tags.has(DEAD);
    actor.runner = this;
    this.watch = new Watch(actor);
  }

  get clock(): number {
    return Math.max(this.arena.server.tick, this.host?.tick ?? 0);
  }

  get bookmark(): Bookmark {
    // What is due in this tick may not have had its turn yet.
    return { tick: Math.min(this.clock, this.dueTick - 1), order: this.ack.order, footings: this.path?.footings };
  }

  /** The peer that plays it: its direct owner. */
  get peer(): Peer | undefined {
    return playerOf(this.entity);
  }

  launch(ability: Ability, level: number, occasion: Occasion): "started" | StartRefusal {
    const { policy } = ability;
    const scope = this.arena.scopeOf(this);
    const player = policy === "server-only" ? undefined : this.host;
    if (policy === "local-only" && player === undefined) return "policy";
    const obstacle = this.obstacleTo(ability, level);
    if (obstacle !== undefined) return obstacle;
    const role = this.peer === undefined || this.host !== undefined || policy === "server-only" ? "alone" : "awaiting";
    const heritage = scope
      ? this.heritage(scope, ability, occasion)
      : { id: this.newId(), parent: undefined, order: 0, isServerLed: true };
    const isNews = role === "awaiting" && !(policy === "local-predicted" && scope?.isShared && !scope.run.isBereft);
    if (isNews)
      this.notify({
        started: { run: heritage.id, tick: this.now, ability: ability.name, level, occasion: sent(occasion) },
      });
    const { id, parent, order, isServerLed } = heritage;
    return this.start({
      id,
      parent,
      order,
      ability,
      level,
      occasion,
      role,
      player,
      isServerLed: isNews || isServerLed,
    });
  }

  /** Carries out an order of the actor's own player. */
  obey(peer: Peer, order: Due): void {
    const { tick, verb, number } = order;
    this.advance(tick);
    this.ack = { peer: peer.id, order: number };
    this.arena.unsettle(this);
    this.at(tick, () => {
      const run = this.runs.find(({ id, role }) => id === order.run && role === "awaiting");
      if (verb === "activate") this.activate(peer, order);
      else if (verb === "yes" || verb === "no") this.answer(peer, order, run);
      else if (verb === "cancel" && run !== undefined) this.bereave(run);
    });
  }

  decide(run: Run, _wait: number, answer: Answer): Answer {
    const { peer, arena } = this;
    if (answer.shot === undefined || run.swing === undefined || run.player === undefined || peer === undefined)
      return answer;
    const { origin, direction, point } = answer.shot;
    if (run.swing.options.tracedBy === "server")
      return {
        isYes: true,
        shot: trace(arena, run.swing, { ...stanceOf(arena, run.swing, this.entity, { direction }), origin, point }),
      };
    const shot = adopt(arena, run.swing, peer, claimOf(answer.shot, run.player.shownTime));
    arena.confirmedHits.add(shot.hits.length);
    return { isYes: true, shot };
  }

  trace(swing: Swing): Shot {
    const { target, point } = swing.run.occasion;
    const aimed =
      (target !== this.actor && target?.entity.alive ? this.arena.scenery.centreOf(target.entity) : undefined) ?? point;
    const aim: Aim | undefined = aimed && { point: aimed };
    return trace(this.arena, swing, stanceOf(this.arena, swing, this.entity, aim));
  }

  override patienceTicks(run: Run): number {
    return this.windowTicks(run) + this.arena.latenessTicks(this.peer) + this.arena.ticksOf(0.5);
  }

  override objectionTo({ run }: Swing, hit: Hit, arena: Arena): string | undefined {
    return arena === this.arena ? this.arena.objectionTo(this.actor, run, hit) : undefined;
  }

  override noteResumed(run: Run, wait: number, answer: Answer | undefined): void {
    if (run.role !== "awaiting") return;
    run.isServerLed ||= answer === undefined;
    this.notify({
      resumed: { run: run.id, tick: run.tick, wait, occasion: answer?.occasion && sent(answer.occasion) },
    });
  }

  override advance(tick: number): void {
    if (this.runs.length > 0) super.advance(Math.min(tick, this.clock - this.arena.heldTicks(this.peer)));
  }

  /** Does all that is due by now. */
  catchUp(): void {
    this.arena.batch(() => {
      this.arena.unsettle(this);
      this.advance(this.clock);
    });
  }

  /** Lets go of the last player, if there is another now or that one has left. */
  checkPlayer(): void {
    const peer = this.peer?.connected ? this.peer : undefined;
    if (peer === this.lastPeer) return;
    const hadPlayer = this.lastPeer !== undefined;
    this.lastPeer = peer;
    if (!hadPlayer) return;
    this.abandon(false);
    this.host = undefined;
  }

  /** Remembers where it stands in this tick. */
  notePlace(): void {
    const { scenery, server } = this.arena;
    if (!scenery.hasPlace(this.entity)) return;
    this.path ??= new Path();
    this.path.add(scenery.footingOf(this.entity), server.tick, this.arena.ticksOf(MEMORY_SECONDS));
  }

  /** Cancels what needs a player who has gone, or with `all`, everything. */
  abandon(all: boolean): void {
    this.withdraw((run) => all || run.role === "awaiting" || run.player !== undefined);
  }

  settle(): void {
    const { arena, sheet, entity } = this;
    if (!entity.alive || entity.isCopy) {
      this.schedule(Infinity);
      return;
    }
    takePeriods(this);
    if (!entity.alive) return;
    const { now, peer } = this;
    // A bound can have moved.
    for (const attribute of arena.system.attributes) sheet.setBase(attribute, sheet.bases[attribute.index], now);
    this.checkLife();
    this.interrupt();
    if (!entity.alive) return;
    sheet.forget(now - (peer === undefined ? 0 : arena.ticksOf(MEMORY_SECONDS)));
    this.publisher.publish(arena, entity, sheet, this.values, this.shown);
    let dueTick = this.firstDue()?.pause?.untilTick ?? Infinity;
    if (peer !== undefined) {
      // What is held back has not happened yet.
      const tick = arena.heldTicks(peer) > 0 ? Math.min(now, dueTick - 1) : now;
      entity.abilityAck = { peer: this.ack.peer, order: this.ack.order, tick };
      arena.played.add(this);
    }
    for (const applied of this.lasting) dueTick = Math.min(dueTick, applied.endTick, nextPeriodTick(arena, applied));
    this.schedule(dueTick);
    this.watch.report(arena, this.actor);
  }

  protected begin(ability: Ability): "started" | StartRefusal {
    return this.obstacleToInput(ability) ?? this.launch(ability, this.sheet.levels.get(ability) as number, {});
  }

  protected record(change: Change): void {
    change(this.sheet, this.now);
    this.checkLife();
  }

  protected override noteEnded(run: Run): void {
    if (run.role === "awaiting") this.notify({ ended: { run: run.id, tick: this.now } });
  }

  private activate(peer: Peer, order: Due): void {
    const { number, lateTicks } = order;
    const ability = this.arena.system.catalogue.find(order.ability, Ability);
    const policyFault = ability?.policy === "local-only" ? "policy" : undefined;
    const refusal = order.fault ?? policyFault ?? (ability ? this.obstacleToInput(ability) : "not-granted");
    if (ability === undefined || refusal !== undefined) {
      this.arena.refuse(peer, order, refusal ?? "not-granted");
      return;
    }
    const level = this.sheet.levels.get(ability) as number;
    const settings = { id: number, parent: undefined, order: number, ability, level, occasion: {}, player: undefined };
    if (ability.policy === "local-predicted")
      this.start({ ...settings, role: "awaiting", isServerLed: false, lateTicks });
    else this.launch(ability, level, {});
  }

  private answer(peer: Peer, order: Due, run: Run | undefined): void {
    const { arena } = this;
    const refuse = (reason: HitRefusal): void => arena.refuse(peer, order, reason);
    const pause = run?.pause;
    if (run === undefined || pause?.answerTick === undefined || pause.number !== order.wait) {
      refuse(run === undefined ? "not-awaited" : "too-early");
      return;
    }
    const { swing } = run;
    const isYes = order.verb === "yes";
    const verdict =
      this.faultInTime(run, order, pause.answerTick) ?? (isYes && swing ? this.verdictOn(swing, order) : undefined);
    run.order = order.number;
    if (order.heldTicks === 0) run.lateTicks = order.lateTicks;
    if (typeof verdict === "string") {
      refuse(verdict);
      this.cancel(run);
      return;
    }
    for (const [hit, reason] of verdict?.refusals ?? []) arena.refuse(peer, order, reason, hit);
    arena.confirmedHits.add(verdict?.shot.hits.length ?? 0);
    this.step(run, order.tick, { isYes, shot: verdict?.shot });
  }

  /** The client's twin has ended. One that it may not cancel goes on, and takes each question to it as answered with no. */
  private bereave(run: Run): void {
    run.isBereft = true;
    if (run.isCancellable) this.cancel(run);
    else if (run.pause?.answerTick !== undefined) this.step(run, this.now, { isYes: false });
  }

  private faultInTime(run: Run, { verb, tick, fault }: Due, answerTick: number): HitRefusal | undefined {
    if (verb === "no") return undefined;
    return (
      fault ?? (tick < run.tick ? "too-early" : tick > answerTick + this.windowTicks(run) ? "too-late" : undefined)
    );
  }

  private verdictOn(swing: Swing, order: Due): ReturnType<typeof judge> {
    const { arena } = this;
    const { sighting, tick, lateTicks, heldTicks } = order;
    this.notePlace();
    if (sighting === undefined || this.path === undefined) return "bad-origin";
    const { peer, claim, isTooOld } = sighting;
    // What the client showed before its wind-up was over here would let it hit a target that has dodged since.
    const hurriedSeconds = Math.min(heldTicks, swing.run.lateTicks - lateTicks - arena.forgivenTicks) / arena.tickRate;
    if (isTooOld || hurriedSeconds <= LEAD_SLACK_SECONDS) return judge(arena, swing, this.path, sighting, tick);
    const later = sight(arena, peer, { ...claim, shownTime: claim.shownTime + hurriedSeconds }, tick);
    return judge(arena, swing, this.path, later, tick);
  }

  /** How long after it is due an answer may be dated. */
  private windowTicks({ swing, isServerLed }: Run): number {
    const { arena } = this;
    const seconds = (swing ?? arena.system).checks.windowSeconds;
    return arena.ticksOf(seconds) + (isServerLed ? arena.latenessTicks(this.peer) : 0);
  }

  private checkLife(): void {
    const isSpent = this.sheet.isSpent(this.lasting);
    if (isSpent === this.wasSpent) return;
    this.wasSpent = isSpent;
    this.sheet.addTag(DEAD, isSpent ? 1 : -1);
  }

  /** One timer for each actor, so that all which waits costs nothing in a tick. */
  private schedule(tick: number): void {
    const { arena } = this;
    if (tick === this.dueTick) return;
    this.stopTimer?.();
    this.dueTick = tick;
    if (tick === Infinity) return;
    this.stopTimer = arena.server.after(Math.min(1e9, Math.max(0, tick - arena.server.tick) / arena.tickRate), () => {
      this.dueTick = Infinity;
      this.catchUp();
    });
  }

  private newId(): number {
    return hashText(`${this.actor.id} ${this.clock} ${this.launches++}`) | 0x80000000;
  }

  private notify(notice: Omit<Notice, "actor">): void {
    this.peer?.send(this.arena.system.messages.AbilityNotice, { actor: this.actor.id, ...notice });
  }
}
