// What stands at the camp and never moves: solid for characters, and out of bounds for creatures.

import type { Vec3 } from "wildwire";
import { CHESTS } from "../chests/shared.ts";
import { SHOPS } from "../shops/shared.ts";
import { type Block, STONEWORK } from "../yard/shared.ts";
import { nearCamp } from "./space.ts";
import { CAMP, FORT } from "./terrain.ts";

interface Stance {
  readonly position: Vec3;
  readonly yaw: number;
}

export const TENTS: readonly Stance[] = [
  { position: nearCamp(1, -31), yaw: 0 },
  { position: nearCamp(-10, -28), yaw: 0.5 },
];

/** All fixtures are this near the camp's middle. */
const FIXTURES_METRES = 45;
const FORT_HALF_METRES = 9.4;

/** A box that reaches as far below the ground as above it, so that a slope leaves no gap. */
function standing({ position, yaw }: Stance, width: number, height: number, depth: number): Block & Stance {
  return { box: { x: width, y: 2 * height, z: depth }, position, yaw };
}

export const FIXTURES = [
  ...STONEWORK.map((block) => ({ ...block, yaw: 0 })),
  ...CHESTS.map((chest) => standing(chest, 1.4, 1, 0.9)),
  ...SHOPS.map((stall) => standing(stall, 4.2, 3, 2.8)),
  ...TENTS.map((tent) => standing(tent, 3, 3, 3)),
].map((fixture) => ({
  ...fixture,
  rotation: { x: 0, y: Math.sin(fixture.yaw / 2), z: 0, w: Math.cos(fixture.yaw / 2) },
}));

/** Whether a spot is within `metres` of a fixture or of the fort. */
export function isBuiltOn(x: number, z: number, metres: number): boolean {
  if (Math.max(Math.abs(x - FORT.x), Math.abs(z - FORT.z)) < FORT_HALF_METRES + metres) return true;
  if (Math.max(Math.abs(x - CAMP.x), Math.abs(z - CAMP.z)) > FIXTURES_METRES) return false;
  return FIXTURES.some(({ box, position, yaw }) => {
    const [east, south, sin, cos] = [x - position.x, z - position.z, Math.sin(yaw), Math.cos(yaw)];
    return (
      Math.abs(east * cos - south * sin) < box.x / 2 + metres && Math.abs(east * sin + south * cos) < box.z / 2 + metres
    );
  });
}
