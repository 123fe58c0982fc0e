// Compresses which of a grid's cells are gone. Holes are round, so the neighbours that came before a cell nearly always
// tell its state, and an arithmetic coder spends bits only where they do not. A byte-wise compressor cannot see that.

import { Random } from "../index.ts";
import { CellBits, type CellRange, firstBit, lowBits } from "./rows.ts";
import { forEachWordIn } from "./volumes.ts";

const CELL_CONTEXTS = 1 << 11;
const ROW_CONTEXTS = 8;
/** A chance moves by 1 / 2ⁿ of the way to each outcome. */
const LEARNING_SHIFT = 5;

/** One coder does both directions, so that they cannot disagree. */
class Coder {
  readonly written: number[] = [];
  private readonly chances: Uint16Array;
  private readonly source: ArrayLike<number> | undefined;
  private low = 0;
  private high = 0xffffffff;
  private value = 0;
  private at = 0;

  constructor(chances: Uint16Array, source?: ArrayLike<number>) {
    this.chances = chances;
    this.source = source;
    while (source && this.at < 4) this.pull(source);
  }

  /** Writes `given`, or else ignores it and reads. Returns the bit. */
  code(context: number, given: number): number {
    const { chances, source } = this;
    const chance = chances[context];
    const middle = this.low + Math.floor(((this.high - this.low) * chance) / 0x10000);
    const bit = source ? Number(this.value <= middle) : given;
    if (bit === 1) this.high = middle;
    else this.low = middle + 1;
    chances[context] = bit === 1 ? chance + ((0xffff - chance) >> LEARNING_SHIFT) : chance - (chance >> LEARNING_SHIFT);
    while ((this.low ^ this.high) >>> 24 === 0) {
      if (source) this.pull(source);
      else this.written.push(this.low >>> 24);
      this.low = (this.low << 8) >>> 0;
      this.high = ((this.high << 8) | 255) >>> 0;
    }
    return bit;
  }

  /** A reader takes what is past the end for zeros. */
  finish(): Uint8Array {
    return Uint8Array.from([...this.written, this.high >>> 24]);
  }

  private pull(source: ArrayLike<number>): void {
    this.value = ((this.value << 8) | (this.at < source.length ? source[this.at] : 0)) >>> 0;
    this.at++;
  }
}

/** Codes the gone cells of a range, a word for each row. When reading, it fills `gone`. */
function codeRows(coder: Coder, grid: CellBits, { min, max }: CellRange, gone: Int32Array): void {
  const depth = max.z - min.z;
  const inRange = lowBits(max.x - min.x);
  let wasGuessed = 1;
  for (let y = 0, at = 0; y < max.y - min.y; y++) {
    for (let z = 0; z < depth; z++, at++) {
      const original = grid.row(min.x, min.y + y, min.z + z) & inRange;
      if (original === 0) continue;
      // At an edge of the range, the neighbour that there is stands in for the one that is missing.
      const below = y > 0 ? gone[at - depth] : z > 0 ? gone[at - 1] : 0;
      const behind = z > 0 ? gone[at - 1] : below;
      const belowBehind = y > 0 && z > 0 ? gone[at - depth - 1] : below;
      const belowAhead = y > 0 && z + 1 < depth ? gone[at - depth + 1] : below;
      const farBelow = y > 1 ? gone[at - 2 * depth] : below;
      const guess = (below === belowBehind ? behind : below) & original;
      const rowContext = wasGuessed | (below === belowBehind ? 2 : 0) | (behind === belowBehind ? 4 : 0);
      wasGuessed = coder.code(CELL_CONTEXTS + rowContext, Number(gone[at] === guess));
      let row = wasGuessed === 1 ? guess : 0;
      for (let left = wasGuessed === 1 ? 0 : original; left !== 0; left &= left - 1) {
        const x = firstBit(left);
        const context =
          (x > 0
            ? ((below >>> (x - 1)) & 7) | (((behind >>> (x - 1)) & 7) << 3)
            : ((below & 3) << 1) | ((behind & 3) << 4)) |
          (((belowBehind >>> x) & 1) << 6) |
          (((belowAhead >>> x) & 1) << 7) |
          (((farBelow >>> x) & 1) << 8) |
          ((x > 1 ? (row >>> (x - 2)) & 3 : (row << 1) & 2) << 9);
        row |= coder.code(context, (gone[at] >>> x) & 1) << x;
      }
      gone[at] = row;
    }
  }
}

let trained: Uint16Array | undefined;

/** A range is too small to learn much from, so each starts with what blocks full of seeded holes have taught. */
function startingChances(): Uint16Array {
  if (trained) return trained.slice();
  const chances = new Uint16Array(CELL_CONTEXTS + ROW_CONTEXTS).fill(0x8000);
  const block = new CellBits({ min: { x: 0, y: 0, z: 0 }, max: { x: 32, y: 256, z: 16 } });
  const gone = block.words.slice();
  block.words.fill(-1);
  const random = new Random(1);
  for (let hole = 0; hole < 700; hole++) {
    const from = { x: 32 * random.next(), y: 256 * random.next(), z: 16 * random.next() };
    forEachWordIn({ from, to: from, radius: 2 + 2 * random.next() }, block.size, (at, mask) => {
      gone[at] |= mask;
    });
  }
  codeRows(new Coder(chances), block, block.bounds, gone);
  trained = chances;
  return chances.slice();
}

const rowCount = ({ min, max }: CellRange): number => (max.y - min.y) * (max.z - min.z);

/** Which of a grid's cells are missing from `cells`, within a range at most 32 wide. */
export function compress(grid: CellBits, cells: CellBits, range: CellRange): Uint8Array {
  const { min, max } = range;
  const gone = new Int32Array(rowCount(range));
  for (let y = min.y, at = 0; y < max.y; y++)
    for (let z = min.z; z < max.z; z++)
      gone[at++] = grid.row(min.x, y, z) & ~cells.row(min.x, y, z) & lowBits(max.x - min.x);
  const coder = new Coder(startingChances());
  codeRows(coder, grid, range, gone);
  return coder.finish();
}

/** The cells of the range that are left. */
export function decompress(grid: CellBits, bytes: ArrayLike<number>, range: CellRange): CellBits {
  const { min, max } = range;
  const rows = new Int32Array(rowCount(range));
  codeRows(new Coder(startingChances(), bytes), grid, range, rows);
  for (let y = min.y, at = 0; y < max.y; y++)
    for (let z = min.z; z < max.z; z++, at++) rows[at] = grid.row(min.x, y, z) & ~rows[at] & lowBits(max.x - min.x);
  return new CellBits(range, rows);
}
