// Runs one workload and prints its result as JSON. Each has a process, so that none inherits another's memory.

import { createTiles, Random } from "wildwire";
import { clearOf } from "wildwire/foliage";
import { createPhysics } from "wildwire/physics";
import { type Flags, median } from "../benchmark.ts";
import { grid, Hut, heightAt, INSTANCES, REACH_METRES, TICK_RATE, World } from "./world.ts";

const ROUNDS = 60;
const FELLED = 100_000;
const WARM_UP_TICKS = 600;
const RESPAWN_SECONDS = 120;
const FELLING_SECONDS = 60;

const flags: Flags = JSON.parse(process.argv[3]);
const scene = { seed: flags.seed, clients: flags.clients ?? 200, hasFoliage: true };

/** The median of each world's mean ticks, over seconds that alternate. Nothing that foliage does at rest has a longer period. */
function alternate(worlds: readonly World[]): number[] {
  for (const world of worlds) world.run(WARM_UP_TICKS);
  const rounds = Array.from({ length: ROUNDS }, () => worlds.map((world) => world.run(TICK_RATE)));
  for (const world of worlds) world.check();
  return worlds.map((_, i) => median(rounds.map((round) => round[i])));
}

function heldBytes(): number {
  // Buffers are freed by the collection after the one that finds them unused.
  globalThis.gc?.();
  globalThis.gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

function microseconds(count: number, act: (i: number) => unknown): number {
  for (let i = 0; i < count / 2; i++) act(i);
  const startMs = performance.now();
  for (let i = count / 2; i < count; i++) act(i);
  return (2000 * (performance.now() - startMs)) / count;
}

const WORKLOADS = {
  untouched() {
    const order = flags.seed % 2 === 0 ? [true, false] : [false, true];
    const made = order.map((hasFoliage) => new World({ ...scene, hasFoliage }).grow().join());
    const worlds = order[0] ? made : made.reverse();
    const joined = worlds.map(({ bytes }) => bytes);
    if (joined[0] <= joined[1]) throw new Error("The bytes of joining were not counted");
    const startSeconds = worlds[0].server.time;
    const [withMs, withoutMs] = alternate(worlds);
    const [more, others] = worlds.map((world, i) => world.bytes - joined[i]);
    return { withMs, withoutMs, bytesPerSecond: Math.abs(more - others) / (worlds[0].server.time - startSeconds) };
  },

  memory() {
    const kept: World[] = [];
    // The first of the three leaves the compiled code behind.
    const [, without, withFoliage] = [true, false, true].map((hasFoliage) => {
      const before = heldBytes();
      const world = new World({ ...scene, hasFoliage });
      const tiles = createTiles(world.server, grid, { maxWorkPerUpdate: 64 });
      tiles.keepAround(() => [{ x: 0, y: 0 }], 1.5 * REACH_METRES);
      world.grow({ tiles }).join().check();
      if (hasFoliage && world.forest.counts.tiles !== 64 * 64) throw new Error("Not every tile is loaded");
      world.dropClients();
      kept.push(world);
      return heldBytes() - before;
    });
    return { bytesPerInstance: (withFoliage - without) / INSTANCES, worlds: kept.length };
  },

  felled() {
    const bare = new World({ ...scene, hasFoliage: false }).join();
    const worlds = [FELLED, FELLED / 100].map((count) => new World(scene).grow().fell(count).join());
    const joinBytes = (worlds[0].bytes - bare.bytes) / scene.clients;
    const [manyMs, fewMs] = alternate(worlds);
    return { joinBytes, manyMs, fewMs, waiting: worlds[0].forest.counts.felled };
  },

  respawning() {
    const world = new World({ ...scene, respawnSeconds: RESPAWN_SECONDS }).grow().join();
    const { forest, server } = world;
    forest.respawner.addCondition(clearOf(server, Hut, 5));
    const chosen = world.choose(FELLED);
    const lateness: number[] = [];
    forest.onRespawn(({ time }) => lateness.push(server.time - time - RESPAWN_SECONDS));
    const perTick = Math.ceil(FELLED / FELLING_SECONDS / TICK_RATE);
    const fellingMs = world.run(FELLING_SECONDS * TICK_RATE, () => {
      for (const instance of chosen.splice(-perTick)) forest.hit(instance, Infinity);
    });
    world.run((RESPAWN_SECONDS - FELLING_SECONDS) * TICK_RATE);
    world.check();
    const respawningMs = world.run((FELLING_SECONDS + 2) * TICK_RATE);
    world.check();
    const held = forest.counts.felled;
    // The only ones left may be trunks that would have grown around a player.
    if (held > scene.clients || lateness.length + held !== FELLED) throw new Error(`${held} did not respawn`);
    return { lateSeconds: lateness.reduce((a, b) => Math.max(a, b), 0), held, fellingMs, respawningMs, perTick };
  },

  async calls() {
    const world = new World({ ...scene, clients: 0 });
    const tiles = createTiles(world.server, grid);
    const { forest } = world.grow({ physics: await createPhysics(tiles) });
    const tileUs = microseconds(2000, (i) => forest.instance(65_536 * i));
    const random = new Random(flags.seed);
    const rayUs = microseconds(200_000, () => {
      const [x, z, turn] = [random.between(-500, 500), random.between(-500, 500), random.between(0, 7)];
      forest.castRay({ x, y: heightAt(x, z) + 1.6, z }, { x: Math.cos(turn), y: 0, z: Math.sin(turn) }, 12);
    });
    tiles.keepAround(() => [{ x: 0, y: 0 }], 300);
    world.run(60);
    const trees = forest.near({ x: 0, y: 20, z: 0 }, 200).filter(({ kind }) => kind.blocks);
    const solidFellUs = microseconds(2000, (i) => {
      forest.hit(trees[i], Infinity);
      world.run(1);
    });
    return { tileUs, rayUs, solidFellUs };
  },
};
export type Workloads = typeof WORKLOADS;

console.log(JSON.stringify(await WORKLOADS[process.argv[2] as keyof Workloads]()));
