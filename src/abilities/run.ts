import type { Ability } from "./ability.ts";
import type { Waiting } from "./activation.ts";
import type { KindHit } from "./arena.ts";
import { Cause } from "./cause.ts";
import { type SentCue, type SentOccasion, WAIT_NUMBERS } from "./messages.ts";
import type { GameplayEvent, Occasion, TargetKind } from "./names.ts";
import type { Runner } from "./runner.ts";
import type { Shot, Swing } from "./swing.ts";

/** A run has no twin on the other side, or it is a client's twin that is `predicting` or a server's that is `awaiting` it. */
export type Role = "alone" | "predicting" | "awaiting";
export type Signal = "press" | "release" | "confirm" | "dismiss";

/** What ends a wait. */
export interface Answer {
  readonly isYes: boolean;
  readonly shot?: Shot;
  readonly occasion?: Occasion;
}

/** What a run is waiting for. It is woken at `untilTick` in any case, with no answer. */
export interface Pause {
  readonly untilTick: number;
  readonly number?: number;
  readonly event?: GameplayEvent;
  /** Whether input wakes it. */
  readonly listens?: boolean;
  /** While it waits for its twin: the last tick at which that should answer. */
  readonly answerTick?: number;
}

/** What a listen server's own player is told directly. */
export type Local =
  | { readonly cue: SentCue }
  | { readonly event: GameplayEvent; readonly occasion: SentOccasion }
  | { readonly kind: TargetKind; readonly hit: KindHit };

/** The person at this machine who plays an actor. */
export interface Player {
  /** The tick at which what they do now takes effect. */
  readonly tick: number;
  readonly shownTime: number;
  /** Traces against what they see. */
  trace(swing: Swing): Shot;
  hear(local: Local): void;
}

export interface RunSettings {
  readonly id: number;
  readonly parent: Cause | undefined;
  readonly order: number;
  readonly ability: Ability;
  readonly level: number;
  readonly occasion: Occasion;
  readonly role: Role;
  readonly player: Player | undefined;
  /** Whether the server's twin went first, so that the client's is a round trip behind. */
  readonly isServerLed: boolean;
  readonly lateTicks?: number;
}

/** An ability that never ends counts what it has caused to each target for only this many of its waits. */
const STAGES_PER_ERA = 64;

/** One activation on one side. It keeps its own tick, so both twins act at the same ticks however late a message is. */
export class Run extends Cause {
  readonly runner: Runner;
  readonly ability: Ability;
  readonly level: number;
  readonly occasion: Occasion;
  readonly role: Role;
  readonly player: Player | undefined;
  /** Input that has not been used yet. It is kept, so that one which comes just before its wait is not missed. */
  readonly signals = new Set<Signal>();
  isServerLed: boolean;
  tick: number;
  body: Waiting<unknown> | undefined = undefined;
  /** There is none while its code is running. */
  pause: Pause | undefined = undefined;
  /** The swing that is waiting to be confirmed. */
  swing: Swing | undefined = undefined;
  /** On the server: how late the order came that it, or what started it, last acted on. */
  lateTicks: number;
  isCommitted = false;
  isOver = false;
  /** Delays that its code has made and not begun, as when it leaves out `yield*`. */
  unusedDelays = 0;
  /** Whether its twin has ended, and it knows that or has been told. */
  isBereft = false;
  private waits = 0;
  private stages = 0;

  constructor(runner: Runner, settings: RunSettings) {
    super(settings.id, settings.parent, settings.order);
    this.runner = runner;
    this.ability = settings.ability;
    this.level = settings.level;
    this.occasion = settings.occasion;
    this.role = settings.role;
    this.player = settings.player;
    this.isServerLed = settings.isServerLed;
    this.tick = runner.now;
    this.lateTicks = settings.lateTicks ?? runner.arena.scopeOf(runner)?.run.lateTicks ?? 0;
  }

  get isCancellable(): boolean {
    return this.ability.options.cancellable === true || this.ability.policy === "local-only";
  }

  /** Lets go of what led to it and was over before a tick, so that abilities which start each other keep no endless trail. */
  forgetCausesBefore(tick: number): void {
    let kept: Cause = this;
    for (let cause = this.parent; cause !== undefined; cause = cause.parent) {
      // A hit goes with the run that made it.
      const run = cause instanceof Run ? cause : cause.parent;
      if (run instanceof Run && run.isOver && run.tick < tick) kept.parent = cause.parent;
      else kept = cause;
    }
  }

  *until(tick: number): Waiting<void> {
    this.nextStage();
    if (tick > this.tick) yield { untilTick: tick };
  }

  /** As `until`, for the game's code. It gives nothing, so no compiler notices that it is not waited for. */
  delay(tick: number): Waiting<void> {
    this.unusedDelays++;
    return this.useDelay(tick);
  }

  /** Waits for something that the player decides. Where they are, `poll` is asked; the server's twin is told the answer. */
  *ask(lastTick: number, poll: () => Answer | undefined, pollsEachTick = false): Waiting<Answer> {
    const number = this.nextWait();
    if (this.role === "awaiting") {
      if (this.isBereft) return { isYes: false };
      const answer = yield { untilTick: lastTick + this.runner.patienceTicks(this), number, answerTick: lastTick };
      return answer ?? (yield* this.abandon());
    }
    for (;;) {
      const answer = poll() ?? (this.tick >= lastTick ? { isYes: false } : undefined);
      if (answer !== undefined) return this.runner.decide(this, number, answer);
      yield { untilTick: pollsEachTick ? this.tick + 1 : lastTick, listens: true };
    }
  }

  /** Waits for an event. Only the server can know that none came. */
  *await(event: GameplayEvent, lastTick: number): Waiting<Occasion | undefined> {
    const number = this.nextWait();
    const answer = yield { untilTick: this.role === "predicting" ? Infinity : lastTick, number, event };
    this.runner.noteResumed(this, number, answer);
    return answer?.occasion;
  }

  /** Cancels it from within. */
  *abandon(): Waiting<never> {
    this.runner.cancel(this);
    for (;;) yield { untilTick: Infinity };
  }

  private *useDelay(tick: number): Waiting<void> {
    this.unusedDelays--;
    yield* this.until(tick);
  }

  private nextWait(): number {
    this.nextStage();
    return this.waits++ % WAIT_NUMBERS;
  }

  private nextStage(): void {
    if (++this.stages % STAGES_PER_ERA === 0) this.beginEra();
  }
}
