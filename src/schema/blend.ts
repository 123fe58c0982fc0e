// Values between two states of a smooth field. They are worked out in one shared array, so that drawing allocates nothing.

import type { Parts, SmoothField } from "./smooth-fields.ts";

/** The parts of the value that was blended last. */
export const parts: Float64Array = new Float64Array(4);

/** Sets `parts` to the value `share` of the way from the codes at `from` to those at `to`. Above 1 it carries on. */
export function blendParts(
  field: SmoothField,
  codes: ArrayLike<number>,
  from: number,
  to: number,
  share: number,
): void {
  // A fraction that is passed to a function too long to inline is allocated.
  parts[0] = share;
  field.blendByShareInParts(codes, from, to);
}

export function normaliseParts(): void {
  let squared = 0;
  for (let i = 0; i < 4; i++) squared += parts[i] * parts[i];
  for (let i = 0; i < 4; i++) parts[i] /= Math.sqrt(squared);
}

/** The first `count` of `parts` as games see them: a number, or else `into`. */
export function valueOfParts(count: number, into?: object): number | Parts {
  if (count === 1) return parts[0];
  const value = (into ?? {}) as Parts;
  value.x = parts[0];
  value.y = parts[1];
  if (count > 2) value.z = parts[2];
  if (count > 3) value.w = parts[3];
  return value;
}

export function blend(field: SmoothField, codes: ArrayLike<number>, from: number, to: number, share: number): unknown {
  blendParts(field, codes, from, to, share);
  return valueOfParts(field.axes.length);
}
