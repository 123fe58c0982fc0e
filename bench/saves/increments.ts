// Saves the same number of changes in worlds of several sizes, in turns, and prints a `Saving` for each as JSON.

import { statSync } from "node:fs";
import { Random } from "wildwire";
import { openSave } from "wildwire/saves";
import { median } from "../benchmark.ts";
import { sceneOf } from "../replication/runs.ts";
import { Population } from "../replication/scene.ts";
import { serverFor, WildwireWorld } from "../replication/wildwire-world.ts";
import { checkSave, scratchPath } from "./scratch.ts";

export interface Saving {
  /** From asking for a save until it is on disk: the median of the rounds' means. */
  readonly saveMs: number;
  readonly firstSaveSeconds: number;
  readonly loadSeconds: number;
  readonly fileBytes: number;
}

const CHANGES = 1000;
const ROUNDS = 7;
/** Enough that each round has its share of SQLite's checkpoints. */
const SAVES_PER_ROUND = 10;

const [seed, ...sizes] = process.argv.slice(2).map(Number);
const random = new Random(seed);

async function createWorld(size: number) {
  const scene = sceneOf("spread", { seed, runs: 1, clients: 0, movers: 0, idle: size });
  const [path, server, population] = [scratchPath(), serverFor(scene), new Population(scene)];
  const save = await openSave(server, path);
  const { things } = new WildwireWorld(scene, population, server);
  const timeSave = async (): Promise<number> => {
    const startMs = performance.now();
    await save.flush();
    return performance.now() - startMs;
  };
  const firstSaveSeconds = (await timeSave()) / 1000;
  const roundsMs: number[] = [];
  return {
    async runRound(): Promise<void> {
      let totalMs = 0;
      for (let i = 0; i < SAVES_PER_ROUND; i++) {
        const changed = new Set<number>();
        while (changed.size < CHANGES) changed.add(Math.floor(random.between(0, size)));
        for (const index of changed) things[index].health = ++population.health[index];
        server.step();
        totalMs += await timeSave();
      }
      roundsMs.push(totalMs / SAVES_PER_ROUND);
    },
    async finish(): Promise<Saving> {
      server.close();
      await server.finished;
      const loadSeconds = await checkSave(path, population);
      return { saveMs: median(roundsMs), firstSaveSeconds, loadSeconds, fileBytes: statSync(path).size };
    },
  };
}

const worlds = [];
for (const size of sizes) worlds.push(await createWorld(size));
for (let round = 0; round < ROUNDS; round++) for (const world of worlds) await world.runRound();
const results: Saving[] = [];
for (const world of worlds) results.push(await world.finish());
console.log(JSON.stringify(results));
