import type { Vec3 } from "../index.ts";
import type { CellBits } from "./rows.ts";
import { AXES, perAxis, ZERO } from "./space.ts";

export interface Crossing {
  /** In lengths of the ray's direction. */
  readonly distance: number;
  readonly cell: Vec3;
  /** Out of the face that was entered, and zero for a ray that starts inside. */
  readonly normal: Vec3;
}

/** Walks a ray from cell to cell, in a grid's own space, up to the first live one. */
export function walkRay(
  cells: CellBits,
  from: Readonly<Vec3>,
  way: Readonly<Vec3>,
  maxDistance: number,
): Crossing | undefined {
  const { size, words, wordsPerRow } = cells;
  let distance = 0;
  let end = maxDistance;
  let face: keyof Vec3 | undefined;
  for (const axis of AXES) {
    if (way[axis] === 0) {
      if (from[axis] < 0 || from[axis] >= size[axis]) return undefined;
      continue;
    }
    const [a, b] = [-from[axis] / way[axis], (size[axis] - from[axis]) / way[axis]];
    if (Math.min(a, b) >= distance) [distance, face] = [Math.min(a, b), axis];
    end = Math.min(end, Math.max(a, b));
  }
  if (distance > end) return undefined;

  const start = perAxis((axis) => Math.max(0, Math.min(size[axis] - 1, Math.floor(from[axis] + way[axis] * distance))));
  const { x: stepX, y: stepY, z: stepZ } = perAxis((axis) => (way[axis] > 0 ? 1 : -1));
  const { x: spanX, y: spanY, z: spanZ } = perAxis((axis) => 1 / Math.abs(way[axis]));
  let { x, y, z } = start;
  let {
    x: nextX,
    y: nextY,
    z: nextZ,
  } = perAxis((axis) =>
    way[axis] === 0 ? Infinity : (start[axis] + (way[axis] > 0 ? 1 : 0) - from[axis]) / way[axis],
  );
  while (((words[(y * size.z + z) * wordsPerRow + (x >> 5)] >>> x) & 1) === 0) {
    if (nextX <= nextY && nextX <= nextZ) {
      distance = nextX;
      nextX += spanX;
      x += stepX;
      face = "x";
    } else if (nextY <= nextZ) {
      distance = nextY;
      nextY += spanY;
      y += stepY;
      face = "y";
    } else {
      distance = nextZ;
      nextZ += spanZ;
      z += stepZ;
      face = "z";
    }
    if (distance > end || (x | y | z) < 0 || x >= size.x || y >= size.y || z >= size.z) return undefined;
  }
  const normal = { ...ZERO };
  if (face) normal[face] = way[face] > 0 ? -1 : 1;
  return { distance, cell: { x, y, z }, normal };
}
