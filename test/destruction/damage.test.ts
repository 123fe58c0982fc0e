import fc from "fast-check";
import { expect, test } from "vitest";
import { geometry, t } from "wildwire";
import { cellGrid, destructible, solidGrid } from "wildwire/destruction";
import { aboutY, at, ball, box, forEachCell, ruins } from "../support/ruins.ts";

const Block = destructible(solidGrid(box(4, 2, 2)), { anchors: "all" });

test("primitives fill the cells whose centres they hold, and a cut leaves a doorway open", () => {
  const wall = solidGrid([box(4, 3, 0.3), box(1, 2, 1, at(0, 1, 0), { cut: true })]);
  expect(wall.size).toEqual(at(40, 30, 3));
  expect(wall.count).toBe((40 * 30 - 10 * 20) * 3);
  expect([wall.has(20, 5, 1), wall.has(20, 25, 1), wall.has(-1, 0, 0)]).toEqual([false, true, false]);
  expect(solidGrid({ sphere: { radius: 2 } }).count / 1000).toBeCloseTo((4 / 3) * Math.PI * 8, 0);
  expect(solidGrid({ capsule: { radius: 1, height: 4 } }).count / 1000).toBeCloseTo((4 / 3 + 2) * Math.PI, 0);
});

test("a primitive that is thinner than a cell still has a layer of them", () => {
  expect(solidGrid(box(2, 2, 0.01)).count).toBe(400);
  expect(solidGrid([box(2, 0.1, 2), box(2, 2, 0.01)]).count).toBe(400 + 380);
});

test("mistakes in a grid, a type or a hit are refused with their cause", async () => {
  expect(() => solidGrid(box(100, 100, 100))).toThrow(/1000 × 1000 × 1000 cells.*Set cellMetres to 0.34 or more/);
  expect(() => solidGrid([])).toThrow(/at least one solid/);
  expect(() => cellGrid({ size: at(2, 2, 2) }, () => 3)).toThrow(/material number: 3/);
  expect(() => destructible(cellGrid({ size: at(2, 2, 2) }, () => undefined))).toThrow(/no live cells/);
  expect(() => destructible(Block.grid, { toughness: { steel: 2 } })).toThrow(/no material "steel", only "default"/);
  expect(() => destructible(Block.grid, { fields: { position: t.position() } })).toThrow(/fields.position/);
  const { server, destruction } = await ruins({ Block });
  const block = server.spawn(Block);
  expect(() => destruction.damage(ball(Number.NaN, at(0, 0, 0)))).toThrow(/sphere.radius/);
  expect(() => destruction.damage(ball(1, at(0, Number.NaN, 0)))).toThrow(/position/);
  expect(() => destruction.damage(ball(1, at(0, 0, 0)), { strength: -1 })).toThrow(/strength/);
  expect(destruction.remainingOf(block)).toBe(1);
  server.despawn(block);
  expect(() => destruction.cellsOf(block)).toThrow(/must be alive/);
});

const metres = (min, max) => fc.integer({ min: min * 100, max: max * 100 }).map((cm) => cm / 100);
const points = fc.record({ x: metres(-2, 2), y: metres(0, 2), z: metres(-1, 1) });
const rotations = fc.tuple(metres(-1, 1), metres(-1, 1), metres(-1, 1), metres(0.1, 1)).map((parts) => {
  const [x, y, z, w] = parts.map((part) => part / Math.hypot(...parts));
  return { x, y, z, w };
});
const shapes = fc.oneof(
  fc.record({ sphere: fc.record({ radius: metres(0, 1) }), position: points }),
  fc.record({ from: points, to: points, radius: metres(0, 0.5) }),
  fc.record({
    box: fc.record({ x: metres(0, 3), y: metres(0, 1), z: metres(0, 1) }),
    position: points,
    rotation: rotations,
  }),
);

/** Negative inside. */
function depthOf(shape, point) {
  const { lengthOf, minus, nearestIn, turned } = geometry;
  if (shape.sphere) return lengthOf(minus(point, shape.position)) - shape.sphere.radius;
  if (shape.from) return lengthOf(minus(point, nearestIn({ ...shape, radius: 0 }, point))) - shape.radius;
  const local = turned(minus(point, shape.position), { ...shape.rotation, w: -shape.rotation.w });
  return Math.max(...["x", "y", "z"].map((axis) => Math.abs(local[axis]) - shape.box[axis] / 2));
}

test("spheres, capsules and boxes remove the cells inside them and no others, however the entity is turned", async () => {
  const { server, destruction } = await ruins({ Block });
  const property = fc.property(shapes, metres(0, 0.5), (shape, yaw) => {
    const block = server.spawn(Block, { position: at(0.3, 0, 0.1), rotation: aboutY(yaw) });
    const [damage] = destruction.damage(shape);
    const cells = destruction.cellsOf(block);
    let wrong = 0;
    forEachCell(cells.bounds, (x, y, z) => {
      const local = geometry.along(Block.grid.origin, at(x + 0.5, y + 0.5, z + 0.5), 0.1);
      const depth = depthOf(shape, geometry.along(block.position, geometry.turned(local, block.rotation), 1));
      if (Math.abs(depth) > 0.06 && depth > 0 !== cells.has(x, y, z)) wrong++;
    });
    expect([wrong, damage?.removedCells ?? 0]).toEqual([0, Block.grid.count - cells.count]);
    server.despawn(block);
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});

test("a hit reaches less far into tougher material, and not at all into what cannot be broken", async () => {
  const names = ["wood", "stone", "steel"];
  const grid = solidGrid(names.map((material, i) => box(2, 2, 2, at(2 * i, 0, 0), { material })));
  const Layers = destructible(grid, { toughness: { stone: 2, steel: Infinity }, anchors: "all" });
  const { server, destruction } = await ruins({ Layers });
  const layers = server.spawn(Layers);
  function removed(x, radius, strength) {
    const [damage] = destruction.damage(ball(radius, at(x, 0, 0)), { strength });
    destruction.restore(layers);
    return damage?.removedCells ?? 0;
  }
  expect(removed(2, 0.8, 1)).toBe(removed(0, 0.4, 1));
  expect(removed(2, 0.8, 2)).toBe(removed(0, 0.8, 1));
  expect(removed(0, 0.8, 100)).toBe(removed(0, 0.8, 1));
  expect([removed(4, 0.8, Infinity), removed(2, 0.8, 0.05), removed(0, 0.8, 0)]).toEqual([0, 0, 0]);
  expect(removed(1, 0.8, 1)).toBe((removed(0, 0.8, 1) + removed(0, 0.4, 1)) / 2);
  expect(destruction.castRay(at(2, 5, 0), at(0, -1, 0), 10).material).toBe("stone");
});

test("a thousand copies share one grid, and a hit gives cells of their own only to those that it damages", async () => {
  const { server, destruction } = await ruins({ Block });
  const blocks = Array.from({ length: 1000 }, (_, i) =>
    server.spawn(Block, { position: at(4 * (i % 40), 0, 10 * Math.floor(i / 40)) }),
  );
  const heard = [];
  destruction.onDamage(({ entity }) => heard.push(entity));
  const done = destruction.damage(ball(0.5, at(62, 1, 100)));
  const damaged = blocks.filter((block) => destruction.cellsOf(block) !== Block.grid);
  expect(damaged).toEqual([blocks[415], blocks[416]]);
  expect(new Set(done.map(({ entity }) => entity))).toEqual(new Set(damaged));
  expect(new Set(heard)).toEqual(new Set(damaged));
  expect(Block.grid.count).toBe(16_000);
  expect(destruction.damage(ball(0.9, at(62, 1, 100)), { only: blocks[415] })).toHaveLength(1);
  expect(destruction.castRay(at(60, 1, 500), at(0, 0, -1), Infinity).entity).toBe(blocks[975]);
  expect(destruction.castRay(at(-70, 1, 100), at(1, 0, 0), 69).entity).toBe(blocks[400]);
});

test("a ray stops at the face of the first live cell, and passes through a hole", async () => {
  const { server, destruction } = await ruins({ Block });
  const block = server.spawn(Block, { position: at(10, 0, 0), rotation: aboutY(Math.PI / 2) });
  const ray = (maxMetres = 20) => destruction.castRay(at(0, 1.05, 0.05), at(2, 0, 0), maxMetres);
  expect(ray().entity).toBe(block);
  expect(ray().metres).toBeCloseTo(9);
  expect(ray().normal.x).toBeCloseTo(-1);
  expect(ray(8.9)).toBeUndefined();
  destruction.damage(ball(0.5, ray().point));
  expect(ray().metres).toBeCloseTo(9.5);
  expect(destruction.overlap({ from: at(8, 1.05, 0), to: at(9, 1.05, 0), radius: 0.2 })).toEqual([]);
  expect(destruction.overlap({ from: at(8, 1.05, 1), to: at(8.9, 1.05, 1), radius: 0.2 })[0].point.x).toBeCloseTo(9);
  destruction.damage({
    capsule: { radius: 0.2, height: 4 },
    position: at(10, 1, 0),
    rotation: { x: 0, y: 0, z: 1, w: 1 },
  });
  expect(ray()).toBeUndefined();
  expect(destruction.castRay(at(10, 0.3, 0), at(0, 1, 0), 1)).toMatchObject({ metres: 0, normal: at(0, 0, 0) });
});
