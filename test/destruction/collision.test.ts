import fc from "fast-check";
import { expect, test } from "vitest";
import { control, drive, entity, predict, predicted, Random, t } from "wildwire";
import { destructible, solidGrid } from "wildwire/destruction";
import { aboutY, at, ball, box, flatGround, forEachCell, ruins, SIDES, Walker } from "../support/ruins.ts";

const Wall = destructible(solidGrid(box(6, 3, 0.3)));
const Block = destructible(solidGrid(box(9.6, 9.6, 9.6)), { anchors: "all" });
const Keep = destructible(
  solidGrid([box(4.3, 3.5, 3.7), box(1, 2, 5, at(0, 1, 0), { cut: true }), ball(1, at(1, 4, 0))]),
);

function faultsOf(cells, chunks) {
  const { size } = cells;
  const covers = new Uint8Array(size.x * size.y * size.z);
  const isExposed = (x, y, z) => SIDES.some((side) => !cells.has(x + side.x, y + side.y, z + side.z));
  const faults = { dead: 0, bare: 0, twice: 0, buriedBoxes: 0 };
  for (const each of chunks.flatMap(({ boxes }) => boxes)) {
    let hasExposed = false;
    forEachCell(each, (x, y, z) => {
      if (!cells.has(x, y, z)) faults.dead++;
      if (covers[(y * size.z + z) * size.x + x]++ > 0) faults.twice++;
      hasExposed ||= isExposed(x, y, z);
    });
    if (!hasExposed) faults.buriedBoxes++;
  }
  forEachCell(cells.bounds, (x, y, z) => {
    if (!covers[(y * size.z + z) * size.x + x] && cells.has(x, y, z) && isExposed(x, y, z)) faults.bare++;
  });
  return faults;
}

const NO_FAULTS = { dead: 0, bare: 0, twice: 0, buriedBoxes: 0 };
const metres = (min, max) => fc.integer({ min: min * 10, max: max * 10 }).map((dm) => dm / 10);
const points = fc.record({ x: metres(-2.5, 2.5), y: metres(0, 4), z: metres(-2, 2) });
const hits = fc.oneof(
  fc.record({ sphere: fc.record({ radius: metres(0.1, 1.2) }), position: points }),
  fc.record({ from: points, to: points, radius: metres(0.1, 0.4) }),
  fc.record({ box: fc.record({ x: metres(0.1, 5), y: metres(0.1, 1), z: metres(0.1, 5) }), position: points }),
);

test.each([5, 16, 32])(
  "after any hits, the boxes of %i-cell chunks cover every exposed live cell and no dead one",
  async (chunkCells) => {
    const { server, destruction, join, run } = await ruins(
      { Keep },
      { solid: true, options: { chunkCells, chunksPerFrame: 40, minPieceVolume: 100 } },
    );
    const player = await join();
    run(0.5);
    const property = fc.property(fc.array(fc.tuple(hits, fc.boolean()), { maxLength: 12 }), (script) => {
      const keep = server.spawn(Keep);
      for (const [hit, waits] of script) {
        destruction.damage(hit);
        if (waits) run(1 / 30);
      }
      do run(0.1);
      while (!destruction.isSettled || !player.destruction.isSettled);
      expect(faultsOf(destruction.cellsOf(keep), destruction.chunksOf(keep))).toEqual(NO_FAULTS);
      expect(faultsOf(destruction.cellsOf(keep), player.destruction.chunksOf(player.client.get(keep)))).toEqual(
        NO_FAULTS,
      );
      server.despawn(keep);
    });
    fc.assert(property, { seed: chunkCells, numRuns: 15 });
  },
);

async function standing(type, options = {}, values = {}) {
  const world = await ruins({ Type: type }, { solid: true, options });
  const thing = world.server.spawn(type, values);
  const player = await world.join({ at: [0, 0, 30] });
  world.run(1);
  const dirty = () =>
    world.destruction
      .chunksOf(thing)
      .filter(({ isDirty }) => isDirty)
      .map(({ range }) => range.min);
  return { ...world, thing, player, dirty };
}

/** Of a cell of the block. */
const middle = (x, y, z) => at(x / 10 - 4.75, y / 10 + 0.05, z / 10 - 4.75);

test("a hit dirties its own chunk, and a neighbour only if it exposes a cell there that has no box", async () => {
  const { destruction, dirty, run } = await standing(Block);
  destruction.damage(ball(0.05, middle(15, 8, 8)));
  expect(dirty()).toEqual([at(0, 0, 0)]);
  run(0.1);
  destruction.damage(ball(0.05, middle(40, 40, 40)));
  expect(dirty()).toEqual([at(32, 32, 32)]);
  run(0.1);
  destruction.damage(ball(0.05, middle(47, 40, 40)));
  expect(dirty()).toEqual([at(32, 32, 32), at(48, 32, 32)]);
});

test.each([1, 5])(
  "at most %i chunks are rebuilt in a tick, those beside a character first, and none starves",
  async (chunksPerFrame) => {
    const { server, physics, destruction, dirty, run } = await standing(Block, { chunksPerFrame });
    const character = physics.character();
    const walker = server.spawn(Walker, { position: at(5.3, 0, 4) });
    server.onTick((seconds) => character.move(walker, { x: 0, z: 0 }, seconds, server.time));
    run(0.1);
    for (let x = 8; x < 96; x += 16) for (let y = 88; y > 0; y -= 16) destruction.damage(ball(0.05, middle(x, y, 88)));
    expect(dirty()).toHaveLength(36);
    run(2 / 30);
    expect(dirty()).not.toContainEqual(at(80, 0, 80));
    expect(dirty()).toContainEqual(at(80, 80, 80));

    let rebuilt = destruction.counts.rebuiltChunks;
    run(2.5, (tick) => {
      expect(destruction.counts.rebuiltChunks - rebuilt).toBeLessThanOrEqual(chunksPerFrame);
      rebuilt = destruction.counts.rebuiltChunks;
      for (const x of [68, 84])
        for (const y of [2, 18])
          for (const z of [68, 84]) destruction.damage(ball(0.05, middle(x + (tick % 9), y + Math.floor(tick / 9), z)));
    });
    expect(dirty().filter(({ x, y }) => x < 64 || y > 16)).toEqual([]);
  },
);

test("an undamaged copy is one collider near a player and none elsewhere", async () => {
  const { server, net, physics, player, run } = await standing(Wall);
  const before = physics.counts.colliders;
  for (let i = 0; i < 1000; i++) server.spawn(Wall, { position: at(1000 + 10 * (i % 40), 0, 10 * Math.floor(i / 40)) });
  const near = server.spawn(Wall, { position: at(0, 0, 10) });
  run(0.1);
  expect(physics.counts.colliders).toBe(before + 1);
  server.despawn(near);
  expect(physics.counts.colliders).toBe(before);
  net.peerOf(player.client).viewFrom(at(1000, 0, 30));
  run(1);
  expect(physics.castRay(at(1000, 1, -5), at(0, 0, 1), 10).metres).toBeCloseTo(4.85);
  expect(physics.castRay(at(0, 1, -5), at(0, 0, 1), 10)).toBeUndefined();
});

test("physics that is made after destruction is reported, once", async () => {
  const { server, run } = await ruins({ Wall });
  await flatGround(server);
  expect(() => run(0.1)).toThrow(/before createPhysics/);
  run(0.1);
});

test("colliders follow their entity as it moves and turns, on both sides", async () => {
  const { thing, physics, destruction, player, run } = await standing(Wall);
  destruction.damage(ball(0.5, at(2, 1, 0)));
  run(0.2);
  thing.position = at(10, 0, 0);
  thing.rotation = aboutY(Math.PI / 2);
  run(0.2);
  for (const side of [physics, player.physics]) {
    expect(side.castRay(at(0, 1, 2), at(1, 0, 0), 20).metres).toBeCloseTo(9.85);
    expect(side.castRay(at(0, 1, 2), at(1, 0, 0), 20).entity.id).toBe(thing.id);
    expect(side.castRay(at(0, 1, -2), at(1, 0, 0), 20)).toBeUndefined();
  }
});

test("a character that arrives in an old tunnel is not pushed out while the colliders catch up", async () => {
  const { server, net, physics, destruction, join, run } = await ruins({ Block }, { solid: true });
  server.spawn(Block);
  const random = new Random(3);
  for (let i = 0; i < 300; i++) destruction.damage(ball(0.2, at(random.between(-5, 5), random.between(0, 9), -4)));
  destruction.damage(box(1.2, 2.2, 4, at(3.2, 8.1, 3.2)));
  const walker = server.spawn(Walker, { position: at(3.2, 7, 3.2) });
  const character = physics.character();
  server.onTick((seconds) => character.move(walker, { x: 0, z: 0 }, seconds, server.time));
  server.onJoin((peer) => {
    peer.viewTarget = walker;
  });
  net.run(1);
  await join({ at: undefined });
  run(2, () =>
    expect(Math.hypot(walker.position.x - 3.2, walker.position.y - 7, walker.position.z - 3.2)).toBeLessThan(0.05),
  );
  expect(walker.grounded).toBe(true);
});

test("a body wakes when the floor under it goes, and sleeps on through steady fire elsewhere", async () => {
  const Floor = destructible(solidGrid(box(12, 0.3, 4, at(0, 3, 0))), { anchors: "all" });
  const Crate = entity({ position: t.position(), rotation: t.quaternion() });
  const { server, physics, destruction, join, run } = await ruins(
    { Floor },
    { solid: true, more: [{ entities: { Crate } }] },
  );
  physics.addBodies(Crate, { shape: { box: at(0.5, 0.5, 0.5) } });
  server.spawn(Floor);
  await join();
  run(0.5);
  const crate = server.spawn(Crate, { position: at(-5, 3.5, 0) });
  run(4, (tick) => destruction.damage(ball(0.1, at(2 + (tick % 12) / 4, 3, Math.floor(tick / 12) / 4 - 1))));
  expect([physics.counts.awake, crate.position.y.toFixed(1)]).toEqual([0, "3.4"]);
  destruction.damage(ball(0.8, at(-5, 3, 0)));
  run(2);
  expect(crate.position.y).toBeLessThan(0.3);
});

const Runner = entity({ position: t.position(), velocity: t.vector().predictingOnly(), grounded: t.bool() });
const Run = control(Runner, { input: { go: t.bool() }, predicts: ["position", "velocity", "grounded"] });

async function running(types, start, platform) {
  const more = [{ entities: { Runner } }, predicted({ Run })];
  const world = await ruins(types, { solid: true, more, network: { roundTripMs: 120, jitterMs: 10, loss: 0.03 } });
  function stepOf(physics) {
    const character = physics.character();
    if (platform) physics.addPlatform(platform);
    return (state, { go }, seconds, { time }) => character.move(state, { x: 0, z: go ? -3 : 0 }, seconds, time);
  }
  const driver = drive(world.server, Run, stepOf(world.physics));
  const runner = world.server.spawn(Runner, { position: start });
  world.server.onJoin((peer) => {
    peer.viewTarget = runner;
    driver.give(peer, runner);
  });
  const player = await world.join({ at: undefined });
  const input = { go: false };
  const corrections = [];
  const prediction = predict(player.client, Run, {
    step: stepOf(player.physics),
    input: () => input,
    onCorrection: ({ distance }) => distance > 0.02 && corrections.push(distance),
  });
  return { ...world, runner, player, corrections, input, prediction };
}

test("a wall stops a predicted character on both sides, and lets it through once it has a hole", async () => {
  const { server, destruction, runner, corrections, input, prediction, run } = await running({ Wall }, at(0, 0, 3));
  server.spawn(Wall);
  run(3);
  corrections.length = 0;
  input.go = true;
  run(2);
  input.go = false;
  run(0.5);
  expect(runner.position.z).toBeCloseTo(0.52, 1);
  expect(prediction.state.position.z).toBeCloseTo(0.52, 1);
  destruction.damage({ from: at(0, 0.3, 0), to: at(0, 1.6, 0), radius: 0.7 });
  run(1);
  input.go = true;
  run(2);
  expect(runner.position.z).toBeLessThan(-4);
  expect(corrections).toEqual([]);
});

test.each(["x", "z"])("so does a wall on a platform that moves along %s", async (axis) => {
  const poseAt = (time) => ({ position: { ...at(0, 0.5, 0), [axis]: 2 * Math.sin(time) } });
  const Bulwark = destructible(Wall.grid, { poseAt });
  const platform = { shape: [box(14, 0.4, 16, at(0, -0.2, 0))], poseAt };
  const { server, destruction, runner, corrections, input, prediction, player, run } = await running(
    { Bulwark },
    at(0, 0.6, 4),
    platform,
  );
  const bulwark = server.spawn(Bulwark);
  const aboard = (part) => runner.position[part] - poseAt(server.time).position[part];
  run(3);
  corrections.length = 0;
  input.go = true;
  run(2);
  run(6, () => expect(Math.abs(aboard("z") - 0.52)).toBeLessThan(0.3));
  input.go = false;
  run(0.5);
  const [sight] = player.shown("standing");
  expect(sight.pose().position).toEqual(poseAt(prediction.time).position);
  destruction.damage(box(2, 2.2, 1, { ...poseAt(server.time).position, x: runner.position.x, y: 1.55 }));
  expect(destruction.remainingOf(bulwark)).toBeLessThan(0.8);
  run(1);
  input.go = true;
  run(1.5);
  expect(aboard("z")).toBeLessThan(-2);
  expect(corrections).toEqual([]);
});
