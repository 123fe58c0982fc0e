// npm run fuzz -- [TARGET…] [--seconds 60] [--from SEED] [--seed SEED]

import { parseArgs } from "node:util";
import { fuzz, TARGETS } from "./frame.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seconds: { type: "string", default: "60" }, from: { type: "string" }, seed: { type: "string" } },
});
const firstSeed = Number(values.seed ?? values.from ?? Math.floor(Math.random() * 1e9));
const length = values.seed === undefined ? { seconds: Number(values.seconds) } : { seeds: 1 };

for (const name of positionals.length > 0 ? positionals : TARGETS.keys()) {
  if (!TARGETS.has(name)) throw new Error(`There is no target ${name}. There are: ${[...TARGETS.keys()].join(", ")}`);
  const { seeds, counts, seed, failure } = await fuzz(TARGETS.get(name), { firstSeed, ...length });
  if (failure === undefined) {
    const totals = Object.entries(counts).map(([what, times]) => `${what} ${times}`);
    console.log(`${name}: ${seeds} seeds from ${firstSeed} passed. ${totals.sort().join(", ")}`);
  } else {
    console.log(`${name}: FAILED\n${failure}\nTo replay it: npm run fuzz -- ${name} --seed ${seed ?? firstSeed}`);
    process.exitCode = 1;
  }
}
