import { geometry, type Quat, type Vec3 } from "../index.ts";
import { MAX_PER_TILE } from "./entity.ts";
import type { FoliageKind } from "./kinds.ts";

/** Where something stands in the world: scaled, then turned, then moved. */
export interface Transform {
  readonly position: Readonly<Vec3>;
  readonly rotation: Readonly<Quat>;
  readonly scale: Readonly<Vec3>;
}

/** One tree, rock or plant. It is a value that is made when asked for, so compare instances by `id`. */
export interface FoliageInstance<Kind extends FoliageKind = FoliageKind> extends Transform {
  /** A whole number below 2⁴⁶ that is the same on every machine and in every save. */
  readonly id: number;
  readonly kind: Kind;
}

export const UNTURNED: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };
export const UNSCALED: Readonly<Vec3> = { x: 1, y: 1, z: 1 };

const IDS_PER_TILE = MAX_PER_TILE + 1;

export const idOf = (tile: number, index: number): number => tile * IDS_PER_TILE + index;
export const tileOf = (id: number): number => Math.floor(id / IDS_PER_TILE);
export const indexOf = (id: number): number => id % IDS_PER_TILE;
/** An id as it is sent. */
export const addressOf = (id: number): { tile: number; index: number } => ({ tile: tileOf(id), index: indexOf(id) });

/** An instance's collider in the world. That of a kind with none is its origin. */
export function capsuleOf({ kind, position, rotation, scale }: Omit<FoliageInstance, "id">): geometry.Capsule {
  const { radius = 0, height = 0 } = kind.collider ?? {};
  const { x, y, z, w } = rotation;
  const up = { x: 2 * (x * y - z * w), y: 1 - 2 * (x * x + z * z), z: 2 * (y * z + x * w) };
  const scaledRadius = radius * Math.max(Math.abs(scale.x), Math.abs(scale.z));
  const length = Math.sign(scale.y) * Math.max(0, height * Math.abs(scale.y) - scaledRadius);
  return { from: position, to: geometry.along(position, up, length), radius: scaledRadius };
}

/** The point of an instance's collider that is nearest to `point`. */
export function nearestOn(instance: FoliageInstance, point: Readonly<Vec3>): Vec3 {
  return geometry.nearestIn(capsuleOf(instance), point);
}

/** How far a point is from an instance's collider. */
export function metresTo(instance: FoliageInstance, point: Readonly<Vec3>): number {
  return geometry.lengthOf(geometry.minus(nearestOn(instance, point), point));
}
