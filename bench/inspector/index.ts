import { type Figure, type Flags, rounded } from "../benchmark.ts";
import { resultOf, sceneOf } from "../replication/runs.ts";
import type { Cost, Costs } from "./measure.ts";

const VAST_FACTOR = 10;

function ratio(key: string, cost: Costs["plain"], plain: Cost, atMost?: number): Figure {
  const detail = `${rounded(cost.tickMs)} ms against ${rounded(plain.tickMs)} ms`;
  return { key, value: cost.tickRatio, atMost, detail };
}

function whileOpen(prefix: string, { open, plain }: Costs): Figure[] {
  return [
    ratio(`${prefix}TickRatio`, open, plain),
    { key: `${prefix}CoreShare`, value: open.betweenShare - plain.betweenShare, atMost: 0.05 },
    { key: `${prefix}FramesPerSecond`, value: open.framesPerSecond },
    { key: `${prefix}FrameKB`, value: open.frameKB },
  ];
}

export function inspector(flags: Flags): Figure[] {
  const scene = sceneOf("spread", flags);
  const script = new URL("measure.ts", import.meta.url);
  const measure = (remoteIdle: number, turns: number, ticks: number, ...modes: string[]): Costs =>
    resultOf(script, JSON.stringify({ ...scene, remoteIdle }), `${turns}`, `${ticks}`, "plain", ...modes);
  // Many short turns, since the difference sought is smaller than the machine's drift.
  const quiet = measure(0, 12 * flags.runs, 3, "closed", "metrics");
  return [
    ratio("closedTickRatio", quiet.closed, quiet.plain, 1.05),
    ratio("metricsTickRatio", quiet.metrics, quiet.plain, 1.05),
    ...whileOpen("open", measure(0, flags.runs, 45, "open")),
    ...whileOpen("vast", measure(VAST_FACTOR * scene.idle, flags.runs, 45, "open")),
  ];
}
