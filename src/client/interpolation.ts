import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import { extraDelayTicks, MOST_EXTRA_DELAY_TICKS } from "../protocol/extra-delay.ts";
import type { Column } from "../schema/part.ts";
import type { SmoothField } from "../schema/smooth-fields.ts";
import { Guess } from "./guess.ts";
import type { Replica } from "./replica.ts";
import type { ServerClock } from "./server-clock.ts";

/**
 * Where a shown value comes from: true states on either side, a guess past the newest, the end of such a guess, or a
 * newest state that nothing says is out of date.
 */
export type Motion = "interpolated" | "extrapolated" | "frozen" | "resting";

/** An entity's own delay changes by this share of the time that passes, so that its speed stays nearly true. */
const LAG_SLEW = 0.2;
const LONGEST_GUESS_MS = 250;
/** Longer than a guess, so that taking one back slows a steady mover without turning it round. */
const BLEND_MS = 300;

/** How one entity is shown: further behind than the rest if its updates are further apart, and guessed if they are late. */
export class Playhead {
  /** Of the value that was read last. */
  motion: Motion = "resting";
  #lag: number;
  #shown = Infinity;
  #sampledAt: number;
  #hasGuessed = false;
  /** By the column's place among the codes. */
  readonly #guesses: (Guess | undefined)[] = [];
  readonly #entity: Replica;

  constructor(entity: Replica) {
    this.#entity = entity;
    this.#lag = extraDelayTicks(entity._interval);
    this.#sampledAt = entity._sampledAt;
  }

  read(column: Column<SmoothField>, shown: number, newestTick: number, clock: ServerClock, into?: object): unknown {
    const { _sampledAt: sampledAt, _cuts: cuts } = this.#entity;
    const tick = this.#tickFor(shown);
    let guess = this.#guesses[column.at];
    if (guess?.isOpen && (guess.sampledAt !== sampledAt || !this.#isLate(newestTick, clock))) {
      const hasTeleported = cuts !== 0 && lowestBit(cuts) < sampledAt - guess.sampledAt;
      guess.close(hasTeleported ? undefined : this.#valueAt(column, guess.tick, newestTick, clock), sampledAt);
    }
    const value = this.#valueAt(column, tick, newestTick, clock, into);
    const isGuess = this.motion === "extrapolated" || this.motion === "frozen";
    if (isGuess) {
      this.#hasGuessed = true;
      guess = this.#guesses[column.at] ??= new Guess(column.field);
    }
    if (guess === undefined) return value;
    const blended = guess.blend(value, tick, BLEND_MS / clock.tickMs);
    if (isGuess) guess.open(blended, tick, sampledAt);
    return blended;
  }

  /** The entity's states have been replaced. What is drawn moves over from `value`, as after a wrong guess. */
  blendFrom({ field, at }: Column<SmoothField>, value: unknown, shown: number): void {
    this.#guesses[at] ??= new Guess(field);
    this.#guesses[at].open(value, shown - this.#lag, this.#entity._sampledAt - 1);
  }

  #tickFor(shown: number): number {
    const { _sampledAt: sampledAt, _gap: gap, _interval: interval } = this.#entity;
    const isNew = sampledAt !== this.#sampledAt;
    // One that has stood still, waiting for this update, carries on from where it stood.
    const hasWaited =
      isNew && !this.#hasGuessed && this.#shown - this.#lag >= this.#sampledAt && gap > 1 && interval > 1;
    const most = LAG_SLEW * Math.max(0, shown - this.#shown);
    this.#lag += Math.max(-most, Math.min(most, extraDelayTicks(interval) - this.#lag));
    if (hasWaited)
      this.#lag = Math.max(this.#lag, Math.min(shown - (sampledAt - gap), interval + 1, MOST_EXTRA_DELAY_TICKS));
    if (isNew) this.#hasGuessed = false;
    this.#shown = shown;
    this.#sampledAt = sampledAt;
    return shown - this.#lag;
  }

  /** The server sends a packet in the tick of a mover's next update even if it has stopped, so only silence is lateness. */
  #isLate(newestTick: number, clock: ServerClock): boolean {
    const { _sampledAt: sampledAt, _interval: interval, alive } = this.#entity;
    if (!alive || newestTick - sampledAt >= HISTORY_TICKS) return false;
    for (let due = sampledAt + interval; due <= newestTick; due += interval)
      if (clock.hasArrived(Math.floor(due)) && clock.hasArrived(Math.ceil(due))) return false;
    return true;
  }

  /** It holds still until a teleport's tick instead of sliding. */
  #valueAt(column: Column<SmoothField>, tick: number, newestTick: number, clock: ServerClock, into?: object): unknown {
    const entity = this.#entity;
    const { field, at } = column;
    const { _track: track, _history: history, _sampledAt: sampledAt, _samples: samples } = entity;
    const oldestAge = sampledAt - (newestTick - HISTORY_TICKS + 1);
    const age = Math.min(sampledAt - tick, HISTORY_TICKS - 1);
    this.motion = "resting";
    if (track < 0 || oldestAge < 1) return newestValue(entity, column, into);
    if (age <= 0) {
      const stepTicks = this.#isLate(newestTick, clock) ? lastStepTicks(entity, column, oldestAge) : 0;
      if (stepTicks === 0) return newestValue(entity, column, into);
      const ahead = Math.min(-age, LONGEST_GUESS_MS / clock.tickMs);
      this.motion = ahead < -age ? "frozen" : "extrapolated";
      const from = history.at(track, sampledAt - stepTicks) + at;
      return field.blend(history.codes, from, history.newest(track) + at, 1 + ahead / stepTicks, into);
    }

    this.motion = "interpolated";
    const wholeAge = Math.ceil(age);
    const earlier = samples >>> wholeAge;
    const toAge = Math.min(31 - Math.clz32(samples & ~(-1 << wholeAge)), oldestAge);
    const fromAge = earlier === 0 ? toAge + entity._interval : wholeAge + lowestBit(earlier);
    const isCut = (entity._cuts & ~(-1 << Math.min(fromAge, HISTORY_TICKS - 1))) >>> toAge !== 0;
    const share = isCut ? 0 : Math.max(0, (fromAge - age) / (fromAge - toAge));
    // A value stays in the history until the next, so it can be read there after its own tick has gone.
    const from = history.at(track, sampledAt - Math.min(toAge + 1, oldestAge)) + at;
    return field.blend(history.codes, from, history.at(track, sampledAt - toAge) + at, share, into);
  }
}

/** A smooth field at the fractional tick `shown`. */
export function interpolate(
  entity: Replica,
  column: Column<SmoothField>,
  shown: number,
  newestTick: number,
  clock: ServerClock | undefined,
  into: object | undefined,
): unknown {
  if (entity._track >= 0) entity._playhead ??= new Playhead(entity);
  if (entity._playhead === undefined || clock === undefined || shown === Infinity)
    return newestValue(entity, column, into);
  return entity._playhead.read(column, shown, newestTick, clock, into);
}

function newestValue(entity: Replica, { field, at }: Column<SmoothField>, into: object | undefined): unknown {
  return field.blend(entity._codes, entity._codesAt + at, entity._codesAt + at, 0, into);
}

/** The ticks between a field's last two states, or 0 unless it is under way: a single step or a teleport is not motion. */
function lastStepTicks(entity: Replica, { field, at }: Column<SmoothField>, oldestAge: number): number {
  const { _track: track, _history: history, _sampledAt: sampledAt, _samples: samples, _cuts: cuts } = entity;
  const earlier = withoutLowestBit(samples);
  if (withoutLowestBit(earlier) === 0) return 0;
  const stepTicks = lowestBit(earlier);
  if (stepTicks >= oldestAge || (cuts !== 0 && lowestBit(cuts) < stepTicks)) return 0;
  const differ = (age: number): boolean => {
    const [after, before] = [history.at(track, sampledAt - age) + at, history.at(track, sampledAt - age - 1) + at];
    return field.axes.some((_, axis) => history.codes[after + axis] !== history.codes[before + axis]);
  };
  return differ(0) && differ(stepTicks) ? stepTicks : 0;
}
