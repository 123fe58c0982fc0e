import { type Benchmark, median, rounded } from "../benchmark.ts";
import { resultOf, sceneOf } from "../replication/runs.ts";
import type { Ticks } from "./autosave.ts";
import type { Saving } from "./increments.ts";

const TIMED_TICKS = 600;
const SIZES = [50_000, 500_000];

export const saves: Benchmark = (flags) => {
  const scene = JSON.stringify({ ...sceneOf("spread", flags), timedTicks: TIMED_TICKS });
  const rounds = Array.from({ length: flags.runs }, () =>
    ["off", "on"].map((mode) => resultOf<Ticks>(new URL("autosave.ts", import.meta.url), mode, scene)),
  );
  const ticks = (mode: number, key: keyof Ticks): number => median(rounds.map((round) => round[mode][key]));
  const [small, large] = resultOf<Saving[]>(
    new URL("increments.ts", import.meta.url),
    `${flags.seed}`,
    ...SIZES.map(String),
  );
  const growth = (on: number, off: number) => ({
    value: on / off,
    detail: `${rounded(on)} ms against ${rounded(off)} ms`,
  });
  return [
    { key: "autosaveGrowth", ...growth(ticks(1, "p99Ms"), ticks(0, "p99Ms")), atMost: 1.5 },
    { key: "autosaveMeanGrowth", ...growth(ticks(1, "meanMs"), ticks(0, "meanMs")) },
    { key: "savingTickGrowth", ...growth(ticks(1, "savingMs"), ticks(0, "savingMs")) },
    { key: "saveGrowth", ...growth(large.saveMs, small.saveMs), atMost: 1.5 },
    { key: "firstSaveSeconds", value: large.firstSaveSeconds, detail: `${SIZES[1]} entities` },
    { key: "loadSeconds", value: large.loadSeconds, detail: `${SIZES[1]} entities` },
    { key: "fileBytesPerEntity", value: large.fileBytes / SIZES[1] },
  ];
};
