import { afterEach, expect, test, vi } from "vitest";
import { Wolf } from "../examples/frontier/combat/shared.ts";
import { Creature } from "../examples/frontier/creatures/shared.ts";
import { Ledger } from "../examples/frontier/items/ledger.ts";
import { Player } from "../examples/frontier/players/shared.ts";
import { Usage } from "../scripts/soak/play/usage.ts";
import { runSeed } from "../scripts/soak/seeded/run.ts";
import { growthOf } from "../scripts/soak/sockets/flatness.ts";
import { Server } from "../src/server/server.ts";

afterEach(() => vi.restoreAllMocks());

const brief = (seed) => runSeed(seed, { rounds: 1, stormSeconds: 4 });

test("Frontier stays whole through every mishap, while bots use every feature", { timeout: 240_000 }, async () => {
  const usage = new Usage();
  let seed = 0;
  do usage.add((await runSeed(++seed)).usage.counts);
  while (usage.unused.length > 0 && seed < 10);
  expect(usage.unused).toEqual([]);
});

test("a seed gives the same packets each time", async () => {
  expect((await brief(7)).checksum).toBe((await brief(7)).checksum);
});

/** Replaces a method with one that is given the real one. */
function sabotage({ prototype }, name, broken) {
  const real = prototype[name];
  vi.spyOn(prototype, name).mockImplementation(function (...args) {
    return broken(real.bind(this), ...args);
  });
}

const spawning = (victim, wrong) => () =>
  sabotage(Server, "spawn", (spawn, type, values, options) =>
    spawn(type, values, type === victim ? { ...options, ...wrong } : options),
  );

test.each([
  ["sends what is out of range", spawning(Creature, { relevancy: "always" }), /has Creature \d+, which it may not see/],
  ["withholds what is in range", spawning(Player, { relevancy: "owner-only" }), /lacks Player/],
  ["stops sending changes", spawning(Wolf, { dormancy: "dormant" }), /for Wolf \d+'s \w+, which went from/],
  ["does not save players", spawning(Player, { persistent: false }), /the save has 1 axe|came back with nothing/],
  [
    "doubles an item",
    () =>
      sabotage(Ledger, "create", (create, into, item, amount) => {
        if (into.name === "Your bag" && into.stacks.length === 0) into.stacks.push({ item, amount, uid: 1 });
        return create(into, item, amount);
      }),
    /the save has \d+ axe, and not/,
  ],
])("the soak notices a server that %s", async (_, breakIt, complaint) => {
  breakIt();
  await expect(brief(7)).rejects.toThrow(complaint);
});

test("memory that climbs steadily is not flat, and memory that fills up early or spikes once is", () => {
  const grown = (heapAt) =>
    growthOf(Array.from({ length: 60 }, (_, i) => ({ heap: heapAt(i), buffers: 9, wasm: 9, rss: 9 })))
      .filter(({ isFlat }) => !isFlat)
      .map(({ kind }) => kind);
  expect(grown((i) => 100 + 0.3 * i)).toEqual(["heap"]);
  expect(grown((i) => 100 + 5 * Math.min(i, 20))).toEqual([]);
  expect(grown((i) => (i === 55 ? 300 : 100))).toEqual([]);
});
