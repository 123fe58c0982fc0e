import type { Place, Quat, Tile, TileGrid, Vec3 } from "../../index.ts";
import { capsuleOf, UNTURNED } from "../instance.ts";
import { mix } from "./mix.ts";
import { type KindList, Patch, type Planted } from "./patch.ts";
import type { FoliagePlacement, Layout } from "./placement.ts";

/** One instance for `plantEach`. By default it is neither turned nor scaled. */
export interface Planting<Name extends string = string> {
  readonly kind: Name;
  readonly position: Place;
  readonly rotation?: Readonly<Quat>;
  readonly scale?: number | Readonly<Vec3>;
}

function checked(planting: Planting, grid: TileGrid, list: KindList, path: string): Planted {
  const { position: place, rotation: { x, y, z, w } = UNTURNED, scale: size = 1 } = planting;
  const position = "z" in place ? place : { x: place.x, y: 0, z: place.y };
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

/** Until its tile is packed, an instance is kept as bare numbers, which take a fifth of the memory of objects. */
function flatten({ kind, position, rotation, scale }: Planted, list: KindList, into: number[]): void {
  into.push(list.numbers.get(kind) as number, position.x, position.y, position.z, scale.x, scale.y, scale.z);
  into.push(rotation.x, rotation.y, rotation.z, rotation.w);
}

function unflatten(numbers: readonly number[], list: KindList): Planted[] {
  let at = 0;
  const vector = (): Vec3 => ({ x: numbers[at++], y: numbers[at++], z: numbers[at++] });
  const planted: Planted[] = [];
  while (at < numbers.length) {
    const [kind, position, scale, { x, y, z }] = [list.kinds[numbers[at++]], vector(), vector(), vector()];
    planted.push({ kind, position, scale, rotation: { x, y, z, w: numbers[at++] } });
  }
  return planted;
}

/** Packs every tile at once, so that what the instances came from need not be kept. */
export function layEach(plantings: Iterable<Planting>, grid: TileGrid, list: KindList, path: string): Layout {
  const byTile = new Map<number, number[]>();
  let overhangMetres = 0;
  for (const planting of plantings) {
    const planted = checked(planting, grid, list, path);
    const { id } = grid.tileAt(planted.position);
    const { from, to, radius } = capsuleOf(planted);
    overhangMetres = Math.max(overhangMetres, Math.abs(to.x - from.x) + Math.abs(to.z - from.z) + radius);
    if (!byTile.has(id)) byTile.set(id, []);
    flatten(planted, list, byTile.get(id) as number[]);
  }
  const patches = new Map<number, Patch>();
  let [count, hash] = [0, 0];
  for (const id of [...byTile.keys()].sort((a, b) => a - b)) {
    const patch = new Patch(grid.tileWithId(id) as Tile, list, unflatten(byTile.get(id) as number[], list));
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
