// Keeps the parts of the source's triangles where the field is above 0, dividing them no more than it has to.

import { type Field, STRIDES, TETRAHEDRA } from "./field.ts";
import { PIECE_CUBES } from "./pieces.ts";
import { axisPlane, highestOf, lowestOf, middleOf, type Plane, type Polygon, planeOf, split } from "./polygons.ts";

/** Where a triangle of the source meets the field's surface, within one tetrahedron. */
export interface Seam {
  readonly tetrahedron: number;
  /** Two vertices. */
  readonly ends: Polygon;
  readonly plane: Plane;
}

/** Between them, these planes divide a cube into its tetrahedra. */
const DIAGONALS = [
  [1, -1, 0],
  [0, 1, -1],
  [1, 0, -1],
];

export class Clipper {
  /** By the field's index of each cube that has both a triangle and the field's surface in it. */
  readonly seams = new Map<number, Seam[]>();
  private readonly field: Field;
  private readonly keep: (part: Polygon) => void;
  private triangle: Polygon = [];
  private readonly min = [0, 0, 0];
  private readonly max = [0, 0, 0];

  constructor(field: Field, keep: (part: Polygon) => void) {
    this.field = field;
    this.keep = keep;
  }

  /** Calls `keep` with what is left of `part`, which is the part of `triangle` that lies in the piece. */
  clip(triangle: Polygon, part: Polygon): void {
    this.triangle = triangle;
    if (this.isWhole(part)) this.keep(part);
  }

  /** True if all of it stays, and then the caller keeps it. Otherwise it keeps the parts that do. */
  private isWhole(polygon: Polygon): boolean {
    const { min, max } = this;
    let longest = 0;
    for (let axis = 0; axis < 3; axis++) {
      min[axis] = Math.max(0, Math.min(PIECE_CUBES - 1, Math.floor(lowestOf(polygon, axis) + 1e-6)));
      max[axis] = Math.max(min[axis] + 1, Math.min(PIECE_CUBES, Math.ceil(highestOf(polygon, axis) - 1e-6)));
      if (max[axis] - min[axis] > max[longest] - min[longest]) longest = axis;
    }
    const sign = this.field.signWithin(min, max);
    if (sign !== 0) return sign > 0;
    if (max[longest] - min[longest] === 1) return this.isWholeInCube(polygon, 0);
    const [below, above] = split(polygon, axisPlane(longest, (min[longest] + max[longest]) >> 1));
    return this.join(below, this.isWhole(below), above, this.isWhole(above));
  }

  private join(a: Polygon, isAWhole: boolean, b: Polygon, isBWhole: boolean): boolean {
    if (isAWhole !== isBWhole) this.keep(isAWhole ? a : b);
    return isAWhole && isBWhole;
  }

  private isWholeInCube(polygon: Polygon, diagonal: number): boolean {
    if (diagonal === DIAGONALS.length) return this.isWholeInTetrahedron(polygon);
    const [x, y, z] = DIAGONALS[diagonal];
    const [below, above] = split(polygon, [x, y, z, -(x * this.min[0] + y * this.min[1] + z * this.min[2])]);
    if (below.length === 0 || above.length === 0) return this.isWholeInCube(polygon, diagonal + 1);
    return this.join(below, this.isWholeInCube(below, diagonal + 1), above, this.isWholeInCube(above, diagonal + 1));
  }

  private isWholeInTetrahedron(polygon: Polygon): boolean {
    const { min, field } = this;
    const inCube = min.map((corner, axis) => middleOf(polygon, axis) - corner);
    const tetrahedron = TETRAHEDRA.findIndex(([a, b, c]) => inCube[a] >= inCube[b] && inCube[b] >= inCube[c]);
    const cube = field.indexOf(min[0], min[1], min[2]);
    const level: [number, number, number, number] = [0, 0, 0, field.values[cube]];
    let at = cube;
    for (const axis of TETRAHEDRA[tetrahedron]) {
      level[axis] = field.values[at + STRIDES[axis]] - field.values[at];
      level[3] -= level[axis] * min[axis];
      at += STRIDES[axis];
    }
    const ends: number[] = [];
    const [gone, left] = split(polygon, level, ends);
    const seams = this.seams.get(cube) ?? [];
    this.seams.set(cube, seams);
    if (gone.length === 0 || left.length === 0) return gone.length === 0;
    seams.push({ tetrahedron, ends, plane: planeOf(this.triangle) });
    this.keep(left);
    return false;
  }
}
