import { expect, test } from "vitest";
import { createServer, createTiles, tileGrid } from "wildwire";
import { createFoliageClient, createFoliageServer, plantEach, scatter } from "wildwire/foliage";
import { createPhysics } from "wildwire/physics";
import { simulate } from "wildwire/testing";
import { at, defineGrove, EAST, grid, on, Player } from "./grove.ts";

async function solidGrove({ Forest, game } = defineGrove()) {
  const net = simulate(createServer(game), { roundTripMs: 100 });
  const { server } = net;
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Player, { position: at(30, 0, 30) });
  });
  const client = net.join();
  const sides = await Promise.all(
    [server, client].map((side) => createPhysics(createTiles(side, grid, { radiusMetres: 45 }))),
  );
  for (const physics of sides) physics.addTerrain({ heightAt: () => 0 });
  const forest = createFoliageServer(server, Forest, { physics: sides[0], tool: { damage: 10 } });
  const view = createFoliageClient(client, Forest, { physics: sides[1] });
  function play(seconds) {
    for (let tick = 0; tick < 30 * seconds; tick++) {
      net.step();
      client.frame();
    }
  }
  play(2);
  return { server, client, forest, view, sides, play };
}

test("a standing trunk stops a character on both sides, also as an entity, and a felled one or a bush does not", async () => {
  const { forest, sides, play } = await solidGrove();
  const [pine] = forest.near(at(12, 0, 10), 0.1);
  const walked = () =>
    sides.map((physics) => {
      const character = physics.character();
      const state = { position: at(6, 0.02, 10), velocity: at(0, 0, 0), grounded: true };
      for (let step = 0; step < 60; step++) character.move(state, { x: 4, z: 0 }, 1 / 30, 0);
      return Math.round(state.position.x);
    });
  expect(walked()).toEqual([11, 11]);
  forest.hit(pine, 1);
  play(1);
  expect(walked()).toEqual([11, 11]);
  forest.hit(pine, Infinity);
  play(1);
  expect(walked()).toEqual([14, 14]);
  play(20);
  expect(walked()).toEqual([11, 11]);
});

test("a tile's trunks are a few colliders, which go when it is cleared or left", async () => {
  const { server, client, forest, view, sides, play } = await solidGrove(
    defineGrove({ placement: scatter({ kinds: { pine: 1 } }) }),
  );
  const trunkColliders = () => sides.map((physics) => physics.counts.colliders - physics.tiles.loaded.length);
  expect(trunkColliders()).toEqual(sides.map((physics) => 4 * physics.tiles.loaded.length));
  const before = trunkColliders();
  for (const tree of forest.standingIn(grid.tile(0, 0))) forest.hit(tree, Infinity);
  play(1);
  expect(trunkColliders()).toEqual(before.map((count) => count - 4));
  view.close();
  client.close();
  play(1);
  expect([trunkColliders(), server.peers.length]).toEqual([[0, 0], 0]);
});

test("tiles of another size or side are refused", () => {
  const { Forest, game } = defineGrove();
  const [server, other] = [createServer(game), createServer(game)];
  const withTiles = (tiles) => () => createFoliageServer(server, Forest, { tiles });
  expect(withTiles(createTiles(server, tileGrid({ sizeMetres: 32 })))).toThrow(
    "tiles of 64 m, but those given are of 32 m",
  );
  expect(withTiles(createTiles(other, grid))).toThrow("of the same server or client");
});

test.each([
  ["a wall", { x: 0.1, y: 6, z: 8 }, ["no-line-of-sight", "no-line-of-sight", "no-line-of-sight"]],
  ["a fence", { x: 0.1, y: 1.6, z: 8 }, []],
])("behind %s and each other, two trunks and a bush are refused for %j", async (_, box, refused) => {
  const places = { first: at(31.5, 0, 30), second: at(32.8, 0, 30), bush: at(31.5, 0, 31.2) };
  const plantings = Object.values(places).map((position, i) => ({ kind: i < 2 ? "pine" : "berry", position }));
  const { forest, view, sides, play } = await solidGrove(defineGrove({ placement: plantEach(plantings) }));
  const [first, second, bush] = plantings.map(({ position }) => view.near(position, 0.1)[0]);
  const reasons = [];
  view.onRefusal((_instance, reason) => reasons.push(reason));
  for (const physics of sides) physics.addCollider({ box }, { position: at(30.6, 0, 30) });
  expect(view.look(at(30, 1.5, 30), EAST).obstacle).toBe(refused[0]);
  view.hit([on(first), { instance: second, point: { ...second.position, y: 6 } }]);
  view.gather(bush);
  play(1);
  expect([reasons, forest.counts.entities + forest.counts.felled]).toEqual([refused, 3 - refused.length]);
});

test("colliders follow any fellings and respawns, also of thousands at once", async () => {
  const { forest, sides, play } = await solidGrove(
    defineGrove({ placement: scatter({ spacingMetres: 1.5, kinds: { pine: 1 } }) }),
  );
  const trees = forest.near(at(30, 0, 30), 44);
  const isSolid = (physics, { position }) => physics.castRay({ ...position, y: 20 }, at(0, -1, 0), 19) !== undefined;
  const wrong = () =>
    sides.flatMap((physics) => trees.filter((tree) => isSolid(physics, tree) === forest.isFelled(tree)));
  for (const [i, tree] of trees.entries()) if (i % 3 === 0) forest.hit(tree, Infinity);
  play(2);
  expect([trees.length > 2048, wrong()]).toEqual([true, []]);
  for (const [i, tree] of trees.entries()) if (i % 6 === 0) forest.regrow(tree);
  play(2);
  expect(wrong()).toEqual([]);
});
