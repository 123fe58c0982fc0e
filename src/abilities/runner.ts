import type { Ability } from "./ability.ts";
import { Activation, type Waiting } from "./activation.ts";
import type { Actor } from "./actor.ts";
import { applyEffect } from "./applying.ts";
import { type Arena, type Scope, sent } from "./arena.ts";
import { type Attribute, boundIn, checkedAmount, isAmount } from "./attributes.ts";
import type { Cause } from "./cause.ts";
import { type Amount, scaled } from "./effect.ts";
import type { GameplayEvent, Occasion } from "./names.ts";
import type { StartRefusal } from "./refusals.ts";
import { type Answer, Run, type RunSettings, type Signal } from "./run.ts";
import type { Applied, Sheet } from "./sheet.ts";
import { Showing, type Shown } from "./shown.ts";
import type { Hit, Shot, Swing } from "./swing.ts";
import { describes } from "./tags.ts";

/** A change to a sheet. A client keeps it, and makes it again on each newer state until the server's includes it. */
export type Change = (sheet: Sheet, tick: number) => void;

/** The most activations of one actor at a time. */
const MAX_RUNS = 32;
/** No refusal comes later than this after a run has ended. */
const REFUSABLE_SECONDS = 10;

const NO_RUNS: readonly Run[] = [];

/** Runs one actor's abilities, by the same rules on both sides. */
export abstract class Runner {
  readonly arena: Arena;
  readonly actor: Actor;
  sheet: Sheet;
  runs = NO_RUNS;
  isUnsettled = false;
  /** The tick that is being acted out, while that is not simply the present. */
  protected cursor: number | undefined = undefined;
  private readonly showing = new Showing();
  private states: Map<Ability, unknown> | undefined = undefined;
  private endTicks: Map<Ability, number> | undefined = undefined;

  constructor(arena: Arena, actor: Actor, sheet: Sheet) {
    this.arena = arena;
    this.actor = actor;
    this.sheet = sheet;
  }

  get now(): number {
    return this.cursor ?? this.clock;
  }

  get lasting(): readonly Applied[] {
    return this.sheet.lasting(this.now);
  }

  get values(): readonly number[] {
    return this.sheet.values(this.lasting);
  }

  get shown(): Shown {
    return this.showing.of(this.sheet, this.lasting, this.arena.tickRate);
  }

  /** The present tick. */
  abstract get clock(): number;
  /** Publishes what has changed, and tells the game's handlers. */
  abstract settle(): void;
  /** What input does to an ability that is not running. */
  protected abstract begin(ability: Ability): "started" | StartRefusal;
  /** Starts an ability for code and not for input, if this side runs it. */
  abstract launch(ability: Ability, level: number, occasion: Occasion): "started" | StartRefusal;
  /** Called with what the player or the AI has decided. It returns what the ability is given. */
  abstract decide(run: Run, wait: number, answer: Answer): Answer;
  /** Traces for a run that has no player. */
  abstract trace(swing: Swing): Shot;
  protected abstract record(change: Change): void;

  /** How long after an answer is due its twin is waited for. */
  patienceTicks(_run: Run): number {
    return 0;
  }

  /** What the game's own rules have against a hit that was found in `arena`. */
  objectionTo(_swing: Swing, _hit: Hit, _arena: Arena): string | undefined {
    return undefined;
  }

  noteHit(_cause: Cause, _hit: Hit): void {}
  noteResumed(_run: Run, _wait: number, _answer: Answer | undefined): void {}
  protected noteEnded(_run: Run, _isCancelled: boolean): void {}
  protected noteWithdrawn(_run: Run): void {}

  change(change: Change): void {
    this.arena.batch(() => {
      this.record(change);
      this.arena.unsettle(this);
      this.interrupt();
    });
  }

  /** The effects that count for a movement step: those in force when its tick began. */
  beforeStep(time: number): readonly Applied[] {
    const tick = Math.round(time * this.arena.tickRate) - 1;
    // One frame can take several steps, and what falls due between them must count for the later ones.
    if ((this.firstDue()?.pause?.untilTick ?? Infinity) <= tick)
      this.arena.batch(() => this.advance(Math.min(tick, this.clock)));
    return this.sheet.during(tick);
  }

  stateOf(ability: Ability): unknown {
    this.states ??= new Map();
    if (!this.states.has(ability)) this.states.set(ability, ability.options.state?.());
    return this.states.get(ability);
  }

  press(ability: Ability): "started" | StartRefusal {
    return this.input(() => {
      if (ability.options.concurrent || !this.actor.isRunning(ability)) return this.begin(ability);
      this.signal("press", (run) => run.ability === ability);
      return "busy";
    });
  }

  signal(signal: Signal, isMeant: (run: Run) => boolean): void {
    this.input(() => {
      for (const run of this.runs.filter(isMeant)) {
        run.signals.add(signal);
        if (run.pause?.listens) this.step(run, this.now, undefined);
      }
    });
  }

  /** Cancels runs for the game's code, which is outside any ability. */
  withdraw(isMeant: (run: Run) => boolean): void {
    this.input(() => {
      for (const run of this.runs.filter(isMeant)) {
        if (!run.isOver) this.noteWithdrawn(run);
        this.cancel(run);
      }
    });
  }

  raise(event: GameplayEvent, occasion: Occasion): void {
    const { arena } = this;
    arena.batch(() => {
      const waiting = this.runs.filter(({ pause }) => pause?.event === event);
      arena.tellUndoably(arena.eventHandlers.of(event), this.actor, occasion);
      if (arena.isServer) arena.scopeOf(this)?.run.player?.hear({ event, occasion: sent(occasion) });
      for (const run of waiting) {
        if (run.pause?.event !== event) continue;
        run.isServerLed ||= arena.scopeOf(this)?.isShared !== true;
        this.step(run, this.now, { isYes: true, occasion });
      }
      for (const [ability, level] of this.sheet.levels)
        if (ability.trigger === event) this.launch(ability, level, occasion);
    });
  }

  /** Wakes the runs that are due by `tick`, in order, each at its own tick. */
  advance(tick: number): void {
    if (this.cursor !== undefined) return;
    for (let run = this.firstDue(); run?.pause && run.pause.untilTick <= tick; run = this.firstDue())
      this.step(run, run.pause.untilTick, undefined);
  }

  obstacleToPaying(ability: Ability, level: number): StartRefusal | undefined {
    const { sheet, arena } = this;
    if (this.now < (sheet.readyTicks.get(ability) ?? -Infinity)) return "cooldown";
    const isShort = ([{ index, min, isSecret }, amount]: [Attribute, number]): boolean =>
      (arena.isServer || !isSecret) && sheet.bases[index] - amount < (min ? boundIn(this.values, min) : 0);
    return this.costsOf(ability, level).some(isShort) ? "cost" : undefined;
  }

  commit(run: Run): void {
    const { ability, level } = run;
    const costs = this.costsOf(ability, level);
    const ticks = this.arena.ticksOf(this.amountOf(ability, "cooldownSeconds", ability.options.cooldownSeconds, level));
    run.isCommitted = true;
    if (costs.length === 0 && ticks === 0) return;
    this.change((sheet, tick) => {
      for (const [attribute, amount] of costs) sheet.setBase(attribute, sheet.bases[attribute.index] - amount, tick);
      if (ticks > 0) sheet.setReadyTick(ability, tick + ticks);
    });
  }

  /** Whether input may ask for an ability, and it can start. */
  protected obstacleToInput(ability: Ability): StartRefusal | undefined {
    const level = this.sheet.levels.get(ability);
    if (level === undefined) return "not-granted";
    return ability.trigger === undefined ? this.obstacleTo(ability, level) : "policy";
  }

  protected obstacleTo(ability: Ability, level: number): StartRefusal | undefined {
    const { requires, blockedBy, cancelledBy, whileDead, concurrent, allows } = ability.options;
    const { actor } = this;
    if (!actor.entity.alive || (!whileDead && actor.isDead)) return "dead";
    // An action that is dated back must not overlap one that has ended since.
    const isBusy = actor.isRunning(ability) || this.now < (this.endTicks?.get(ability) ?? -Infinity);
    if ((isBusy && !concurrent) || this.runs.length >= MAX_RUNS) return "busy";
    const isBlocked = [blockedBy, cancelledBy].some((query) => query !== undefined && actor.has(query));
    if (isBlocked || (requires !== undefined && !actor.has(requires))) return "blocked";
    return this.obstacleToPaying(ability, level) ?? (allows?.(actor) === false ? "not-allowed" : undefined);
  }

  /** What a run that `scope` starts takes from it. */
  protected heritage(
    scope: Scope,
    ability: Ability,
    { target }: Occasion,
  ): Pick<RunSettings, "id" | "parent" | "order" | "isServerLed"> {
    const { cause, run } = scope;
    run.forgetCausesBefore(this.now - this.arena.ticksOf(REFUSABLE_SECONDS));
    const id = cause.idFor(`${ability.name} ${target?.id}`);
    return { id, parent: cause, order: cause.order, isServerLed: run.isServerLed };
  }

  protected start(settings: RunSettings): "started" {
    const run = new Run(this, settings);
    this.runs = [...this.runs, run];
    run.body = this.bodyOf(run);
    this.step(run, run.tick, undefined);
    return "started";
  }

  /** Runs a run's code up to its next wait. */
  protected step(run: Run, tick: number, answer: Answer | undefined): void {
    this.actAs(run, Math.max(tick, run.tick), () => {
      const body = run.body as Waiting<unknown>;
      run.pause = undefined;
      try {
        const { done, value } = body.next(answer);
        if (done && !run.isOver && run.unusedDelays > 0)
          throw new TypeError(`${run.ability.name}: a wait() or until() did nothing; put yield* before it`);
        if (done && !run.isOver) this.finish(run, false);
        else if (run.isOver) body.return(undefined);
        else if (typeof (value as Run["pause"])?.untilTick === "number") run.pause = value as Run["pause"];
        else throw new TypeError(`${run.ability.name}: wait with yield*, not with yield`);
      } catch (error) {
        this.arena.fail(error);
        this.cancel(run);
      }
    });
  }

  /** Ends at once a run and those that it led to, but for the `survivor`. */
  cancel(cause: Cause, survivor?: Run): void {
    for (const run of this.runs.filter((other) => other !== survivor && other.comesFrom(cause))) {
      if (run.isOver) continue;
      this.actAs(run, Math.max(this.now, run.tick), () => {
        const isWaiting = run.pause !== undefined;
        this.finish(run, true);
        try {
          // Code that is running is stopped at its next wait instead.
          if (isWaiting) run.body?.return(undefined);
        } catch (error) {
          this.arena.fail(error);
        }
      });
    }
  }

  /** Cancels what the actor's tags no longer allow. */
  protected interrupt(): void {
    for (const run of this.runs) {
      const { cancelledBy, whileDead } = run.ability.options;
      if ((!whileDead && this.actor.isDead) || (cancelledBy !== undefined && this.actor.has(cancelledBy)))
        this.cancel(run);
    }
  }

  protected at<Result>(tick: number, work: () => Result): Result {
    const outer = this.cursor;
    this.cursor = tick;
    try {
      return work();
    } finally {
      this.cursor = outer;
    }
  }

  protected firstDue(): Run | undefined {
    let first: Run | undefined;
    for (const run of this.runs)
      if (run.pause && run.pause.untilTick < (first?.pause?.untilTick ?? Infinity)) first = run;
    return first;
  }

  private input<Result>(work: () => Result): Result {
    return this.arena.batch(() =>
      this.arena.within(undefined, () => {
        this.advance(this.clock);
        return work();
      }),
    );
  }

  private actAs(run: Run, tick: number, work: () => void): void {
    const { arena } = this;
    run.order = Math.max(run.order, arena.scopeOf(this)?.cause.order ?? 0);
    run.tick = tick;
    arena.batch(() => {
      arena.unsettle(this);
      this.at(tick, () => arena.within({ run, cause: run, isShared: run.role !== "alone" }, work));
    });
  }

  private *bodyOf(run: Run): Waiting<void> {
    const { options, held } = run.ability;
    for (const other of this.runs)
      if (other !== run && describes(options.cancels, other.ability.held.tags)) this.cancel(other, run);
    if (held.tags.length > 0) applyEffect(this.arena, held, this.actor, { holder: run.id });
    if (options.commit !== "manual") this.commit(run);
    if (run.isOver) return;
    const result: unknown = options.run(new Activation(run));
    if (result instanceof Promise) throw new TypeError(`${run.ability.name}: run cannot be async; make it a generator`);
    if (typeof (result as Waiting<unknown> | undefined)?.next === "function") yield* result as Waiting<unknown>;
  }

  private finish(run: Run, isCancelled: boolean): void {
    run.isOver = true;
    run.pause = undefined;
    run.swing = undefined;
    this.runs = this.runs.length === 1 ? NO_RUNS : this.runs.filter((other) => other !== run);
    this.endTicks ??= new Map();
    this.endTicks.set(run.ability, this.now);
    const isHeld = ({ holder, effect }: Applied): boolean => holder === run.id && (isCancelled || !effect.timeline);
    if (this.lasting.some(isHeld)) this.change((sheet, tick) => sheet.end(isHeld, tick));
    this.noteEnded(run, isCancelled);
  }

  private costsOf(ability: Ability, level: number): [Attribute, number][] {
    return ability.costs.map(([name, cost]) => [
      this.arena.system.attribute(name),
      this.amountOf(ability, name, cost, level),
    ]);
  }

  private amountOf({ name }: Ability, what: string, amount: Amount | undefined, level: number): number {
    const { actor } = this;
    const value = scaled(amount ?? 0, { level, magnitude: 1, instigator: actor, target: actor });
    return isAmount(value) ? value : checkedAmount(`${name}: its ${what}`, value);
  }
}
