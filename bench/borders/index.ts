import { type Figure, type Flags, rounded } from "../benchmark.ts";
import { resultOf, sceneOf } from "../replication/runs.ts";
import type { Costs } from "./measure.ts";

function ratio(key: string, ms: number, baselineMs: number, atMost?: number): Figure {
  return { key, value: ms / baselineMs, atMost, detail: `${rounded(ms)} ms against ${rounded(baselineMs)} ms` };
}

/** What borders cost a zone that holds the `spread` scene, and how that grows with the number of zones. */
export function borders(flags: Flags): Figure[] {
  const scene = { ...sceneOf("spread", flags), warmUpTicks: 120, timedTicks: 30 };
  const { lone, four, sixteen }: Costs = resultOf(
    new URL("measure.ts", import.meta.url),
    JSON.stringify(scene),
    `${flags.runs}`,
  );
  return [
    ratio("zoneCpuGrowth", sixteen.meanMs, four.meanMs, 1.3),
    ratio("busiestZoneCpuGrowth", sixteen.busiestMs, four.busiestMs),
    ratio("zoneCpuRatio", sixteen.meanMs, lone.meanMs),
    { key: "copiesPerZone", value: sixteen.copies, detail: `${rounded(four.copies)} at 4 zones` },
    { key: "busKBpsPerZone", value: sixteen.busKBps, detail: `${rounded(four.busKBps)} at 4 zones` },
  ];
}
