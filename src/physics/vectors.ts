import type { Quat, Vec3 } from "../index.ts";

type V = Readonly<Vec3>;

/** Where something is, and how it is turned. */
export interface Pose {
  readonly position: V;
  readonly rotation?: Readonly<Quat>;
}

export const ZERO: V = { x: 0, y: 0, z: 0 };
export const DOWN: V = { x: 0, y: -1, z: 0 };
export const UNTURNED: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };

export const copy = ({ x, y, z }: V): Vec3 => ({ x, y, z });
export const plus = (a: V, b: V, times = 1): Vec3 => ({
  x: a.x + b.x * times,
  y: a.y + b.y * times,
  z: a.z + b.z * times,
});
export const minus = (a: V, b: V): Vec3 => plus(a, b, -1);
// Math.hypot differs between engines in its last bit; a square root does not.
export const length = ({ x, y, z }: V): number => Math.sqrt(x * x + y * y + z * z);
export function isWithin(a: V, b: V, metres: number): boolean {
  const x = a.x - b.x;
  const y = a.y - b.y;
  const z = a.z - b.z;
  return x * x + y * y + z * z <= metres * metres;
}
const cross = (a: V, b: V): Vec3 => ({ x: a.y * b.z - a.z * b.y, y: a.z * b.x - a.x * b.z, z: a.x * b.y - a.y * b.x });

function rotate(point: V, axis: V, w: number): Vec3 {
  const across = cross(axis, point);
  return plus(plus(point, across, 2 * w), cross(axis, across), 2);
}

/** Where a point ends up if it is fixed to something that goes from one pose to another. */
export function carry(point: V, from: Pose, to: Pose): Vec3 {
  const [before, after] = [from.rotation ?? UNTURNED, to.rotation ?? UNTURNED];
  return plus(to.position, rotate(rotate(minus(point, from.position), before, -before.w), after, after.w));
}

/** The most that any point within a radius of something's origin moves between two of its poses. */
export function furthestMove(from: Pose, to: Pose, radiusMetres: number): number {
  const [a, b] = [from.rotation ?? UNTURNED, to.rotation ?? UNTURNED];
  const cosineOfHalf = a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  return (
    length(minus(to.position, from.position)) +
    2 * radiusMetres * Math.sqrt(Math.max(0, 1 - cosineOfHalf * cosineOfHalf))
  );
}
