import { expect, test } from "vitest";
import { cellTargets, createDestruction, Debris } from "wildwire/destruction";
import { REBUILD_SECONDS } from "../../examples/frontier/fort/server.ts";
import { Blast, Bulwark, Chips, Fire, Masonry, Throw, Tower, WALLS } from "../../examples/frontier/fort/shared.ts";
import { Journal } from "../../examples/frontier/goals/shared.ts";
import { FORT, heightAt } from "../../examples/frontier/land/terrain.ts";
import { FERRY_ROUND_SECONDS, ferryAt } from "../../examples/frontier/yard/shared.ts";
import { camp } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

const inFort = (east, south, up = 0) => ({
  x: FORT.x + east,
  y: heightAt(FORT.x + east, FORT.z + south) + up,
  z: FORT.z + south,
});

async function armed(item, position) {
  const { net, server, join } = await camp();
  const ada = join({ position }, 0);
  const self = await walker(net, ada.client);
  const destruction = createDestruction(ada.client, WALLS);
  self.abilities.addTargets(Masonry, cellTargets(destruction));
  const refusals = [];
  self.abilities.onRefusal(({ reason }) => refusals.push(reason));
  ada.holds(item);
  self.hold({}, 1);
  /** Turns to a point, which may be a moving one, and attacks once. */
  function attack(ability, pointOf, seconds = 0.3) {
    const [from, to] = [self.prediction.state.position, pointOf()];
    const keys = { yaw: Math.atan2(from.x - to.x, from.z - to.z) };
    self.hold(keys, 0.3);
    self.aim = { point: pointOf() };
    self.abilities.own.activate(ability);
    self.hold(keys, seconds);
  }
  const left = (type) => destruction.remainingOf(ada.client.query(type)[0]);
  return { net, server, ada, self, destruction, refusals, attack, left };
}

test("the tower stands until its last pier is shot away, falls as bodies, earns its goal and is rebuilt", async () => {
  const { net, server, ada, self, attack, left, refusals } = await armed("gun", inFort(0.6, 7));
  const piers = [
    [1.3, 1.3],
    [-1.3, 1.3],
    [1.3, -1.3],
    [-1.3, -1.3],
  ];
  for (const [east, south] of piers) {
    expect([left(Tower) > 0.9, server.count(Debris)]).toEqual([true, 0]);
    server.teleport(ada.player, inFort(east + 3 * south, south - 3 * east));
    self.hold({}, 0.7);
    for (const aside of [0, 0, 0.2, -0.2]) attack(Fire, () => inFort(east + aside * east, south + aside * south, 1.1));
  }
  self.hold({}, 4);
  expect(refusals).toEqual([]);
  expect(left(Tower)).toBeLessThan(0.1);
  expect(server.count(Debris)).toBeGreaterThan(10);
  expect(Math.max(...server.query(Debris).map(({ position }) => position.y)) - inFort(0, 0).y).toBeLessThan(7);
  expect(server.ownedBy(ada.player, Journal)[0].deeds.get("topple")).toBe(1);
  ada.client.close();
  net.run(REBUILD_SECONDS + 5);
  expect([server.query(Tower)[0].damageChecksum, server.count(Debris)]).toEqual([0, 0]);
});

test("a grenade is used up, flies to a wall and blows a hole that a player can walk through", async () => {
  const { ada, self, attack } = await armed("grenade", inFort(6, -15));
  const blasts = [];
  ada.client.onEvent(Blast, ({ at }) => blasts.push(at));
  attack(Throw, () => inFort(6, -9.4, 0.2), 2.5);
  expect([blasts.length, ada.bag()]).toEqual([1, []]);
  self.hold({ forward: 1, yaw: Math.PI }, 2.5);
  expect(ada.player.position.z).toBeGreaterThan(FORT.z - 8);
});

test("a rider shoots the ferry's wall under way: the chips show at once, and the hole is where the shot was aimed", async () => {
  const { net, server, ada, self, destruction, attack, refusals } = await armed("gun", inFort(0, -20));
  self.hold({}, FERRY_ROUND_SECONDS - net.server.time - 0.5);
  const onDeck = (time, east, up, south) => {
    const { x, y, z } = ferryAt(time).position;
    return { x: x + east, y: y + up, z: z + south };
  };
  server.teleport(ada.player, onDeck(server.time, -1, 0.2, 0));
  self.hold({}, 3);
  const chips = [];
  self.abilities.onCue(Chips, () => void chips.push(server.query(Bulwark)[0].damageChecksum));
  attack(Fire, () => onDeck(self.prediction.time, 1.3, 1.25, 0.5), 1);
  const cells = destruction.cellsOf(ada.client.query(Bulwark)[0]);
  const gone = Array.from({ length: 30 }, (_, z) => z).filter((z) => !cells.has(0, 11, z));
  expect([chips, refusals]).toEqual([[0], []]);
  expect(Math.abs((gone[0] + gone.at(-1) + 1) / 2 - 20)).toBeLessThanOrEqual(1);
});
