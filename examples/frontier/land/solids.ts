import { type Client, createTiles, type Server } from "wildwire";
import { createPhysics, type Physics } from "wildwire/physics";
import { HUT_SIZE, Hut } from "../forest/shared.ts";
import { CRATE_SIZE, Crate, FERRY_SIZE, ferryAt } from "../yard/shared.ts";
import { FIXTURES } from "./fixtures.ts";
import { grid } from "./space.ts";
import { CELL_METRES, heightAt } from "./terrain.ts";

/** Several seconds' sprint, which is ample time to load a tile. */
const SOLID_METRES = 40;
export const GRAVITY = 20;

/** All that a character can stand on or bump into. The server and each client build the same. */
export async function createSolids(side: Server | Client): Promise<Physics> {
  const physics = await createPhysics(createTiles(side, grid, { radiusMetres: SOLID_METRES }), { gravity: GRAVITY });
  physics.addTerrain({ heightAt, cellMetres: CELL_METRES });
  physics.addStatic((tile) => FIXTURES.filter(({ position }) => grid.tileAt(position).id === tile.id));
  physics.addPlatform({ shape: { box: FERRY_SIZE }, poseAt: ferryAt });
  physics.addBodies(Crate, { shape: { box: CRATE_SIZE } });
  physics.addObstacles(Hut, { box: HUT_SIZE });
  return physics;
}
