import { expect, test } from "vitest";
import { simulate } from "wildwire/testing";
import { Boss, Creature } from "../../examples/frontier/creatures/shared.ts";
import { VIEW_METRES } from "../../examples/frontier/land/space.ts";
import { heightAt, WORLD_REACH_METRES } from "../../examples/frontier/land/terrain.ts";
import { WALK_METRES_PER_SECOND } from "../../examples/frontier/players/movement.ts";
import { Player } from "../../examples/frontier/players/shared.ts";
import { createWorld } from "../../examples/frontier/world.ts";
import { smallWorld } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

const metresBetween = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const copyOf = ({ x, y, z }) => ({ x, y, z });

async function start(network = {}, joining = {}, makeWorld = smallWorld) {
  const net = simulate(await makeWorld(), network);
  const ada = net.join({ name: "Ada", ...joining });
  const legs = await walker(net, ada);
  legs.hold({}, 3);
  const player = net.peerOf(ada).viewTarget;

  /** Holds keys, and returns how far that moved the character on the server. */
  function hold(keys, seconds) {
    const from = copyOf(player.position);
    legs.hold(keys, seconds);
    return { x: player.position.x - from.x, z: player.position.z - from.z };
  }
  return { net, ada, player, hold };
}

test("5,000 creatures wander, on dry ground", async () => {
  const net = simulate(await createWorld());
  const creatures = net.server.query(Creature);
  const starts = creatures.map(({ position }) => copyOf(position));
  net.run(15);
  expect(creatures).toHaveLength(5000);
  expect(creatures.filter(({ position }, i) => metresBetween(position, starts[i]) > 1).length).toBeGreaterThan(4500);
  expect(creatures.filter(({ position: { x, y, z } }) => y <= 0 || y !== heightAt(x, z))).toEqual([]);
});

test("a player is sent the creatures around it and no others", async () => {
  const { net, ada, player } = await start({}, {}, createWorld);
  const near = net.server.query(Creature, { near: player.position, radius: VIEW_METRES - 5 });
  expect(near.length).toBeGreaterThan(30);
  expect(near.filter((creature) => ada.get(creature) === undefined)).toEqual([]);
  expect(ada.count(Creature)).toBeLessThan(2 * near.length);
});

test("a far creature is updated less often than a near one", async () => {
  const net = simulate(await smallWorld());
  const creature = net.server.query(Creature)[0];
  const { x, y, z } = creature.position;
  const clients = [0, 65, 120].map((metres) => net.join({ at: [x + metres, y, z] }));
  net.server.onTick(() => {
    creature.position = { x: x + (net.server.tick % 100) / 50, y, z };
  });
  net.run(2);
  const updates = clients.map(() => 0);
  for (const [i, client] of clients.entries()) {
    client.onChange(Creature, "position", ({ id }) => id === creature.id && updates[i]++);
  }
  net.run(5);
  const [near, middling, far] = updates;
  expect(middling).toBeLessThan(0.6 * near);
  expect(far).toBeLessThan(0.6 * middling);
  expect(far).toBeGreaterThan(10);
});

test("the boss is seen to walk from the far side of the island", async () => {
  const { net, ada } = await start({}, { at: [900, 0, 900] });
  const [seen] = ada.query(Boss);
  const before = copyOf(seen.position);
  net.run(5);
  expect(metresBetween(seen.position, before)).toBeGreaterThan(5);
  expect(metresBetween(seen.position, net.server.query(Boss)[0].position)).toBeLessThan(1);
});

test("two players start side by side, and one sees the other walk over a bad link", async () => {
  const { net, player, hold } = await start({ seed: 3, roundTripMs: 120, jitterMs: 20, loss: 0.1 });
  const bo = net.join({ name: "Bo" });
  net.run(2);
  const seen = bo.get(player, Player);
  expect(seen.name).toBe("Ada");
  expect(metresBetween(seen.position, bo.viewTarget.position)).toBeGreaterThan(1);
  expect(metresBetween(seen.position, bo.viewTarget.position)).toBeLessThan(6);

  expect(hold({ forward: 1 }, 3).z).toBeLessThan(-2.5 * WALK_METRES_PER_SECOND);
  hold({}, 2);
  expect(metresBetween(seen.position, player.position)).toBeLessThan(0.02);
  expect(seen.position.y).toBeCloseTo(heightAt(seen.position.x, seen.position.z), 1);
});

test.each([
  [{ forward: 1 }, 0, -1],
  [{ forward: -1 }, 0, 1],
  [{ right: 1 }, 1, 0],
  [{ forward: 1, yaw: Math.PI / 2 }, -1, 0],
  [{ forward: 1, right: 1 }, Math.SQRT1_2, -Math.SQRT1_2],
  [{ forward: 1, sprint: true }, 0, -2],
])("the input %o moves a character by (%d, %d) times its walking speed", async (input, x, z) => {
  const { hold } = await start();
  hold(input, 0.4);
  const moved = hold(input, 1);
  expect(moved.x).toBeCloseTo(x * WALK_METRES_PER_SECOND, 0);
  expect(moved.z).toBeCloseTo(z * WALK_METRES_PER_SECOND, 0);
});

test("a jump rises by more than a metre and lands", async () => {
  const { player, hold } = await start();
  const ground = player.position.y;
  hold({ jump: true }, 0.4);
  expect(player.position.y - ground).toBeGreaterThan(1);
  hold({}, 1);
  expect(player.position.y).toBeCloseTo(ground, 1);
});

test("a character stops when its client stops sending input", async () => {
  const { net, player, hold } = await start();
  expect(hold({ forward: 1 }, 1).z).toBeLessThan(-1);
  net.run(1);
  const stoppedAt = copyOf(player.position);
  net.run(1);
  expect(metresBetween(player.position, stoppedAt)).toBeLessThan(0.001);
});

test("a character swims as far as the edge of the world and no further", async () => {
  const { player, hold } = await start({}, { at: [WORLD_REACH_METRES - 3, 0, 0] });
  hold({ right: 1 }, 3);
  expect(player.position.x).toBe(WORLD_REACH_METRES);
  expect(player.position.y).toBeGreaterThan(-2);
});

test("a character leaves with its player", async () => {
  const { net, ada } = await start();
  ada.close();
  net.run(1);
  expect(net.server.count(Player)).toBe(0);
});
