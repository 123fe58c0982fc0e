import fc from "fast-check";
import { expect, test } from "vitest";
import { defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";

const SAMPLES = 150;
const TOLERANCE = 0.05;

// Whole numbers make parallel, touching and zero-length cases common.
const coordinate = fc.oneof(
  fc.integer({ min: -2, max: 2 }),
  fc.integer({ min: -200, max: 200 }).map((n) => n / 100),
);
const point = fc.record({ x: coordinate, y: coordinate, z: coordinate });
const capsule = fc.record({ from: point, to: point, radius: fc.integer({ min: 1, max: 15 }).map((n) => n / 10) });

const apart = (a, b) => Math.sqrt((a.x - b.x) ** 2 + (a.y - b.y) ** 2 + (a.z - b.z) ** 2);
const pointsOf = ({ from, to }) =>
  Array.from({ length: SAMPLES + 1 }, (_, i) => {
    const part = (name) => from[name] + ((to[name] - from[name]) * i) / SAMPLES;
    return { x: part("x"), y: part("y"), z: part("z") };
  });
const nearest = (points, to) => points.reduce((least, one) => Math.min(least, apart(one, to)), Infinity);

function rewoundWith(shape) {
  const Target = entity({ position: t.position() }, { hitShapes: { shape } });
  const net = simulate(defineGame({ entities: { Target } }));
  net.server.spawn(Target);
  const client = net.join({ at: [0, 0, 0] });
  net.step(10);
  return net.server.rewind(net.peerOf(client));
}

test("a ray enters a shape where walking along it does", () => {
  const property = fc.property(capsule, point, point, (shape, from, to) => {
    const length = apart(from, to);
    fc.pre(length > 0);
    const direction = { x: to.x - from.x, y: to.y - from.y, z: to.z - from.z };
    const [hit] = rewoundWith(shape).ray(from, direction, { maxDistance: length });
    const axis = pointsOf(shape);
    const inside = pointsOf({ from, to }).find((one) => nearest(axis, one) < shape.radius - 1e-9);
    if (inside !== undefined) expect(hit.distance).toBeLessThanOrEqual(apart(from, inside) + 1e-9);
    if (hit === undefined) return;
    expect(nearest(axis, hit.point)).toBeLessThan(shape.radius + TOLERANCE);
    expect(apart(from, hit.point)).toBeCloseTo(hit.distance, 9);
    expect(apart(hit.point, to)).toBeCloseTo(length - hit.distance, 9);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a capsule overlaps a shape when any two of their points are near enough", () => {
  const property = fc.property(capsule, capsule, (shape, query) => {
    const [hit] = rewoundWith(shape).capsule(query.from, query.to, query.radius);
    const [axis, queryAxis] = [pointsOf(shape), pointsOf(query)];
    const gap = Math.min(...queryAxis.map((one) => nearest(axis, one))) - shape.radius;
    if (Math.abs(gap - query.radius) > TOLERANCE) expect(hit !== undefined).toBe(gap < query.radius);
    if (hit === undefined) return;
    expect(nearest(axis, hit.point)).toBeLessThan(shape.radius + TOLERANCE);
    expect(nearest(queryAxis, hit.point)).toBeLessThan(Math.max(0, gap) + TOLERANCE);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
