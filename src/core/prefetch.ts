// Reading one number in each cache line, ahead of the work, lets the processor fetch those lines side by side.

const CACHE_LINE_BYTES = 64;
const INTS_PER_LINE = CACHE_LINE_BYTES / 4;
const DOUBLES_PER_LINE = CACHE_LINE_BYTES / 8;

const sink = new Float64Array(1);

/** Keeps the reads that made `sum` from being optimised away. */
export function keepReads(sum: number): void {
  sink[0] = sum;
}

export function prefetchInts(items: Int32Array, from: number, to: number): void {
  let sum = 0;
  for (let at = from; at < to; at += INTS_PER_LINE) sum |= items[at];
  keepReads(sum);
}

/** None may be empty. */
export function prefetchArrays(arrays: readonly (readonly number[])[]): void {
  let sum = 0;
  for (const array of arrays) sum += array[0];
  for (const array of arrays)
    for (let at = DOUBLES_PER_LINE; at < array.length; at += DOUBLES_PER_LINE) sum += array[at];
  keepReads(sum);
}
