import { describe, expect, test } from "vitest";
import { InputBuffer } from "../../src/prediction/input-buffer.ts";
import { ranch } from "./ranch.ts";

/** Ada walks east, and crosses about 2 s after `afterSeconds` begin. */
async function walkThroughStall(zone, afterSeconds, stallSeconds) {
  const playedTicks = [];
  const { net, join } = await ranch({
    setUp: (server) => server.onTick(() => server.peers.length > 0 && playedTicks.push(server.tick)),
  });
  const ada = join();
  ada.walk(1, 0.5);
  const before = ada.prediction.corrections;
  ada.walk(1, afterSeconds);
  net.setPaused(zone, true);
  ada.walk(1, stallSeconds);
  net.setPaused(zone, false);
  ada.walk(1, 4);
  const repeatedTicks = playedTicks.filter((tick, i) => tick <= playedTicks[i - 1]);
  return { zone: net.zoneOf(ada.client), corrections: ada.prediction.corrections - before, repeatedTicks };
}

describe("a zone that stalls and then catches up", () => {
  const cases = ["west", "east"].flatMap((zone) => [0.7, 1.8].map((seconds) => [zone, seconds]));

  test.each(cases)("as %s does for %d s, neither pulls a player back nor repeats its ticks", async (zone, seconds) => {
    for (const after of [0.5, 1.4, 1.6, 1.8, 2, 2.2, 2.6, 4]) {
      const outcome = await walkThroughStall(zone, after, seconds);
      expect(outcome, `after ${after} s`).toEqual({ zone: "east", corrections: 0, repeatedTicks: [] });
    }
  });

  test.each([
    [10, 25],
    [1000, 75],
  ])("holds, when %d ticks behind, no more than %d inputs", (ticksBehind, most) => {
    const buffer = new InputBuffer(30);
    const add = (first) => buffer.add({ term: 1, first, inputs: [{}] }, ticksBehind);
    for (let number = 1; number <= most; number++) add(number);
    expect(buffer.length).toBe(most);
    add(most + 1);
    expect(buffer.length).toBe(4);
  });
});
