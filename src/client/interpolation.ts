import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import { extraDelayTicks, MOST_EXTRA_DELAY_TICKS } from "../protocol/extra-delay.ts";
import { blendParts } from "../schema/blend.ts";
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
  #guesses: (Guess | undefined)[] | undefined;
  readonly #entity: Replica;

  constructor(entity: Replica) {
    this.#entity = entity;
    this.#lag = extraDelayTicks(entity._interval);
    this.#sampledAt = entity._sampledAt;
  }

  /** Sets `parts` to what is drawn at the fractional tick `shown`. */
  read(column: Column<SmoothField>, shown: number, newestTick: number, clock: ServerClock): void {
    const { _sampledAt: sampledAt, _cuts: cuts } = this.#entity;
    if (shown !== this.#shown || sampledAt !== this.#sampledAt) this.#moveTo(shown);
    const guess = this.#guesses?.[column.at];
    if (guess?.isOpen && (guess.sampledAt !== sampledAt || !this.#isLate(newestTick, clock))) {
      this.#partsAt(column, guess.tick, 0, newestTick, clock);
      guess.close(sampledAt, cuts !== 0 && lowestBit(cuts) < sampledAt - guess.sampledAt);
    }
    this.#partsAt(column, shown, this.#lag, newestTick, clock);
    guess?.blend(shown - this.#lag, BLEND_MS / clock.tickMs);
    if (this.motion !== "extrapolated" && this.motion !== "frozen") return;
    this.#hasGuessed = true;
    this.blendFrom(column, sampledAt);
  }

  /** Takes `parts`, as `read` has just set them, for a guess from the state of `sampledAt`. Any other state ends it. */
  blendFrom({ field, at }: Column<SmoothField>, sampledAt: number): void {
    this.#guesses ??= [];
    this.#guesses[at] ??= new Guess(field.axes);
    this.#guesses[at].open(this.#shown - this.#lag, sampledAt);
  }

  #moveTo(shown: number): void {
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
  #partsAt(column: Column<SmoothField>, shown: number, lag: number, newestTick: number, clock: ServerClock): void {
    const entity = this.#entity;
    const { field, at } = column;
    const { _track: track, _history: history, _sampledAt: sampledAt, _samples: samples } = entity;
    const oldestAge = sampledAt - (newestTick - HISTORY_TICKS + 1);
    const age = Math.min(sampledAt - (shown - lag), HISTORY_TICKS - 1);
    const isMoving = track >= 0 && oldestAge >= 1;
    const stepTicks =
      isMoving && age <= 0 && this.#isLate(newestTick, clock) ? lastStepTicks(entity, column, oldestAge) : 0;
    let from = entity._codesAt;
    let to = from;
    let share = 0;
    this.motion = "resting";
    if (isMoving && age > 0) {
      const wholeAge = Math.ceil(age);
      const earlier = samples >>> wholeAge;
      const toAge = Math.min(31 - Math.clz32(samples & ~(-1 << wholeAge)), oldestAge);
      const fromAge = earlier === 0 ? toAge + entity._interval : wholeAge + lowestBit(earlier);
      const isCut = (entity._cuts & ~(-1 << Math.min(fromAge, HISTORY_TICKS - 1))) >>> toAge !== 0;
      this.motion = "interpolated";
      share = isCut ? 0 : Math.max(0, (fromAge - age) / (fromAge - toAge));
      // A value stays in the history until the next, so it can be read there after its own tick has gone.
      from = history.at(track, sampledAt - Math.min(toAge + 1, oldestAge));
      to = history.at(track, sampledAt - toAge);
    } else if (stepTicks > 0) {
      const ahead = Math.min(-age, LONGEST_GUESS_MS / clock.tickMs);
      this.motion = ahead < -age ? "frozen" : "extrapolated";
      share = 1 + ahead / stepTicks;
      from = history.at(track, sampledAt - stepTicks);
    }
    blendParts(field, entity._codes, from + at, to + at, share);
  }
}

/** The ticks between a field's last two states, or 0 unless it is under way: a single step or a teleport is not motion. */
function lastStepTicks(entity: Replica, { field, at }: Column<SmoothField>, oldestAge: number): number {
  const { _track: track, _history: history, _sampledAt: sampledAt, _samples: samples, _cuts: cuts } = entity;
  const earlier = withoutLowestBit(samples);
  if (withoutLowestBit(earlier) === 0) return 0;
  const stepTicks = lowestBit(earlier);
  if (stepTicks >= oldestAge || (cuts !== 0 && lowestBit(cuts) < stepTicks)) return 0;
  const newest = history.at(track, sampledAt) + at;
  const between = history.at(track, sampledAt - stepTicks) + at;
  const beforeNewest = history.at(track, sampledAt - 1) + at;
  const beforeThat = history.at(track, sampledAt - stepTicks - 1) + at;
  const { codes } = history;
  let moves = 0;
  for (let i = 0; i < field.axes.length; i++) {
    if (codes[newest + i] !== codes[beforeNewest + i]) moves |= 1;
    if (codes[between + i] !== codes[beforeThat + i]) moves |= 2;
  }
  return moves === 3 ? stepTicks : 0;
}
