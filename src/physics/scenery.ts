// The tile layers that hold terrain and static colliders.

import type { Tile, TileGrid, TileLayer } from "../index.ts";
import { checkPose, size } from "./checks.ts";
import type { RapierCollider, RapierShape } from "./rapier.ts";
import type { Scene } from "./scene.ts";
import { compound, type PlacedShape, type Solid, toRapier } from "./shapes.ts";
import { minus, type Pose } from "./vectors.ts";

export interface TerrainOptions {
  /** The ground's height, which must be the same on both sides. */
  readonly heightAt: (x: number, z: number) => number;
  /** The distance between samples, which must divide a tile's size (default 2). */
  readonly cellMetres?: number;
}

export type StaticLoader = (
  tile: Tile,
  signal: AbortSignal,
) => readonly PlacedShape[] | PromiseLike<readonly PlacedShape[]>;

type Part = { readonly shape: RapierShape } & Pose;

const MAX_CELLS_ACROSS = 512;
const centreOf = ({ minX, maxX, minZ, maxZ }: Tile): Pose["position"] => ({
  x: (minX + maxX) / 2,
  y: 0,
  z: (minZ + maxZ) / 2,
});

function colliderLayer<Data>(
  scene: Scene,
  name: string,
  load: TileLayer<Data>["load"],
  toParts: (tile: Tile, data: Data) => Part[],
): TileLayer<Data> {
  const colliders = new Map<Tile, RapierCollider[]>();
  return {
    name,
    load,
    onLoad(tile, data) {
      colliders.set(
        tile,
        toParts(tile, data).map((part) => scene.addAt(part.shape, part)),
      );
    },
    onUnload(tile) {
      for (const collider of colliders.get(tile) ?? []) scene.remove(collider);
      colliders.delete(tile);
    },
  };
}

export function terrainLayer(
  scene: Scene,
  grid: TileGrid,
  { heightAt, cellMetres = 2 }: TerrainOptions,
): TileLayer<Float32Array> {
  const { rapier } = scene;
  const cells = grid.sizeMetres / size("cellMetres", cellMetres);
  if (!Number.isInteger(cells) || cells > MAX_CELLS_ACROSS) {
    throw new RangeError(
      `cellMetres: ${cellMetres} must divide a tile's ${grid.sizeMetres} m into at most ${MAX_CELLS_ACROSS} whole cells`,
    );
  }
  const scale = { x: grid.sizeMetres, y: 1, z: grid.sizeMetres };

  function sample({ minX, minZ }: Tile): Float32Array {
    const heights = new Float32Array((cells + 1) ** 2);
    for (let index = 0; index < heights.length; index++) {
      const x = minX + Math.floor(index / (cells + 1)) * cellMetres;
      const z = minZ + (index % (cells + 1)) * cellMetres;
      heights[index] = heightAt(x, z);
      if (!Number.isFinite(heights[index])) throw new RangeError(`heightAt(${x}, ${z}) must give a finite number`);
    }
    return heights;
  }

  return colliderLayer(scene, "the terrain", sample, (tile, heights) => [
    {
      shape: new rapier.Heightfield(cells, cells, heights, scale, rapier.HeightFieldFlags.FIX_INTERNAL_EDGES),
      position: centreOf(tile),
    },
  ]);
}

/** A tile's solids become one collider, since each collider costs Rapier memory and time in every step. */
export function staticLayer(scene: Scene, load: StaticLoader): TileLayer<readonly PlacedShape[]> {
  return colliderLayer(scene, "the static colliders", load, (tile, shapes) => {
    const position = centreOf(tile);
    const parts: Part[] = [];
    const solids: (Solid & Pose)[] = [];
    for (const shape of shapes) {
      checkPose(shape);
      if ("mesh" in shape) parts.push({ ...shape, shape: toRapier(scene.rapier, shape) });
      else solids.push({ ...shape, position: minus(shape.position, position) });
    }
    if (solids.length > 0) parts.push({ shape: compound(scene.rapier, solids), position });
    return parts;
  });
}
