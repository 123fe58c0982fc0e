// Runs one library on one scene, in a process of its own, and prints a `Measurement` as JSON.

import { ColyseusContender } from "./colyseus.ts";
import { checkClients } from "./contender.ts";
import { Population, type Scene, TICK_RATE } from "./scene.ts";
import { WildwireContender } from "./wildwire.ts";

const CONTENDERS = { wildwire: WildwireContender, colyseus: ColyseusContender };
export type Library = keyof typeof CONTENDERS;

export interface Measurement {
  readonly meanMs: number;
  readonly p99Ms: number;
  /** For each client. */
  readonly kBps: number;
  readonly decodeMs: number;
  readonly memoryMB: number;
}

function memoryMB(): number {
  // Twice, since buffers are only freed after the collection that finds them.
  gc?.();
  gc?.();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 1e6;
}

function measure(library: Library, scene: Scene): Measurement {
  const population = new Population(scene);
  const tickMs = new Float64Array(scene.timedTicks);
  const memoryBefore = memoryMB();
  const contender = new CONTENDERS[library](scene, population);
  let decodeMs = 0;
  let bytesBefore = 0;
  for (let tick = -scene.warmUpTicks; tick < scene.timedTicks; tick++) {
    if (tick === 0) {
      bytesBefore = contender.bytesSent;
      decodeMs = 0;
    }
    population.step();
    const startMs = performance.now();
    contender.tick();
    tickMs[Math.max(tick, 0)] = performance.now() - startMs;
    decodeMs += contender.deliver();
  }
  const bytes = contender.bytesSent - bytesBefore;
  for (let tick = 0; tick < contender.restingTicks; tick++) {
    contender.tick();
    contender.deliver();
  }
  checkClients(contender, population, scene.clients);
  contender.dropClients();
  const memory = memoryMB() - memoryBefore;
  // Used after the collection, so that it is not collected.
  if (contender.bytesSent === 0) throw new Error("Nothing was sent");
  return {
    meanMs: tickMs.reduce((sum, ms) => sum + ms) / scene.timedTicks,
    p99Ms: tickMs.sort()[Math.floor(0.99 * scene.timedTicks)],
    kBps: (bytes * TICK_RATE) / scene.timedTicks / scene.clients / 1000,
    decodeMs: decodeMs / scene.timedTicks,
    memoryMB: memory,
  };
}

console.log(JSON.stringify(measure(process.argv[2] as Library, JSON.parse(process.argv[3]))));
