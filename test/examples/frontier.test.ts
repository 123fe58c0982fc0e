import { expect, test } from "vitest";
import { simulate } from "wildwire/testing";
import { createWorld } from "../../examples/frontier/server/world.ts";
import { Boss, Creature } from "../../examples/frontier/shared/creatures.ts";
import { WALK_METRES_PER_SECOND } from "../../examples/frontier/shared/movement.ts";
import { Move, Player } from "../../examples/frontier/shared/players.ts";
import { VIEW_METRES } from "../../examples/frontier/shared/space.ts";
import { heightAt, WORLD_REACH_METRES } from "../../examples/frontier/shared/terrain.ts";

const STILL = { forward: 0, right: 0, sprint: false, yaw: 0 };
const metresBetween = (a, b) => Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
const copyOf = ({ x, y, z }) => ({ x, y, z });

function start(network = {}, joining = {}) {
  const net = simulate(createWorld(), network);
  const ada = net.join({ name: "Ada", ...joining });
  net.run(2);
  const player = net.peerOf(ada).viewTarget;

  /** Sends an input `perTick` times a tick, and returns how far that moved the character. */
  function hold(input, seconds, perTick = 1) {
    const from = copyOf(player.position);
    for (let tick = 0; tick < seconds * net.server.settings.tickRate; tick++) {
      for (let sent = 0; sent < perTick; sent++) ada.send(Move, { ...STILL, ...input });
      net.step();
    }
    return { x: player.position.x - from.x, z: player.position.z - from.z };
  }
  return { net, ada, player, hold };
}

test("5,000 creatures wander, on dry ground", () => {
  const net = simulate(createWorld());
  const creatures = net.server.query(Creature);
  const starts = creatures.map(({ position }) => copyOf(position));
  net.run(15);
  expect(creatures).toHaveLength(5000);
  expect(creatures.filter(({ position }, i) => metresBetween(position, starts[i]) > 1).length).toBeGreaterThan(4500);
  expect(creatures.filter(({ position: { x, y, z } }) => y <= 0 || y !== heightAt(x, z))).toEqual([]);
});

test("a player is sent the creatures around it and no others", () => {
  const { net, ada, player } = start();
  const near = net.server.query(Creature, { near: player.position, radius: VIEW_METRES - 5 });
  expect(near.length).toBeGreaterThan(30);
  expect(near.filter((creature) => ada.get(creature) === undefined)).toEqual([]);
  expect(ada.count(Creature)).toBeLessThan(2 * near.length);
});

test("a far creature is updated less often than a near one", () => {
  const net = simulate(createWorld());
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

test("the boss is seen to walk from the far side of the island", () => {
  const { net, ada } = start({}, { at: [900, 0, 900] });
  const [seen] = ada.query(Boss);
  const before = copyOf(seen.position);
  net.run(5);
  expect(metresBetween(seen.position, before)).toBeGreaterThan(5);
  expect(metresBetween(seen.position, net.server.query(Boss)[0].position)).toBeLessThan(1);
});

test("two players start side by side, and one sees the other walk over a bad link", () => {
  const { net, player, hold } = start({ seed: 3, roundTripMs: 120, jitterMs: 20, loss: 0.1 });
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
])("the input %o moves a character by (%d, %d) times its walking speed", (input, x, z) => {
  const { hold } = start();
  hold(input, 0.2);
  const moved = hold(input, 1);
  expect(moved.x).toBeCloseTo(x * WALK_METRES_PER_SECOND);
  expect(moved.z).toBeCloseTo(z * WALK_METRES_PER_SECOND);
});

test("sending input more often is no faster", () => {
  expect(-start().hold({ forward: 1 }, 1, 2).z).toBeLessThanOrEqual(WALK_METRES_PER_SECOND + 0.001);
});

test("a character stops when its client stops sending input", () => {
  const { net, player, hold } = start();
  expect(hold({ forward: 1 }, 1).z).toBeLessThan(-1);
  net.run(1);
  const stoppedAt = copyOf(player.position);
  net.run(1);
  expect(copyOf(player.position)).toEqual(stoppedAt);
});

test("a character swims as far as the edge of the world and no further", () => {
  const { player, hold } = start({}, { at: [WORLD_REACH_METRES - 3, 0, 0] });
  hold({ right: 1 }, 3);
  expect(player.position.x).toBe(WORLD_REACH_METRES);
  expect(player.position.y).toBeGreaterThan(-2);
});

test("a character leaves with its player", () => {
  const { net, ada } = start();
  ada.close();
  net.run(1);
  expect(net.server.count(Player)).toBe(0);
});
