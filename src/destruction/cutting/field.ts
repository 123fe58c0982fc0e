// The cells, smoothed: above 0 where matter is left, and below where it has gone. Cells that were always empty take the
// value of their neighbours, so a hole meets the mesh's surface squarely and an undamaged surface is never touched.
// Smoothing never changes the sign at a solid cell's centre, which keeps what is drawn within a cell of what collides.

import { PIECE_CUBES, REACH_CELLS, WINDOW } from "./pieces.ts";

export const STRIDES = [1, WINDOW * WINDOW, WINDOW] as const;
const [, UP, AHEAD] = STRIDES;
const BLUR_CELLS = 2;
const END = WINDOW - BLUR_CELLS;
/** The least value at a centre, and the least where smoothing would otherwise erase a wall or a hole one cell wide. */
const FAINT = 0.03;
const FIRM = 0.4;
/** Keeps a flat cut from passing exactly through the middle of cubes, where their tetrahedra meet. */
const BIAS = 0.00137;
/** A cell that the mesh only just enters collides all the same, so smoothing must not take that sliver from it. */
const SLIVER = 0.6;
/** Smoothing takes a live cell this far below 0 only if it sticks out into a hole. */
const TIP = 0.1;
/** Were it the same as in a solid cell, the field's surface could lie exactly in a face of the mesh. */
const FAINT_IN_AIR = 0.007;

/** Each run of five bits, weighted 1 4 6 4 1. */
const WEIGHTS = Int32Array.from({ length: 32 }, (_, bits) =>
  [1, 4, 6, 4, 1].reduce((sum, weight, bit) => sum + weight * ((bits >> bit) & 1), 0),
);

/** The weight of live cells in the high half of each number, and of solid ones in the low half. */
const sums = new Int32Array(WINDOW ** 3);
const partSums = new Int32Array(WINDOW ** 3);

const blurAt = (values: Int32Array, at: number, step: number): number =>
  values[at - 2 * step] + values[at + 2 * step] + 4 * (values[at - step] + values[at + step]) + 6 * values[at];

/** The cells of a row that have a set cell among the 27 around them. */
function near(rows: Int32Array, row: number): number {
  let any = 0;
  for (let at = row - WINDOW; at <= row + WINDOW; at += WINDOW) any |= rows[at - 1] | rows[at] | rows[at + 1];
  return any | (any << 1) | (any >> 1);
}

/** The cells of a row that share a face with a set cell. */
function beside(rows: Int32Array, row: number): number {
  return (rows[row] << 1) | (rows[row] >> 1) | rows[row - 1] | rows[row + 1] | rows[row - WINDOW] | rows[row + WINDOW];
}

/** The cells of a row that have one of `a` on one side, and one of `b` opposite it. */
function between(a: Int32Array, b: Int32Array, row: number): number {
  const alongX = ((a[row] << 1) & (b[row] >> 1)) | ((b[row] << 1) & (a[row] >> 1));
  const alongY = (a[row - WINDOW] & b[row + WINDOW]) | (b[row - WINDOW] & a[row + WINDOW]);
  return alongX | alongY | (a[row - 1] & b[row + 1]) | (b[row - 1] & a[row + 1]);
}

/** The field over one piece, in coordinates from that piece's lowest corner. Within a cube it is linear in six tetrahedra. */
export class Field {
  readonly values = new Float32Array(WINDOW ** 3);
  /** Rows of bits, as in a window. */
  private readonly positive = new Int32Array(WINDOW * WINDOW);
  private readonly lone = new Int32Array(WINDOW * WINDOW);
  private solid: Int32Array = this.positive;

  /** `keepsRest` keeps whatever part of the mesh is far from any cell. `isFilled` tells if a centre is inside the mesh. */
  fill(
    solid: Int32Array,
    live: Int32Array,
    keepsRest: boolean,
    isFilled: (x: number, y: number, z: number) => boolean,
  ): void {
    const { values, positive } = this;
    const gone = solid.map((row, at) => row & ~live[at]);
    const empty = solid.map((row) => ~row);
    this.solid = solid;
    this.lone.fill(0);
    if (keepsRest && gone.every((row) => row === 0)) return void positive.fill(-1);

    for (let row = 0; row < WINDOW * WINDOW; row++)
      for (let x = BLUR_CELLS; x < END; x++)
        sums[row * WINDOW + x] = (WEIGHTS[(live[row] >> (x - 2)) & 31] << 16) | WEIGHTS[(solid[row] >> (x - 2)) & 31];
    for (let y = 0; y < WINDOW; y++)
      for (let at = y * UP + BLUR_CELLS * AHEAD; at < y * UP + END * AHEAD; at++)
        partSums[at] = blurAt(sums, at, AHEAD);

    for (let y = BLUR_CELLS; y < END; y++) {
      for (let z = BLUR_CELLS; z < END; z++) {
        const row = y * WINDOW + z;
        const nearGone = near(gone, row);
        const mustStay = live[row] | (~nearGone & (keepsRest ? -1 : near(live, row)));
        const mayStay = empty[row] & beside(live, row) & ~beside(gone, row);
        const thin = (live[row] & between(gone, gone, row)) | (gone[row] & between(live, live, row));
        const skin = live[row] & between(gone, empty, row);
        const outer = live[row] & beside(empty, row);
        this.lone[row] = live[row] & ~beside(live, row) & beside(gone, row);
        let signs = 0;
        for (let x = BLUR_CELLS, at = row * WINDOW + x; x < END; x++, at++) {
          const bit = 1 << x;
          const sum = blurAt(partSums, at, UP);
          const smooth = sum === 0 ? 0 : (2 * (sum >> 16)) / (sum & 0xffff) - 1 + BIAS;
          let least = thin & bit ? FIRM : solid[row] & bit ? FAINT : FAINT_IN_AIR;
          const isAtRisk = skin & bit || (outer & bit && smooth < -TIP);
          if (isAtRisk && !isFilled(x - REACH_CELLS, y - REACH_CELLS, z - REACH_CELLS))
            least = SLIVER + Math.max(0, -smooth);
          if (mustStay & bit || (mayStay & bit && smooth > 0)) signs |= bit;
          values[at] = signs & bit ? Math.max(least, smooth) : Math.min(-least, smooth);
        }
        positive[row] = signs;
      }
    }
  }

  indexOf(x: number, y: number, z: number): number {
    return x + y * UP + z * AHEAD + REACH_CELLS * (1 + UP + AHEAD);
  }

  /** Whether the cell at an index was solid before any damage. */
  wasSolid(index: number): boolean {
    return ((this.solid[Math.floor(index / WINDOW)] >> (index % WINDOW)) & 1) === 1;
  }

  /** 1 if the field is above 0 at every corner from `min` to `max`, -1 if below, and otherwise 0. */
  signWithin(min: readonly number[], max: readonly number[]): number {
    const mask = ((2 << (max[0] - min[0])) - 1) << (min[0] + REACH_CELLS);
    let [all, any] = [mask, 0];
    for (let y = min[1] + REACH_CELLS; y <= max[1] + REACH_CELLS; y++) {
      for (let row = y * WINDOW + min[2] + REACH_CELLS; row <= y * WINDOW + max[2] + REACH_CELLS; row++) {
        all &= this.positive[row];
        any |= this.positive[row] & mask;
      }
      if (any !== 0 && all !== mask) return 0;
    }
    return any === 0 ? -1 : 1;
  }

  /** As bits from x = 0, the cubes of a row that the surface passes through and that have a corner that was solid. */
  crossedCubes(y: number, z: number): number {
    const { positive, solid } = this;
    const row = (y + REACH_CELLS) * WINDOW + z + REACH_CELLS;
    const all = positive[row] & positive[row + 1] & positive[row + WINDOW] & positive[row + WINDOW + 1];
    const any = positive[row] | positive[row + 1] | positive[row + WINDOW] | positive[row + WINDOW + 1];
    const matter = solid[row] | solid[row + 1] | solid[row + WINDOW] | solid[row + WINDOW + 1];
    const crossed = (any | (any >> 1)) & ~(all & (all >> 1)) & (matter | (matter >> 1));
    return (crossed >> REACH_CELLS) & ((1 << PIECE_CUBES) - 1);
  }

  /** As bits from x = 0, the live cells of a row whose neighbours have all gone. */
  loneCells(y: number, z: number): number {
    return (this.lone[(y + REACH_CELLS) * WINDOW + z + REACH_CELLS] >> REACH_CELLS) & ((1 << PIECE_CUBES) - 1);
  }

  /** The smoothed slope along an axis at a corner. */
  slopeAt(index: number, axis: number): number {
    return this.values[index + STRIDES[axis]] - this.values[index - STRIDES[axis]];
  }
}

/** A cube's six tetrahedra. Each is a walk from the lowest corner to the highest, along the axes in this order. */
export const TETRAHEDRA: readonly (readonly number[])[] = [
  [0, 1, 2],
  [0, 2, 1],
  [1, 0, 2],
  [1, 2, 0],
  [2, 0, 1],
  [2, 1, 0],
];
