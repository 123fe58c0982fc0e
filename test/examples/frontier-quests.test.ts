import { expect, test } from "vitest";
import { simulate } from "wildwire/testing";
import { WALK_METRES_PER_SECOND } from "../../examples/frontier/players/movement.ts";
import { QUESTS_PER_FRAME, QuestLog } from "../../examples/frontier/quests/log.ts";
import { smallWorld } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

async function start(network = {}, seed = 1) {
  const net = simulate(await smallWorld({ seed }), { roundTripMs: 60, ...network });
  const ada = net.join({ name: "Ada" });
  const log = new QuestLog(ada);
  const legs = await walker(net, ada);

  /** Walks north, one frame a tick, until the condition holds. */
  function playUntil(isMet) {
    while (!isMet()) {
      expect(net.time).toBeLessThan(120);
      legs.hold({ forward: 1 }, 1 / 30);
    }
  }
  const finish = () => playUntil(() => log.transfer?.outcome === "done");
  return { net, ada, log, playUntil, finish };
}

test("5,000 quests stream in over a bad link while the player walks", async () => {
  const { net, ada, log, playUntil, finish } = await start({ loss: 0.1 });
  playUntil(() => log.quests.length > 500);
  expect(log.transfer.progress).toBe(log.quests.length / 5000);
  const from = { z: ada.viewTarget.position.z, time: net.time };
  finish();
  expect(log.quests).toHaveLength(5000);
  expect(new Set(log.quests.map(({ title, task }) => title + task)).size).toBeGreaterThan(4000);
  expect(from.z - ada.viewTarget.position.z).toBeGreaterThan(0.8 * WALK_METRES_PER_SECOND * (net.time - from.time));
});

test("quests that have piled up are handled a frame's share at a time", async () => {
  const { net, ada, log } = await start();
  net.run(5);
  expect(log.quests).toEqual([]);
  ada.frame();
  expect(log.quests).toHaveLength(QUESTS_PER_FRAME);
});

test("the log carries on after a dropped connection, with every quest once and in order", async () => {
  const unbroken = await start();
  unbroken.finish();
  const { net, ada, log, playUntil, finish } = await start({ reconnect: true });
  playUntil(() => log.quests.length > 500);
  const { transfer } = log;
  net.drop(ada, { seconds: 1 });
  finish();
  expect(log.transfer).toBe(transfer);
  expect(log.quests).toEqual(unbroken.log.quests);
});

test.each([500, 5000])("a restart after %d quests replaces them with the new server's log", async (count) => {
  const fresh = await start({}, 2);
  fresh.finish();
  const { net, log, playUntil, finish } = await start({ reconnect: true });
  playUntil(() => log.quests.length >= count);
  const { transfer } = log;
  net.restart(await smallWorld({ seed: 2 }));
  playUntil(() => log.transfer !== transfer);
  finish();
  expect(log.quests).toEqual(fresh.log.quests);
});
