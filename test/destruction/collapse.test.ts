import fc from "fast-check";
import { expect, test } from "vitest";
import { geometry } from "wildwire";
import { Debris, destructible, solidGrid } from "wildwire/destruction";
import { at, ball, box, forEachCell, ruins, SIDES, sameCells } from "../support/ruins.ts";

const Tower = destructible(solidGrid([box(3, 9, 3), box(2.2, 9, 2.2, undefined, { cut: true })]));
const Gallows = destructible(solidGrid([box(0.2, 3, 0.2), box(2, 0.2, 0.2, at(0.9, 2.9, 0))]));
const slice = (y) => box(20, 0.4, 20, at(0, y, 0));

function countAnchored(cells) {
  const { size } = cells;
  const seen = new Set();
  const next = [];
  function reach(x, y, z) {
    const key = (y * size.z + z) * size.x + x;
    if (cells.has(x, y, z) && !seen.has(key) && seen.add(key)) next.push(at(x, y, z));
  }
  forEachCell({ min: at(0, 0, 0), max: { ...size, y: 1 } }, reach);
  for (const { x, y, z } of next) for (const side of SIDES) reach(x + side.x, y + side.y, z + side.z);
  return seen.size;
}

test("after any hits, exactly the cells that still reach an anchor are left, even if searches span many ticks", async () => {
  const grid = solidGrid([box(7, 2, 0.8), box(6, 1.4, 1, at(0, 0.7, 0), { cut: true })]);
  const types = { Arch: destructible(grid, { pieceCells: 12 }), Fixed: destructible(grid, { anchors: "all" }) };
  const { server, destruction, run } = await ruins(types, { options: { searchWordsPerTick: 150 } });
  const metres = (min, max) => fc.integer({ min: min * 10, max: max * 10 }).map((dm) => dm / 10);
  const points = fc.record({ x: metres(-3.5, 3.5), y: metres(0, 2), z: metres(-0.3, 0.3) });
  let fallen = 0;
  const property = fc.property(
    fc.array(fc.tuple(metres(0.2, 0.8), points, fc.nat(3)), { minLength: 3, maxLength: 14 }),
    (hits) => {
      const [arch, fixed] = [server.spawn(types.Arch), server.spawn(types.Fixed)];
      for (const [radius, position, ticks] of hits) {
        destruction.damage(ball(radius, position));
        run(ticks / 30);
      }
      while (!destruction.isSettled) run(0.1);
      const left = destruction.cellsOf(arch);
      expect([left.count, countAnchored(left)]).toEqual(Array(2).fill(countAnchored(destruction.cellsOf(fixed))));
      if (left.count < destruction.cellsOf(fixed).count) fallen++;
      for (const entity of [arch, fixed]) server.despawn(entity);
    },
  );
  fc.assert(property, { seed: 4, numRuns: 60 });
  expect(fallen).toBeGreaterThan(10);
});

test("a tower stands on one corner, and falls as bodies once that is shot away", async () => {
  const { server, destruction, join, run } = await ruins(
    { Tower },
    { solid: true, network: { roundTripMs: 100, loss: 0.05 } },
  );
  const tower = server.spawn(Tower);
  const player = await join();
  run(2);
  destruction.damage(box(4, 1, 4, at(0.8, 1, 0)));
  run(1);
  expect([server.count(Debris), destruction.remainingOf(tower) > 0.85]).toEqual([0, true]);
  const broken = [];
  destruction.onBreak(({ cells, piece }) => broken.push({ cells, piece, startY: piece.position.y }));
  destruction.damage(box(4, 1, 4, at(0, 1, 0)));
  run(3);
  const late = await join();
  run(3);
  expect(destruction.remainingOf(tower)).toBeCloseTo(0.5 / 9);
  expect(broken).toHaveLength(3);
  for (const { cells, piece, startY } of broken) {
    expect(piece.position.y).toBeLessThan(startY - 0.8);
    expect(piece.position.y).toBeGreaterThan(0.5);
    expect(Math.hypot(piece.position.x, piece.position.z)).toBeLessThan(12);
    for (const { shown, physics } of [player, late]) {
      const sight = shown("piece").find(({ entity }) => entity.id === piece.id);
      expect([sight.type, sight.cells.bounds, sameCells(sight.cells, cells)]).toEqual([Tower, cells.bounds, true]);
      expect(physics.overlap(ball(2, piece.position)).entities).toContain(sight.entity);
    }
  }
  run(5);
  expect([server.count(Debris), player.shown("piece").length]).toEqual([0, 0]);
});

test("a piece is first drawn exactly where it stood, in the frame in which it leaves its source", async () => {
  const { server, destruction, join, run } = await ruins({ Tower }, { solid: true, network: { roundTripMs: 100 } });
  server.spawn(Tower, { position: at(3, 0, 1) });
  const player = await join();
  run(2);
  const poses = [];
  player.destruction.watch({ add: (sight) => sight.role === "piece" && poses.push(sight.pose().position) });
  destruction.damage(slice(1));
  run(1, () => {
    const drawn = [...player.shown("standing"), ...player.shown("piece")].reduce(
      (sum, { cells }) => sum + cells.count,
      0,
    );
    expect([90, 86]).toContain(drawn / (30 * 30 - 22 * 22));
  });
  expect(poses).toHaveLength(3);
  for (const { x, y, z } of poses) expect(Math.hypot(x - 3, y, z - 1)).toBeLessThan(0.05);
});

test("a small piece is decoration on each client: it falls, lands and goes", async () => {
  const { server, destruction, join, run } = await ruins({ Gallows }, { solid: true });
  server.spawn(Gallows);
  const player = await join();
  run(1);
  destruction.damage(ball(0.25, at(1, 2.9, 0)));
  run(2);
  const [crumb] = player.shown("crumb");
  expect([server.count(Debris), crumb.cells.count]).toEqual([0, 28]);
  const { position, rotation } = crumb.pose();
  expect(geometry.along(position, geometry.turned(at(1.55, 2.9, 0), rotation), 1).y).toBeCloseTo(0.1, 1);
  run(1);
  expect(player.shown("crumb")).toEqual([]);
});

test("breaks, pieces and crumbs stay within their budgets and caps, and two collapses take turns", async () => {
  const Pile = destructible(Tower.grid, { pieceCells: 10 });
  const options = { breaksPerTick: 3, maxPieces: 6, maxCrumbs: 10, minPieceVolume: 0.5 };
  const { server, destruction, join, run } = await ruins({ Pile }, { solid: true, options });
  const piles = [0, 6].map((x) => server.spawn(Pile, { position: at(x, 0, 0) }));
  const player = await join();
  run(1);
  const order = [];
  destruction.onBreak(({ entity }) => order.push(piles.indexOf(entity)));
  destruction.damage(slice(0.5));
  let [before, mostPieces, mostCrumbs] = [0, 0, 0];
  run(6, () => {
    expect(order.length - before).toBeLessThanOrEqual(3);
    before = order.length;
    mostPieces = Math.max(mostPieces, server.count(Debris));
    mostCrumbs = Math.max(mostCrumbs, player.shown("crumb").length);
  });
  expect([mostPieces, mostCrumbs, order.length]).toEqual([6, 10, 2 * 8 * 10 - 16]);
  expect(order.slice(0, 20).filter((pile) => pile === 1).length).toBeGreaterThan(7);
  for (const pile of piles) expect(sameCells(player.cellsOf(pile), destruction.cellsOf(pile))).toBe(true);
});

test("a hit that cuts nothing off searches only near itself, and no tick searches past its budget", async () => {
  const Block = destructible(solidGrid(box(10, 10, 10)));
  const { server, destruction, run } = await ruins({ Block }, { options: { searchWordsPerTick: 2000 } });
  const block = server.spawn(Block);
  destruction.damage(ball(0.3, at(0, 5, 5)));
  run(1);
  expect(destruction.counts.searchedWords).toBeLessThan(Block.grid.words.length / 50);
  destruction.damage(slice(1));
  let before = destruction.counts.searchedWords;
  run(3, () => {
    expect(destruction.counts.searchedWords - before).toBeLessThanOrEqual(2000);
    before = destruction.counts.searchedWords;
  });
  expect(destruction.remainingOf(block)).toBeCloseTo(0.08);
});

test("anchors can be anywhere, and a part that never had one is held by its lowest cells", async () => {
  const grid = solidGrid([box(0.4, 4, 0.4), box(0.4, 2, 0.4, at(2, 2, 0))]);
  const Hanging = destructible(grid, { anchors: ({ y }) => y > 3.8 });
  const { server, destruction, run } = await ruins({ Hanging });
  const hanging = server.spawn(Hanging);
  destruction.damage(slice(2));
  run(0.5);
  const has = (x, y) => destruction.cellsOf(hanging).has(x, y, 1);
  expect([has(1, 5), has(1, 30), has(21, 12), has(21, 28)]).toEqual([false, true, true, false]);
});

test("restoring or despawning in the middle of a collapse ends it", async () => {
  const { server, destruction, join, run } = await ruins(
    { Tower },
    { solid: true, options: { searchWordsPerTick: 500 } },
  );
  const [kept, gone] = [0, 6].map((x) => server.spawn(Tower, { position: at(x, 0, 0) }));
  const player = await join();
  run(1);
  for (const ticks of [2, 8]) {
    destruction.damage(slice(1));
    run(ticks / 30);
    destruction.restore(kept);
  }
  server.despawn(gone);
  run(4);
  expect([destruction.remainingOf(kept), server.count(Debris), player.cellsOf(kept)]).toEqual([1, 0, Tower.grid]);
  destruction.damage(slice(1));
  run(2);
  expect(destruction.remainingOf(kept)).toBeCloseTo(0.8 / 9);
});
