// Measures the cases of one file, and prints the measurements by name as JSON.

import type { Flags } from "../benchmark.ts";
import type { Cases } from "./case.ts";
import { type Measurement, measure } from "./measure.ts";

const { seed, runs, only }: Flags = JSON.parse(process.argv[3]);
const { cases }: { cases: Cases } = await import(`./cases/${process.argv[2]}.ts`);
const wanted = only?.split(":")[1]?.split(",") ?? Object.keys(cases);
const measurements: Record<string, Measurement> = {};
for (const name of wanted) {
  if (!Object.hasOwn(cases, name))
    throw new Error(`There is no case "${name}"; there are ${Object.keys(cases).join(", ")}`);
  globalThis.gc?.();
  measurements[name] = await measure(cases[name], seed, runs).catch((cause: unknown) => {
    throw new Error(`The case ${name} failed`, { cause });
  });
}
console.log(JSON.stringify(measurements));
