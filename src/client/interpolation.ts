import { lowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import type { Column } from "../schema/entity-type.ts";
import type { SmoothField } from "../schema/smooth-fields.ts";
import type { Replica } from "./replica.ts";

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
  const oldestAge = sampledAt - (newestTick - HISTORY_TICKS + 1);
  const age = Math.min(sampledAt - shown, oldestAge);
  if (track < 0 || !(age > 0)) return field.blend(entity._codes, entity._codesAt + at, entity._codesAt + at, 0, into);

  const wholeAge = Math.ceil(age);
  const earlier = samples >>> wholeAge;
  const fromAge = earlier === 0 ? oldestAge : Math.min(oldestAge, wholeAge + lowestBit(earlier));
  const toAge = 31 - Math.clz32(samples & ~(-1 << wholeAge));
  const isCut = (entity._cuts & ~(-1 << fromAge)) >>> toAge !== 0;
  const share = isCut ? 0 : (fromAge - age) / (fromAge - toAge);
  const from = history.at(track, sampledAt - fromAge) + at;
  return field.blend(history.codes, from, history.at(track, sampledAt - toAge) + at, share, into);
}
