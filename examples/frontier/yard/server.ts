import { heightAt } from "../land/terrain.ts";
import type { World } from "../world.ts";
import { CRATE_SIZE, Crate, YARD } from "./shared.ts";

/** Metres east and south of the yard's middle, and how many crates are piled there. */
const PILES = [
  [-4, 0, 1],
  [-4, 3.5, 1],
  [-1, -2.5, 2],
  [1, 2.5, 1],
  [2.2, 2.7, 2],
];

/** Drops crates into the yard. Physics moves them from then on, and they cost nothing once they lie still. */
export function addCrates({ server, isNew }: World): void {
  if (!isNew || !server.owns({ ...YARD, y: 0 })) return;
  for (const [east, south, count] of PILES) {
    const x = YARD.x + east;
    const z = YARD.z + south;
    for (let level = 0; level < count; level++) {
      server.spawn(Crate, { position: { x, y: heightAt(x, z) + (0.6 + level) * CRATE_SIZE.y, z } });
    }
  }
}
