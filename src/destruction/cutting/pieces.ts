// A mesh is cut in pieces of 16³ cubes. A cube has the centres of eight cells as its corners, and all coordinates in this
// folder count in cubes: cell 0, 0, 0 has its centre at 0, 0, 0, and the first piece begins at -1.

import type { Vec3 } from "../../index.ts";
import type { CellBits, CellRange } from "../rows.ts";

export const PIECE_CUBES = 16;
/** How many cells away a cell still changes the surface: two for smoothing, and one for its slope. */
export const REACH_CELLS = 3;
/** The cells along each side of the window that decides a piece. */
export const WINDOW = PIECE_CUBES + 1 + 2 * REACH_CELLS;

/** Numbers the pieces of a grid. */
export class Pieces {
  private readonly counts: readonly number[];

  constructor(size: Readonly<Vec3>) {
    this.counts = [size.x, size.y, size.z].map((cells) => Math.ceil((cells + 1) / PIECE_CUBES));
  }

  /** A piece's lowest corner. */
  cornerOf(piece: number): number[] {
    const [width, , depth] = this.counts;
    const place = [piece % width, Math.floor(piece / (width * depth)), Math.floor(piece / width) % depth];
    return place.map((index) => index * PIECE_CUBES - 1);
  }

  /** Whether a piece is the last along an axis. The outermost ones also take whatever lies beyond the grid. */
  isLast(corner: readonly number[], axis: number): boolean {
    return corner[axis] + 1 === (this.counts[axis] - 1) * PIECE_CUBES;
  }

  /** Calls `visit` for each piece that holds part of a box. */
  within(min: readonly number[], max: readonly number[], visit: (piece: number) => void): void {
    const [width, , depth] = this.counts;
    const index = (point: readonly number[], axis: number): number =>
      Math.max(0, Math.min(this.counts[axis] - 1, Math.floor((point[axis] + 1) / PIECE_CUBES)));
    for (let y = index(min, 1); y <= index(max, 1); y++)
      for (let z = index(min, 2); z <= index(max, 2); z++)
        for (let x = index(min, 0); x <= index(max, 0); x++) visit((y * depth + z) * width + x);
  }

  /** Calls `visit` for each piece whose look depends on a range of cells. */
  around({ min, max }: CellRange, visit: (piece: number) => void): void {
    const low = [min.x, min.y, min.z].map((cell) => cell - REACH_CELLS - 1);
    const high = [max.x, max.y, max.z].map((cell) => cell - 1 + REACH_CELLS);
    this.within(low, high, visit);
  }

  /** The cells that decide a piece, as a row of bits along x for each z, then y. */
  windowOf(cells: CellBits, piece: number): Int32Array {
    const [x, y, z] = this.cornerOf(piece).map((corner) => corner - REACH_CELLS);
    const rows = new Int32Array(WINDOW * WINDOW);
    for (let up = 0, at = 0; up < WINDOW; up++)
      for (let ahead = 0; ahead < WINDOW; ahead++) rows[at++] = cells.row(x, y + up, z + ahead) & ((1 << WINDOW) - 1);
    return rows;
  }
}
