import { type Figure, type Flags, median, rounded, runProgram } from "../benchmark.ts";
import type { Crossing, Held } from "./crossing.ts";
import type { Play } from "./play.ts";
import type { Workloads } from "./program.ts";

function run<Name extends keyof Workloads>(name: Name, flags: Flags): Awaited<ReturnType<Workloads[Name]>> {
  return runProgram(new URL("./program.ts", import.meta.url), name, flags);
}

/** The mean counts, since a median would hide what happens in only a few runs. */
function overRuns(key: string, values: readonly number[], atMost?: number): Figure {
  const value = values.reduce((total, each) => total + each, 0) / values.length;
  return { key, value, atMost, detail: `mean of ${values.length} runs; worst run ${rounded(Math.max(...values))}` };
}

function growth(key: string, { early, late }: Crossing): Figure {
  const bytes = ({ heapBytes, wasmBytes }: Held): number => heapBytes + wasmBytes;
  const change = (part: keyof Held, unit = 1): string =>
    `${rounded(early[part] / unit)} → ${rounded(late[part] / unit)}`;
  const megabytes = `heap ${change("heapBytes", 1e6)} MB, WASM ${change("wasmBytes", 1e6)} MB`;
  const detail = `${megabytes}, colliders ${change("colliders")}, tiles ${change("tiles")}`;
  return { key, value: bytes(late) / bytes(early), detail };
}

export function movement(flags: Flags): Figure[] {
  const plays = run("play", flags);
  const valuesOf = (key: keyof Play): number[] => plays.map((play) => play[key]);
  const figure = (key: keyof Play, atMost?: number): Figure => overRuns(key, valuesOf(key), atMost);
  const orderedPlays = run("playOrdered", flags);
  const ordered = (key: string, of: keyof Play): Figure =>
    overRuns(
      key,
      orderedPlays.map((play) => play[of]),
    );
  const typical = (key: keyof Play): number => rounded(median(valuesOf(key)));
  return [
    figure("correctionsPerMinute", 1),
    figure("frozenFrameShare", 0.005),
    figure("inputBufferMs", 100),
    figure("interpolationDelayMs", 150),
    figure("extrapolatedShare", 0.05),
    overRuns("speedCheatRatio", run("cheat", flags), 1.02),
    figure("drawnErrorP99Cm"),
    ordered("orderedCorrections", "correctionsPerMinute"),
    ordered("orderedFrozenShare", "frozenFrameShare"),
    ordered("orderedInputBufferMs", "inputBufferMs"),
    ordered("orderedDelayMs", "interpolationDelayMs"),
    {
      key: "metresPerPlayer",
      value: typical("metres"),
      detail: `median run, with ${typical("jumps")} jumps and ${typical("wallHits")} walls hit`,
    },
    { key: "characterStepUs", value: run("step", flags), detail: "the server's mean time, with physics" },
    growth("serverMemoryGrowth", run("server", flags)),
    growth("clientMemoryGrowth", run("client", flags)),
  ];
}
