import { show } from "../core/errors.ts";

/** What to store for a value that is not within `min` and `max`: the nearest bound if clamping, else an error. */
export function fitRange(value: unknown, min: number, max: number, clamp: boolean, path: string): number {
  if (typeof value !== "number" || Number.isNaN(value)) throw new TypeError(`${path}: ${show(value)} is not a number`);
  if (clamp) return value < min ? min : max;
  if (!Number.isFinite(value)) throw new RangeError(`${path}: ${value} is not a finite number`);
  if (value < min) throw new RangeError(`${path}: ${value} is below its min of ${min}`);
  throw new RangeError(`${path}: ${value} is above its max of ${max}`);
}
