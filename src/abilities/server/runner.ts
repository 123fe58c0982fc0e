import { type Entity, hashText, type Peer, type Unsubscribe } from "../../index.ts";
import { Ability } from "../ability.ts";
import type { Actor, Aim } from "../actor.ts";
import { announce, sizeOf } from "../applying.ts";
import { type Arena, sent } from "../arena.ts";
import { DEFAULT_CHECKS } from "../checks.ts";
import { type Ack, type ActorEntity, readSheet, shownOf, writeSheet } from "../fields.ts";
import type { Notice } from "../messages.ts";
import type { Occasion } from "../names.ts";
import type { HitRefusal, StartRefusal } from "../refusals.ts";
import type { Answer, Player, Run } from "../run.ts";
import { type Change, Runner } from "../runner.ts";
import type { Applied } from "../sheet.ts";
import { claimOf, type Hit, type Shot, type Swing } from "../swing.ts";
import { DEAD } from "../tags.ts";
import { stanceOf, trace } from "../trace.ts";
import { Watch } from "../watch.ts";
import type { ServerArena } from "./arena.ts";
import { adopt, judge } from "./claims.ts";
import type { Due } from "./orders.ts";
import { Path } from "./path.ts";

/** What has ended is kept this long for a player's actor, whose late orders and replayed steps ask about the past. */
export const MEMORY_SECONDS = 1.5;
const LONGEST_JOURNEY_SECONDS = 15;

export function playerOf(entity: Entity): Peer | undefined {
  const owner = entity.alive ? entity.owner : undefined;
  return owner !== undefined && "kick" in owner && !("is" in owner) ? owner : undefined;
}

/** How far an actor had got in the zone that it has left. */
export interface Bookmark {
  readonly tick: number;
  readonly order: number;
}

/** One actor on the server, where its sheet is the truth. */
export class ServerRunner extends Runner {
  declare readonly arena: ServerArena;
  /** A listen server's own player, if it plays this actor. */
  host: Player | undefined = undefined;
  private readonly entity: Entity & ActorEntity;
  private readonly watch: Watch;
  private path: Path | undefined = undefined;
  private ack: Omit<Ack, "tick"> = { peer: 0, order: 0 };
  private isChanged = true;
  private wasSpent: boolean;
  private launches = 0;
  private dueTick = Infinity;
  private stopTimer: Unsubscribe | undefined = undefined;

  constructor(arena: ServerArena, actor: Actor, bookmark: Bookmark | undefined) {
    const entity = actor.entity as Entity & ActorEntity;
    super(arena, actor, readSheet(arena.system, entity, arena.tickRate));
    this.entity = entity;
    // What an activation held ended with its process. Periods that passed while the actor was away are not made up, unless
    // it was only between two zones.
    const paidTick = Math.max(bookmark?.tick ?? this.clock, this.clock - arena.ticksOf(LONGEST_JOURNEY_SECONDS));
    this.sheet.applied = this.sheet.lasting(paidTick).filter(({ holder }) => holder === 0);
    for (const applied of this.sheet.applied) applied.paidTick = paidTick;
    if (bookmark !== undefined) this.ack = { peer: this.peer?.id ?? 0, order: bookmark.order };
    this.wasSpent = this.isSpent && this.sheet.tags.has(DEAD);
    actor.runner = this;
    this.watch = new Watch(arena, actor);
  }

  get clock(): number {
    return Math.max(this.arena.server.tick, this.host?.tick ?? 0);
  }

  get bookmark(): Bookmark {
    // What is due in this tick may not have had its turn yet.
    return { tick: Math.min(this.clock, this.dueTick - 1), order: this.ack.order };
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
    const isNews = role === "awaiting" && !(policy === "local-predicted" && scope?.isShared);
    if (isNews)
      this.notify({
        started: { run: heritage.id, tick: this.now, ability: ability.name, level, occasion: sent(occasion) },
      });
    return this.start({
      ...heritage,
      ability,
      level,
      occasion,
      role,
      player,
      isServerLed: isNews || heritage.isServerLed,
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
      else if (verb === "cancel" && run?.isCancellable) this.cancel(run);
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

  /** Does all that is due by now. */
  catchUp(): void {
    this.arena.batch(() => {
      this.arena.unsettle(this);
      this.advance(this.clock);
    });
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
    this.takePeriods();
    if (!entity.alive) return;
    const { now, lasting, peer } = this;
    for (const [name, base] of sheet.bases) {
      sheet.setBase(name, base, now);
      this.isChanged ||= sheet.bases.get(name) !== base;
    }
    this.checkLife();
    this.interrupt();
    if (!entity.alive) return;
    this.forget(now - (peer === undefined ? 0 : arena.ticksOf(MEMORY_SECONDS)));
    if (this.isChanged) writeSheet(arena.system, entity, sheet, arena.tickRate);
    this.isChanged = false;
    entity.abilityShown = shownOf(sheet, this.lasting, arena.tickRate);
    for (const { name, field } of arena.system.attributes.values())
      Reflect.set(entity, field, sheet.value(name, this.lasting));
    if (peer !== undefined) {
      entity.abilityAck = { ...this.ack, tick: now };
      arena.played.add(this);
    }
    const effectTicks = lasting.map((applied) => Math.min(applied.endTick, this.nextPeriodTick(applied)));
    this.schedule(Math.min(this.firstDue()?.pause?.untilTick ?? Infinity, ...effectTicks));
    this.watch.report();
  }

  protected begin(ability: Ability): "started" | StartRefusal {
    return this.obstacleToInput(ability) ?? this.launch(ability, this.sheet.levels.get(ability) as number, {});
  }

  protected record(change: Change): void {
    change(this.sheet, this.now);
    this.isChanged = true;
    this.checkLife();
  }

  protected override noteEnded(run: Run): void {
    if (run.role === "awaiting") this.notify({ ended: { run: run.id, tick: this.now } });
  }

  private activate(peer: Peer, order: Due): void {
    const { number } = order;
    const ability = this.arena.system.catalogue.find(order.ability, Ability);
    const policyFault = ability?.policy === "local-only" ? "policy" : undefined;
    const refusal = order.fault ?? policyFault ?? (ability ? this.obstacleToInput(ability) : "not-granted");
    if (ability === undefined || refusal !== undefined) {
      this.arena.refuse(peer, order, refusal ?? "not-granted");
      return;
    }
    const level = this.sheet.levels.get(ability) as number;
    const settings = { id: number, parent: undefined, order: number, ability, level, occasion: {}, player: undefined };
    if (ability.policy === "local-predicted") this.start({ ...settings, role: "awaiting", isServerLed: false });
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
    if (typeof verdict === "string") {
      refuse(verdict);
      this.cancel(run);
      return;
    }
    for (const [hit, reason] of verdict?.refusals ?? []) arena.refuse(peer, order, reason, hit);
    arena.confirmedHits.add(verdict?.shot.hits.length ?? 0);
    this.step(run, order.tick, { isYes, shot: verdict?.shot });
  }

  private faultInTime(run: Run, { verb, tick, fault }: Due, answerTick: number): HitRefusal | undefined {
    if (verb === "no") return undefined;
    return (
      fault ?? (tick < run.tick ? "too-early" : tick > answerTick + this.windowTicks(run) ? "too-late" : undefined)
    );
  }

  private verdictOn(swing: Swing, { sighting, tick }: Due): ReturnType<typeof judge> {
    this.notePlace();
    return sighting && this.path ? judge(this.arena, swing, this.path, sighting, tick) : "bad-origin";
  }

  /** How long after it is due an answer may be dated. */
  private windowTicks({ swing, isServerLed }: Run): number {
    const { arena } = this;
    const seconds = (swing?.checks ?? arena.system.options.checks)?.windowSeconds ?? DEFAULT_CHECKS.windowSeconds;
    return arena.ticksOf(seconds) + (isServerLed ? arena.latenessTicks(this.peer) : 0);
  }

  private get isSpent(): boolean {
    const { sheet, lasting } = this;
    for (const { name, fatal, min } of this.arena.system.attributes.values())
      if (fatal && sheet.value(name, lasting) <= (sheet.bound(min, lasting) as number)) return true;
    return false;
  }

  private checkLife(): void {
    const { isSpent } = this;
    if (isSpent === this.wasSpent) return;
    this.wasSpent = isSpent;
    this.isChanged = true;
    this.sheet.addTag(DEAD, isSpent ? 1 : -1);
  }

  /** Periods keep to their exact length on average, though each falls on a tick. There is at most one in a tick. */
  private nextPeriodTick({ effect, firstTick, paidTick, endTick }: Applied): number {
    const { periodSeconds } = effect.options;
    if (periodSeconds === undefined || paidTick >= endTick) return Infinity;
    const { arena } = this;
    const seconds = Math.max(periodSeconds, 1 / arena.tickRate);
    const paid = Math.floor((paidTick - firstTick) / (seconds * arena.tickRate) + 1e-6);
    const tick = Math.max(paidTick + 1, firstTick + arena.ticksOf((paid + 1) * seconds));
    return tick <= endTick ? tick : Infinity;
  }

  private takePeriods(): void {
    const { arena, actor, sheet } = this;
    for (const applied of [...sheet.applied]) {
      const { effect, amounts, stacks } = applied;
      for (let tick = this.nextPeriodTick(applied); tick <= this.now; tick = this.nextPeriodTick(applied)) {
        applied.paidTick = tick;
        const isHalted =
          !this.entity.alive || (actor.isDead && !effect.options.whileDead) || sheet.isImmuneTo(effect, tick);
        if (isHalted || !sheet.isWorking(effect, this.lasting)) continue;
        const magnitude = sizeOf(effect, actor, amounts, stacks) ?? stacks;
        this.change(() => sheet.execute(effect, amounts, stacks, this.now));
        announce(arena, effect, {
          instigator: arena.actors.get(applied.instigator?.id ?? 0),
          target: actor,
          magnitude,
        });
      }
    }
  }

  private forget(tick: number): void {
    const { sheet } = this;
    const count = sheet.applied.length + sheet.readyTicks.size;
    sheet.applied = sheet.lasting(tick);
    for (const [ability, readyTick] of sheet.readyTicks) if (readyTick <= tick) sheet.readyTicks.delete(ability);
    this.isChanged ||= count !== sheet.applied.length + sheet.readyTicks.size;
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
