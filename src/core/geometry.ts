// The shapes of hits, which games know as `geometry`. Rewinding and a client's traces use the same, so they agree.

import { turnBy } from "./quaternions.ts";
import type { Quat, Vec3 } from "./vectors.ts";

export { toWorldPoint } from "./vectors.ts";

/** Where something is, and which way it faces. */
export interface Pose {
  readonly position: Vec3;
  /** A quaternion, or an angle about the Y axis. */
  readonly facing: Quat | number;
}

/** All that is within `radius` of a segment. A sphere's segment has no length. */
export interface Capsule {
  readonly from: Readonly<Vec3>;
  readonly to: Readonly<Vec3>;
  readonly radius: number;
}

/** Where a query meets a shape, and how far that is from the query's start. */
export interface Contact {
  readonly distance: number;
  readonly point: Vec3;
}

/** Lines whose angle has a squared sine below this count as parallel. */
const PARALLEL = 1e-12;

export function minus(a: Readonly<Vec3>, b: Readonly<Vec3>): Vec3 {
  return along(a, b, -1);
}

/** `start` plus `times` steps. */
export function along(start: Readonly<Vec3>, step: Readonly<Vec3>, times: number): Vec3 {
  return { x: start.x + step.x * times, y: start.y + step.y * times, z: start.z + step.z * times };
}

export function lengthOf({ x, y, z }: Readonly<Vec3>): number {
  return Math.hypot(x, y, z);
}

export function dot(a: Readonly<Vec3>, b: Readonly<Vec3>): number {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

/** A vector in the axes of something with this facing, in the world's. */
export function turned(vector: Readonly<Vec3>, facing: Pose["facing"]): Vec3 {
  return typeof facing === "number"
    ? turnBy({ ...vector }, 0, Math.sin(facing / 2), 0, Math.cos(facing / 2))
    : turnBy({ ...vector }, facing.x, facing.y, facing.z, facing.w);
}

/** A shape in the axes of something with this pose, in the world's. */
export function placed<Shape extends Capsule>(shape: Shape, { position, facing }: Pose): Shape {
  const [from, to] = [turned(shape.from, facing), turned(shape.to, facing)];
  return { ...shape, from: along(position, from, 1), to: along(position, to, 1) };
}

/** The point of a shape that is nearest to `point`, which is `point` itself if that is inside. */
export function nearestIn(shape: Capsule, point: Readonly<Vec3>): Vec3 {
  const onAxis = nearestOnAxis(shape, point);
  const outwards = minus(point, onAxis);
  return along(onAxis, outwards, Math.min(1, shape.radius / lengthOf(outwards) || 0));
}

function nearestOnAxis({ from, to }: Capsule, point: Readonly<Vec3>): Vec3 {
  const axis = minus(to, from);
  return along(from, axis, Math.max(0, Math.min(1, dot(minus(point, from), axis) / dot(axis, axis) || 0)));
}

/** The first t ≥ 0 at which `offset + t × step` comes within `radius` of zero from outside, or infinity. */
function entryOf(offset: Vec3, step: Readonly<Vec3>, radius: number): number {
  const stepSquared = dot(step, step);
  if (stepSquared < PARALLEL) return Infinity;
  const nearest = -dot(offset, step) / stepSquared;
  const miss = along(offset, step, nearest);
  const entry = nearest - Math.sqrt((radius * radius - dot(miss, miss)) / stepSquared);
  return entry >= 0 ? entry : Infinity;
}

/** Where a ray with a unit `direction` enters a shape. One that starts inside meets it at once. */
export function castRay(origin: Vec3, direction: Vec3, maxDistance: number, shape: Capsule): Contact | undefined {
  const { from, to, radius } = shape;
  if (lengthOf(minus(origin, nearestOnAxis(shape, origin))) <= radius) return { distance: 0, point: { ...origin } };
  const offset = minus(origin, from);
  let distance = Math.min(entryOf(offset, direction, radius), entryOf(minus(origin, to), direction, radius));
  const axis = minus(to, from);
  const axisSquared = dot(axis, axis);
  if (axisSquared > 0) {
    // Seen along the axis, the side is a circle.
    const [startShare, stepShare] = [dot(offset, axis) / axisSquared, dot(direction, axis) / axisSquared];
    const side = entryOf(along(offset, axis, -startShare), along(direction, axis, -stepShare), radius);
    const share = startShare + side * stepShare;
    if (side < distance && share >= 0 && share <= 1) distance = side;
  }
  return distance <= maxDistance ? { distance, point: along(origin, direction, distance) } : undefined;
}

/** If two capsules overlap: the point of `shape` that is nearest to the axis of `query`. */
export function overlap(query: Capsule, shape: Capsule): Contact | undefined {
  const [u, v, w] = [minus(query.to, query.from), minus(shape.to, shape.from), minus(query.from, shape.from)];
  const crossSquared = dot(u, u) * dot(v, v) - dot(u, v) ** 2;
  const isSkew = crossSquared > PARALLEL * dot(u, u) * dot(v, v);
  const share = isSkew ? (dot(u, v) * dot(v, w) - dot(v, v) * dot(u, w)) / crossSquared : 0;
  // From the nearest point of the endless lines, one step each way settles on the nearest points of the segments.
  const onShape = nearestOnAxis(shape, along(query.from, u, Math.max(0, Math.min(1, share))));
  const between = minus(nearestOnAxis(query, onShape), onShape);
  const gap = lengthOf(between);
  if (gap > query.radius + shape.radius) return undefined;
  const point = along(onShape, between, Math.min(1, shape.radius / gap));
  return { distance: lengthOf(minus(point, query.from)), point };
}
