import { show, within } from "../core/errors.ts";
import type { Vec3 } from "../index.ts";
import { CellBits, firstBit, lowBits, mix } from "./rows.ts";

export const DEFAULT_CELL_METRES = 0.1;
export const MAX_CELLS_ACROSS = 2048;
export const MAX_CELLS = 2 ** 25;
export const MAX_MATERIALS = 256;

export interface GridLayout {
  /** Cells along each axis. */
  readonly size: Readonly<Vec3>;
  /** A cell's side (default 0.1). */
  readonly cellMetres?: number;
  /** The lowest corner of cell 0, 0, 0, in metres from the entity's position (default the origin). */
  readonly origin?: Readonly<Vec3>;
  /** What the cells' material numbers stand for (default `["default"]`). */
  readonly materialNames?: readonly string[];
}

export interface GridContents extends GridLayout {
  /** The live cells, laid out as `words` says. The grid keeps this array. */
  readonly words: Int32Array;
  /** A material number for each cell, at `(y * size.z + z) * size.x + x`. Without it, all are 0. The grid keeps this array. */
  readonly materials?: Uint8Array;
}

/** Throws, saying what to change, unless a grid of this size is allowed. Call it before making the arrays. */
export function checkGridSize({ size, cellMetres = DEFAULT_CELL_METRES }: GridLayout): void {
  within("cellMetres", cellMetres, 0.01, 4);
  const sides = [size.x, size.y, size.z];
  if (!sides.every((side) => Number.isInteger(side) && side >= 1))
    throw new RangeError(`size: expected whole numbers of cells from 1, not ${sides.map(show).join(" × ")}`);
  const excess = Math.max(Math.max(...sides) / MAX_CELLS_ACROSS, Math.cbrt((size.x * size.y * size.z) / MAX_CELLS));
  if (excess <= 1) return;
  throw new RangeError(
    `A grid of ${sides.join(" × ")} cells is past the limit of ${MAX_CELLS_ACROSS} a side and ${MAX_CELLS} in all. ` +
      `Set cellMetres to ${Number((cellMetres * excess * 1.1).toPrecision(2))} or more, scale the mesh down, or divide it`,
  );
}

/** The cells of something undamaged. It never changes, so any number of entities share it. */
export class CellGrid extends CellBits {
  readonly cellMetres: number;
  readonly origin: Readonly<Vec3>;
  readonly materialNames: readonly string[];
  /** Absent if there is only one material. */
  readonly materials: Uint8Array | undefined;
  /** Of which cells are live, their size and their place. Materials are left out: damage means the same without them. */
  readonly hash: number;
  /** Of the live cells' materials. */
  readonly materialHash: number;

  constructor(contents: GridContents) {
    checkGridSize(contents);
    const { size, words, materials, origin = { x: 0, y: 0, z: 0 }, materialNames = ["default"] } = contents;
    super({ min: { x: 0, y: 0, z: 0 }, max: { x: size.x, y: size.y, z: size.z } }, words);
    const metres = (axis: keyof Vec3): number => within(`origin.${axis}`, origin[axis], -1e5, 1e5);
    this.cellMetres = contents.cellMetres ?? DEFAULT_CELL_METRES;
    this.origin = { x: metres("x"), y: metres("y"), z: metres("z") };
    this.materialNames = [...materialNames];
    this.materials = materialNames.length > 1 ? materials : undefined;
    within("materialNames.length", materialNames.length, 1, MAX_MATERIALS);
    checkLength("words", words, this.wordsPerRow * size.y * size.z);
    if (materials) checkLength("materials", materials, size.x * size.y * size.z);
    for (let at = this.wordsPerRow - 1; at < words.length; at += this.wordsPerRow)
      words[at] &= lowBits(((size.x - 1) & 31) + 1);
    const millimetres = [this.cellMetres, origin.x, origin.y, origin.z].map((length) => Math.round(length * 1000));
    this.hash = words.reduce(mix, [size.x, size.y, size.z, ...millimetres].reduce(mix, 1));
    this.materialHash = this.hashMaterials();
  }

  /** The bytes that its arrays take. */
  get bytes(): number {
    return this.words.byteLength + (this.materials?.length ?? 0);
  }

  /** An index into `materialNames`, for a live cell. */
  materialAt(x: number, y: number, z: number): number {
    return this.materials?.[(y * this.size.z + z) * this.size.x + x] ?? 0;
  }

  private hashMaterials(): number {
    const { materials, words, wordsPerRow, size, materialNames } = this;
    let hash = 1;
    for (let at = 0; materials && at < words.length; at++) {
      const first = Math.floor(at / wordsPerRow) * size.x + (at % wordsPerRow) * 32;
      for (let left = words[at]; left !== 0; left &= left - 1) {
        const material = materials[first + firstBit(left)];
        if (material >= materialNames.length)
          throw new RangeError(`materials: a cell has number ${material}, but there are ${materialNames.length} names`);
        hash = Math.imul(hash ^ material, 0x01000193);
      }
    }
    return hash;
  }
}

function checkLength(name: string, array: ArrayLike<number>, length: number): void {
  if (array.length !== length) throw new RangeError(`${name}: this size needs ${length} of them, not ${array.length}`);
}

/** Makes a grid by asking about each cell. `cellAt` gives a material number, or `undefined` for an empty cell. */
export function cellGrid(
  layout: GridLayout,
  cellAt: (x: number, y: number, z: number) => number | undefined,
): CellGrid {
  checkGridSize(layout);
  const { size, materialNames: { length: materialCount } = ["default"] } = layout;
  const wordsPerRow = (size.x + 31) >> 5;
  const words = new Int32Array(wordsPerRow * size.y * size.z);
  const materials = materialCount > 1 ? new Uint8Array(size.x * size.y * size.z) : undefined;
  for (let y = 0, row = 0; y < size.y; y++) {
    for (let z = 0; z < size.z; z++, row++) {
      for (let x = 0; x < size.x; x++) {
        const material = cellAt(x, y, z);
        if (material === undefined) continue;
        within("A cell's material number", material, 0, materialCount - 1);
        words[row * wordsPerRow + (x >> 5)] |= 1 << x;
        if (materials) materials[row * size.x + x] = material;
      }
    }
  }
  return new CellGrid({ ...layout, words, materials });
}
