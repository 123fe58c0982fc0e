import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { type Benchmark, type Figure, rounded, runProgram } from "../benchmark.ts";
import { type Costs, type Measurement, SCALE } from "./measure.ts";

/** Ten times the data no longer fits the same caches. */
const MAX_GROWTH = 2;
const MIN_GAIN = 1.5;
/** So that a round pays for its own garbage. */
const NODE_FLAGS = ["--single-threaded-gc"];

function gainOver(theirs: Costs | undefined, ours: Costs, key: string): Figure[] {
  if (theirs === undefined) return [];
  const value = Math.min(theirs.usualUs / ours.usualUs, theirs.largeUs / ours.largeUs);
  const detail = `the worse size; Colyseus takes ${rounded(theirs.usualUs)} and ${rounded(theirs.largeUs)} µs`;
  return [{ key, value, atLeast: MIN_GAIN, detail }];
}

function figuresOf(
  name: string,
  { unit, size: [count, of], wildwire, colyseus, colyseusViews }: Measurement,
): Figure[] {
  const { usualUs, largeUs } = wildwire;
  return [
    { key: `${name}Us`, value: usualUs, detail: `for each ${unit}, at ${count} ${of}` },
    {
      key: `${name}Growth`,
      value: largeUs / usualUs,
      atMost: MAX_GROWTH,
      detail: `${rounded(largeUs)} µs at ${SCALE * count}`,
    },
    ...gainOver(colyseus, wildwire, `${name}Gain`),
    ...gainOver(colyseusViews, wildwire, `${name}ViewsGain`),
  ];
}

/** Each file of cases has a process, so that none inherits another's memory. */
export const scaling: Benchmark = (flags) => {
  const files = readdirSync(new URL("cases", import.meta.url)).map((file) => basename(file, ".ts"));
  const only = flags.only?.split(":")[0];
  if (only !== undefined && !files.includes(only))
    throw new Error(`There is no file of cases "${only}"; there are ${files.join(", ")}`);
  const program = new URL("program.ts", import.meta.url);
  const measured = (only === undefined ? files : [only]).flatMap((file) =>
    Object.entries(runProgram<Record<string, Measurement>>(program, file, flags, NODE_FLAGS)),
  );
  const twin = measured.find(([name], i) => measured.findIndex(([other]) => other === name) < i);
  if (twin) throw new Error(`Two files have a case called ${twin[0]}`);
  return measured.flatMap(([name, measurement]) => figuresOf(name, measurement));
};
