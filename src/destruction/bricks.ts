import type { Cut } from "./cut.ts";
import { type CellBits, type CellRange, rangeOf } from "./rows.ts";

/** Cuts grids into numbered bricks one word wide, so that a hit renews only the few that it touches. */
class Bricks {
  /** A brick's height and depth. */
  readonly side: number;

  constructor(side: number) {
    this.side = side;
  }

  touchedBy(grid: CellBits, cut: Cut, bricks = new Set<number>()): Set<number> {
    const { side } = this;
    const deep = Math.ceil(grid.size.z / side);
    let last = -1;
    cut.forEach((_at, _mask, x, y, z) => {
      const brick = (((y / side) | 0) * deep + ((z / side) | 0)) * grid.wordsPerRow + (x >> 5);
      if (brick !== last) bricks.add(brick);
      last = brick;
    });
    return bricks;
  }

  has({ size, wordsPerRow }: CellBits, brick: number): boolean {
    return brick >= 0 && brick < Math.ceil(size.y / this.side) * Math.ceil(size.z / this.side) * wordsPerRow;
  }

  rangeOf({ size, wordsPerRow }: CellBits, brick: number): CellRange {
    const { side } = this;
    const deep = Math.ceil(size.z / side);
    const line = Math.floor(brick / wordsPerRow);
    const [x, y, z] = [(brick % wordsPerRow) * 32, Math.floor(line / deep) * side, (line % deep) * side];
    return rangeOf(x, y, z, Math.min(x + 32, size.x), Math.min(y + side, size.y), Math.min(z + side, size.z));
  }

  /** Visits the words of a brick, with their numbers within it. */
  forEachWord(grid: CellBits, brick: number, visit: (at: number, row: number) => void): void {
    const { min, max } = this.rangeOf(grid, brick);
    const { wordsPerRow } = grid;
    const depth = max.z - min.z;
    for (let y = min.y, row = 0; y < max.y; y++) {
      const first = (y * grid.size.z + min.z) * wordsPerRow + (min.x >> 5);
      for (let z = 0; z < depth; z++) visit(first + z * wordsPerRow, row++);
    }
  }
}

/** Large, to compress well. */
export const FETCHED_BRICKS = new Bricks(16);
/** Small, since one is written whole for any hit. */
export const SAVED_BRICKS = new Bricks(8);
