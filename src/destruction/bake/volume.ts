import { CellGrid, type GridLayout } from "../grid.ts";
import { VOTES_FOR_INSIDE } from "./stab.ts";

/** The low bits of a cell's marks count the votes for its centre being inside. */
export const VOTES = 7;
/** Shifted by an axis: along it, the centre can be seen from outside. */
export const OPEN = 1 << 3;
/** Shifted by an axis: a triangle lies between this centre and the next one along it. */
export const WALLED = 1 << 6;
/** A triangle passes through the cell. */
export const PIERCED = 1 << 9;
/** A triangle passes through it, or along its boundary. */
export const GRAZED = 1 << 10;
export const SOLID = 1 << 11;
/** Along that axis, the faces on both sides look towards the centre. */
export const FACED_X = 1 << 12;
export const FACED_Z = 1 << 14;

export const isInside = (mark: number): boolean => (mark & VOTES) >= VOTES_FOR_INSIDE;

/** What baking has learned about each cell. One spare cell all round saves checking bounds. */
export class Volume {
  readonly size: readonly number[];
  readonly strides: readonly number[];
  /** The index of cell 0, 0, 0. */
  readonly first: number;
  readonly marks: Uint16Array;
  readonly materials: Uint8Array;
  readonly layout: Required<GridLayout>;

  constructor(layout: Required<GridLayout>) {
    const { x, y, z } = layout.size;
    this.layout = layout;
    this.size = [x, y, z];
    this.strides = [1, (x + 2) * (z + 2), x + 2];
    this.first = 1 + this.strides[1] + this.strides[2];
    this.marks = new Uint16Array(this.strides[1] * (y + 2));
    this.materials = new Uint8Array(this.marks.length);
  }

  toGrid(): CellGrid {
    const { marks, strides, layout } = this;
    const [width, height, depth] = this.size;
    const wordsPerRow = (width + 31) >> 5;
    const words = new Int32Array(wordsPerRow * height * depth);
    const materials = layout.materialNames.length > 1 ? new Uint8Array(width * height * depth) : undefined;
    for (let y = 0, row = 0; y < height; y++) {
      for (let z = 0; z < depth; z++, row++) {
        const start = this.first + y * strides[1] + z * strides[2];
        for (let x = 0; x < width; x++) {
          if ((marks[start + x] & SOLID) === 0) continue;
          words[row * wordsPerRow + (x >> 5)] |= 1 << x;
          if (materials) materials[row * width + x] = this.materials[start + x];
        }
      }
    }
    return new CellGrid({ ...layout, words, materials });
  }
}
