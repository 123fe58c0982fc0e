import { expect, test } from "vitest";
import { simulate } from "wildwire/testing";
import { CHESTS } from "../../examples/frontier/chests/shared.ts";
import { Creature } from "../../examples/frontier/creatures/shared.ts";
import { TENTS } from "../../examples/frontier/land/fixtures.ts";
import { heightAt } from "../../examples/frontier/land/terrain.ts";
import { Crate, FERRY_ROUND_SECONDS, STONEWORK, TOWER_Y, YARD } from "../../examples/frontier/yard/shared.ts";
import { smallWorld } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

/** A player with 150 ms of latency, who has settled this far east and south of the yard's middle. */
async function inYard(east, south, y = heightAt(YARD.x + east, YARD.z + south)) {
  const net = simulate(await smallWorld(), { roundTripMs: 150, jitterMs: 20, loss: 0.03 });
  const client = net.join({ at: [YARD.x + east, y, YARD.z + south] });
  const { hold, corrections, prediction } = await walker(net, client);
  hold({}, 3);
  corrections.length = 0;
  const player = net.peerOf(client).viewTarget;
  const place = () => ({ east: player.position.x - YARD.x, south: player.position.z - YARD.z, y: player.position.y });
  const noticeable = () => corrections.filter((metres) => metres > 0.02);
  return { net, client, hold, place, prediction, noticeable };
}

test("a wall stops a character, just as its client predicts", async () => {
  const { hold, place, noticeable } = await inYard(-11, -4);
  hold({ right: 1, sprint: true }, 2);
  expect(place().east).toBeCloseTo(-8.67, 1);
  expect(noticeable()).toEqual([]);
});

test.each([
  ["a chest", CHESTS[0], 0.45],
  ["a tent", TENTS[0], 1.5],
])("%s stops a character", async (_, { position: { x, z } }, halfDepth) => {
  const { hold, place, noticeable } = await inYard(x - YARD.x, z - YARD.z + 3);
  hold({ forward: 1 }, 2);
  expect(place().south + YARD.z - z).toBeCloseTo(halfDepth + 0.37, 1);
  expect(noticeable()).toEqual([]);
});

test("creatures that wander about the yard never step into its stonework", async () => {
  const server = await smallWorld();
  const creatures = server.query(Creature);
  const gaps = [];
  const gapTo = ({ box, position }, { x, z }) =>
    Math.max(Math.abs(x - position.x) - box.x / 2, Math.abs(z - position.z) - box.z / 2);
  for (const creature of creatures) server.teleport(creature, { ...YARD, y: 3 });
  for (let tick = 0; tick < 900; tick++) {
    server.step();
    gaps.push(Math.min(...creatures.flatMap(({ position }) => STONEWORK.map((block) => gapTo(block, position)))));
  }
  expect(Math.min(...gaps)).toBeCloseTo(0.7, 1);
});

test("the low wall can be jumped but not walked over", async () => {
  const { hold, place, noticeable } = await inYard(-2, 9);
  hold({ forward: 1 }, 2);
  expect(place().south).toBeGreaterThan(7);
  hold({ forward: 1, jump: true }, 0.1);
  hold({ forward: 1 }, 1);
  hold({}, 1);
  expect(place().south).toBeLessThan(6);
  expect(noticeable()).toEqual([]);
});

test("the steps lead up the tower", async () => {
  const { hold, place } = await inYard(0, -5);
  hold({ right: 1 }, 1.9);
  hold({}, 1);
  expect(place().east).toBeGreaterThan(6);
  expect(place().y).toBeCloseTo(TOWER_Y, 1);
});

test("the ferry carries a rider to the other tower, with no correction", async () => {
  const { net, hold, place, noticeable } = await inYard(8, -3, TOWER_Y);
  hold({}, FERRY_ROUND_SECONDS - net.server.time - 0.5);
  hold({ forward: -1 }, 0.5);
  hold({}, FERRY_ROUND_SECONDS / 2 - 0.5);
  hold({ forward: -1 }, 0.7);
  hold({}, 2);
  expect(place().south).toBeGreaterThan(10);
  expect(place().y).toBeCloseTo(TOWER_Y, 1);
  expect(noticeable()).toEqual([]);
});

test("a character pushes a crate, and the client sees where it comes to rest", async () => {
  const { net, client, hold } = await inYard(-7, 0);
  const [crate] = net.server.query(Crate, { near: { x: YARD.x - 4, y: 4.5, z: YARD.z }, radius: 1.2 });
  hold({ right: 1 }, 2);
  hold({}, 4);
  expect(crate.position.x - YARD.x).toBeGreaterThan(-3);
  expect(client.get(crate).position.x).toBeCloseTo(crate.position.x, 1);
});
