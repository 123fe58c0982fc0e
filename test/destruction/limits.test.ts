import { expect, test } from "vitest";
import { cellGrid, checkGridSize, destructible, solidGrid } from "wildwire/destruction";
import { at, ball, box, ruins, sameCells } from "../support/ruins.ts";

const grid = solidGrid(box(2, 2, 0.3));
const Wall = destructible(grid);
const named = (count) => Array.from({ length: count }, (_, i) => `m${i}`);

test.each([
  ["cells a side", 2048, 2049, (x) => checkGridSize({ size: at(x, 1, 1) })],
  ["cells in all", 32, 33, (z) => checkGridSize({ size: at(1024, 1024, z) })],
  ["materials", 256, 257, (count) => cellGrid({ size: at(1, 1, 1), materialNames: named(count) }, () => count - 1)],
  ["a small cell", 0.01, 0.0099, (cellMetres) => solidGrid(box(0.1, 0.1, 0.1), { cellMetres })],
  ["a large cell", 4, 4.01, (cellMetres) => solidGrid(box(9, 9, 9), { cellMetres })],
  ["low toughness", 1 / 64, 1 / 65, (value) => destructible(grid, { toughness: { default: value } })],
  ["high toughness", 10_000, 10_001, (value) => destructible(grid, { toughness: { default: value } })],
  ["small pieces", 4, 3, (pieceCells) => destructible(grid, { pieceCells })],
  ["large pieces", 32, 33, (pieceCells) => destructible(grid, { pieceCells })],
  ["small chunks", 4, 3, (chunkCells) => ruins({ Wall }, { solid: true, options: { chunkCells } })],
  ["large chunks", 32, 33, (chunkCells) => ruins({ Wall }, { solid: true, options: { chunkCells } })],
])("the limit on %s takes %f and refuses %f", async (_, allowed, refused, make) => {
  await make(allowed);
  await expect(async () => make(refused)).rejects.toThrow(RangeError);
});

test.each([
  ["radius", (metres) => ball(metres, at(0, 1, 0))],
  ["side", (metres) => box(metres, 1, 1, at(0, 1, 0))],
  ["length", (metres) => ({ from: at(0, 1, 0), to: at(metres, 1, 0), radius: 0.2 })],
])("a hit's %s can be 1,000 m, on the smallest cells, and no more", async (_, hit) => {
  const Fine = destructible(solidGrid(box(0.5, 2, 0.1), { cellMetres: 0.01 }), { anchors: "all" });
  const { server, destruction, join, run } = await ruins({ Fine });
  const fine = server.spawn(Fine);
  const player = await join();
  run(0.5);
  expect(() => destruction.damage(hit(1000.1))).toThrow(RangeError);
  expect(destruction.damage(hit(1000))).toHaveLength(1);
  run(0.2);
  expect(sameCells(player.cellsOf(fine), destruction.cellsOf(fine))).toBe(true);
  expect(player.destruction.counts.repairs).toBe(0);
});

test("a destructible can be hit 500 km from the origin, and stand no further", async () => {
  const { server, destruction } = await ruins({ Wall });
  for (let i = 0; i < 20; i++) server.spawn(Wall, { position: at(0, 0, 10 * i) });
  const far = server.spawn(Wall, { position: at(500_000, 0, -500_000) });
  expect(destruction.castRay(at(500_000, 1, 0), at(0, 0, -1), Infinity)?.entity).toBe(far);
  expect(destruction.damage(ball(0.3, at(500_000, 1, -500_000)))).toHaveLength(1);
  expect(() => server.spawn(Wall, { position: at(500_001, 0, 0) })).toThrow(RangeError);
});
