import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { type Flags, mediansOf } from "../benchmark.ts";
import type { Library, Measurement } from "./measure.ts";
import { type Scene, WORLD_METRES } from "./scene.ts";

const SIZES = {
  spread: { clients: 200, movers: 5000, areaMetres: WORLD_METRES, idle: 45_000, warmUpTicks: 150, timedTicks: 150 },
  crowd: { clients: 200, movers: 1000, areaMetres: 100, idle: 5000, warmUpTicks: 240, timedTicks: 300 },
  room: { clients: 16, movers: 200, areaMetres: 100, idle: 0, warmUpTicks: 3000, timedTicks: 3000 },
};

export function sceneOf(name: keyof typeof SIZES, flags: Flags): Scene {
  const sizes = SIZES[name];
  const { seed, clients = sizes.clients, movers = sizes.movers, idle = sizes.idle, speed = 5, mixed = false } = flags;
  if (clients > movers)
    throw new RangeError(`${name}: each of ${clients} clients needs a mover, but there are ${movers}`);
  return { ...sizes, seed, clients, movers, idle, speed, mixed, remoteIdle: 0, lossy: false };
}

/** Runs a script in a process of its own, and gives the JSON that it prints. */
export function resultOf<Result>(script: URL, ...args: string[]): Result {
  const nodeArgs = [...process.execArgv, "--expose-gc", fileURLToPath(script), ...args];
  return JSON.parse(execFileSync(process.execPath, nodeArgs, { encoding: "utf8" }));
}

function measureOnce(library: Library, scene: Scene): Measurement {
  return resultOf(new URL("measure.ts", import.meta.url), library, JSON.stringify(scene));
}

/** Measures each entry in turn, `runs` times over, so that a slow spell of the machine falls on all alike. Gives medians. */
export function measureInTurns<Name extends string>(
  entries: Record<Name, readonly [Library, Scene]>,
  runs: number,
): Record<Name, Measurement> {
  const names = Object.keys(entries) as Name[];
  const rounds = Array.from({ length: runs }, () =>
    names.map((name) => measureOnce(entries[name][0], entries[name][1])),
  );
  const medians = names.map((name, i) => [name, mediansOf(rounds.map((round) => round[i]))]);
  return Object.fromEntries(medians);
}
