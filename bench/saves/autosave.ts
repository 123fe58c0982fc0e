// Runs a scene with a save or without, in a process of its own, and prints its `Ticks` as JSON.

import { setImmediate, setTimeout } from "node:timers/promises";
import { openSave } from "wildwire/saves";
import { median } from "../benchmark.ts";
import { checkClients } from "../replication/contender.ts";
import { Population, type Scene, TICK_RATE } from "../replication/scene.ts";
import { WildwireContender } from "../replication/wildwire.ts";
import { serverFor } from "../replication/wildwire-world.ts";
import { checkSave, scratchPath } from "./scratch.ts";

export interface Ticks {
  readonly meanMs: number;
  readonly p99Ms: number;
  /** The median of the ticks in which a save is taken, or would be. */
  readonly savingMs: number;
}

/** The default. */
const AUTOSAVE_TICKS = 2 * TICK_RATE;

const scene: Scene = JSON.parse(process.argv[3]);
const path = scratchPath();
const server = serverFor(scene);
const save = process.argv[2] === "on" ? await openSave(server, path) : undefined;
const population = new Population(scene);
const contender = new WildwireContender(scene, population, server);
await save?.flush();

const tickMs: number[] = [];
const savingMs: number[] = [];
for (let tick = 1; tick <= scene.warmUpTicks + scene.timedTicks; tick++) {
  const isSaving = tick % AUTOSAVE_TICKS === 0;
  // Ticks run flat out, so the disk is given the time that it would have had. No save is skipped.
  for (let waits = 0; isSaving && save && save.savedTime !== (tick - AUTOSAVE_TICKS) / TICK_RATE; waits++) {
    if (waits === 5000) throw new Error(`No save was taken in tick ${tick - AUTOSAVE_TICKS}`);
    await setTimeout(1);
  }
  population.step();
  const startMs = performance.now();
  contender.tick();
  const ms = performance.now() - startMs;
  if (tick > scene.warmUpTicks) tickMs.push(ms);
  if (tick > scene.warmUpTicks && isSaving) savingMs.push(ms);
  contender.deliver();
  await setImmediate();
}
for (let tick = 0; tick < contender.restingTicks; tick++) {
  contender.tick();
  contender.deliver();
}
checkClients(contender, population, scene.clients);
contender.dropClients();
server.close();
await server.finished;
if (save !== undefined) await checkSave(path, population);
const ticks: Ticks = {
  meanMs: tickMs.reduce((sum, ms) => sum + ms) / tickMs.length,
  p99Ms: tickMs.sort((a, b) => a - b)[Math.floor(0.99 * tickMs.length)],
  savingMs: median(savingMs),
};
console.log(JSON.stringify(ticks));
