// Convex shapes in a grid's own space, where a cell is 1 wide. A row of cells crosses one in a single span.
// Only + - * / and square roots are used, which give the same bits on every machine.

import { within } from "../core/errors.ts";
import { geometry, type Quat, type Vec3 } from "../index.ts";
import type { Pose, Solid } from "../physics/index.ts";
import { type CellRange, lowBits } from "./rows.ts";
import { AXES, checkedPoint, checkedPose, ZERO } from "./space.ts";

const { along, dot, minus, turned } = geometry;

/** A sphere, a capsule or a box at a `position`, as physics takes them, or a capsule between two points. */
export type PlacedSolid = (Solid & Pose) | geometry.Capsule;

export interface Cuboid {
  readonly centre: Readonly<Vec3>;
  readonly half: Readonly<Vec3>;
  readonly rotation: Readonly<Quat>;
}

export type Volume = geometry.Capsule | Cuboid;

const MAX_METRES = 1000;
const length = (name: string, metres: number): number => within(name, metres, 0, MAX_METRES);

/** Checks a shape, and gives it as a volume in the same units. */
export function toVolume(solid: PlacedSolid): Volume {
  if ("from" in solid) {
    const [from, to] = [checkedPoint("from", solid.from), checkedPoint("to", solid.to)];
    length("The distance between from and to", geometry.lengthOf(minus(to, from)));
    return { from, to, radius: length("radius", solid.radius) };
  }
  const { position, rotation } = checkedPose(solid);
  if ("sphere" in solid) return { from: position, to: position, radius: length("sphere.radius", solid.sphere.radius) };
  if ("box" in solid) {
    const [x, y, z] = AXES.map((axis) => length(`box.${axis}`, solid.box[axis]) / 2);
    return { centre: position, half: { x, y, z }, rotation };
  }
  if (!("capsule" in solid))
    throw new TypeError("A shape needs one of sphere, capsule and box, or from, to and radius");
  const radius = length("capsule.radius", solid.capsule.radius);
  const halfAxis = within("capsule.height", solid.capsule.height, 2 * radius, MAX_METRES) / 2 - radius;
  const up = turned({ x: 0, y: halfAxis, z: 0 }, rotation);
  return { from: minus(position, up), to: along(position, up, 1), radius };
}

/** With its radius or its sides multiplied. A capsule's axis stays as it is. */
export function scaled(volume: Volume, times: number): Volume {
  if (times === 1) return volume;
  return "half" in volume
    ? { ...volume, half: along(ZERO, volume.half, times) }
    : { ...volume, radius: volume.radius * times };
}

const axesOf = ({ rotation }: Cuboid): Vec3[] => AXES.map((axis) => turned({ ...ZERO, [axis]: 1 }, rotation));

/** The smallest box along the axes that holds a volume. */
export function extentOf(volume: Volume): CellRange {
  if ("half" in volume) {
    const [min, max] = [{ ...ZERO }, { ...ZERO }];
    const [a, b, c] = axesOf(volume);
    const { centre, half } = volume;
    for (const axis of AXES) {
      const reach = Math.abs(a[axis]) * half.x + Math.abs(b[axis]) * half.y + Math.abs(c[axis]) * half.z;
      min[axis] = centre[axis] - reach;
      max[axis] = centre[axis] + reach;
    }
    return { min, max };
  }
  const { from, to, radius } = volume;
  return {
    min: { x: Math.min(from.x, to.x) - radius, y: Math.min(from.y, to.y) - radius, z: Math.min(from.z, to.z) - radius },
    max: { x: Math.max(from.x, to.x) + radius, y: Math.max(from.y, to.y) + radius, z: Math.max(from.z, to.z) + radius },
  };
}

/** The stretch of a line along x that is inside something. It is empty unless `low` is below `high`. */
const span = { low: 0, high: 0 };

/** Narrows the span to where `start + slope × x` is from `min` to `max`. */
function narrow(start: number, slope: number, min: number, max: number): void {
  if (Math.abs(slope) < 1e-9) {
    if (start < min || start >= max) span.high = -Infinity;
    return;
  }
  const [a, b] = [(min - start) / slope, (max - start) / slope];
  span.low = Math.max(span.low, Math.min(a, b));
  span.high = Math.min(span.high, Math.max(a, b));
}

function cuboidSpans(cuboid: Cuboid): (y: number, z: number) => void {
  const axes = axesOf(cuboid);
  const halves = AXES.map((axis) => cuboid.half[axis]);
  const offsets = axes.map((axis) => dot(axis, cuboid.centre));
  return (y, z) => {
    span.low = -Infinity;
    span.high = Infinity;
    for (let i = 0; i < 3; i++) narrow(axes[i].y * y + axes[i].z * z - offsets[i], axes[i].x, -halves[i], halves[i]);
  };
}

function widenBySphere(centre: Readonly<Vec3>, radius: number, y: number, z: number): void {
  const squared = radius * radius - (y - centre.y) * (y - centre.y) - (z - centre.z) * (z - centre.z);
  if (squared <= 0) return;
  span.low = Math.min(span.low, centre.x - Math.sqrt(squared));
  span.high = Math.max(span.high, centre.x + Math.sqrt(squared));
}

function capsuleSpans({ from, to, radius }: geometry.Capsule): (y: number, z: number) => void {
  const axis = minus(to, from);
  const axisLength = Math.sqrt(dot(axis, axis));
  const unit = along(ZERO, axis, 1 / axisLength);
  const across = 1 - unit.x * unit.x;

  function crossCylinder(y: number, z: number): void {
    // With x counted from `from`, the squared distance from the axis is across × x² - 2 × lean × x + rest.
    const onAxis = unit.y * y + unit.z * z;
    const lean = unit.x * onAxis;
    const rest = y * y + z * z - onAxis * onAxis - radius * radius;
    const isParallel = across < 1e-12;
    const squared = isParallel ? -rest : lean * lean - across * rest;
    if (squared <= 0) return;
    span.low = isParallel ? -Infinity : from.x + (lean - Math.sqrt(squared)) / across;
    span.high = isParallel ? Infinity : from.x + (lean + Math.sqrt(squared)) / across;
    narrow(onAxis - unit.x * from.x, unit.x, 0, axisLength);
    if (span.low >= span.high) [span.low, span.high] = [Infinity, -Infinity];
  }

  return (y, z) => {
    span.low = Infinity;
    span.high = -Infinity;
    if (axisLength > 0) {
      crossCylinder(y - from.y, z - from.z);
      widenBySphere(to, radius, y, z);
    }
    widenBySphere(from, radius, y, z);
  };
}

/** Visits the cells of a grid whose centres are inside a volume, a word at a time. `x` is that of the word's lowest bit. */
export function forEachWordIn(
  volume: Volume,
  size: Readonly<Vec3>,
  visit: (at: number, mask: number, x: number, y: number, z: number) => void,
): void {
  const { min, max } = extentOf(volume);
  const findSpan = "half" in volume ? cuboidSpans(volume) : capsuleSpans(volume);
  const wordsPerRow = (size.x + 31) >> 5;
  for (let y = Math.max(0, Math.floor(min.y)); y < size.y && y < max.y; y++) {
    for (let z = Math.max(0, Math.floor(min.z)); z < size.z && z < max.z; z++) {
      findSpan(y + 0.5, z + 0.5);
      const first = Math.max(0, Math.ceil(span.low - 0.5));
      const end = Math.min(size.x, Math.ceil(span.high - 0.5));
      if (first >= end) continue;
      for (let x = first & ~31; x < end; x += 32) {
        const mask = lowBits(Math.min(32, end - x)) & (-1 << Math.max(0, first - x));
        visit((y * size.z + z) * wordsPerRow + (x >> 5), mask, x, y, z);
      }
    }
  }
}
