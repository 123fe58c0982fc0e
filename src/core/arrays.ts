type NumberArray = Int32Array<ArrayBuffer> | Float32Array<ArrayBuffer> | Float64Array<ArrayBuffer>;

/** `array` if it holds `length` elements, else a larger copy. Growing by half keeps appends amortised and slack low. */
export function grown<T extends NumberArray>(array: T, length: number): T {
  return length <= array.length ? array : enlarged(array, length);
}

function enlarged<T extends NumberArray>(array: T, length: number): T {
  const SameKind = array.constructor as new (length: number) => T;
  const larger = new SameKind(Math.max(length, Math.ceil(array.length * 1.5)));
  larger.set(array);
  return larger;
}

/** A reusable list of 32-bit integers. Unlike an array, it keeps its memory when emptied. */
export class IntList {
  items = new Int32Array(16);
  length = 0;

  push(value: number): void {
    if (this.length === this.items.length) this.items = grown(this.items, this.length + 1);
    this.items[this.length++] = value;
  }
}

/** Removes in place the items that fail `keep`, leaving the rest in order. */
export function retain<T>(items: T[], keep: (item: T) => boolean): void {
  let kept = 0;
  for (const item of items) if (keep(item)) items[kept++] = item;
  if (kept < items.length) items.length = kept;
}
