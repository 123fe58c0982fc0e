import { within } from "../core/errors.ts";
import type { Ability, Timeline } from "./ability.ts";
import type { Actor } from "./actor.ts";
import { type ApplyOptions, applyEffect } from "./applying.ts";
import type { Effect } from "./effect.ts";
import type { Cue, GameplayEvent, Occasion, Vocabulary } from "./names.ts";
import type { Answer, Pause, Run, Signal } from "./run.ts";
import { type Aiming, type Hit, type Shot, Swing, type TraceOptions } from "./swing.ts";

/** What an ability waits for with `yield*`. */
export type Waiting<Result> = Generator<Pause, Result, Answer | undefined>;

export interface WaitOptions {
  /** Gives up after this long (default: never). */
  readonly seconds?: number;
}

export interface ActivateOptions<A = Actor> extends Occasion<A> {
  readonly level?: number;
}

/** A timeline that an ability has started. */
export interface Playback<Mark extends string = string> {
  /** Waits for a mark, unless that has passed. */
  until(mark: Mark | "end"): Waiting<void>;
  /** The seconds from now until a mark, or 0. */
  secondsTo(mark: Mark | "end"): number;
}

/** One run of an ability, as its code sees it. On a client, all that it does is a prediction. */
export class Activation<V extends Vocabulary = Vocabulary, State = unknown> {
  readonly actor: Actor<V>;
  readonly level: number;
  /** What it was triggered or activated with. */
  readonly event: Occasion<Actor<V>>;
  private readonly run: Run;

  /** @internal */
  constructor(run: Run) {
    this.run = run;
    this.actor = run.runner.actor as Actor<V>;
    this.level = run.level;
    this.event = run.occasion as Occasion<Actor<V>>;
  }

  /** What the ability's `state` made for this actor. */
  get state(): State {
    return this.run.runner.stateOf(this.run.ability) as State;
  }

  /** Runs `work` only where the game is decided. */
  onServer(work: () => unknown): void {
    if (this.run.runner.arena.isServer && this.run.ability.policy !== "local-only") this.onOneSide(work);
  }

  /** Runs `work` only where the actor's player is, as for shaking a camera. */
  onClient(work: () => unknown): void {
    if (this.run.player !== undefined) this.onOneSide(work);
  }

  /** Waits for at least a tick. */
  wait(seconds: number): Waiting<void> {
    return this.run.delay(this.tickAfter(seconds));
  }

  /** Waits for an event on the actor. It gives `undefined` if the time runs out. */
  waitFor(event: GameplayEvent, { seconds = Infinity }: WaitOptions = {}): Waiting<Occasion<Actor<V>> | undefined> {
    return this.run.await(event, this.tickAfter(seconds)) as Waiting<never>;
  }

  /** Waits for the ability to be activated again, unless it has been since the last such wait. It gives whether it was. */
  input(options: WaitOptions = {}): Waiting<boolean> {
    return this.signal("press", options);
  }

  /** Waits for `actor.release`, unless that has been called already. It gives whether it was. */
  release(options: WaitOptions = {}): Waiting<boolean> {
    return this.signal("release", options);
  }

  /** Starts a timeline in place of the actor's last one. It stops early only if the ability is cancelled. */
  play<Mark extends string>(timeline: Timeline<Mark>): Playback<Mark> {
    const { run } = this;
    const { arena } = run.runner;
    const startTick = run.tick;
    const tickOf = (mark: Mark | "end"): number => {
      const seconds = timeline.marks[mark as Mark] ?? (mark === "end" ? timeline.seconds : Number.NaN);
      return startTick + arena.ticksOf(within(`${timeline.name}: its mark ${mark}`, seconds, 0, Infinity));
    };
    run.runner.change((sheet, tick) => sheet.end(({ effect }) => effect.timeline !== undefined, tick));
    applyEffect(arena, timeline.held, this.actor, { holder: run.id });
    return {
      until: (mark) => run.delay(tickOf(mark)),
      secondsTo: (mark) => Math.max(0, tickOf(mark) - run.tick) / arena.tickRate,
    };
  }

  /** Waits for one confirmed trace. If none comes, the ability is cancelled. */
  *target(options: TraceOptions<V>): Waiting<Shot<V>> {
    return (yield* this.aim(options).next()) ?? (yield* this.run.abandon());
  }

  /** Starts a swing that can be confirmed several times. */
  aim(options: TraceOptions<V>): Aiming<V> {
    return new Swing(this.run, options as TraceOptions) as Aiming<never>;
  }

  /** Applies an effect at this level, by default to the actor itself. It returns false if the target does not take it. */
  apply(effect: Effect, target: Actor<V> | Hit<V> = this.actor, options: ApplyOptions = {}): boolean {
    const { actor, point } = "point" in target ? target : { actor: target, point: undefined };
    return actor !== undefined && this.applyTo(effect, actor, options, point, 0);
  }

  /** Applies an effect to the actor until the ability ends, if the effect lasts that long. */
  hold(effect: Effect, options: ApplyOptions = {}): boolean {
    return this.applyTo(effect, this.actor, options, undefined, this.run.id);
  }

  /** Ends an effect on the actor. */
  remove(effect: Effect): void {
    this.checkReachesServer("remove");
    this.run.runner.change((sheet, tick) => sheet.end((applied) => applied.effect === effect, tick));
  }

  /** Plays a cue once on each client that is near: at once for the actor's own player. */
  cue(cue: Cue, occasion: Occasion<Actor<V>> = {}): void {
    this.run.runner.arena.playCue(cue, { instigator: this.actor, ...occasion });
  }

  /** Raises an event on the actor. */
  raise(event: GameplayEvent, occasion: Occasion<Actor<V>> = {}): void {
    this.run.runner.raise(event, { instigator: this.actor, ...occasion });
  }

  /** Starts another ability, which needs no grant, with this one's level and event unless others are given. */
  activate(ability: Ability, { level = this.level, ...occasion }: ActivateOptions<Actor<V>> = {}): void {
    this.run.runner.launch(ability, level, { ...this.event, ...occasion });
  }

  /** Takes the cost and starts the cooldown, once. It returns false, and does neither, if that is no longer possible. */
  commit(): boolean {
    const { run } = this;
    if (!run.isCommitted && run.runner.obstacleToPaying(run.ability, run.level) === undefined) run.runner.commit(run);
    return run.isCommitted;
  }

  private applyTo(
    effect: Effect,
    target: Actor,
    options: ApplyOptions,
    hitPoint: ApplyOptions["point"],
    holder: number,
  ): boolean {
    const { level = this.level, magnitude, point = hitPoint } = options;
    this.checkReachesServer("apply");
    return applyEffect(this.run.runner.arena, effect, target, {
      level,
      magnitude,
      point,
      instigator: this.actor,
      holder,
    });
  }

  private checkReachesServer(verb: string): void {
    const { name, policy } = this.run.ability;
    if (policy === "local-only")
      throw new TypeError(`${name}: a local-only ability cannot ${verb} effects, since the server never hears of it`);
  }

  private *signal(signal: Signal, { seconds = Infinity }: WaitOptions): Waiting<boolean> {
    const { run } = this;
    const lastTick = this.tickAfter(seconds);
    const { isYes } = yield* run.ask(lastTick, () => (run.signals.delete(signal) ? { isYes: true } : undefined));
    // A client that says too soon that the time is up gains nothing.
    if (!isYes) yield* lastTick === Infinity ? run.abandon() : run.until(lastTick);
    return isYes;
  }

  private tickAfter(seconds: number): number {
    const { run } = this;
    const ticks = run.runner.arena.ticksOf(within(`${run.ability.name}: the seconds to wait`, seconds, 0, Infinity));
    return run.tick + Math.max(1, ticks);
  }

  private onOneSide(work: () => unknown): void {
    const { run } = this;
    run.runner.arena.within({ run, cause: run, isShared: false }, work);
  }
}
