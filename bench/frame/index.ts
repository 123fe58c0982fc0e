import { type Benchmark, rounded, runProgram } from "../benchmark.ts";
import { SCALE } from "../scaling/measure.ts";
import { cases } from "./cases.ts";
import type { Timings } from "./program.ts";

/** A client's script time in a frame, in Chromium. */
export const frame: Benchmark = (flags) => {
  const timings = runProgram<Timings>(new URL("program.ts", import.meta.url), "frames", flags);
  return Object.entries(timings).flatMap(([name, [usual, large]]) => {
    const { unit, size } = cases[name];
    return [
      {
        key: `${name}Ms`,
        value: usual.roundMs,
        detail: `at ${size[0]} ${size[1]}; worst ${rounded(usual.worstMs)} ms`,
      },
      {
        key: `${name}LargeMs`,
        value: large.roundMs,
        detail: `at ${SCALE * size[0]}; worst ${rounded(large.worstMs)} ms`,
      },
      { key: `${name}Bytes`, value: large.unitBytes, detail: `allocated for each ${unit}` },
    ];
  });
};
