import { expect, test } from "vitest";
import { defineGame, entity, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { at, box, build, Crate, DOWN, Door, hills, STILL, stage } from "./support/physics-world.ts";

test("a crate falls, tumbles and sleeps, and a client's collider ends up where it lies", async () => {
  const { server, client, go, physics } = await stage();
  const seen = await build(client);
  const crate = server.spawn(Crate, { position: at(20, 5, 10), rotation: { x: 0.3, y: 0, z: 0, w: 0.95 } });
  go(STILL, 8);
  expect(physics.counts.awake).toBe(0);
  expect(crate.position.y).toBeCloseTo(0.5, 1);
  expect(client.get(crate).rotation.x).toBeCloseTo(crate.rotation.x, 2);
  const hit = seen.physics.castRay({ ...crate.position, y: 9 }, DOWN, 20);
  expect(hit.entity).toBe(client.get(crate));
  expect(hit.point.y).toBeCloseTo(1, 1);
});

test("a sleeping crate is not written to until it is pushed", async () => {
  const { server, go, physics } = await stage();
  const crate = server.spawn(Crate, { position: at(20, 0.5, 10) });
  go(STILL, 5);
  let changes = 0;
  server.onChange(Crate, "position", () => changes++);
  go(STILL, 2);
  expect([changes, physics.counts.awake]).toEqual([0, 0]);
  physics.push(crate, at(0, 100, 0));
  expect(physics.velocityOf(crate).y).toBeCloseTo(5, 1);
  go(STILL, 0.5);
  expect(crate.position.y).toBeGreaterThan(1.5);
});

test.each([0.2, 5])("assigning a position moves a body, %f s after it spawned", async (seconds) => {
  const { server, go } = await stage();
  const crate = server.spawn(Crate, { position: at(20, 1, 10) });
  go(STILL, seconds);
  crate.position = at(30, 4, 30);
  go(STILL, 3);
  expect([crate.position.x, crate.position.y]).toEqual([expect.closeTo(30, 1), expect.closeTo(0.5, 1)]);
});

test("a crate falls when the one under it despawns", async () => {
  const { server, go } = await stage();
  const [lower, upper] = [0.5, 1.5].map((y) => server.spawn(Crate, { position: at(20, y, 10) }));
  go(STILL, 5);
  server.despawn(lower);
  go(STILL, 2);
  expect(upper.position.y).toBeCloseTo(0.5, 1);
});

test("a crate waits where no tile is loaded, falls when a player comes, and keeps its place when the player goes", async () => {
  const { server, go, physics, walker, tiles } = await stage();
  const crate = server.spawn(Crate, { position: at(600, 3, 10) });
  go(STILL, 2);
  expect([crate.position.y, physics.counts.bodies]).toEqual([3, 0]);
  for (const x of [590, 0, 590]) {
    server.teleport(walker, at(x, 0, 10));
    go(STILL, 6);
    expect(crate.position.y).toBeCloseTo(0.5, 1);
    expect(tiles.isLoaded(crate.position)).toBe(x > 0);
    expect(physics.counts).toMatchObject({ bodies: x > 0 ? 1 : 0, awake: 0 });
  }
  physics.push(crate, at(0, 100, 0));
  go(STILL, 3);
  expect(crate.position.y).toBeCloseTo(0.5, 1);
});

test("a crate thrown far from every player has tiles loaded for it until it rests", async () => {
  const { server, go, physics, tiles } = await stage({ tiles: { radiusMetres: 20 } });
  const crate = server.spawn(Crate, { position: at(14, 1, 10) });
  physics.push(crate, at(800, 800, 0));
  go(STILL, 40, () => expect(crate.position.y).toBeGreaterThan(-0.5));
  expect(crate.position.x).toBeGreaterThan(300);
  expect(tiles.isLoaded(crate.position)).toBe(false);
});

test("a crate that falls out of the world despawns", async () => {
  const { server, go, physics } = await stage();
  const crate = server.spawn(Crate, { position: at(20, -900, 10) });
  go(STILL, 6);
  expect([crate.alive, physics.counts.bodies]).toEqual([false, 0]);
});

test("a body that leaves the range of its position despawns, and one of an entity's own goes with the entity", async () => {
  const Ball = entity({ position: t.position({ min: -100, max: 100 }) });
  const net = simulate(defineGame({ entities: { Ball, Crate } }));
  const { physics } = await build(net.server);
  const [flung, resting] = [10, 20].map((x) => net.server.spawn(Ball, { position: at(x, 0.5, 10) }));
  for (const ball of [flung, resting]) physics.addBody(ball, { shape: { sphere: { radius: 0.5 } } });
  physics.tiles.keepAround(() => [at(10, 0, 10)]);
  net.run(2);
  physics.push(flung, at(0, 2000, 0));
  net.run(2);
  expect([flung.alive, physics.counts.bodies]).toEqual([false, 1]);
  net.server.despawn(resting);
  net.step();
  expect(physics.counts.bodies).toBe(0);
});

test("a platform carries a crate", async () => {
  const lift = { shape: { box: at(6, 1, 6) }, poseAt: (time) => ({ position: at(20 + time, 3, 20) }) };
  const { server, go } = await stage({ platforms: [lift] });
  const crate = server.spawn(Crate, { position: at(21.5, 4, 20) });
  go(STILL, 10);
  expect([crate.position.x, crate.position.y]).toEqual([expect.closeTo(31.5, 0), expect.closeTo(4, 1)]);
});

test("the terrain has the function's height at its samples, and splits cells from east to south", async () => {
  const { physics } = await stage({ heightAt: hills, start: at(0, 9, 0) });
  const groundAt = (x, z) => physics.castRay(at(x, 50, z), DOWN, 100).point.y;
  expect(groundAt(-21.999, 70.001)).toBeCloseTo(hills(-22, 70), 2);
  expect(groundAt(5, 9)).toBeCloseTo((hills(6, 8) + hills(4, 10)) / 2, 3);
});

test("a ray meets each kind of static shape", async () => {
  const shapes = [
    box(2, 2, 2, at(20, 1, 20)),
    { sphere: { radius: 2 }, position: at(30, 1, 20) },
    { capsule: { radius: 1, height: 6 }, position: at(40, 1, 20) },
    { mesh: { vertices: [-2, 0, -2, 0, 0, 2, 2, 0, -2], indices: [0, 1, 2] }, position: at(50, 5, 20) },
  ];
  const { physics } = await stage({ shapes });
  const tops = shapes.map(({ position }) => physics.castRay({ ...position, y: 10 }, DOWN, 20).point.y);
  expect(tops).toEqual([2, 3, 4, 5].map((y) => expect.closeTo(y, 2)));
});

test("queries give back an entity as soon as it has spawned, and can pass through one", async () => {
  const { server, physics } = await stage();
  const [near, far] = [20, 25].map((x) => server.spawn(Crate, { position: at(x, 2, 10) }));
  const east = at(3, 0, 0);
  const ball = (x, y, radius) => ({ sphere: { radius }, position: at(x, y, 10) });
  expect(physics.castRay(at(15, 2, 10), east, 50)).toMatchObject({ entity: near, metres: 4.5, normal: { x: -1 } });
  expect(physics.castRay(at(15, 2, 10), east, 50, { except: near }).entity).toBe(far);
  expect(physics.castRay(at(15, 2, 10), east, 4)).toBeUndefined();
  const swept = physics.castShape(ball(15, 2, 1), east, 50);
  expect(swept.entity).toBe(near);
  expect([swept.metres, swept.point.x, swept.normal.x]).toEqual([3.5, 19.5, -1].map((n) => expect.closeTo(n, 2)));
  expect(physics.overlap(ball(22.5, 2, 3)).entities.map(({ id }) => id)).toEqual([near.id, far.id]);
  expect(physics.overlap(ball(40, 0, 1))).toEqual({ entities: [], isBlocked: true });
  expect(physics.overlap(ball(40, 5, 1)).isBlocked).toBe(false);
});

test("a query's own function may throw or despawn, and the physics carries on", async () => {
  const { server, physics, go } = await stage();
  const [first, second] = [20, 24].map((x) => server.spawn(Crate, { position: at(x, 0.5, 20) }));
  const cast = (except) => physics.castRay(at(10, 0.5, 20), at(1, 0, 0), 30, { except });
  expect(() => cast((entity) => entity.no.such.field)).toThrow(TypeError);
  expect(cast((entity) => entity === first && (server.despawn(first) ?? true)).entity).toBe(second);
  physics.push(second, at(0, 100, 0));
  go(STILL, 0.3);
  expect(second.position.y).toBeGreaterThan(1);
});

test("asking for a character for each entity costs Rapier nothing more", async () => {
  const { physics } = await stage();
  const before = physics.counts.colliders;
  for (let i = 0; i < 10; i++) physics.character({ radiusMetres: 0.5, heightMetres: 2 });
  expect(physics.counts.colliders).toBe(before + 1);
});

test("a box can be 256 m wide and a tile's terrain 512 cells, and no more", async () => {
  const { physics } = await stage();
  const slab = (x) => physics.addCollider({ box: at(x, 1, 1) }, { position: at(0, 9, 0) });
  slab(256);
  expect(physics.castRay(at(127.9, 20, 0), DOWN, 30).metres).toBeCloseTo(10.5);
  expect(() => slab(256.01)).toThrow("box.x");
  const terrain = (cells) => physics.addTerrain({ heightAt: () => 0, cellMetres: 64 / cells });
  terrain(512)();
  expect(() => terrain(513)).toThrow("at most 512");
});

test("a collider of the game's own can be given another shape", async () => {
  const { physics } = await stage();
  const collider = physics.addCollider({ box: at(1, 1, 1) }, { position: at(0, 9, 0) });
  collider.reshape({ box: at(20, 4, 1) });
  expect(physics.castRay(at(9, 20, 0), DOWN, 30).metres).toBeCloseTo(9);
  collider.remove();
  expect(() => collider.reshape({ box: at(1, 1, 1) })).toThrow("has been removed");
});

test("an obstacle follows its entity on both sides, and goes with it", async () => {
  const { server, client, go, physics } = await stage();
  const sides = [physics, (await build(client)).physics];
  for (const side of sides) side.addObstacles(Door, { box: at(1, 3, 1) });
  const ids = (x) => sides.map((side) => side.castRay(at(x, 9, 10), DOWN, 20).entity?.id);
  const door = server.spawn(Door, { position: at(20, 1, 10) });
  go(STILL, 1);
  door.position.x = 30;
  go(STILL, 1);
  expect([...ids(20), ...ids(30)]).toEqual([undefined, undefined, door.id, door.id]);
  server.despawn(door);
  go(STILL, 1);
  expect(ids(30)).toEqual([undefined, undefined]);
});

test("a collider of the game's own can be moved and removed", async () => {
  const { physics, walker } = await stage();
  const collider = physics.addCollider([box(1, 1, 1, at(0, 2, 0))], { position: at(20, 0, 10) }, walker);
  collider.move({ position: at(30, 0, 10) });
  expect(physics.castRay(at(30, 9, 10), DOWN, 20).entity).toBe(walker);
  collider.remove();
  expect(physics.castRay(at(30, 9, 10), DOWN, 20).entity).toBeUndefined();
  expect(() => collider.move({ position: at(0, 0, 0) })).toThrow(/has been removed/);
});

test("bad shapes are refused before they reach Rapier, and closed physics says so", async () => {
  const { physics, server } = await stage();
  const add = (shape) => () => physics.addCollider(shape, { position: at(0, 0, 0) });
  expect(add({ box: at(300, 1, 1) })).toThrow("box.x: 300 is not a number from 0.001 to 256");
  expect(add([])).toThrow(/at least one/);
  expect(add({ mesh: { vertices: [0, 0, 0], indices: [0, 1, 2] } })).toThrow(/mesh.indices/);
  expect(() => physics.addTerrain({ heightAt: hills, cellMetres: 5 })).toThrow(/must divide/);
  server.spawn(Crate, { position: at(20, 1, 10) });
  server.close();
  expect(() => physics.castRay(at(0, 1, 0), DOWN, 5)).toThrow(/has been closed/);
});

test("a client's queries find every collider, however others have come and gone", async () => {
  const { client } = await stage();
  const { physics } = await build(client);
  const random = new Random(1);
  const live = [];
  for (let turn = 0; turn < 400; turn++) {
    const position = at((turn % 20) * 10, 50, Math.floor(turn / 20) * 10);
    live.push({ position, collider: physics.addCollider({ box: at(4, 1, 4) }, { position }) });
    while (live.length > 20 && random.chance(0.6))
      live.splice(Math.floor(random.next() * live.length), 1)[0].collider.remove();
    for (const { position } of live) expect(physics.castRay({ ...position, y: 60 }, DOWN, 20)).toBeDefined();
  }
});

test("changing colliders and asking in every tick disturbs neither a stack nor a platform's load", async () => {
  const lift = { shape: { box: at(6, 1, 6) }, poseAt: (time) => ({ position: at(20 + time, 3, 30) }) };
  const { server, go, physics } = await stage({ platforms: [lift] });
  const stack = [0.5, 1.5, 2.5, 3.5].map((y) => server.spawn(Crate, { position: at(20, y, 10) }));
  const load = server.spawn(Crate, { position: at(21.5, 4, 30) });
  const mover = physics.addCollider({ box: at(1, 1, 1) }, { position: at(0, 9, 0) });
  go(STILL, 10, () => {
    mover.move({ position: at(server.time, 9, 0) });
    physics.castRay(at(0, 9, 0), DOWN, 1);
  });
  expect({ ...stack[3].position }).toEqual(at(...[20, 3.5, 10].map((n) => expect.closeTo(n, 1))));
  expect(load.position.x).toBeCloseTo(31.5, 0);
  expect(physics.counts.awake).toBe(1);
});

test("however often colliders change and are asked about within a tick, a body falls and sleeps as it would have", async () => {
  async function drop(changes) {
    const { server, go, physics } = await stage();
    const crate = server.spawn(Crate, { position: at(20, 4, 10) });
    const mover = physics.addCollider({ box: at(1, 1, 1) }, { position: at(0, 9, 0) });
    const heights = [];
    go(STILL, 3, () => {
      for (let change = 0; change < changes; change++) {
        mover.move({ position: at(change, 9, 0) });
        physics.castRay(at(0, 9, 0), DOWN, 1);
      }
      heights.push(crate.position.y);
    });
    expect(physics.counts.awake).toBe(0);
    return heights;
  }
  expect(await drop(40)).toEqual((await drop(0)).map((y) => expect.closeTo(y, 2)));
});

test.each([{ sphere: { radius: 0.5 } }, { box: at(1, 1, 1) }, { capsule: { radius: 0.3, height: 1 } }])(
  "%j overlaps the terrain only when it touches it",
  async (solid) => {
    const { physics } = await stage();
    expect([0.45, 0.55].map((y) => physics.overlap({ ...solid, position: at(20, y, 20) }).isBlocked)).toEqual([
      true,
      false,
    ]);
  },
);

test("a server tells of each entity as it spawns and despawns, also of one that goes with its owner", async () => {
  const { server, walker } = await stage();
  const log = [];
  const first = server.spawn(Door);
  server.onSpawn(Door, (door) => log.push(["spawn", door.id]));
  server.onDespawn(Door, (door) => log.push(["despawn", door.id, door.alive]));
  const second = server.spawn(Door, {}, { owner: walker });
  server.despawn(walker);
  expect(log).toEqual([
    ["spawn", first.id],
    ["spawn", second.id],
    ["despawn", second.id, false],
  ]);
});
