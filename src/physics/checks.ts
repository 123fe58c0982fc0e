// Rapier answers a bad number by trapping, after which its world cannot be used. So none is let through.

import { within } from "../core/errors.ts";
import type { Vec3 } from "../index.ts";
import type { Pose } from "./vectors.ts";

export const size = (name: string, metres: number): number => within(name, metres, 0.001, 10_000);

export function finite(name: string, vector: Readonly<Vec3>): Readonly<Vec3> {
  if (Math.abs(vector?.x) + Math.abs(vector?.y) + Math.abs(vector?.z) < 1e9) return vector;
  throw new RangeError(`${name}: expected a vector such as { x: 0, y: 0, z: 0 } with finite coordinates`);
}

export function checkPose({ position, rotation: q }: Pose): void {
  finite("position", position);
  if (q && !(Math.abs(q.x * q.x + q.y * q.y + q.z * q.z + q.w * q.w - 1) < 0.02)) {
    throw new RangeError("rotation: expected a quaternion of length 1, such as { x: 0, y: 0, z: 0, w: 1 }");
  }
}
