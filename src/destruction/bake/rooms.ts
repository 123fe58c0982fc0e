// A box that lacks a face and a hut of thin planes are both open shells. What tells them apart is whether a player fits in.

import { FACED_X, FACED_Z, isInside, OPEN, VOTES, type Volume, WALLED } from "./volume.ts";

/** For an opening along each axis, the space in metres that must lie in line with it. */
const ENTRANCES = [
  [1.5, 0.9, 0.5],
  [1.5, 0.9, 1.5],
  [0.5, 0.9, 1.5],
];

/** Entrances are looked for no closer together than this, however small the cells. */
const SAMPLE_METRES = 0.1;

/** The spare cells around the volume are never inside, so no run leaves it. */
function isEntrance({ marks, strides }: Volume, corner: number, open: number, cells: readonly number[]): boolean {
  const runs = (from: number, axis: number): boolean => {
    for (let step = 0, at = from; step < cells[axis]; step++, at += strides[axis])
      if (!isInside(marks[at]) || (marks[at] & open) === 0) return false;
    return true;
  };
  if (!runs(corner, 0) || !runs(corner, 1) || !runs(corner, 2)) return false;
  for (let y = cells[1] - 1; y >= 0; y--)
    for (let z = cells[2] - 1; z >= 0; z--) if (!runs(corner + y * strides[1] + z * strides[2], 0)) return false;
  return true;
}

/** Takes the votes from every cell that can be reached from `start` without passing a triangle. */
function hollow({ marks, strides }: Volume, start: number): void {
  let front = [start];
  marks[start] &= ~VOTES;
  while (front.length > 0) {
    const next: number[] = [];
    const reach = (at: number, wall: number): void => {
      if (wall !== 0 || !isInside(marks[at])) return;
      marks[at] &= ~VOTES;
      next.push(at);
    };
    for (const at of front) {
      for (let axis = 0; axis < 3; axis++) {
        reach(at + strides[axis], marks[at] & (WALLED << axis));
        reach(at - strides[axis], marks[at - strides[axis]] & (WALLED << axis));
      }
    }
    front = next;
  }
}

/** Marks the inside cells that are in line with an opening, and returns a sample of them. An opening underneath does not count. */
function markOpenings({ marks, strides, layout }: Volume): number[] {
  const [, up, ahead] = strides;
  const found: number[] = [];
  const spacing = Math.ceil(SAMPLE_METRES / layout.cellMetres);
  const sample = (at: number): void => {
    const [x, y, z] = [at % ahead, Math.floor(at / up), Math.floor((at % up) / ahead)];
    if (x % spacing === 0 && y % spacing === 0 && z % spacing === 0) found.push(at);
  };
  const isClear = (at: number, axis: number, step: number): boolean =>
    (marks[Math.min(at, at + step)] & (WALLED << axis)) === 0;
  const lookIn = (from: number, axis: number, step: number): void => {
    if (isInside(marks[from - step]) || !isClear(from, axis, -step)) return;
    for (let at = from; isInside(marks[at]); at += step) {
      marks[at] |= OPEN << axis;
      sample(at);
      if (!isClear(at, axis, step)) return;
    }
  };
  for (let at = 0; at < marks.length; at++) {
    if (!isInside(marks[at])) continue;
    // Faces that look inwards along one axis are a fault in the mesh. Along both level ones, they are a room's walls.
    // It has no doorway to measure, so it counts as open to the sky.
    if ((marks[at] & FACED_X) !== 0 && (marks[at] & FACED_Z) !== 0) {
      marks[at] |= OPEN << 1;
      sample(at);
    }
    lookIn(at, 0, 1);
    lookIn(at, 0, -1);
    lookIn(at, 1, -up);
    lookIn(at, 2, ahead);
    lookIn(at, 2, -ahead);
  }
  return found;
}

export function hollowRooms(volume: Volume): void {
  const { marks, layout } = volume;
  const entrances = ENTRANCES.map((metres) =>
    metres.map((length) => Math.max(1, Math.round(length / layout.cellMetres))),
  );
  for (const at of markOpenings(volume))
    for (let axis = 0; axis < 3; axis++)
      if (marks[at] & (OPEN << axis) && isEntrance(volume, at, OPEN << axis, entrances[axis])) hollow(volume, at);
}
