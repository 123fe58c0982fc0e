// Only sums and products, which every machine rounds alike.

export const IDENTITY: readonly number[] = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];

export function compose(
  [tx, ty, tz]: readonly number[] = [0, 0, 0],
  [x, y, z, w]: readonly number[] = [0, 0, 0, 1],
  [sx, sy, sz]: readonly number[] = [1, 1, 1],
): number[] {
  // Quantised rotations are not quite of unit length.
  const k = 2 / (x * x + y * y + z * z + w * w);
  // biome-ignore format: one column a line
  return [
    (1 - k * (y * y + z * z)) * sx, k * (x * y + w * z) * sx, k * (x * z - w * y) * sx, 0,
    k * (x * y - w * z) * sy, (1 - k * (x * x + z * z)) * sy, k * (y * z + w * x) * sy, 0,
    k * (x * z + w * y) * sz, k * (y * z - w * x) * sz, (1 - k * (x * x + y * y)) * sz, 0,
    tx, ty, tz, 1,
  ];
}

export function multiply(a: ArrayLike<number>, b: ArrayLike<number>, out: Float64Array, at: number): void {
  for (let column = 0; column < 16; column += 4) {
    for (let row = 0; row < 4; row++) {
      out[at + column + row] =
        a[row] * b[column] + a[row + 4] * b[column + 1] + a[row + 8] * b[column + 2] + a[row + 12] * b[column + 3];
    }
  }
}
