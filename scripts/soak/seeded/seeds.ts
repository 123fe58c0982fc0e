import { Usage } from "../play/usage.ts";
import { runSeed } from "./run.ts";

/** Fewer seeds than this may well miss something that is rare. */
const SEEDS_FOR_FULL_USAGE = 10;

/** Runs them all, and returns whether they passed. One seed alone also tells of each mishap. */
export async function soakSeeds(first: number, count: number): Promise<boolean> {
  const usage = new Usage();
  const failed: number[] = [];
  for (let seed = first; seed < first + count; seed++) {
    const before = process.cpuUsage();
    try {
      const outcome = await runSeed(seed, { log: count === 1 ? console.log : undefined });
      const { user, system } = process.cpuUsage(before);
      const checksum = outcome.checksum.toString(16).padStart(8, "0");
      console.log(`Seed ${seed} passed: packets ${checksum}, ${((user + system) / 1e6).toFixed(1)} s of CPU`);
      usage.add(outcome.usage.counts);
    } catch (error) {
      console.error(count === 1 ? error : (error as Error).message);
      console.error(`  Replay it with: npm run soak -- --seed ${seed}`);
      failed.push(seed);
    }
  }
  const unused = count >= SEEDS_FOR_FULL_USAGE ? usage.unused : [];
  console.log(`\n${usage}\n\n${count - failed.length} of ${count} seeds passed.`);
  if (failed.length > 0) console.error(`Failed: ${failed.join(", ")}`);
  if (unused.length > 0) console.error(`Never happened: ${unused.join(", ")}`);
  return failed.length === 0 && unused.length === 0;
}
