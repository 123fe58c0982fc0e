import { join } from "node:path";
import { expect, test } from "vitest";
import { fuzz, TARGETS } from "./frame.ts";

test.each([...TARGETS.keys()])("a short run of the %s fuzzer finds nothing", { timeout: 180_000 }, async (name) => {
  const { failure, seed, unreached } = await fuzz(TARGETS.get(name));
  expect(failure, `npm run fuzz -- ${name} --seed ${seed}`).toBeUndefined();
  expect(unreached).toEqual([]);
});

test.each([
  ["throws", 103, {}, "A wrong answer"],
  ["hangs", 203, { hangSeconds: 2 }, "It hung"],
  ["takes too much memory", 303, { maxMemoryMB: 256 }, "MB of memory"],
  ["takes too long", 403, { maxCpuSeconds: 0.3 }, "s of CPU"],
  ["never settles", 503, {}, "unsettled"],
  ["leaks", 640, {}, "have leaked"],
])("the frame names the seed of a case that %s", async (_, seed, caps, message) => {
  const file = join(import.meta.dirname, "../fixtures/faulty-fuzz-target.ts");
  const result = await fuzz(file, { firstSeed: seed - (seed % 100) + 1, seeds: 50, ...caps });
  expect(result).toEqual({ seed, failure: expect.stringContaining(message) });
});
