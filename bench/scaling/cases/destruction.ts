// Towns of walls, large hits, and the files that grids come from.

import assert from "node:assert/strict";
import { createServer, defineGame, type Random } from "wildwire";
import { createDestruction, destructible, destructibles, readGrid, solidGrid, writeGrid } from "wildwire/destruction";
import { readGltf } from "wildwire/gltf";
import { addPhysics, at, define } from "../../destruction/scenes.ts";
import type { Cases } from "../case.ts";

const SHOTS = 20;
const types = { Wall: destructible(solidGrid({ box: at(6, 3, 0.3), position: at(0, 1.5, 0) })) };

/** Walls on a lattice of 10 m, all facing along z. */
function town(size: number, random: Random) {
  const server = createServer(defineGame(destructibles(types)));
  const destruction = createDestruction(server, types);
  const across = Math.ceil(Math.sqrt(size));
  const walls = Array.from({ length: size }, (_, i) =>
    server.spawn(types.Wall, { position: at(10 * (i % across), 0, 10 * Math.floor(i / across)) }),
  );
  function muzzle() {
    const { x, z } = random.pick(walls).position;
    return at(x + random.between(-2.9, 2.9), random.between(0.1, 2.9), z + 5);
  }
  return { server, destruction, walls, muzzle };
}

export const cases: Cases = {
  wallRays: {
    unit: "ray",
    size: [300, "walls, and rays of 300 m"],
    start(size, random) {
      const { destruction, muzzle } = town(size, random);
      const cast = () => destruction.castRay(muzzle(), at(0, 0, -1), 300);
      return {
        run() {
          for (let i = 0; i < SHOTS; i++) cast();
          return SHOTS;
        },
        check: () => assert.equal(cast()?.metres.toFixed(2), "4.85"),
      };
    },
  },
  wallHits: {
    unit: "hit",
    size: [300, "walls"],
    period: 30,
    start(size, random) {
      const { server, destruction, walls, muzzle } = town(size, random);
      return {
        prepare() {
          for (const wall of walls) if (destruction.remainingOf(wall) < 0.8) destruction.restore(wall);
        },
        run() {
          for (let i = 0; i < SHOTS; i++) {
            const { x, y, z } = muzzle();
            destruction.damage({ sphere: { radius: 0.2 }, position: at(x, y, z - 5) });
          }
          server.step();
          return SHOTS;
        },
        check: () => assert.ok(walls.some((wall) => destruction.remainingOf(wall) < 1)),
      };
    },
  },
  craters: {
    unit: "cubic metre",
    size: [10, "cubic metres in one hit, until its colliders are rebuilt"],
    async start(size) {
      const { types, server } = define(solidGrid({ box: at(8, 8, 8), position: at(0, 4, 0) }));
      await addPhysics(server, false);
      const destruction = createDestruction(server, types);
      const block = server.spawn(types.Subject);
      function settle(): void {
        do server.step();
        while (!destruction.isSettled);
      }
      return {
        prepare() {
          destruction.restore(block);
          settle();
        },
        run() {
          destruction.damage({ sphere: { radius: Math.cbrt((3 * size) / (2 * Math.PI)) }, position: at(0, 8, 0) });
          settle();
          return size;
        },
        check() {
          assert.ok(Math.abs((512 * (1 - destruction.remainingOf(block))) / size - 1) < 0.05);
          server.close();
        },
      };
    },
  },
  gridFiles: {
    unit: "thousand cells",
    size: [200, "thousand cells of two materials"],
    start(size) {
      const radius = Math.cbrt(size) / 2;
      const grid = solidGrid([{ sphere: { radius } }, { sphere: { radius: radius / 2 }, material: "core" }]);
      const file = writeGrid(grid);
      return { run: () => readGrid(file) && size, check: () => assert.equal(readGrid(file).hash, grid.hash) };
    },
  },
  gltfNodes: {
    unit: "node",
    size: [500, "nodes, with a mesh for every ten"],
    start(size) {
      const triangle = new Float32Array([0, 0, 0, 1, 0, 0, 0, 1, 0]);
      const json = {
        asset: { version: "2.0" },
        nodes: Array.from({ length: size }, (_, i) => ({ mesh: Math.floor(i / 10), translation: [i, 0, 0] })),
        meshes: Array(size / 10).fill({ primitives: [{ attributes: { POSITION: 0 } }] }),
        accessors: [{ bufferView: 0, componentType: 5126, count: 3, type: "VEC3" }],
        bufferViews: [{ buffer: 0, byteLength: 36 }],
        buffers: [{ uri: "a.bin", byteLength: 36 }],
      };
      const file = new TextEncoder().encode(JSON.stringify(json));
      const read = async () => (await readGltf(file, { readBuffer: async () => triangle.buffer })).nodes.length;
      return { run: read, check: async () => assert.equal(await read(), size) };
    },
  },
};
