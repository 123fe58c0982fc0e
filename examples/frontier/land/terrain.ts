// An island of 2 × 2 km. Client and server work it out alike, so none of it is sent. The sea's surface is at y = 0.

import { ease, mix, noise } from "./noise.ts";

export const WORLD_REACH_METRES = 1000;
export const CELL_METRES = 4;
/** The clearing by a lake where players start. */
export const CAMP = { x: -84, z: -58, radiusMetres: 36 };
/** The clearing north of the camp where the boss lives. */
export const LAIR = { x: CAMP.x + 6, z: CAMP.z - 56, radiusMetres: 24 };
/** The clearing south of the camp where the nearest wolves live. */
export const DEN = { x: CAMP.x + 5, z: CAMP.z + 58, radiusMetres: 14 };
/** The clearing south-east of the camp where the fort stands. */
export const FORT = { x: CAMP.x + 44, z: CAMP.z + 60, radiusMetres: 20 };
/** No forest grows in these. A save is refused if it has anything felled in a tile where they have changed. */
export const CLEARINGS = [CAMP, LAIR, DEN, FORT];

const SEA_BED_Y = -8;
const COAST_METRES = 70;
const CELLS_ACROSS = (2 * WORLD_REACH_METRES) / CELL_METRES;
const CORNERS_ACROSS = CELLS_ACROSS + 1;

function landform(x: number, z: number): number {
  const highlands = 30 * ease(noise(x, z, 330, 5) - 0.1);
  const hills = 6 + 9 * noise(x, z, 190, 1) + 6 * noise(x, z, 70, 2) + 1.4 * noise(x, z, 23, 3);
  const inlandMetres = WORLD_REACH_METRES - Math.max(Math.abs(x), Math.abs(z));
  return mix(SEA_BED_Y, highlands + hills, ease(inlandMetres / COAST_METRES));
}

const cornerHeights = Float32Array.from({ length: CORNERS_ACROSS ** 2 }, (_, corner) =>
  landform(
    (corner % CORNERS_ACROSS) * CELL_METRES - WORLD_REACH_METRES,
    Math.floor(corner / CORNERS_ACROSS) * CELL_METRES - WORLD_REACH_METRES,
  ),
);

/** The ground's height. Each cell is two flat triangles, the same that are drawn, so feet neither float nor sink. */
export function heightAt(x: number, z: number): number {
  if (Math.max(Math.abs(x), Math.abs(z)) >= WORLD_REACH_METRES) return SEA_BED_Y;
  const column = (x + WORLD_REACH_METRES) / CELL_METRES;
  const row = (z + WORLD_REACH_METRES) / CELL_METRES;
  const across = column % 1;
  const down = row % 1;
  const corner = Math.floor(row) * CORNERS_ACROSS + Math.floor(column);
  const east = cornerHeights[corner + 1];
  const south = cornerHeights[corner + CORNERS_ACROSS];
  if (across + down <= 1) return cornerHeights[corner] * (1 - across - down) + east * across + south * down;
  return cornerHeights[corner + CORNERS_ACROSS + 1] * (across + down - 1) + east * (1 - down) + south * (1 - across);
}

/** 1 in the woods and 0 in a meadow. */
export function woodsAt(x: number, z: number): number {
  return ease(1.05 + 3 * noise(x, z, 75, 22));
}
