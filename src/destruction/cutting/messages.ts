// What the cutter is given and what it returns. All of it can be posted to a worker.

import type { Vec3 } from "../../index.ts";

/** Triangles whose vertices each take `stride` numbers, of which the first three are a position in metres. */
export interface Surface {
  readonly stride: number;
  readonly vertices: Float32Array;
  readonly indices: Uint32Array;
}

/** An undamaged mesh, with one surface for each of its materials, and its cells. */
export interface CutSource {
  readonly surfaces: readonly Surface[];
  readonly size: Readonly<Vec3>;
  readonly origin: Readonly<Vec3>;
  readonly cellMetres: number;
  readonly words: Int32Array;
  readonly materials: Uint8Array | undefined;
}

export interface CutOrder {
  readonly piece: number;
  /** From `Pieces.windowOf`. */
  readonly live: Int32Array;
  readonly isDebris: boolean;
}

/** A position, a normal, and texture coordinates in metres. */
export const INSIDE_STRIDE = 8;

/** What is left of one surface within one piece. */
export interface Patch extends Surface {
  /** The index of the source's surface. Past those come the cut faces, one layer for each material of the cells. */
  readonly layer: number;
  /** The lowest corner, then the highest, in metres. */
  readonly bounds: readonly number[];
}
