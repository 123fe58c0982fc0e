// Runs one workload and prints its result as JSON. Each has a process, so that none inherits another's memory.

import type { Flags } from "../benchmark.ts";
import { costs } from "./costs.ts";
import { FORGERIES, forge } from "./forged.ts";
import { honestPlay } from "./honest.ts";
import type { RangeOptions } from "./range.ts";

const plays = ({ seed, runs, speed = 5 }: Flags, options: Omit<RangeOptions, "seed">) =>
  Promise.all(Array.from({ length: runs }, (_, run) => honestPlay({ ...options, seed: seed + run }, speed)));

const WORKLOADS = {
  honest: async (flags: Flags) => ({
    rewound: await plays(flags, {}),
    present: await plays({ ...flags, runs: 1 }, { checks: { rewind: false } }),
    ordered: await plays(flags, { ordered: true }),
  }),
  forged: async ({ seed }: Flags) => ({
    control: await forge("none", seed),
    forged: await Promise.all(FORGERIES.map((forgery) => forge(forgery, seed))),
  }),
  waiting: ({ seed, idle = 50_000 }: Flags) => costs(seed, idle, true),
  bare: ({ seed, idle = 50_000 }: Flags) => costs(seed, idle, false),
};
export type Workloads = typeof WORKLOADS;

const [name, flags] = process.argv.slice(2);
console.log(JSON.stringify(await WORKLOADS[name as keyof Workloads](JSON.parse(flags))));
