// A forest on a server: felling solid trunks, a mass respawn, and long lines of sight.

import assert from "node:assert/strict";
import { createServer, createTiles, defineGame, tileGrid } from "wildwire";
import { createFoliageServer, foliage, scatter } from "wildwire/foliage";
import { createPhysics } from "wildwire/physics";
import type { Cases } from "../case.ts";

const MIDDLE = { x: 0, y: 0, z: 0 };
const grid = tileGrid();

function woods(spacingMetres: number, respawnSeconds: number) {
  const kinds = { pine: { collider: { radius: 0.3, height: 8 }, health: 20, respawnSeconds } };
  const Forest = foliage({ grid, kinds, placement: scatter({ spacingMetres, kinds: { pine: 1 } }) });
  return { Forest, server: createServer(defineGame(Forest.definitions)) };
}

export const cases: Cases = {
  solidFellings: {
    unit: "tick that fells or regrows a solid trunk",
    size: [256, "trunks in a tile"],
    async start(size, random) {
      const { Forest, server } = woods(grid.sizeMetres / Math.sqrt(size), Infinity);
      const tiles = createTiles(server, grid);
      const physics = await createPhysics(tiles);
      const forest = createFoliageServer(server, Forest, { physics });
      tiles.keepAround(() => [MIDDLE], 30);
      for (let tick = 0; tick < 10; tick++) server.step();
      const trees = forest.near(MIDDLE, 60);
      return {
        run() {
          for (let i = 0; i < 10; i++) {
            const tree = random.pick(trees);
            if (!forest.regrow(tree)) forest.hit(tree, Infinity);
            server.step();
          }
          return 10;
        },
        check() {
          for (const tree of trees.slice(0, 200)) {
            const hit = physics.castRay({ ...tree.position, y: 20 }, { x: 0, y: -1, z: 0 }, 20);
            assert.equal(hit === undefined, forest.isFelled(tree));
          }
          server.close();
        },
      };
    },
  },
  massRespawn: {
    unit: "respawn",
    size: [1000, "due at once"],
    start(size) {
      const { Forest, server } = woods(4, 1);
      const forest = createFoliageServer(server, Forest);
      const trees = forest.near(MIDDLE, 3 * Math.sqrt(size)).slice(0, size);
      let count = 0;
      forest.onRespawn(() => count++);
      return {
        prepare() {
          for (const tree of trees) forest.hit(tree, Infinity);
          for (let tick = 0; tick < 29; tick++) server.step();
          count = 0;
        },
        run() {
          while (forest.counts.felled > 0) server.step();
          return count;
        },
        check: () => assert.equal(count, size),
      };
    },
  },
  forestRays: {
    unit: "metre of a ray above the trees",
    size: [40, "metres"],
    start(metres, random) {
      const { Forest, server } = woods(4, 1);
      const forest = createFoliageServer(server, Forest);
      let hits = 0;
      return {
        run() {
          for (let i = 0; i < 50; i++) {
            const way = { x: random.between(-1, 1), y: 0, z: random.between(-1, 1) };
            if (forest.castRay({ x: random.between(-9, 9), y: 12, z: random.between(-9, 9) }, way, metres)) hits++;
          }
          return 50 * metres;
        },
        check: () => assert.equal(hits, 0),
      };
    },
  },
};
