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
  blendByShareInParts(field, codes, from, to);
}

function blendByShareInParts({ axes }: SmoothField, codes: ArrayLike<number>, from: number, to: number): void {
  const share = parts[0];
  if (axes.length < 4) {
    for (let i = 0; i < axes.length; i++) parts[i] = axes[i].blend(codes[from + i], codes[to + i], share);
    return;
  }
  let dot = 0;
  for (let i = 0; i < 4; i++) dot += codes[from + i] * codes[to + i];
  // q and -q are the same rotation; blending towards the nearer one takes the short way.
  const toward = dot < 0 ? -share : share;
  for (let i = 0; i < 4; i++) parts[i] = codes[from + i] * (1 - share) + codes[to + i] * toward;
  normaliseParts();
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
