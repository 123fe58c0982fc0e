// A ruined yard east of the camp, with walls, steps, crates, and a ferry between two towers.

import { entity, type GameDefinitions, t, type Vec3 } from "wildwire";
import { ease, mix } from "../land/noise.ts";
import { position, VIEW_METRES } from "../land/space.ts";
import { CAMP } from "../land/terrain.ts";

/** A box, by its whole size and its middle. */
export interface Block {
  readonly box: Vec3;
  readonly position: Vec3;
}

export const YARD = { x: CAMP.x + 24, z: CAMP.z + 2 };
export const TOWER_Y = 6;
export const CRATE_SIZE = { x: 1, y: 1, z: 1 };
export const FERRY_SIZE = { x: 3, y: 0.3, z: 3 };
export const FERRY_ROUND_SECONDS = 12;

/** Below the ground everywhere in the yard. */
const FOOTING_Y = 2;
const STEP_METRES = 0.3;

export const Crate = entity({ position, rotation: t.quaternion() }, { cullDistance: VIEW_METRES, persistent: true });

export const yard: GameDefinitions = { entities: { Crate } };

/** Stonework between two edges east of the yard's middle and two south of it, up to `topY`. */
function stonework([west, east]: readonly number[], [north, south]: readonly number[], topY: number): Block {
  return {
    box: { x: east - west, y: topY - FOOTING_Y, z: south - north },
    position: { x: YARD.x + (west + east) / 2, y: (FOOTING_Y + topY) / 2, z: YARD.z + (north + south) / 2 },
  };
}

export const STONEWORK: readonly Block[] = [
  // The west wall has a doorway, and the south one has crumbled low enough to jump.
  stonework([-8.3, -7.7], [-7, -1.2], 7),
  stonework([-8.3, -7.7], [1.2, 7], 6.4),
  stonework([-7.7, 10], [-7, -6.4], 7.6),
  stonework([-7.7, 1], [6.4, 7], 4.1),
  stonework([6, 10], [-6.4, -2.4], TOWER_Y),
  stonework([6, 10], [10, 14], TOWER_Y),
  ...[1, 2, 3, 4, 5, 6].map((step) =>
    stonework([6 - 0.7 * step, 6.7 - 0.7 * step], [-6.4, -3.4], TOWER_Y - STEP_METRES * step),
  ),
];

/** The ferry's place depends on nothing but the time, so a client can ride it ahead of the server. */
export function ferryAt(time: number): { position: Vec3 } {
  const outAndBack = Math.abs(2 * ((time / FERRY_ROUND_SECONDS + 0.5) % 1) - 1);
  // It waits at each tower.
  const south = mix(-0.8, 8.4, ease(1.5 * outAndBack - 0.25));
  return { position: { x: YARD.x + 8, y: TOWER_Y - FERRY_SIZE.y / 2, z: YARD.z + south } };
}
