// Marks the cells that triangles touch, by the separating-axis test.

import { GRAZE_CELLS, highest, lowest, type Triangles } from "./triangles.ts";
import { GRAZED, isInside, PIERCED, type Volume } from "./volume.ts";

const INNER = 0.5 - GRAZE_CELLS;
const OUTER = 0.5 + GRAZE_CELLS;
const MAX_TESTS = 13;

/** For each separating axis: its direction, the middle and half the length of the triangle on it, and a cell's reach. */
const tests = new Float64Array(6 * MAX_TESTS);
let testCount = 0;

function addTest(corners: Float32Array, at: number, x: number, y: number, z: number): void {
  const reach = Math.abs(x) + Math.abs(y) + Math.abs(z);
  if (reach === 0) return;
  const a = x * corners[at] + y * corners[at + 1] + z * corners[at + 2];
  const b = x * corners[at + 3] + y * corners[at + 4] + z * corners[at + 5];
  const c = x * corners[at + 6] + y * corners[at + 7] + z * corners[at + 8];
  const [min, max] = [Math.min(a, b, c), Math.max(a, b, c)];
  const to = 6 * testCount++;
  tests[to] = x;
  tests[to + 1] = y;
  tests[to + 2] = z;
  tests[to + 3] = (min + max) / 2;
  tests[to + 4] = (max - min) / 2;
  tests[to + 5] = reach;
}

function prepareTests(corners: Float32Array, at: number): void {
  const edge = (from: number, to: number): number => corners[at + to] - corners[at + from];
  const [ax, ay, az, bx, by, bz] = [edge(0, 3), edge(1, 4), edge(2, 5), edge(0, 6), edge(1, 7), edge(2, 8)];
  testCount = 0;
  addTest(corners, at, ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx);
  addTest(corners, at, 1, 0, 0);
  addTest(corners, at, 0, 1, 0);
  addTest(corners, at, 0, 0, 1);
  for (let from = 0; from < 9; from += 3) {
    const to = (from + 3) % 9;
    const [x, y, z] = [edge(from, to), edge(from + 1, to + 1), edge(from + 2, to + 2)];
    addTest(corners, at, 0, z, -y);
    addTest(corners, at, -z, 0, x);
    addTest(corners, at, y, -x, 0);
  }
}

/** The cells of a row that the triangle touches, as the first and the last, for cells of this half side. */
const span = new Float64Array(2);

function findSpan(y: number, z: number, half: number, width: number): void {
  let first = 0.5;
  let last = width - 0.5;
  for (let at = 0; at < 6 * testCount && first <= last; at += 6) {
    const off = tests[at + 3] - tests[at + 1] * (y + 0.5) - tests[at + 2] * (z + 0.5);
    const room = tests[at + 4] + half * tests[at + 5];
    const slope = tests[at];
    if (slope === 0) {
      if (Math.abs(off) > room) last = -1;
    } else {
      const signed = slope > 0 ? room : -room;
      first = Math.max(first, (off - signed) / slope);
      last = Math.min(last, (off + signed) / slope);
    }
  }
  span[0] = Math.ceil(first - 0.5);
  span[1] = Math.floor(last - 0.5);
}

/** Marks the cells that the triangles from `from` up to `to` touch. */
export function markSurface({ corners, materials }: Triangles, volume: Volume, from: number, to: number): void {
  const { marks, size, strides } = volume;
  for (let triangle = from; triangle < to; triangle++) {
    const at = 9 * triangle;
    prepareTests(corners, at);
    const lastY = Math.min(size[1] - 1, highest(corners, at + 1) + GRAZE_CELLS);
    const lastZ = Math.min(size[2] - 1, highest(corners, at + 2) + GRAZE_CELLS);
    const firstZ = Math.max(0, Math.floor(lowest(corners, at + 2) - GRAZE_CELLS));
    for (let y = Math.max(0, Math.floor(lowest(corners, at + 1) - GRAZE_CELLS)); y <= lastY; y++) {
      for (let z = firstZ; z <= lastZ; z++) {
        findSpan(y, z, OUTER, size[0]);
        const [first, last] = [span[0], span[1]];
        if (first > last) continue;
        findSpan(y, z, INNER, size[0]);
        const row = volume.first + y * strides[1] + z * strides[2];
        for (let x = first; x <= last; x++) {
          const isPierced = x >= span[0] && x <= span[1];
          const mark = marks[row + x];
          // A cell whose centre is inside something already has that thing's material.
          if (!isInside(mark) && (isPierced || (mark & PIERCED) === 0)) volume.materials[row + x] = materials[triangle];
          marks[row + x] = mark | GRAZED | (isPierced ? PIERCED : 0);
        }
      }
    }
  }
}
