// Going between the world and a grid's own space, in which a cell is 1 wide and cell 0, 0, 0 starts at the origin.

import { geometry, type Quat, type Vec3 } from "../index.ts";
import type { Pose } from "../physics/index.ts";
import type { CellGrid } from "./grid.ts";
import { Cell, type CellRange, rangeOf } from "./rows.ts";

const { along, minus, turned } = geometry;

export type FullPose = Required<Pose>;

export const AXES = ["x", "y", "z"] as const;
export const ZERO: Readonly<Vec3> = { x: 0, y: 0, z: 0 };
export const UNTURNED: Readonly<Quat> = { x: 0, y: 0, z: 0, w: 1 };

export const perAxis = (part: (axis: keyof Vec3) => number): Vec3 => ({ x: part("x"), y: part("y"), z: part("z") });

export function checkedPoint(name: string, point: Readonly<Vec3>): Vec3 {
  if (Math.abs(point?.x) + Math.abs(point?.y) + Math.abs(point?.z) < 1e7) return { x: point.x, y: point.y, z: point.z };
  throw new RangeError(`${name}: expected a point such as { x: 0, y: 0, z: 0 } with finite coordinates`);
}

export function checkedPose({ position, rotation = UNTURNED }: Pose): FullPose {
  const unit = normalised(rotation);
  if (Number.isNaN(unit.x + unit.y + unit.z + unit.w))
    throw new RangeError("rotation: expected a quaternion such as { x: 0, y: 0, z: 0, w: 1 }");
  return { position: checkedPoint("position", position), rotation: unit };
}

export function normalised({ x, y, z, w }: Readonly<Quat>): Quat {
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return { x: x / length, y: y / length, z: z / length, w: w / length };
}

export const inverse = ({ x, y, z, w }: Readonly<Quat>): Quat => ({ x: -x, y: -y, z: -z, w });

/** The rotation that turns by `b` and then by `a`. */
export function product(a: Readonly<Quat>, b: Readonly<Quat>): Quat {
  return {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

/** In metres from the entity's position, along its own axes. */
export const toLocal = (grid: CellGrid, point: Readonly<Vec3>): Vec3 => along(grid.origin, point, grid.cellMetres);

export function toWorld(grid: CellGrid, { position, rotation }: FullPose, point: Readonly<Vec3>): Vec3 {
  return along(position, turned(toLocal(grid, point), rotation), 1);
}

export function toCells(grid: CellGrid, { position, rotation }: FullPose, point: Readonly<Vec3>): Vec3 {
  return along(ZERO, minus(turned(minus(point, position), inverse(rotation)), grid.origin), 1 / grid.cellMetres);
}

export const centreOf = ({ min, max }: CellRange): Vec3 => along(min, minus(max, min), 0.5);

export const volumeOf = ({ min, max }: CellRange): number => (max.x - min.x) * (max.y - min.y) * (max.z - min.z);

/** What two ranges share. Unless they overlap, it is inside out. */
export function shared(a: CellRange, b: CellRange): CellRange {
  return {
    min: new Cell(Math.max(a.min.x, b.min.x), Math.max(a.min.y, b.min.y), Math.max(a.min.z, b.min.z)),
    max: new Cell(Math.min(a.max.x, b.max.x), Math.min(a.max.y, b.max.y), Math.min(a.max.z, b.max.z)),
  };
}

/** The smallest range that holds both. */
export function spanning(a: CellRange, b: CellRange): CellRange {
  return {
    min: new Cell(Math.min(a.min.x, b.min.x), Math.min(a.min.y, b.min.y), Math.min(a.min.z, b.min.z)),
    max: new Cell(Math.max(a.max.x, b.max.x), Math.max(a.max.y, b.max.y), Math.max(a.max.z, b.max.z)),
  };
}

export function grown({ min, max }: CellRange, cells: number): CellRange {
  return {
    min: new Cell(min.x - cells, min.y - cells, min.z - cells),
    max: new Cell(max.x + cells, max.y + cells, max.z + cells),
  };
}

/** The block that holds a cell, when a grid is cut into cubes with this side. */
export function blockAt(cell: Readonly<Vec3>, side: number, size: Readonly<Vec3>): CellRange {
  const x = cell.x - (cell.x % side);
  const y = cell.y - (cell.y % side);
  const z = cell.z - (cell.z % side);
  return rangeOf(x, y, z, Math.min(x + side, size.x), Math.min(y + side, size.y), Math.min(z + side, size.z));
}

/** The point of a range that is nearest to a point. */
export function nearestOf({ min, max }: CellRange, point: Readonly<Vec3>): Vec3 {
  return perAxis((axis) => Math.max(min[axis], Math.min(max[axis], point[axis])));
}

export function distanceBetween(a: Readonly<Vec3>, b: Readonly<Vec3>): number {
  const gap = minus(a, b);
  return Math.sqrt(geometry.dot(gap, gap));
}
