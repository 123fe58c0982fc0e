import { Random } from "wildwire";
import { median, threadCpuUs } from "../benchmark.ts";
import type { Case, Start, Trial } from "./case.ts";

const WARM_UP_SLICE_US = 25_000;
const MAX_WARM_UP_SLICES = 16;
const SLICE_US = 10_000;
export const SCALE = 10;

/** Microseconds of CPU for each unit of work. */
export interface Costs {
  readonly usualUs: number;
  readonly largeUs: number;
}

export interface Measurement extends Pick<Case, "unit" | "size"> {
  readonly wildwire: Costs;
  readonly colyseus?: Costs;
  readonly colyseusViews?: Costs;
}

/** The mean cost of a unit, over whole periods that together with their preparation take at least `spanUs`. */
async function costOver(spanUs: number, trial: Trial, period: number): Promise<number> {
  const endUs = threadCpuUs() + spanUs;
  let [spentUs, units] = [0, 0];
  for (let round = 0; round % period !== 0 || units === 0 || threadCpuUs() < endUs; round++) {
    await trial.prepare?.();
    const startUs = threadCpuUs();
    const outcome = trial.run();
    const done = typeof outcome === "number" ? outcome : await outcome;
    spentUs += threadCpuUs() - startUs;
    if (!(done > 0)) throw new Error(`A round reported ${done} units of work`);
    units += done;
  }
  return spentUs / units;
}

/** Runs a trial until two slices in a row are not clearly cheaper than any before. */
async function warmUp(trial: Trial, period: number): Promise<void> {
  let lowest = Infinity;
  for (let [slice, steady] = [0, 0]; steady < 2 && slice < MAX_WARM_UP_SLICES; slice++) {
    const cost = await costOver(WARM_UP_SLICE_US, trial, period);
    steady = cost < 0.9 * lowest ? 0 : steady + 1;
    lowest = Math.min(lowest, cost);
  }
}

/** Times the sizes and the libraries in turn, so that a slow spell of the machine falls on all alike. */
export async function measure(job: Case, seed: number, runs: number): Promise<Measurement> {
  const { unit, size, start, colyseus, colyseusViews, period = 1 } = job;
  const trials: Trial[] = [];
  const starts = [start, colyseus, colyseusViews].filter((begin) => begin !== undefined);
  for (const begin of starts)
    for (const count of [size[0], SCALE * size[0]]) trials.push(await begin(count, new Random(seed)));
  for (const trial of trials) await warmUp(trial, period);
  const slices = trials.map((): number[] => []);
  for (let run = 0; run < runs; run++)
    for (const [i, trial] of trials.entries()) slices[i].push(await costOver(SLICE_US, trial, period));
  for (const trial of trials) await trial.check();
  const costsOf = (begin: Start): Costs => {
    const [usualUs, largeUs] = slices.slice(2 * starts.indexOf(begin)).map(median);
    return { usualUs, largeUs };
  };
  return {
    unit,
    size,
    wildwire: costsOf(start),
    colyseus: colyseus && costsOf(colyseus),
    colyseusViews: colyseusViews && costsOf(colyseusViews),
  };
}
