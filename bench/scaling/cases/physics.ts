// Characters, platforms and bodies.

import assert from "node:assert/strict";
import { createServer, createTiles, defineGame, entity, type Random, t, tileGrid } from "wildwire";
import { type CharacterState, createPhysics } from "wildwire/physics";
import { at } from "../../destruction/scenes.ts";
import type { Cases, Trial } from "../case.ts";

const Crate = entity({ position: t.position(), rotation: t.quaternion() });
const game = defineGame({ entities: { Crate } });
const SECONDS = 1 / 30;
const HALF_METRES = 100;

async function plain() {
  const server = createServer(game);
  const tiles = createTiles(server, tileGrid(), { radiusMetres: 2 * HALF_METRES, maxWorkPerUpdate: Infinity });
  const physics = await createPhysics(tiles);
  physics.addTerrain({ heightAt: (x, z) => Math.sin(x / 5) * Math.cos(z / 7) });
  tiles.keepAround(() => [at(0, 0, 0)]);
  server.step();
  return { server, physics };
}

const anywhere = (random: Random, y: number) =>
  at(random.between(-HALF_METRES, HALF_METRES), y, random.between(-HALF_METRES, HALF_METRES));

/** Each steps at a time of its own, as players do whose inputs are buffered for different lengths. */
function circling({ server, physics }: Awaited<ReturnType<typeof plain>>, count: number, random: Random): Trial {
  const character = physics.character();
  const states = Array.from(
    { length: count },
    (): CharacterState => ({ position: anywhere(random, 1.1), velocity: at(0, 0, 0), grounded: false }),
  );
  return {
    prepare: () => server.step(),
    run() {
      for (const [i, state] of states.entries()) {
        const motion = { x: 5 * Math.cos(i + server.time), z: 5 * Math.sin(i + server.time) };
        character.move(state, motion, SECONDS, server.time - (i % 4) * SECONDS);
      }
      return count;
    },
    check() {
      assert.ok(states.every(({ position }) => position.y > -1.2));
      server.close();
    },
  };
}

export const cases: Cases = {
  characters: {
    unit: "step",
    size: [200, "characters"],
    start: async (size, random) => circling(await plain(), size, random),
  },
  platforms: {
    unit: "step",
    size: [20, "moving platforms, among 200 characters"],
    async start(size, random) {
      const world = await plain();
      for (let i = 0; i < size; i++) {
        const { x, y, z } = anywhere(random, 4);
        const poseAt = (time: number) => ({ position: at(x + 3 * Math.sin(time), y, z) });
        world.physics.addPlatform({ shape: { box: at(4, 0.4, 4) }, poseAt });
      }
      return circling(world, 200, random);
    },
  },
  bodies: {
    unit: "body",
    size: [100, "bodies that tumble"],
    async start(size, random) {
      const { server, physics } = await plain();
      physics.addBodies(Crate, { shape: { box: at(1, 1, 1) } });
      const crates = Array.from({ length: size }, () => server.spawn(Crate, { position: anywhere(random, 1.6) }));
      return {
        prepare() {
          for (const crate of crates) physics.push(crate, at(random.between(-9, 9), 0, random.between(-9, 9)));
        },
        run() {
          server.step();
          return size;
        },
        check() {
          assert.equal(physics.counts.awake, size);
          server.close();
        },
      };
    },
  },
};
