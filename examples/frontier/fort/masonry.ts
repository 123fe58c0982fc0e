// What the fort is built of. Each side makes the same cells from these blocks, and a client also draws them.

import type { Vec3 } from "wildwire";
import { hash } from "../land/noise.ts";

export interface Block {
  readonly box: Vec3;
  readonly position: Vec3;
  readonly material: "stone" | "wood";
}

type Span = readonly [from: number, to: number];

const COURSE_METRES = 0.6;
const STONE_METRES = 1.2;
/** Walls start this far below their entity, so that they meet uneven ground. */
const FOOTING_METRES = 1.2;

function block(material: Block["material"], [west, east]: Span, [bottom, top]: Span, [north, south]: Span): Block {
  return {
    material,
    box: { x: east - west, y: top - bottom, z: south - north },
    position: { x: (west + east) / 2, y: (bottom + top) / 2, z: (north + south) / 2 },
  };
}

/** Cuts a span at every `step`, counted from `start`. */
function divided([from, to]: Span, step: number, start = from): Span[] {
  const count = Math.ceil((to - start) / step - 0.01);
  return Array.from(
    { length: count },
    (_, i): Span => [Math.max(from, start + i * step), Math.min(to, start + (i + 1) * step)],
  );
}

/** A wall along x, in courses whose joints do not line up. */
function coursed(length: Span, height: Span, thickness: Span): Block[] {
  return divided(height, COURSE_METRES).flatMap((course, row) =>
    divided(length, STONE_METRES, length[0] - ((row % 2) * STONE_METRES) / 2).map((stone) =>
      block("stone", stone, course, thickness),
    ),
  );
}

function battlements(length: Span, bottom: number, thickness: Span): Block[] {
  const merlons = divided(length, COURSE_METRES).filter((_, i) => i % 3 !== 1);
  return merlons.map((merlon) => block("stone", merlon, [bottom, bottom + COURSE_METRES], thickness));
}

/** The same blocks, a quarter turn to the left. */
function turned(blocks: readonly Block[]): Block[] {
  return blocks.map(({ box, position, material }) => ({
    material,
    box: { x: box.z, y: box.y, z: box.x },
    position: { x: position.z, y: position.y, z: -position.x },
  }));
}

function onFourSides(side: readonly Block[]): Block[] {
  const opposite = turned(turned(side));
  return [...side, ...turned(side), ...opposite, ...turned(opposite)];
}

const THICKNESS: Span = [-0.2, 0.2];

/** Six metres of wall. */
export const RAMPART = [...coursed([-3, 3], [-FOOTING_METRES, 3], THICKNESS), ...battlements([-3, 3], 3, THICKNESS)];

export const RUIN = RAMPART.filter(
  ({ position: { x, y } }) => y < 1.9 + 0.3 * x + 0.5 * hash(Math.round(5 * x), 0, 41),
);

export const GATE = [
  ...coursed([-3, -1.2], [-FOOTING_METRES, 3], THICKNESS),
  ...coursed([1.2, 3], [-FOOTING_METRES, 3], THICKNESS),
  ...coursed([-3, 3], [3, 4.2], THICKNESS),
  ...battlements([-3, 3], 4.2, THICKNESS),
  ...divided([-1.2, 1.2], 0.4).map((plank) => block("wood", plank, [-FOOTING_METRES, 3], [-0.1, 0.1])),
];

/** It stands on four piers, and falls once none of them is left. */
export const TOWER = [
  ...onFourSides([
    ...coursed([1, 1.6], [-FOOTING_METRES, 3], [1, 1.6]),
    ...coursed([-1.2, 1.6], [3, 6.6], [1.2, 1.6]),
    ...coursed([-1.2, -0.4], [6.6, 7.8], [1.2, 1.6]),
    ...coursed([0.4, 1.6], [6.6, 7.8], [1.2, 1.6]),
    ...coursed([-1.2, 1.6], [7.8, 9.6], [1.2, 1.6]),
    ...[-0.4, 1].map((x) => block("stone", [x, x + 0.6], [9.6, 10.2], [1.2, 1.6])),
  ]),
  ...[3, 8.7].flatMap((y) => divided([-1.2, 1.2], 0.4).map((plank) => block("wood", plank, [y, y + 0.2], [-1.2, 1.2]))),
];

/** Along the ferry's east edge, from the middle of its deck. */
export const BULWARK = divided([-1.5, 1.5], 0.3).map((plank, i) =>
  block("wood", [1.3, 1.5], [0.15, 2.25 + 0.1 * (i % 2)], plank),
);
