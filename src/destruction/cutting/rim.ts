import type { Field } from "./field.ts";
import { type Plane, type Polygon, planeOf, VERTEX } from "./polygons.ts";

/** The rim's cross-section in cells: how far towards the hole, and how far off the sheet. */
const SECTION = [
  [0.1, 0],
  [-0.1, 0.16],
  [-0.35, 0],
  [-0.1, -0.16],
];

/** The direction within a plane in which the field falls, at a point in the cube at `place`. */
function downhill(point: Polygon, plane: Plane, field: Field, place: readonly number[]): number[] {
  const fall = [0, 0, 0];
  for (let corner = 0; corner < 8; corner++) {
    const [x, y, z] = place.map((at, axis) => at + ((corner >> axis) & 1));
    const weight = (1 - Math.abs(point[0] - x)) * (1 - Math.abs(point[1] - y)) * (1 - Math.abs(point[2] - z));
    for (let axis = 0; axis < 3; axis++) fall[axis] -= weight * field.slopeAt(field.indexOf(x, y, z), axis);
  }
  const across = fall[0] * plane[0] + fall[1] * plane[1] + fall[2] * plane[2];
  const [x, y, z] = fall.map((part, axis) => part - across * plane[axis]);
  const length = Math.sqrt(x * x + y * y + z * z) || 1;
  return [x / length, y / length, z / length];
}

/** Faces, with normals, that give a sheet's cut edge some thickness. */
export function rimAlong(ends: Polygon, plane: Plane, field: Field, place: readonly number[]): Polygon[] {
  const [start, end] = [0, VERTEX].map((at) => {
    const point = ends.slice(at, at + 3);
    const towardsHole = downhill(point, plane, field, place);
    return SECTION.map(([along, off]) => [
      ...point.map((part, axis) => part + along * towardsHole[axis] + off * plane[axis]),
      ...point.map((_, axis) => (along - SECTION[1][0]) * towardsHole[axis] + off * plane[axis]),
    ]);
  });
  return SECTION.map((_, i) => {
    const next = (i + 1) % SECTION.length;
    const vertices = [start[i], end[i], end[next], start[next]];
    const normal = planeOf(vertices.flat());
    const outwards = [0, 1, 2].reduce((sum, axis) => sum + normal[axis] * (end[i][3 + axis] + end[next][3 + axis]), 0);
    return (outwards < 0 ? vertices.reverse() : vertices).flat();
  });
}
