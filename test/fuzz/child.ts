// Runs one target's seeds, and tells the parent of each on a pipe that a hang or a crash cannot hold up.

import { writeSync } from "node:fs";
import { pathToFileURL } from "node:url";

const WARM_UP_SEEDS = 20;
const SEEDS_BETWEEN_WEIGHINGS = 20;

const { file, firstSeed, seeds, seconds, caps } = JSON.parse(process.argv[2]);
const target = await import(pathToFileURL(file).href);
const counts = {};
const tell = (news) => writeSync(3, `${JSON.stringify(news)}\n`);
const count = (what, times = 1) => {
  counts[what] = (counts[what] ?? 0) + times;
};

function retainedMB() {
  gc();
  gc();
  const { heapUsed, external } = process.memoryUsage();
  return (heapUsed + external) / 2 ** 20;
}

let warmMB = Infinity;
let done = 0;
const endMs = performance.now() + 1000 * (seconds ?? 0);
while (seconds ? performance.now() < endMs : done < (seeds ?? target.shortSeeds)) {
  tell({ seed: firstSeed + done });
  const before = process.cpuUsage();
  await target.run(firstSeed + done, count);
  const { user, system } = process.cpuUsage(before);
  const cpuSeconds = (user + system) / 1e6;
  if (cpuSeconds > caps.maxCpuSeconds) throw new Error(`It took ${cpuSeconds.toFixed(1)} s of CPU`);
  const peakMB = process.resourceUsage().maxRSS / 1024;
  if (peakMB > caps.maxMemoryMB) throw new Error(`It took ${Math.round(peakMB)} MB of memory`);
  if (++done === WARM_UP_SEEDS) warmMB = retainedMB();
  else if (done % SEEDS_BETWEEN_WEIGHINGS === 0 && retainedMB() - warmMB > caps.maxLeakMB)
    throw new Error(`Over ${caps.maxLeakMB} MB have leaked since seed ${firstSeed + WARM_UP_SEEDS}`);
}
await target.close?.();
tell({ seeds: done, counts, unreached: (target.reaches ?? []).filter((what) => !counts[what]) });
