import { expect, test } from "vitest";
import { createTiles, defineGame, entity, t, tileGrid } from "wildwire";
import { simulate } from "wildwire/testing";

const Player = entity({ position: t.position() });
const Token = entity({ position: t.position2d() });
const game = defineGame({ entities: { Player, Token } });
const grid = tileGrid({ sizeMetres: 10, reachMetres: 1000 });
const at = (x, z) => ({ x, y: 0, z });
const nameOf = ({ column, row }) => `${column},${row}`;

function setUp(options = {}) {
  const net = simulate(game);
  const tiles = createTiles(net.server, grid, { radiusMetres: 4, hysteresisMetres: 3, ...options });
  const place = at(5, 5);
  tiles.keepAround(() => [place]);
  const log = [];
  const logging = (name, load) => ({
    name,
    load,
    onLoad: (tile) => log.push(`+${name}${nameOf(tile)}`),
    onUnload: (tile) => log.push(`-${name}${nameOf(tile)}`),
  });
  return { net, tiles, place, log, logging };
}

test("every tile has its own id, which does not depend on the world's reach", () => {
  const ids = new Set();
  grid.forEachNear(at(0, 0), Infinity, (id) => ids.add(id));
  expect(ids.size).toBe(200 * 200);
  expect(tileGrid({ sizeMetres: 10, reachMetres: 50 }).tileAt(at(-31, 12))).toEqual(grid.tile(-4, 1));
});

test("a server loads around each player and a client around its own, until the player leaves", () => {
  const net = simulate(game);
  net.server.onJoin((peer) => {
    peer.viewTarget = net.server.spawn(Player, {}, { owner: peer });
  });
  const [ann, bob] = [net.join({ at: [5, 0, 5] }), net.join({ at: [505, 0, 5] })];
  const [onServer, onClient] = [net.server, bob].map((side) => createTiles(side, grid, { radiusMetres: 1 }));
  net.settle();
  bob.frame();
  expect(onServer.loaded.map(nameOf).sort()).toEqual(["0,0", "50,0"]);
  expect(onClient.loaded.map(nameOf)).toEqual(["50,0"]);
  ann.close();
  net.run(1);
  expect(onServer.loaded.map(nameOf)).toEqual(["50,0"]);
});

test("tiles follow a fixed view, and a 2D view target even after it despawns", () => {
  const net = simulate(game);
  const tiles = createTiles(net.server, grid, { radiusMetres: 1 });
  const client = net.join({ at: [25, 0, 5] });
  net.settle();
  expect(tiles.loaded.map(nameOf)).toEqual(["2,0"]);
  const token = net.server.spawn(Token, { position: { x: 5, y: 75 } });
  net.peerOf(client).viewTarget = token;
  net.step();
  net.server.despawn(token);
  net.step(3);
  expect(tiles.loaded.map(nameOf)).toEqual(["0,7"]);
});

test("pacing across the edge of the radius loads a tile once", () => {
  const { net, tiles, place, log, logging } = setUp();
  tiles.add(logging(""));
  for (const x of [5, 6.5, 4, 6.5, 3.5, 6.5]) {
    place.x = x;
    net.step();
  }
  expect(log.filter((line) => line.endsWith("1,0") && !line.endsWith("-1,0"))).toEqual(["+1,0"]);
  place.x = 2.5;
  net.step();
  expect(tiles.isLoaded(at(15, 5))).toBe(false);
});

test("tiles load nearest first, as many in a tick as the budget allows", () => {
  const { net, tiles, place, log, logging } = setUp({ radiusMetres: 5, maxWorkPerUpdate: 2 });
  Object.assign(place, at(8, 7));
  tiles.add(logging(""));
  net.step();
  expect(log).toEqual(["+0,0", "+1,0"]);
  expect(tiles.pendingCount).toBe(2);
  net.step();
  expect(log.slice(2)).toEqual(["+0,1", "+1,1"]);
});

test("a budget in time ends a tick's work, but never before one piece", () => {
  let ms = 0;
  const { net, tiles } = setUp({ radiusMetres: 30, budget: { ms: 5, now: () => ms } });
  let costMs = 2;
  tiles.add({ load: () => (ms += costMs) });
  net.step();
  expect(tiles.loaded).toHaveLength(3);
  costMs = 50;
  net.step();
  expect(tiles.loaded).toHaveLength(4);
});

test("tiles do not pile up behind a viewer that outruns the budget", () => {
  const { net, tiles, place } = setUp({ radiusMetres: 20, maxWorkPerUpdate: 1 });
  tiles.add({});
  for (place.x = -900; place.x < 900; place.x += 10) net.step();
  expect(tiles.loaded.length).toBeLessThan(10);
});

test("a place is loaded once every layer has it, and layers unload in reverse", async () => {
  const { net, tiles, place, log, logging } = setUp();
  const slow = Promise.withResolvers();
  tiles.add(logging("a"));
  tiles.add(logging("b", () => slow.promise));
  net.step(2);
  expect(tiles.isLoaded(place)).toBe(false);
  slow.resolve();
  await slow.promise;
  expect(log).toEqual(["+a0,0"]);
  net.step();
  expect([tiles.isLoaded(place), tiles.isLoaded(place, 6)]).toEqual([true, false]);
  net.server.close();
  expect(log).toEqual(["+a0,0", "+b0,0", "-b0,0", "-a0,0"]);
});

test("a layer that comes late gets the tiles already there, and gives them up when it is taken away", () => {
  const { net, tiles, place, log, logging } = setUp();
  net.step();
  const remove = tiles.add(logging(""));
  expect(tiles.isLoaded(place)).toBe(false);
  net.step();
  remove();
  expect(log).toEqual(["+0,0", "-0,0"]);
  expect(tiles.isLoaded(place)).toBe(true);
});

test("only so many async loads run at once", async () => {
  const { net, tiles } = setUp({ radiusMetres: 30, maxConcurrentLoads: 3 });
  const loads = [];
  tiles.add({ load: () => new Promise((resolve) => loads.push(resolve)) });
  net.step(5);
  expect(loads).toHaveLength(3);
  await loads[0]();
  net.step(5);
  expect(loads).toHaveLength(4);
});

test("a load that is no longer wanted is cancelled, and its result is dropped", async () => {
  const { net, tiles, place, log, logging } = setUp();
  const loads = [];
  tiles.add(logging("", (_tile, signal) => new Promise((resolve) => loads.push({ resolve, signal }))));
  net.step();
  place.x = 505;
  net.step();
  expect(loads.map(({ signal }) => signal.aborted)).toEqual([true, false]);
  await loads[0].resolve();
  net.step();
  expect(log).toEqual([]);
});

test("a failed load is reported, and tried again after a wait that doubles", async () => {
  const { net, tiles, place } = setUp();
  const tries = [];
  const errors = [];
  tiles.add({
    name: "the trees",
    load: async () => tries.push(net.server.time) < 3 && Promise.reject(new Error("404")),
  });
  net.server.onError((error) => errors.push(error.message));
  for (let tick = 0; tick < 150; tick++) {
    // Not `net.step`, which throws what is reported.
    await net.server.step();
  }
  expect(errors).toEqual(Array(2).fill("Tile 0, 0: the trees failed to load, and will be tried again: 404"));
  expect([tries[1] - tries[0], tries[2] - tries[1]].map(Math.round)).toEqual([1, 2]);
  expect(tiles.isLoaded(place)).toBe(true);
});

test("a bad option is refused by name", () => {
  expect(() => tileGrid({ sizeMetres: 0 })).toThrow("sizeMetres: 0 is not a number from 1 to 100000");
  expect(() => setUp({ radiusMetres: Infinity })).toThrow(/radiusMetres/);
});

test("a grid reaches 16,384 tiles from the origin and a radius 64, and neither any further", () => {
  const { server } = simulate(defineGame({}));
  const widest = tileGrid({ sizeMetres: 1, reachMetres: 16_384 });
  expect(widest.tileAt({ x: -16_383.5, y: 0, z: -16_383.5 }).id).toBeLessThan(2 ** 30);
  expect(() => tileGrid({ sizeMetres: 1, reachMetres: 16_385 })).toThrow("reachMetres");
  expect(createTiles(server, widest, { radiusMetres: 64 }).pendingCount).toBe(0);
  expect(() => createTiles(server, widest, { radiusMetres: 65 })).toThrow("radiusMetres");
});

test("a viewer is where its entity is, whatever the position is called", () => {
  const Ship = entity({ hull: t.position() });
  const net = simulate(defineGame({ entities: { Ship } }));
  const client = net.join();
  net.settle();
  net.peerOf(client).viewTarget = net.server.spawn(Ship, { hull: { x: 100, y: 0, z: 30 } });
  const sides = [net.server, client].map((side) => createTiles(side, tileGrid(), { radiusMetres: 1 }));
  net.settle();
  client.frame();
  expect(sides.map(({ loaded }) => loaded.map(({ column, row }) => [column, row]))).toEqual([[[1, 0]], [[1, 0]]]);
});

test("a tile is found again by its id, and no other number finds one", () => {
  const small = tileGrid({ sizeMetres: 10, reachMetres: 50 });
  const tiles = Array.from({ length: 100 }, (_, i) => small.tile((i % 10) - 5, Math.floor(i / 10) - 5));
  expect(tiles.map(({ id }) => small.tileWithId(id))).toEqual(tiles);
  expect([-1, 0.5, 100, Number.NaN].map((id) => small.tileWithId(id))).toEqual(Array(4).fill(undefined));
});
