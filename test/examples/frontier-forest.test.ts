import { expect, test } from "vitest";
import { createServer } from "wildwire";
import { createFoliageClient, createFoliageServer } from "wildwire/foliage";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import { Combo, Shoot, Wolf } from "../../examples/frontier/combat/shared.ts";
import { Build, Call, Forest, Hut, Worker } from "../../examples/frontier/forest/shared.ts";
import { predictHits } from "../../examples/frontier/forest/weapons.ts";
import { game } from "../../examples/frontier/game.ts";
import { Journal } from "../../examples/frontier/goals/shared.ts";
import { nearCamp } from "../../examples/frontier/land/space.ts";
import { CLEARINGS } from "../../examples/frontier/land/terrain.ts";
import { BAG_SLOTS } from "../../examples/frontier/players/shared.ts";
import { camp, listed, smallWorld } from "./frontier-camp.ts";
import { walker } from "./frontier-walker.ts";

const untouched = createFoliageServer(createServer(game), Forest);
const nearest = (name) => untouched.near(nearCamp(-60, 60), 30).find(({ kind }) => kind.name === name);
const amountOf = (player, name) =>
  player.bag.reduce((sum, { item, amount }) => sum + (item.name === name ? amount : 0), 0);

/** Follows the forest on a client, which is given a frame in each tick. */
function watch(net, client) {
  const forest = createFoliageClient(client, Forest);
  function play(seconds) {
    for (let tick = 0; tick < 30 * seconds; tick++) {
      net.step();
      client.frame();
    }
  }
  play(1);
  return { forest, play };
}

test("the island has over 200,000 trees, rocks and bushes, and none in the sea or a clearing", () => {
  const all = [];
  Forest.grid.forEachNear({ x: 0, y: 0 }, 1500, (_id, column, row) =>
    all.push(...untouched.standingIn(Forest.grid.tile(column, row))),
  );
  expect(all.length).toBeGreaterThan(200_000);
  const isMisplaced = ({ position: { x, y, z } }) =>
    y < 0 || CLEARINGS.some((open) => Math.hypot(x - open.x, z - open.z) < open.radiusMetres);
  expect(all.filter(isMisplaced)).toEqual([]);
});

test("picked berries go to the bag and count for the goal, and stay on the bush if the bag is full", async () => {
  const { net, server, join } = await camp();
  const bush = nearest("bush");
  const ada = join(bush);
  const { forest, play } = watch(net, ada.client);
  for (let slot = 0; slot < BAG_SLOTS; slot++) ada.gets("sickle");
  forest.gather(bush);
  play(1);
  expect(forest.shownAs(bush)).toBe("instance");
  ada.player.bag.splice(0);
  forest.gather(bush);
  play(1);
  expect([forest.shownAs(bush), ada.bag()]).toEqual([undefined, ["berries 2"]]);
  expect(server.ownedBy(ada.player, Journal)[0].deeds.get("gather")).toBe(1);
});

/** Ada east of a pine with a weapon in hand, facing and aiming at it. */
async function facingPine(weapon, metres) {
  const { net, server, join } = await camp();
  const pine = nearest("pine");
  const ada = join(pine, metres);
  const self = await walker(net, ada.client);
  const forest = createFoliageClient(ada.client, Forest);
  predictHits(self.abilities, forest);
  ada.holds(weapon);
  self.aim = { point: { ...pine.position, y: pine.position.y + 1.2 } };
  const forms = [];
  const play = (seconds, eachFrame) =>
    self.hold({ yaw: Math.PI / 2 }, seconds, () => {
      eachFrame?.();
      if (forest.shownAs(pine) !== forms.at(-1)) forms.push(forest.shownAs(pine));
    });
  play(1);
  return {
    server,
    ada,
    pine,
    forest,
    forms,
    play,
    me: self.abilities.own,
    seen: (entity) => self.abilities.of(entity),
  };
}

test("one swing of the axe hits a wolf and a tree, and a felled tree's wood goes to the bag", async () => {
  const { server, ada, pine, forest, forms, play, me, seen } = await facingPine("axe", 1.5);
  const wolf = server.spawn(Wolf, { position: { ...pine.position, z: pine.position.z + 1.2 } });
  play(1);
  me.activate(Combo);
  play(1);
  expect([seen(wolf).attribute("health"), forest.entityOf(pine).health]).toEqual([55, 15]);
  me.activate(Combo);
  play(1);
  expect([forms, amountOf(ada.player, "wood")]).toEqual([["instance", "stand-in", "entity", undefined], 3]);
  expect(server.ownedBy(ada.player, Journal)[0].deeds.get("fell")).toBe(1);
});

test("an arrow swaps and damages a tree in the same way", async () => {
  const { pine, forest, forms, play, me } = await facingPine("bow", 2);
  me.activate(Shoot);
  play(1);
  expect([forms, forest.entityOf(pine).health]).toEqual([["instance", "stand-in", "entity"], 5]);
});

test("a harvester fells and a partner gathers for their owner, until they are sent away", async () => {
  const { net, server, join } = await camp();
  const ada = join(nearest("pine"), 1.5);
  for (const role of ["harvester", "partner"]) ada.does(Call, { role });
  net.run(40);
  expect(["wood", "stone", "berries"].filter((name) => amountOf(ada.player, name) === 0)).toEqual([]);
  ada.does(Call, { role: "partner" });
  expect(ada.client.query(Worker).map(({ role }) => role)).toEqual(["harvester"]);
  ada.client.close();
  net.run(1);
  expect(server.count(Worker)).toBe(0);
});

test("a hut costs wood and needs open ground, and nothing grows back beside it until it is moved", async () => {
  const { net, server, join } = await camp();
  const pine = nearest("pine");
  const ada = join(pine, 4.5);
  const west = { yaw: Math.PI / 2 };
  const { forest, play } = watch(net, ada.client);
  expect(ada.does(Build, west)).toMatch(/^Clear the \w+ away first$/);
  const around = forest.near(pine.position, 13);
  ada.does(Call, { role: "harvester" });
  net.run(45);
  ada.does(Call, { role: "harvester" });
  ada.player.bag.splice(0);
  play(1);
  ada.gets("wood", 7);
  expect(ada.does(Build, west)).toBe("That takes 8 wood");
  ada.gets("wood", 10);
  expect([ada.does(Build, west), ada.bag(), server.count(Hut)]).toEqual([undefined, ["wood 9"], 1]);

  const [hut] = server.query(Hut);
  const metresFromHut = ({ position: { x, z } }) => Math.hypot(x - hut.position.x, z - hut.position.z);
  const felledTrees = () => around.filter((plant) => plant.kind.tag === "Tree" && forest.isFelled(plant));
  expect(felledTrees().some((tree) => metresFromHut(tree) > 7)).toBe(true);
  ada.goTo({ position: nearCamp(0, 0) });
  expect(ada.does(Build, west)).toMatch(/^This clearing is everyone's/);
  net.run(180);
  play(1);
  expect([forest.isFelled(pine), felledTrees().filter((tree) => metresFromHut(tree) > 7)]).toEqual([true, []]);
  ada.goTo({ position: nearCamp(-20, 25) });
  expect([ada.does(Build, west), server.count(Hut), hut.alive]).toEqual([undefined, 1, false]);
  play(2);
  expect(felledTrees()).toEqual([]);
});

test("after a restart a picked bush is still gone, its berries are in the bag, and the harvester works on", async () => {
  const disk = memorySave();
  const start = () => smallWorld({ load: (server) => disk.open(server) });
  const bush = nearest("bush");
  const net = simulate(await start(), { reconnect: true });
  const client = net.join({ account: "ada", at: Object.values(bush.position) });
  const { forest, play } = watch(net, client);
  forest.gather(bush);
  client.send(Call, { role: "harvester" });
  play(0.5);
  net.server.close(undefined, { restart: true });
  net.restart(await start());
  play(15);
  expect([client.away, forest.isFelled(bush)]).toEqual([false, true]);
  expect(listed(client.viewTarget.bag).join()).toMatch(/^axe 1,berries 2,(wood|stone)/);
});
