import type { Quat, Tile, TileGrid, Vec3 } from "../../index.ts";
import { capsuleOf, UNTURNED } from "../instance.ts";
import { mix } from "./mix.ts";
import { type KindList, Patch, type Planted } from "./patch.ts";
import type { FoliagePlacement, Layout } from "./placement.ts";

/** One instance for `plantEach`. By default it is neither turned nor scaled. */
export interface Planting<Name extends string = string> {
  readonly kind: Name;
  readonly position: Readonly<Vec3>;
  readonly rotation?: Readonly<Quat>;
  readonly scale?: number | Readonly<Vec3>;
}

function checked(planting: Planting, grid: TileGrid, list: KindList, path: string): Planted {
  const { position, rotation: { x, y, z, w } = UNTURNED, scale: size = 1 } = planting;
  const kind = list.named(planting.kind, path);
  const fault = (text: string): Error =>
    new RangeError(`${path}: the ${kind.name} at ${position.x}, ${position.z} ${text}`);
  const scale = typeof size === "number" ? { x: size, y: size, z: size } : size;
  const volume = Math.fround(scale.x * scale.y * scale.z);
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  if (!grid.contains(position)) throw fault(`is outside the grid, which reaches ${grid.reachMetres} m`);
  if (volume === 0 || !Number.isFinite(volume)) throw fault("has a scale that is 0 or not finite");
  if (length === 0 || !Number.isFinite(length)) throw fault("has a rotation that is not a quaternion");
  return { kind, position, scale, rotation: { x: x / length, y: y / length, z: z / length, w: w / length } };
}

/** Packs every tile at once, so that what the instances came from need not be kept. */
export function layEach(plantings: Iterable<Planting>, grid: TileGrid, list: KindList, path: string): Layout {
  const byTile = new Map<number, Planted[]>();
  let overhangMetres = 0;
  for (const planting of plantings) {
    const planted = checked(planting, grid, list, path);
    const { id } = grid.tileAt(planted.position);
    const { from, to, radius } = capsuleOf(planted);
    overhangMetres = Math.max(overhangMetres, Math.abs(to.x - from.x) + Math.abs(to.z - from.z) + radius);
    if (!byTile.get(id)?.push(planted)) byTile.set(id, [planted]);
  }
  const patches = new Map<number, Patch>();
  let [count, hash] = [0, 0];
  for (const id of [...byTile.keys()].sort((a, b) => a - b)) {
    const patch = new Patch(grid.tileWithId(id) as Tile, list, byTile.get(id) as Planted[]);
    patches.set(id, patch);
    count += patch.count;
    hash = mix(hash, patch.checksum);
  }
  return {
    description: `${count} instances with the checksum ${hash.toString(16)}`,
    overhangMetres,
    patchOf: (tile) => patches.get(tile.id) ?? new Patch(tile, list, []),
  };
}

/** Places the instances of a list, as from a level editor of the game's own. */
export function plantEach<const Name extends string>(plantings: Iterable<Planting<Name>>): FoliagePlacement<Name> {
  return { lay: (grid, list) => layEach(plantings, grid, list, "plantEach") };
}
