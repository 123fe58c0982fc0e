// Runs one workload and prints its result as JSON. Each has a process, so that none inherits another's memory.

import type { Flags } from "../benchmark.ts";
import { cross } from "./crossing.ts";
import { play } from "./play.ts";
import { speedCheatRatio } from "./speed-cheat.ts";
import { stepMicroseconds } from "./step-time.ts";

async function eachSeed<Result>({ seed, runs }: Flags, run: (seed: number) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let i = 0; i < runs; i++) results.push(await run(seed + i));
  return results;
}

const plays = (flags: Flags, ordered: boolean) =>
  eachSeed(flags, (seed) => play(seed, Math.max(2, flags.clients ?? 3), ordered));

const WORKLOADS = {
  play: (flags: Flags) => plays(flags, false),
  playOrdered: (flags: Flags) => plays(flags, true),
  cheat: (flags: Flags) => eachSeed(flags, speedCheatRatio),
  step: (flags: Flags) => stepMicroseconds(flags.seed, flags.movers ?? 200),
  server: ({ seed }: Flags) => cross("server", seed),
  client: ({ seed }: Flags) => cross("client", seed),
};
export type Workloads = typeof WORKLOADS;

const [name, flags] = process.argv.slice(2);
console.log(JSON.stringify(await WORKLOADS[name as keyof Workloads](JSON.parse(flags))));
