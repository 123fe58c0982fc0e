import { expect, test } from "vitest";
import { getRow, tileGrid } from "wildwire";
import { simulateCluster, splitWorld, zoneMap } from "wildwire/cluster";
import { cellTargets, createDestruction } from "wildwire/destruction";
import { createFoliageClient } from "wildwire/foliage";
import { Chest, Take } from "../../examples/frontier/chests/shared.ts";
import { Combo, Dash, Wolf } from "../../examples/frontier/combat/shared.ts";
import { Boss, Creature } from "../../examples/frontier/creatures/shared.ts";
import { Call, Forest, Worker } from "../../examples/frontier/forest/shared.ts";
import { predictHits } from "../../examples/frontier/forest/weapons.ts";
import { Fire, Masonry, Tower, WALLS } from "../../examples/frontier/fort/shared.ts";
import { game } from "../../examples/frontier/game.ts";
import { Journal } from "../../examples/frontier/goals/shared.ts";
import { Items } from "../../examples/frontier/items/shared.ts";
import { grid } from "../../examples/frontier/land/space.ts";
import { DEN, FORT, heightAt } from "../../examples/frontier/land/terrain.ts";
import { Hold } from "../../examples/frontier/players/shared.ts";
import { QuestLog } from "../../examples/frontier/quests/log.ts";
import { setUpWorld } from "../../examples/frontier/world.ts";
import { listed, smallWorld, uidOf } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

// The border, at z = 0, runs through the fort and the wolves' den.
const map = splitWorld(grid, 1, 2);
const [NORTH, SOUTH] = map.names;
const ground = (x, z) => ({ x, y: heightAt(x, z), z });

/** Ada with an item in hand, at a place. */
async function frontier(item, place, zones = map) {
  const logger = { info() {}, warn() {}, error() {} };
  const cluster = await simulateCluster(game, {
    map: zones,
    server: { logger },
    clients: { roundTripMs: 60 },
    bus: { roundTripMs: 4, loss: 0.02 },
    setUp: (server, save) => setUpWorld(server, save, { creatureCount: 16 }),
  });
  const client = cluster.join({ account: "ada" });
  // Read as the page reads them, since a stream that is under way holds a handoff up.
  new QuestLog(client);
  cluster.run(2);
  const self = await walker({ server: cluster.server(NORTH), step: () => cluster.step() }, client);
  const destruction = createDestruction(client, WALLS);
  const forest = createFoliageClient(client, Forest, { physics: self.physics });
  self.abilities.addTargets(Masonry, cellTargets(destruction));
  predictHits(self.abilities, forest);
  const refusals = [];
  self.abilities.onRefusal(({ reason }) => refusals.push(reason));
  const player = () => cluster.peerOf(client).viewTarget;
  const home = () => cluster.server(cluster.zoneOf(client));
  player().bag.push({ item: getRow(Items, item), amount: 1, uid: 1 });
  client.send(Hold, { uid: 1 });
  function goTo(to) {
    home().teleport(player(), to);
    self.hold({}, 2);
  }
  goTo(place);
  /** Turns to a point for a while, and keeps trying to attack it. */
  function attack(ability, pointOf, seconds) {
    for (let tick = -9; tick < 30 * seconds; tick++) {
      const [from, point] = [self.prediction.state.position, pointOf()];
      self.aim = { point };
      self.hold({ yaw: Math.atan2(from.x - point.x, from.z - point.z) }, 1 / 30);
      if (tick >= 0) self.abilities.own.activate(ability);
    }
    self.hold({}, 1);
  }
  const deeds = (deed) => client.query(Journal).at(0)?.deeds.get(deed);
  return { cluster, client, self, destruction, forest, refusals, player, goTo, attack, deeds };
}

test("two zones hold what one server would, and no more", async () => {
  const { cluster } = await frontier("axe", ground(FORT.x, -30));
  const single = await smallWorld();
  const types = [Wolf, Boss, Creature, ...Object.values(WALLS)];
  expect(types.map((type) => cluster.server(NORTH).count(type) + cluster.server(SOUTH).count(type))).toEqual(
    types.map((type) => single.count(type)),
  );
});

test("a player shoots a hole in a tower across the border, and keeps seeing it after crossing", async () => {
  const { cluster, client, self, destruction, refusals, attack, goTo } = await frontier(
    "gun",
    ground(FORT.x + 1.3, -3),
  );
  const [tower] = client.query(Tower);
  expect([cluster.zoneOf(client), cluster.server(SOUTH).count(Tower)]).toEqual([NORTH, 1]);
  const pier = { x: FORT.x + 1.3, y: heightAt(FORT.x, FORT.z) + 1.1, z: FORT.z - 1.3 };
  attack(Fire, () => pier, 0.1);
  const left = destruction.remainingOf(tower);
  expect(left).toBeLessThan(1);
  goTo(ground(FORT.x + 1.3, 8));
  expect([cluster.zoneOf(client), tower.alive, destruction.remainingOf(tower)]).toEqual([SOUTH, true, left]);
  attack(Fire, () => ({ ...pier, z: FORT.z + 1.3 }), 0.1);
  self.hold({}, 1);
  expect(destruction.remainingOf(tower)).toBeLessThan(left);
  expect(refusals).toEqual([]);
});

test("a player fells a tree across the border, and gets its wood", async () => {
  const { cluster, client, forest, refusals, attack, goTo, deeds } = await frontier("axe", ground(-200, -10));
  const tree = forest
    .near(ground(-200, 0), 120)
    .find(({ kind, position }) => kind.tag === "Tree" && position.z > 0 && position.z < 4);
  goTo(ground(tree.position.x, tree.position.z - 1.5));
  expect(cluster.zoneOf(client)).toBe(NORTH);
  attack(Combo, () => ({ ...tree.position, y: tree.position.y + 1 }), 4);
  expect([forest.isFelled(tree), deeds("fell")]).toEqual([true, 1]);
  expect(listed(client.viewTarget.bag)).toContain(`wood ${tree.kind.amount}`);
  expect(refusals).toEqual([]);
});

test("a player kills wolves that come and go across the border, and is credited once for each", async () => {
  const { client, self, attack, deeds } = await frontier("gun", ground(DEN.x, -16));
  const wolves = client.query(Wolf).map((wolf) => self.abilities.of(wolf));
  const den = wolves.filter(({ centre }) => Math.hypot(centre.x - DEN.x, centre.z - DEN.z) < 20);
  for (const wolf of den) for (let tries = 0; tries < 4 && !wolf.isDead; tries++) attack(Fire, () => wolf.centre, 1.5);
  expect([den.map(({ isDead }) => isDead), deeds("wolf")]).toEqual([[true, true, true], 3]);
});

test("a player runs over the border with a cooldown running and a partner following, uncorrected", async () => {
  const { cluster, client, self, refusals } = await frontier("axe", ground(FORT.x + 14, -4));
  const me = self.abilities.own;
  client.send(Call, { role: "partner" });
  const keys = { forward: 1, yaw: Math.PI };
  self.hold({ yaw: Math.PI }, 1);
  self.corrections.length = 0;
  self.hold(keys, 1);
  expect(me.activate(Dash)).toBe("started");
  const readyIn = me.cooldownSeconds(Dash);
  self.hold(keys, 1);
  expect(cluster.zoneOf(client)).toBe(SOUTH);
  expect(me.cooldownSeconds(Dash)).toBeCloseTo(readyIn - 1, 0);
  self.hold({}, readyIn + 1);
  expect(me.activate(Dash)).toBe("started");
  const [partner] = client.query(Worker);
  const stood = { ...partner.position };
  self.hold({ forward: 1, yaw: Math.PI / 2 }, 1);
  self.hold({}, 3);
  expect(partner.position).not.toEqual(stood);
  expect([refusals, self.corrections.filter((metres) => metres > 0.05)]).toEqual([[], []]);
});

test("a player takes from a chest across a border, but not from afar", async () => {
  const strip = (row) => [{ column: 0, row, rows: 20 }];
  const throughCamp = zoneMap(tileGrid({ sizeMetres: 17 }), { [NORTH]: strip(-24), [SOUTH]: strip(-4) });
  const { cluster, client, self, goTo } = await frontier("axe", ground(-80, -55), throughCamp);
  const chest = client.query(Chest).find(({ name }) => name === "Supply chest");
  function take() {
    client.send(Take, { chest, uid: uidOf(chest.contents, "wood"), amount: 5 });
    self.hold({}, 3);
    return [listed(chest.contents)[0], listed(client.viewTarget.bag).filter((stack) => stack.startsWith("wood"))];
  }
  goTo(ground(-80, -64));
  expect(take()).toEqual(["wood 30", []]);
  goTo(ground(-80, -67));
  expect([cluster.zoneOf(client), cluster.server(SOUTH).count(Chest)]).toEqual([SOUTH, 0]);
  expect(take()).toEqual(["wood 25", ["wood 5"]]);
  expect(cluster.server(NORTH).count(Chest) + cluster.server(SOUTH).count(Chest)).toBe(2);
});
