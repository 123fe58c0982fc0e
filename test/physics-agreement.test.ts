import { expect, test } from "vitest";
import { createServer, createTiles, Random } from "wildwire";
import { createPhysics } from "wildwire/physics";
import { scatteredWalls } from "../bench/movement/walls.ts";
import { at, game, grid, hills } from "./support/physics-world.ts";

const walls = scatteredWalls(60, 1, hills);

/** The same world, with its colliders given to Rapier in one order or another, and at one pace or another. */
async function amongWalls(isReversed) {
  const server = createServer(game);
  const tiles = createTiles(server, grid, { maxWorkPerUpdate: isReversed ? 1 : Infinity });
  const physics = await createPhysics(tiles);
  const layers = [() => physics.addTerrain({ heightAt: hills }), () => physics.addStatic(walls)];
  for (const add of isReversed ? layers.reverse() : layers) add();
  tiles.keepAround(() => [isReversed ? at(40, 0, 50) : at(-20, 0, -20)], isReversed ? 260 : 200);
  do server.step();
  while (tiles.pendingCount > 0);
  return physics.character();
}

test("a character that runs into walls moves the same, whatever order the colliders came in", async () => {
  const characters = [await amongWalls(false), await amongWalls(true)];
  const random = new Random(1);
  const differences = [];
  let blocked = 0;
  for (let run = 0; run < 200; run++) {
    const [x, z] = [random.between(-60, 60), random.between(-60, 60)];
    let state = { position: at(x, hills(x, z) + 4, z), velocity: at(0, 0, 0), grounded: false };
    let heading = 0;
    for (let tick = 0; tick < 150; tick++) {
      if (tick % 40 === 0) heading = random.between(0, 2 * Math.PI);
      const motion = { x: 6 * Math.cos(heading), z: 6 * Math.sin(heading), jump: random.chance(0.01) ? 5 : 0 };
      const [a, b] = characters.map((character) => {
        const next = { ...state };
        character.move(next, motion, 1 / 30, 0);
        return next;
      });
      const metres = Math.hypot(a.position.x - b.position.x, a.position.y - b.position.y, a.position.z - b.position.z);
      if (metres > 0.001 || a.grounded !== b.grounded) differences.push({ run, tick, metres });
      if (Math.hypot(a.velocity.x, a.velocity.z) < 4) blocked++;
      state = a;
    }
  }
  expect(blocked).toBeGreaterThan(3000);
  expect(differences).toEqual([]);
});
