import { readdirSync } from "node:fs";
import { basename } from "node:path";
import { type Benchmark, type Figure, rounded, runProgram } from "../benchmark.ts";
import { type Measurement, SCALE } from "./measure.ts";

/** Ten times the data no longer fits the same caches. */
const MAX_GROWTH = 2;
const MIN_GAIN = 1.5;
/** The collector and the compiler then work in the round that calls for them, and not behind a later one. */
const NODE_FLAGS = ["--single-threaded"];

function figuresOf(name: string, { unit, size: [count, of], wildwire, colyseus }: Measurement): Figure[] {
  const { usualUs, largeUs } = wildwire;
  const figures: Figure[] = [
    { key: `${name}Us`, value: usualUs, detail: `for each ${unit}, at ${count} ${of}` },
    {
      key: `${name}Growth`,
      value: largeUs / usualUs,
      atMost: MAX_GROWTH,
      detail: `${rounded(largeUs)} µs at ${SCALE * count}`,
    },
  ];
  if (colyseus === undefined) return figures;
  const value = Math.min(colyseus.usualUs / usualUs, colyseus.largeUs / largeUs);
  const detail = `the worse size; Colyseus takes ${rounded(colyseus.usualUs)} and ${rounded(colyseus.largeUs)} µs`;
  return [...figures, { key: `${name}Gain`, value, atLeast: MIN_GAIN, detail }];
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
