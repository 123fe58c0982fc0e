// Serves one side in a process of its own, and prints a `Measurement` as JSON.

import { DECODING_CLIENTS } from "../replication/contender.ts";
import { type Capacity, searchCapacity } from "./search.ts";
import type { Setup } from "./sides.ts";
import { type Load, Trial } from "./trial.ts";

export interface Job extends Setup {
  readonly clients: number;
  readonly searches: boolean;
}

export interface Measurement extends Capacity {
  readonly load: Load;
}

const job: Job = JSON.parse(process.argv[2]);
const trial = new Trial(job);
await trial.start(job.clients);
const load = await trial.measure(job.clients, false);
const capacity = job.searches ? await searchCapacity(trial, load, job.scene.clients) : {};
await trial.check(DECODING_CLIENTS);
await trial.endBots();
process.stdout.write(JSON.stringify({ load, ...capacity } satisfies Measurement), () => process.exit());
