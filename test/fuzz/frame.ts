// A target is a file in targets/ that exports:
//
//   run(seed, count)   One case, which follows from the seed alone. It throws, or rejects, if the product is at fault.
//                      `count(what, times = 1)` adds to the totals that a run prints.
//   shortSeeds         How many seeds `npm test` runs.
//   reaches            What those seeds must count at least once, which shows that the cases get past the first check.
//   close()            Optional: frees what its cases share. The process must then end by itself.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";

/** For each seed. CPU time is what is judged, since a busy machine stretches the other kind; that only ends a hang. */
const CAPS = { maxCpuSeconds: 10, hangSeconds: 50, maxMemoryMB: 768, maxLeakMB: 24 };

const folder = join(import.meta.dirname, "targets");
export const TARGETS = new Map(readdirSync(folder).map((file) => [basename(file, ".ts"), join(folder, file)]));

/**
 * Runs a target in a process of its own, for `seconds`, for `seeds`, or else for its `shortSeeds`. Resolves with
 * `{ seeds, counts, unreached }`, or with `{ seed, failure }`.
 */
export async function fuzz(file, { firstSeed = 1, seeds, seconds, ...given } = {}) {
  const caps = { ...CAPS, ...given };
  const flags = ["--conditions=wildwire-source", "--expose-gc", `--max-old-space-size=${caps.maxMemoryMB}`];
  const job = JSON.stringify({ file, firstSeed, seeds, seconds, caps });
  const child = spawn(process.execPath, [...flags, join(import.meta.dirname, "child.ts"), job], {
    stdio: ["ignore", "inherit", "pipe", "pipe"],
  });
  let news = {};
  let errors = "";
  let watchdog: NodeJS.Timeout;
  child.stderr.on("data", (text) => {
    errors = (errors + text).slice(-8000);
  });
  createInterface(child.stdio[3]).on("line", (line) => {
    news = { ...news, ...JSON.parse(line) };
    clearTimeout(watchdog);
    watchdog = setTimeout(() => {
      errors += `It hung for ${caps.hangSeconds} s`;
      child.kill("SIGKILL");
    }, 1000 * caps.hangSeconds);
  });
  const [status] = await once(child, "close");
  clearTimeout(watchdog);
  const { seed, ...totals } = news;
  return status === 0 && totals.counts ? totals : { seed, failure: errors || `It ended with status ${status}` };
}
