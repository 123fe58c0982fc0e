import { type Benchmark, rounded } from "../benchmark.ts";
import { borders } from "../borders/index.ts";
import { resultOf } from "../replication/runs.ts";
import type { Outcome, Plan } from "./crowd.ts";

function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.floor(share * (values.length - 1))];
}

export const cluster: Benchmark = (flags) => {
  const plan: Plan = {
    seed: flags.seed,
    bots: flags.clients ?? 200,
    handoffs: flags.handoffs ?? 10_000,
    kills: flags.kills ?? 20,
  };
  const run = resultOf<Outcome>(new URL("crowd.ts", import.meta.url), JSON.stringify(plan));
  const gap = (gapsMs: readonly number[]) => ({
    value: percentile(gapsMs, 0.99),
    detail: `median ${rounded(percentile(gapsMs, 0.5))} ms, of ${gapsMs.length}`,
  });
  const detail = `${run.handoffs} handoffs, ${run.kills} kills, ${run.trades} trades, ${run.rejoins} rejoins, ${Math.round(run.seconds)} s`;
  return [
    { key: "handoffGapMs", ...gap(run.gapsMs), atMost: 100 },
    { key: "gapAwayFromBordersMs", ...gap(run.usualGapsMs) },
    { key: "botFrameGapMs", ...gap(run.stallsMs) },
    { key: "itemsLost", value: run.lost, atMost: 0, detail },
    { key: "itemsDuplicated", value: run.duplicated, atMost: 0 },
    ...borders(flags),
  ];
};
