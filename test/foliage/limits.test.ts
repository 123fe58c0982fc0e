import { expect, test } from "vitest";
import { tileGrid } from "wildwire";
import { foliage, plantEach, scatter } from "wildwire/foliage";
import { at, defineGrove, EAST, grid, grove, kinds, on } from "./grove.ts";

const define = (options) => foliage({ grid, kinds, placement: plantEach([]), ...options });
const many = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const blade = (i) => ({ kind: "grass", position: at((i % 256) / 4, 0, Math.floor(i / 256) / 4) });

test.each([
  ["instances in a tile", 65_535, (count) => define({ placement: plantEach(many(count, blade)) })],
  ["kinds", 4096, (count) => define({ kinds: Object.fromEntries(many(count, (i) => [`k${i}`, {}])) })],
  ["a tile's side", 1024, (sizeMetres) => define({ grid: tileGrid({ sizeMetres }) })],
  ["the grid's reach", 1_000_000, (reachMetres) => define({ grid: tileGrid({ reachMetres }) })],
  ["viewMetres", 32 * 64, (viewMetres) => define({ viewMetres })],
  ["a query's length", 4096, (metres) => grove().forest.castRay(at(0, 9, 0), EAST, metres)],
  ["a query's radius", 4096, (metres) => grove().forest.near(at(0, 0, 0), metres)],
  ["a tool's targets", 16, (maxTargets) => grove({ tool: { damage: 1, maxTargets } })],
])("the limit on %s is %d", (_, limit, attempt) => {
  expect(() => attempt(limit)).not.toThrow();
  expect(() => attempt(limit + 1)).toThrow(RangeError);
});

test("a swing at 17 instances hits the first 16", () => {
  const defined = defineGrove({ placement: scatter({ kinds: { pine: 1 } }) });
  const { forest, join, play } = grove({ defined, bare: true, tool: { damage: 1, maxTargets: 16, reachMetres: 50 } });
  const { view } = join();
  view.hit(
    view
      .near(at(10, 0, 10), 30)
      .slice(0, 17)
      .map(on),
  );
  play(1);
  expect(forest.counts.entities).toBe(16);
});

test("a tick makes at most 32 tiles for peers", () => {
  const { forest, join, play } = grove({ bare: true });
  const counts = [0];
  join({ wait: 0 });
  play(1, () => forest.counts.tiles !== counts.at(-1) && counts.push(forest.counts.tiles));
  expect([counts[1], counts.length]).toEqual([32, 3]);
});
