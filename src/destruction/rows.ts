// Cells are bits. A row runs along x and takes whole words, with its first cell in the lowest bit; rows go by z, then y.

import type { Vec3 } from "../index.ts";

/** The cells from `min` up to but not including `max`. */
export interface CellRange {
  readonly min: Readonly<Vec3>;
  readonly max: Readonly<Vec3>;
}

/** Whole coordinates. Plain `{ x, y, z }` objects share a layout with those that hold fractions, which boxes each number. */
export class Cell implements Vec3 {
  declare x: number;
  declare y: number;
  declare z: number;

  constructor(x: number, y: number, z: number) {
    this.x = x | 0;
    this.y = y | 0;
    this.z = z | 0;
  }
}

export function rangeOf(x0: number, y0: number, z0: number, x1: number, y1: number, z1: number): CellRange {
  return { min: new Cell(x0, y0, z0), max: new Cell(x1, y1, z1) };
}

/** The lowest `count` bits, from 1 to 32. */
export const lowBits = (count: number): number => (-1 >>> (32 - count)) | 0;

/** The index of the lowest set bit of a mask that is not 0. */
export const firstBit = (mask: number): number => 31 - Math.clz32(mask & -mask);

export function bitCount(mask: number): number {
  const pairs = mask - ((mask >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** The runs of set bits in `row` that `seeds` has a bit of. */
export function runsAt(row: number, seeds: number): number {
  let found = seeds & row;
  let up = row;
  let down = row;
  for (let step = 1; step < 32; step *= 2) {
    found |= (up & (found << step)) | (down & (found >>> step));
    up &= up << step;
    down &= down >>> step;
  }
  return found;
}

/** Mixes a number into a hash. */
export function mix(hash: number, value: number): number {
  const stirred = Math.imul(hash ^ value, 0x85ebca6b);
  const spread = Math.imul(stirred ^ (stirred >>> 15), 0xc2b2ae35);
  return spread ^ (spread >>> 13);
}

export function overlaps(a: CellRange, b: CellRange): boolean {
  return (
    a.min.x < b.max.x &&
    b.min.x < a.max.x &&
    a.min.y < b.max.y &&
    b.min.y < a.max.y &&
    a.min.z < b.max.z &&
    b.min.z < a.max.z
  );
}

/** A box of cells, each live or not. */
export class CellBits {
  /** Where it lies in its grid. Nothing outside is live. */
  readonly bounds: CellRange;
  readonly wordsPerRow: number;
  /** Counted from `bounds.min`, cell x, y, z is bit `x & 31` of word `(y * depth + z) * wordsPerRow + (x >> 5)`. Do not write. */
  readonly words: Int32Array;
  /** The lengths of `bounds`. */
  readonly size: Readonly<Vec3>;

  constructor({ min, max }: CellRange, words?: Int32Array) {
    this.bounds = rangeOf(min.x, min.y, min.z, max.x, max.y, max.z);
    this.size = new Cell(max.x - min.x, max.y - min.y, max.z - min.z);
    this.wordsPerRow = (this.size.x + 31) >> 5;
    this.words = words ?? new Int32Array(this.wordsPerRow * this.size.y * this.size.z);
  }

  /** How many are live. It counts them each time. */
  get count(): number {
    let count = 0;
    for (let at = 0; at < this.words.length; at++) count += bitCount(this.words[at]);
    return count;
  }

  has(x: number, y: number, z: number): boolean {
    return (this.row(x, y, z) & 1) === 1;
  }

  /** The 32 cells from x on, as bits from the lowest. Any whole coordinates will do. */
  row(x: number, y: number, z: number): number {
    const { min, max } = this.bounds;
    if (y < min.y || y >= max.y || z < min.z || z >= max.z) return 0;
    const { words, wordsPerRow } = this;
    const start = ((y - min.y) * this.size.z + z - min.z) * wordsPerRow;
    const word = (x - min.x) >> 5;
    const shift = (x - min.x) & 31;
    const low = word >= 0 && word < wordsPerRow ? words[start + word] : 0;
    const high = word >= -1 && word + 1 < wordsPerRow ? words[start + word + 1] : 0;
    return (low >>> shift) | ((high << 1) << (31 - shift));
  }

  /** @internal Writes a word for each row of a range that is within the bounds and at most 32 wide. */
  readRows({ min, max }: CellRange, into: Int32Array): void {
    const { words, wordsPerRow, size } = this;
    const corner = this.bounds.min;
    const inRange = lowBits(max.x - min.x);
    const shift = (min.x - corner.x) & 31;
    const spills = shift + max.x - min.x > 32;
    const depth = max.z - min.z;
    for (let y = min.y, row = 0; y < max.y; y++) {
      let at = ((y - corner.y) * size.z + min.z - corner.z) * wordsPerRow + ((min.x - corner.x) >> 5);
      for (let z = 0; z < depth; z++, at += wordsPerRow)
        into[row++] = ((words[at] >>> shift) | (spills ? words[at + 1] << (32 - shift) : 0)) & inRange;
    }
  }

  /** @internal As `readRows`, for the exposed cells. */
  readExposedRows({ min, max }: CellRange, into: Int32Array): void {
    const { size, wordsPerRow } = this;
    const corner = this.bounds.min;
    const inRange = lowBits(max.x - min.x);
    const [word, shift] = [(min.x - corner.x) >> 5, (min.x - corner.x) & 31];
    const spills = shift + max.x - min.x > 32;
    for (let y = min.y - corner.y, row = 0; y < max.y - corner.y; y++) {
      for (let z = min.z - corner.z; z < max.z - corner.z; z++) {
        const at = (y * size.z + z) * wordsPerRow + word;
        const isInner = y > 0 && z > 0 && y + 1 < size.y && z + 1 < size.z;
        const high = spills ? this.exposedWord(at + 1, word + 1, isInner) << (32 - shift) : 0;
        into[row++] = ((this.exposedWord(at, word, isInner) >>> shift) | high) & inRange;
      }
    }
  }

  private exposedWord(at: number, word: number, isInner: boolean): number {
    const { words, wordsPerRow } = this;
    const live = words[at];
    if (live === 0 || !isInner) return live;
    const layer = wordsPerRow * this.size.z;
    const before = (live << 1) | (word > 0 ? words[at - 1] >>> 31 : 0);
    const after = (live >>> 1) | (word + 1 < wordsPerRow ? words[at + 1] << 31 : 0);
    const around = words[at - wordsPerRow] & words[at + wordsPerRow] & words[at - layer] & words[at + layer];
    return live & ~(before & after & around);
  }

  /** Those of `row` that are live and have a side with no live cell against it. */
  exposedRow(x: number, y: number, z: number): number {
    const row = this.row(x, y, z);
    if (row === 0) return 0;
    const across = this.row(x - 1, y, z) & this.row(x + 1, y, z) & this.row(x, y, z - 1) & this.row(x, y, z + 1);
    return row & ~(across & this.row(x, y - 1, z) & this.row(x, y + 1, z));
  }
}
