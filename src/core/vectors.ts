export interface Vec2 {
  x: number;
  y: number;
}

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quat {
  x: number;
  y: number;
  z: number;
  w: number;
}

/** A point in space from a 2D or 3D one. 2D worlds lie on the ground plane: their y is the world's z. */
export function toWorldPoint(point: Readonly<Vec2 | Vec3>, name: string): Vec3 {
  const world = "z" in point ? { x: point.x, y: point.y, z: point.z } : { x: point.x, y: 0, z: point.y };
  if (!Number.isFinite(world.x) || !Number.isFinite(world.y) || !Number.isFinite(world.z)) {
    throw new RangeError(`${name}: expected a point such as { x: 0, y: 0, z: 0 } with finite coordinates`);
  }
  return world;
}
