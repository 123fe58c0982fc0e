import { expect, test } from "vitest";
import { createServer, defineGame, entity, t, tileGrid } from "wildwire";
import { plantEach, respawnerOf, respawning } from "wildwire/foliage";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import { at, defineGrove, grove, kinds, PLANTINGS, startServer, Tree } from "./grove.ts";

/** A save in which a pine was felled 5 s ago, and another and a willow are damaged. */
function played() {
  const disk = memorySave();
  const world = grove({ disk, network: { roundTripMs: 100, reconnect: true } });
  const ann = world.join();
  world.forest.hit(world.farPine, Infinity);
  for (const each of [world.pine, world.willow]) world.forest.hit(each, 7.5);
  world.play(5);
  world.server.close(undefined, { restart: true });
  return { ...world, disk, ann };
}

test("after a restart what was felled is still gone until its time, damage is kept, and a client's forest never blinks", () => {
  const { disk, net, ann, play, pine, willow, farPine, cliff } = played();
  const { server, forest } = startServer(defineGrove(), {}, disk);
  net.restart(server);
  play(14, () =>
    expect([ann.sees(farPine), ann.sees(cliff), ann.sees(pine) !== undefined]).toEqual([undefined, "instance", true]),
  );
  expect([ann.client.away, ann.sees(pine), server.count(Tree)]).toEqual([false, "instance", 0]);
  play(1.5);
  expect(ann.sees(farPine)).toBe("instance");
  expect([pine, willow].map(({ id }) => forest.swap(forest.instance(id)).health)).toEqual([22.5, 30]);
});

test("a client that rejoins a server which knows of no felling sees the tree again", () => {
  const { net, ann, film, farPine } = played();
  net.restart(startServer(defineGrove()).server);
  expect(film(ann, farPine, 5)).toEqual([undefined, "instance"]);
});

const moved = (index) => plantEach(PLANTINGS.with(index, { ...PLANTINGS[index], scale: 2 }));

test.each([
  ["a felled tree's tile", { placement: moved(5) }, "1 of its tiles cannot be found again (tile 1, 0)"],
  ["a damaged tree's tile", { placement: moved(3) }, "1 of its tiles cannot be found again (tile 0, 0)"],
  ["the grid", { grid: tileGrid({ sizeMetres: 32 }) }, "2 of its tiles"],
])("a save is refused, and left as it was, if the placement has changed in %s", (_what, change, message) => {
  const { disk } = played();
  const before = disk.dump();
  expect(() => startServer(defineGrove(change), {}, disk)).toThrow(
    /^Foliage: its placement has changed since the save/,
  );
  expect(disk.dump()).toBe(before);
  disk.crash();
  expect(() => startServer(defineGrove(change), {}, disk)).toThrow(message);
});

test("a save still loads if kinds are added, reordered or retuned, or only untouched tiles have changed", () => {
  const { disk, farPine, pine } = played();
  const retuned = { aspen: {}, ...kinds, pine: { ...kinds.pine, health: 5, respawnSeconds: 100 } };
  const { forest } = startServer(defineGrove({ kinds: retuned, placement: moved(7) }), {}, disk);
  expect([forest.recordOf(farPine).seconds, forest.swap(forest.instance(pine.id)).health]).toEqual([100, 1]);
});

test("a game can let the tiles that have changed start afresh, and keep the others", () => {
  const { disk, pine } = played();
  const { server, forest } = startServer(defineGrove({ placement: moved(5) }), { changedPlacement: "regrow" }, disk);
  expect([forest.counts.felled, forest.swap(forest.instance(pine.id)).health]).toEqual([0, 22.5]);
  server.step();
  server.close();
  expect(startServer(defineGrove({ placement: moved(5) }), {}, disk).forest.counts.felled).toBe(0);
});

test("an entity at zero health is saved as a respawn record, and not as an entity", () => {
  const Wolf = entity({ position: t.position(), health: t.int().default(40) }, { persistent: true });
  const disk = memorySave();
  function start() {
    const server = createServer(defineGame({ entities: { Wolf } }, respawning));
    disk.open(server);
    respawnerOf(server).manage(Wolf, { seconds: 10, health: "health" });
    return simulate(server);
  }
  const first = start();
  const [dead, hurt] = [1, 2].map((x) => first.server.spawn(Wolf, { position: at(x, 0, 0) }));
  first.run(30);
  [dead.health, hurt.health] = [0, 15];
  first.run(4);
  first.server.close();

  const second = start();
  const wolves = () => second.server.query(Wolf).map(({ position, health }) => `${position.x}: ${health}`);
  second.run(5.5);
  expect(wolves()).toEqual(["2: 15"]);
  second.run(1);
  expect(wolves().sort()).toEqual(["1: 40", "2: 15"]);
});

test("a save is not opened after the foliage, which would never see its records", () => {
  const { disk } = played();
  expect(() => disk.open(startServer(defineGrove()).server)).toThrow("Open a save straight after createServer");
});

test("a type that is not saved, and is spawned at each start, does not come back twice", () => {
  const Crow = entity({ position: t.position() });
  const { game } = defineGrove({}, { entities: { Crow } });
  const disk = memorySave();
  function start() {
    const server = createServer(game);
    disk.open(server);
    respawnerOf(server).manage(Crow, { seconds: 5 });
    server.spawn(Crow);
    return simulate(server);
  }
  const first = start();
  first.server.despawn(first.server.query(Crow)[0]);
  first.run(1);
  first.server.close();
  const second = start();
  second.run(10);
  expect(second.server.count(Crow)).toBe(1);
});
