import type { Vec3 } from "./vectors.ts";

/** Turns `vector` in place by a quaternion. */
export function turnBy(vector: Vec3, qx: number, qy: number, qz: number, qw: number): Vec3 {
  // v + 2w(q × v) + 2q × (q × v)
  const cx = 2 * (qy * vector.z - qz * vector.y);
  const cy = 2 * (qz * vector.x - qx * vector.z);
  const cz = 2 * (qx * vector.y - qy * vector.x);
  vector.x += qw * cx + qy * cz - qz * cy;
  vector.y += qw * cy + qz * cx - qx * cz;
  vector.z += qw * cz + qx * cy - qy * cx;
  return vector;
}
