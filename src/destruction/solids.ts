import { within } from "../core/errors.ts";
import { geometry, type Vec3 } from "../index.ts";
import type { Solid } from "../physics/index.ts";
import { CellGrid, checkGridSize, DEFAULT_CELL_METRES } from "./grid.ts";
import { firstBit } from "./rows.ts";
import { type FullPose, perAxis, ZERO } from "./space.ts";
import { extentOf, forEachWordIn, scaled, toVolume, type Volume } from "./volumes.ts";

/** A box, a sphere or a capsule, centred on its `position` (default the entity's). */
export type GridSolid = Solid &
  Partial<FullPose> & {
    /** Default `"default"`. */
    readonly material?: string;
    /** Takes its cells out of the solids before it, as for a doorway. */
    readonly cut?: boolean;
  };

/** Keeps a face that rounding has put a hair past a cell's edge from adding a layer to the grid. */
const HAIR_CELLS = 1e-6;

/** Makes a grid out of primitives. A cell belongs to the last one that holds its centre. */
export function solidGrid(
  solids: GridSolid | readonly GridSolid[],
  { cellMetres = DEFAULT_CELL_METRES }: { readonly cellMetres?: number } = {},
): CellGrid {
  within("cellMetres", cellMetres, 0.01, 4);
  const parts = [solids].flat().map((solid) => ({ ...solid, volume: toVolume({ position: ZERO, ...solid }) }));
  const filling = parts.filter(({ cut }) => !cut);
  if (filling.length === 0) throw new RangeError("solidGrid: give at least one solid that is not cut");
  const extents = filling.map(({ volume }) => extentOf(volume));
  const origin = perAxis((axis) => extents.reduce((least, { min }) => Math.min(least, min[axis]), Infinity));
  const end = perAxis((axis) => extents.reduce((most, { max }) => Math.max(most, max[axis]), -Infinity));
  const size = perAxis((axis) => Math.max(1, Math.ceil((end[axis] - origin[axis]) / cellMetres - HAIR_CELLS)));
  checkGridSize({ size, cellMetres });

  const materialNames = [...new Set(filling.map(({ material = "default" }) => material))];
  const words = new Int32Array(((size.x + 31) >> 5) * size.y * size.z);
  const materials = materialNames.length > 1 ? new Uint8Array(size.x * size.y * size.z) : undefined;
  const place = (point: Readonly<Vec3>): Vec3 => geometry.along(ZERO, geometry.minus(point, origin), 1 / cellMetres);
  for (const { volume, cut, material = "default" } of parts) {
    const number = materialNames.indexOf(material);
    forEachWordIn(atLeastOneCell(scaled(volume, 1 / cellMetres), place), size, (at, mask, x, y, z) => {
      words[at] = cut ? words[at] & ~mask : words[at] | mask;
      if (!materials || cut) return;
      for (let left = mask; left !== 0; left &= left - 1)
        materials[(y * size.z + z) * size.x + x + firstBit(left)] = number;
    });
  }
  return new CellGrid({ size, cellMetres, origin, words, materials, materialNames });
}

/** Something thinner could pass between the centres of cells, and have none. */
function atLeastOneCell(volume: Volume, place: (point: Readonly<Vec3>) => Vec3): Volume {
  return "half" in volume
    ? { ...volume, centre: place(volume.centre), half: perAxis((axis) => Math.max(0.5, volume.half[axis])) }
    : { from: place(volume.from), to: place(volume.to), radius: Math.max(Math.sqrt(0.75), volume.radius) };
}
