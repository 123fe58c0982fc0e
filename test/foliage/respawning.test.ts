import { expect, test } from "vitest";
import { createServer, defineGame, entity, t } from "wildwire";
import { byDifficulty, clearOf, forTag, respawnerOf, respawning, scatter } from "wildwire/foliage";
import { simulate } from "wildwire/testing";
import { at, defineGrove, grid, grove, Hut } from "./grove.ts";

test("a felled instance leaves one record, and respawns whole when its time has passed", () => {
  const { join, film, play, forest, server, pine, willow } = grove();
  const ann = join();
  for (const each of [pine, pine, willow]) forest.hit(each, 25) && forest.hit(each, 25);
  const { id, position, rotation, scale } = pine;
  const record = { id, kind: "pine", tag: "Tree.Pine", position, rotation, scale, time: server.time, seconds: 20 };
  expect([forest.counts.felled, forest.recordOf(pine)]).toEqual([2, record]);
  const lateness = [];
  forest.onRespawn(({ time }) => lateness.push(server.time - time - 20));
  expect(film(ann, pine, 21)).toEqual(["instance", undefined, "instance"]);
  expect([lateness, forest.swap(pine).health]).toEqual([[expect.closeTo(0)], 30]);
  play(60);
  expect(forest.isFelled(willow)).toBe(true);
});

test("a tree that is regrown and felled again waits its whole time again", () => {
  const { play, forest, pine } = grove();
  forest.hit(pine, Infinity);
  play(10);
  forest.regrow(pine);
  forest.hit(pine, Infinity);
  play(19);
  expect(forest.isFelled(pine)).toBe(true);
});

test("a building on the spot blocks regrowth until it is gone, for the tags that it is given", () => {
  const { play, forest, server, pine, farPine, berry } = grove();
  forest.respawner.addCondition(forTag("Tree", clearOf(server, Hut, 5)));
  const hut = server.spawn(Hut, { position: at(10, 0, 10) });
  for (const each of [pine, farPine, berry]) forest.hit(each, Infinity);
  play(40);
  expect([pine, farPine, berry].map((each) => forest.isFelled(each))).toEqual([true, false, false]);
  server.despawn(hut);
  play(1.1);
  expect(forest.isFelled(pine)).toBe(false);
});

test("the difficulty stretches the wait, and a change of it counts for what is already waiting", () => {
  const { play, forest, pine, berry } = grove();
  let level = "hard";
  forest.respawner.addCondition(byDifficulty(() => level, { normal: 1, hard: 2, barren: Infinity }));
  forest.hit(pine, Infinity);
  play(39);
  expect(forest.isFelled(pine)).toBe(true);
  play(2);
  level = "barren";
  forest.hit(berry, Infinity);
  play(100);
  expect([forest.isFelled(pine), forest.isFelled(berry)]).toEqual([false, true]);
  level = "normal";
  play(1.1);
  expect(forest.isFelled(berry)).toBe(false);
});

test("a trunk does not respawn around a player", () => {
  const { join, play, move, forest, pine } = grove();
  const ann = join();
  forest.hit(pine, Infinity);
  move(ann, at(12.3, 0, 10));
  play(25);
  expect(forest.isFelled(pine)).toBe(true);
  move(ann, at(14, 0, 10));
  play(1.1);
  expect(forest.isFelled(pine)).toBe(false);
});

test("records are checked in the order that they come due, a few in a tick, and blocked ones neither starve nor are starved", () => {
  const { play, forest, server } = grove({
    defined: defineGrove({ placement: scatter({ kinds: { pine: 1 } }) }),
    bare: true,
  });
  const trees = forest.standingIn(grid.tile(0, 0)).reverse();
  const [blocked, free] = [trees.slice(0, 200), trees.slice(200)];
  const checks = [];
  respawnerOf(server, { maxChecksPerTick: 4 }).addCondition(
    ({ id }) => checks.push(id) && free.some((tree) => tree.id === id),
  );
  for (const tree of blocked) forest.hit(tree, Infinity);
  play(5);
  for (const tree of free) forest.hit(tree, Infinity);
  let counted = 0;
  play(21, () => {
    expect(checks.length - counted).toBeLessThanOrEqual(4);
    counted = checks.length;
  });
  expect([...new Set(checks)]).toEqual(trees.map(({ id }) => id));
  expect(forest.counts.felled).toBe(200);
  const turns = blocked.map(({ id }) => checks.filter((checked) => checked === id).length);
  expect(Math.min(...turns)).toBeGreaterThanOrEqual(2);
  expect(Math.max(...turns) - Math.min(...turns)).toBeLessThanOrEqual(2);
});

test("a condition that throws is reported, and its record is tried again", () => {
  const { net, play, forest, pine } = grove();
  const remove = forest.respawner.addCondition(() => {
    throw new Error("no weather yet");
  });
  forest.hit(pine, Infinity);
  expect(() => net.run(20.5)).toThrow("no weather yet");
  remove();
  play(1);
  expect(forest.isFelled(pine)).toBe(false);
});

const Ore = entity({ position: t.position2d(), yaw: t.angle(), metal: t.enum(["tin", "gold"]) });
const Wolf = entity({ position: t.position(), den: t.vector(), health: t.int().default(40) }, { persistent: true });

function mine() {
  const server = createServer(defineGame({ entities: { Ore, Wolf } }, respawning));
  return { server, net: simulate(server), respawner: respawnerOf(server) };
}

test("an ordinary entity respawns where it despawned, through the same conditions", () => {
  const { server, net, respawner } = mine();
  let isOpen = false;
  respawner.manage(Ore, { seconds: 10, tag: ({ metal }) => metal, values: ({ tag }) => ({ metal: tag }) });
  respawner.addCondition(() => isOpen);
  server.despawn(server.spawn(Ore, { position: { x: 3, y: 4 }, yaw: -2, metal: "gold" }));
  net.run(15);
  expect(respawner.recordsOf(Ore)).toMatchObject([{ kind: "Ore", tag: "gold", position: at(3, 0, 4), time: 0 }]);
  isOpen = true;
  net.run(2);
  const back = { position: { x: 3, y: 4 }, yaw: expect.closeTo(-2), metal: "gold" };
  expect([server.query(Ore).map((ore) => ore.toJSON()), respawner.recordsOf(Ore)]).toMatchObject([[back], []]);
});

test("an entity at zero health has one record, which a revival takes back and a respawn ends with its body", () => {
  const { server, net, respawner } = mine();
  respawner.manage(Wolf, {
    seconds: 10,
    health: "health",
    at: ({ den }) => den,
    values: ({ position }) => ({ den: position }),
  });
  const [lying, buried, revived, dismissed] = [1, 2, 3, 4].map((x) => server.spawn(Wolf, { den: at(x, 0, 0) }));
  for (const wolf of [lying, buried, revived]) wolf.health = 0;
  net.run(1);
  expect([respawner.recordsOf(Wolf).length, revived.persistent]).toEqual([3, false]);
  revived.health = 5;
  for (const wolf of [buried, dismissed]) server.despawn(wolf);
  net.run(30);
  const wolves = server.query(Wolf).map(({ position, health }) => `${position.x}: ${health}`);
  expect([wolves.sort(), revived.persistent, respawner.recordsOf(Wolf)]).toEqual([
    ["0: 5", "1: 40", "2: 40"],
    true,
    [],
  ]);
});

test("20,000 records that come due together are spread over the next second, and no further", () => {
  const { play, forest } = grove({ defined: defineGrove({ placement: scatter({ kinds: { pine: 1 } }) }), bare: true });
  for (const tree of forest.near(at(0, 0, 0), 330).slice(0, 20_000)) forest.hit(tree, Infinity);
  play(19.9);
  expect(forest.counts.felled).toBe(20_000);
  play(0.3);
  expect(forest.counts.felled).toBeGreaterThan(10_000);
  play(0.8);
  expect(forest.counts.felled).toBe(0);
});
