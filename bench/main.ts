import { cac } from "cac";
import { abilities } from "./abilities/index.ts";
import { type Benchmark, type Figure, type Flags, rounded } from "./benchmark.ts";
import { budget } from "./budget.ts";
import { cluster } from "./cluster/index.ts";
import { destruction } from "./destruction/index.ts";
import { foliage } from "./foliage/index.ts";
import { frame } from "./frame/index.ts";
import { inspector } from "./inspector/index.ts";
import { meshes } from "./meshes/index.ts";
import { movement } from "./movement/index.ts";
import { recording } from "./recording.ts";
import { replication } from "./replication/index.ts";
import { saves } from "./saves/index.ts";
import { scaling } from "./scaling/index.ts";
import { sockets } from "./sockets/index.ts";
import { streams } from "./streams.ts";
import { wire } from "./wire.ts";

const BENCHMARKS: Readonly<Record<string, Benchmark>> = {
  replication,
  wire,
  budget,
  streams,
  sockets,
  movement,
  abilities,
  meshes,
  destruction,
  foliage,
  recording,
  saves,
  inspector,
  cluster,
  scaling,
  frame,
};

function verdictOf({ value, atLeast, atMost }: Figure): string {
  if (atLeast === undefined && atMost === undefined) return "";
  return value >= (atLeast ?? -Infinity) && value <= (atMost ?? Infinity) ? "met" : "MISSED";
}

function rowOf(figure: Figure): string {
  const { key, value, detail = "", atLeast, atMost } = figure;
  const target = atLeast !== undefined ? `≥ ${atLeast}` : atMost !== undefined ? `≤ ${atMost}` : "";
  return [
    key.padEnd(24),
    String(rounded(value)).padStart(7),
    target.padEnd(7),
    verdictOf(figure).padEnd(6),
    detail,
  ].join("  ");
}

function runBenchmarks(names: readonly string[], flags: Flags & { readonly json?: boolean }): void {
  const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
  if (unknown) throw new Error(`There is no benchmark "${unknown}"; there are ${Object.keys(BENCHMARKS).join(", ")}`);
  const all: Figure[] = [];
  for (const name of names.length > 0 ? names : Object.keys(BENCHMARKS)) {
    const figures = BENCHMARKS[name](flags);
    console.log(`\n${name.padEnd(24)}   figure  target   verdict Wildwire against its baseline`);
    for (const figure of figures) console.log(rowOf(figure));
    all.push(...figures);
  }
  if (flags.json) console.log(JSON.stringify(Object.fromEntries(all.map(({ key, value }) => [key, value]))));
}

const cli = cac("npm run bench --");
cli
  .command("[...names]", `Run benchmarks: ${Object.keys(BENCHMARKS).join(", ")}`)
  .option("--json", "End with the figures as one line of JSON")
  .option("--seed <number>", "Seed of the inputs", { default: 1 })
  .option("--runs <count>", "Alternating runs, of which the median counts", { default: 5 })
  .option("--clients <count>", "Clients in each scene")
  .option("--movers <count>", "Moving entities in each scene")
  .option("--idle <count>", "Idle entities in each scene")
  .option("--speed <metres>", "How far movers walk in a second")
  .option("--handoffs <count>", "Players' handoffs in the cluster")
  .option("--kills <count>", "Processes of the cluster that are killed")
  .option("--mixed", "Spawn movers among the idle entities instead of before them")
  .option("--only <file[:case,…]>", "One file of the scaling cases, or some of its cases")
  .action(runBenchmarks);
cli.help();
cli.parse();
