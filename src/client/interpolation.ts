import { lowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import type { Column } from "../schema/part.ts";
import type { SmoothField } from "../schema/smooth-fields.ts";
import type { Replica } from "./replica.ts";

/** An entity's own delay changes by this share of the time that passes, so that its speed stays nearly true. */
const LAG_SLEW = 0.2;
/** With the usual delay, this reaches the oldest tick of the history. */
const MOST_LAG = HISTORY_TICKS - 5;

/** How much further behind than the rest an entity is shown, because its updates are further apart. */
export class Playhead {
  private lag = 0;
  private shown = Infinity;
  private sampledAt = 0;

  tickFor({ _sampledAt: sampledAt, _gap: gap, _interval: interval }: Replica, shown: number): number {
    // One that has stood still, waiting for this update, carries on from where it stood.
    const hasWaited = sampledAt !== this.sampledAt && this.shown - this.lag >= this.sampledAt && gap > 1;
    const most = LAG_SLEW * Math.max(0, shown - this.shown);
    this.lag += Math.max(-most, Math.min(most, Math.min(interval - 1, MOST_LAG) - this.lag));
    if (hasWaited) this.lag = Math.max(this.lag, Math.min(shown - (sampledAt - gap), interval + 1, MOST_LAG));
    this.shown = shown;
    this.sampledAt = sampledAt;
    return shown - this.lag;
  }
}

/**
 * A smooth field at the fractional tick `shown`, between the true values on either side of it. It never guesses beyond
 * the newest, and holds still until a teleport's tick instead of sliding.
 */
export function interpolate(
  entity: Replica,
  { field, at }: Column<SmoothField>,
  shown: number,
  newestTick: number,
  into: object | undefined,
): unknown {
  const { _track: track, _history: history, _sampledAt: sampledAt, _samples: samples } = entity;
  if (entity._interval > 1) entity._playhead ??= new Playhead();
  const ownShown = shown === Infinity ? shown : (entity._playhead?.tickFor(entity, shown) ?? shown);
  const oldestAge = sampledAt - (newestTick - HISTORY_TICKS + 1);
  const age = Math.min(sampledAt - ownShown, HISTORY_TICKS - 1);
  if (track < 0 || !(age > 0) || oldestAge < 1) {
    return field.blend(entity._codes, entity._codesAt + at, entity._codesAt + at, 0, into);
  }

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
