import { type Benchmark, rounded } from "../benchmark.ts";
import { resultOf } from "../replication/runs.ts";
import type { Workloads } from "./program.ts";

const BASELINE_RECORD_BYTES = 60;

const growth = (largeMs: number, smallMs: number) => ({
  value: largeMs / smallMs,
  detail: `${rounded(1000 * largeMs)} µs against ${rounded(1000 * smallMs)} µs`,
});

export const foliage: Benchmark = (flags) => {
  const run = <Name extends keyof Workloads>(name: Name, seed = flags.seed) =>
    resultOf<Awaited<ReturnType<Workloads[Name]>>>(
      new URL("program.ts", import.meta.url),
      name,
      JSON.stringify({ ...flags, seed }),
    );
  // Where a world's objects happen to lie in memory moves an idle tick by more than foliage does.
  const runs = Array.from({ length: flags.runs }, (_, i) => run("untouched", flags.seed + i));
  const untouched = runs.sort((a, b) => a.withMs / a.withoutMs - b.withMs / b.withoutMs)[runs.length >> 1];
  const { joinBytes, waiting, manyMs, fewMs } = run("felled");
  const { lateSeconds, held, perTick, fellingMs, respawningMs } = run("respawning");
  const calls = run("calls");
  const baselineBytes = BASELINE_RECORD_BYTES * waiting;
  return [
    { key: "untouchedBytes", value: Math.max(...runs.map(({ bytesPerSecond }) => bytesPerSecond)), atMost: 0 },
    { key: "untouchedGrowth", ...growth(untouched.withMs, untouched.withoutMs), atMost: 1.1 },
    { key: "bytesPerInstance", value: run("memory").bytesPerInstance, atMost: 32 },
    {
      key: "joinBytesGain",
      value: baselineBytes / joinBytes,
      atLeast: 100,
      detail: `${rounded(joinBytes)} bytes against ${baselineBytes}`,
    },
    { key: "respawnGrowth", ...growth(manyMs, fewMs), atMost: 1.5 },
    {
      key: "respawnLateSeconds",
      value: lateSeconds,
      atMost: 1,
      detail: `${held} more wait for a player to step aside`,
    },
    { key: "fellingTickMs", value: fellingMs, detail: `with ${perTick} fellings in each` },
    { key: "respawningTickMs", value: respawningMs, detail: `with ${perTick} respawns in each` },
    { key: "tileUs", value: calls.tileUs, detail: "making a tile of 256 instances" },
    { key: "lookUs", value: calls.rayUs, detail: "a ray of 12 m" },
    { key: "solidFellUs", value: calls.solidFellUs, detail: "a tick that fells one trunk and renews its collider" },
  ];
};
