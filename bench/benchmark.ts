import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The flags of `npm run bench`. Those left out take each workload's own value. */
export interface Flags {
  readonly seed: number;
  readonly runs: number;
  readonly clients?: number;
  readonly movers?: number;
  readonly idle?: number;
  readonly speed?: number;
  readonly handoffs?: number;
  readonly kills?: number;
  readonly mixed?: boolean;
  readonly only?: string;
}

/** One figure, with what it is held against. A figure without a target is reported for context. */
export interface Figure {
  readonly key: string;
  readonly value: number;
  readonly detail?: string;
  readonly atLeast?: number;
  readonly atMost?: number;
}

export type Benchmark = (flags: Flags) => Figure[];

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[sorted.length >> 1] + sorted[(sorted.length - 1) >> 1]) / 2;
}

/** The median of each figure, over several runs. */
export function mediansOf<Figures extends { [Key in keyof Figures]: number }>(runs: readonly Figures[]): Figures {
  const keys = Object.keys(runs[0]) as (keyof Figures)[];
  return Object.fromEntries(keys.map((key) => [key, median(runs.map((run) => run[key]))])) as Figures;
}

export function rounded(value: number): number {
  return Number(value.toPrecision(3));
}

/** The CPU time of this thread alone, so that the compiler's threads do not count. */
export function threadCpuUs(): number {
  // On Linux a thread's time moves in steps of some milliseconds, unless the process's is asked for first.
  process.cpuUsage();
  const { user, system } = process.threadCpuUsage();
  return user + system;
}

/** Runs one of a program's workloads in a process of its own, and returns the JSON that it prints. */
export function runProgram<Result>(program: URL, workload: string, flags: Flags, nodeFlags: string[] = []): Result {
  const args = [
    ...process.execArgv,
    ...nodeFlags,
    "--expose-gc",
    fileURLToPath(program),
    workload,
    JSON.stringify(flags),
  ];
  return JSON.parse(execFileSync(process.execPath, args, { timeout: 120_000 }).toString());
}
