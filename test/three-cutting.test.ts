import fc from "fast-check";
import { BufferAttribute, Mesh, MeshBasicMaterial, Raycaster, SphereGeometry, Vector3 } from "three";
import { expect, onTestFinished, test } from "vitest";
import { Random } from "wildwire";
import { bake } from "wildwire/destruction";
import { modelOf } from "wildwire/three";
import { disagreement, drawnTriangles } from "./support/agreement.ts";
import { AWKWARD, box, objectOf } from "./support/awkward-meshes.ts";
import { carving } from "./support/carving.ts";

const inside = new MeshBasicMaterial();

function drawn(model, options = { inside }, grid = bake(modelOf(model))) {
  const wall = carving(grid, model, options);
  onTestFinished(() => wall.mirror.stop());
  const triangles = () => {
    wall.settle();
    return drawnTriangles(wall.scene, grid);
  };
  const cast = (from, direction) => {
    wall.settle();
    return wall.mirror.raycast(new Raycaster(new Vector3(...from), new Vector3(...direction).normalize()));
  };
  return { ...wall, grid, triangles, cast };
}

/** Hits of every size, from a single cell up, anywhere on the mesh. */
function batter(wall, seed, hits) {
  const random = new Random(seed);
  const { origin, size, cellMetres } = wall.grid;
  while (hits > 0) {
    const cell = [size.x, size.y, size.z].map((cells) => Math.floor(random.next() * cells));
    if (!wall.grid.has(...cell)) continue;
    const centre = cell.map((at, axis) => origin["xyz"[axis]] + (at + 0.5) * cellMetres);
    wall.carve(centre, 0.05 + 0.6 * random.next() ** 3);
    hits--;
  }
}

const areaOf = (triangles) => triangles.reduce((sum, triangle) => sum + triangle.getArea(), 0);
const listed = (triangles) => triangles.map(({ a, b, c }) => [...a, ...b, ...c].join()).sort();

test.each(Object.keys(AWKWARD))("%s is drawn within one cell of what collides, and shows an inside", (name) => {
  const wall = drawn(objectOf(AWKWARD[name]));
  batter(wall, 1, 30);
  const triangles = wall.triangles();
  const { drawnToCells, cellsToDrawn } = disagreement(triangles, wall.sight.cells);
  expect(drawnToCells).toBeLessThanOrEqual(1);
  // Where a mesh lacks a face, nothing was ever drawn.
  if (!/no back|open-ended/.test(name)) expect(cellsToDrawn).toBeLessThanOrEqual(1);
  expect(areaOf(triangles.filter(({ mesh }) => mesh.material === inside))).toBeGreaterThan(100);
});

test("a closed mesh stays closed after any hits, and keeps the volume of its cells", () => {
  fc.assert(
    fc.property(fc.nat(), fc.boolean(), (seed, isRound) => {
      const wall = drawn(new Mesh(isRound ? new SphereGeometry(1, 12, 9) : box(2, 2, 0.7)));
      const volumeFrom = (apex) =>
        triangles.reduce(
          (sum, { a, b, c }) =>
            sum +
            a
              .clone()
              .sub(apex)
              .dot(b.clone().sub(a).cross(c.clone().sub(a))) /
              6,
          0,
        );
      batter(wall, seed, 12);
      const triangles = wall.triangles();
      // Only a closed surface encloses the same volume from wherever it is measured.
      const volume = volumeFrom(new Vector3());
      expect(volumeFrom(new Vector3(100, 170, -230))).toBeCloseTo(volume, 0);
      if (!isRound) expect(volume / wall.sight.cells.count).toBeCloseTo(1, 1);
    }),
    { seed: 5, numRuns: 8 },
  );
});

test("the holes depend on the cells alone, and not on the order of hits or on when they were drawn", () => {
  const model = objectOf(AWKWARD["overlapping and mirrored nodes"]);
  const [watched, joined] = [drawn(model), drawn(model)];
  for (let seed = 0; seed < 12; seed++) {
    batter(watched, seed, 1);
    watched.settle();
    batter(joined, 11 - seed, 1);
  }
  expect(listed(watched.triangles())).toEqual(listed(joined.triangles()));
});

test("a last layer of cells that the mesh barely enters is still drawn, since it still collides", () => {
  const wall = drawn(new Mesh(box(3, 3, 0.41)));
  wall.carve([0, 1.5, -19.8], 20);
  expect([3, 4].map((z) => wall.sight.cells.has(15, 15, z))).toEqual([false, true]);
  expect(disagreement(wall.triangles(), wall.sight.cells).cellsToDrawn).toBeLessThanOrEqual(1);
  expect(wall.cast([0, 1.5, -5], [0, 0, 1]).object.material).toBe(inside);
});

test("a cell that the mesh barely enters is still drawn once all around it have gone", () => {
  const wall = drawn(objectOf(AWKWARD["overlapping and mirrored nodes"]));
  const { origin, cellMetres } = wall.grid;
  const spared = [22, 30, 2];
  for (let near = 0; near < 125; near++) {
    const cell = spared.map((at, axis) => at - 2 + (Math.floor(near / 5 ** axis) % 5));
    if (near !== 62)
      wall.carve(
        cell.map((at, axis) => origin["xyz"[axis]] + (at + 0.5) * cellMetres),
        0.01,
      );
  }
  expect(wall.sight.cells.has(...spared)).toBe(true);
  expect(disagreement(wall.triangles(), wall.sight.cells).cellsToDrawn).toBeLessThanOrEqual(1);
});

test("a hole is round and smooth, not made of cells", () => {
  const wall = drawn(objectOf(AWKWARD["a closed wall"]));
  wall.carve([0, 1.5, 0], 0.8);
  for (let angle = 0; angle < 6.28; angle += 0.1) {
    const outwards = new Vector3(Math.cos(angle), Math.sin(angle), 0);
    const hit = wall.cast([0, 1.5, 0], outwards);
    expect(Math.abs(hit.distance - 0.8)).toBeLessThan(0.045);
    expect(hit.normal.normalize().dot(outwards)).toBeLessThan(-0.97);
    expect(hit.object.material).toBe(inside);
  }
});

test("beside a hole, the mesh keeps its place, material, normals, UVs and colours, also when mirrored", () => {
  const geometry = new SphereGeometry(1, 9, 7);
  geometry.setAttribute(
    "color",
    new BufferAttribute(
      Uint8Array.from(geometry.attributes.normal.array, (n) => 127 + 127 * n),
      3,
      true,
    ),
  );
  const model = new Mesh(geometry, new MeshBasicMaterial());
  model.scale.set(-1, 1, 1);
  model.castShadow = true;
  const wall = drawn(model);
  const look = () =>
    [0.41, 0.45, 0.6, -0.7].map((x) => {
      const { point, uv, worldNormal, object, face, barycoord } = wall.cast([x, 0.02, 5], [0, 0, -1]);
      const red = new Vector3(
        ...[face.a, face.b, face.c].map((vertex) => object.geometry.attributes.color.getX(vertex)),
      );
      expect([object.material, object.castShadow]).toEqual([model.material, true]);
      return [...point, ...uv, ...worldNormal, red.dot(barycoord)];
    });
  const before = look();
  wall.carve([0, 0, 1], 0.33);
  expect(wall.cast([0, 0, 5], [0, 0, -1]).object.material).toBe(inside);
  expect(look().flat()).toEqual(before.flat().map((value) => expect.closeTo(value, 4)));
});

test("each material can have an inside of its own", () => {
  const wall = drawn(objectOf(AWKWARD["overlapping and mirrored nodes"]), {
    inside: (name) => new MeshBasicMaterial({ name: `cut ${name}` }),
  });
  wall.carve([0.5, 0.6, 0.25], 0.25);
  wall.carve([-1.75, 0.6, 0.45], 0.2);
  expect([0.5, -1.75].map((x) => wall.cast([x, 0.6, 5], [0, 0, -1]).object.material.name)).toEqual([
    "cut stone",
    "cut wood",
  ]);
});

test("a hole in a hut of planes has a rim all round, and opens into the empty room", () => {
  const wall = drawn(objectOf(AWKWARD["a hut of planes"]));
  wall.carve([0.9, 1.1, 1.5], 0.75);
  for (let angle = 0; angle < 6.28; angle += 0.05)
    expect(wall.cast([0.9, 1.1, 1.505], [Math.cos(angle), Math.sin(angle), 0])?.object.material).toBe(inside);
  const cut = wall.triangles().filter(({ mesh }) => mesh.material === inside);
  expect(Math.min(...cut.map(({ a }) => a.z))).toBeGreaterThan(wall.grid.size.z - 0.2);
});

test("a hit on a large, battered mesh replaces only a little of its geometry", () => {
  const wall = drawn(new Mesh(box(30, 6, 0.5)));
  const geometries = () => {
    wall.settle();
    return wall.scene.getObjectsByProperty("isMesh", true).map(({ geometry }) => geometry);
  };
  const verticesIn = (list) => list.reduce((sum, { attributes }) => sum + attributes.position.count, 0);
  batter(wall, 1, 1000);
  const before = geometries();
  wall.carve([0, 3, 0], 0.2);
  const replaced = geometries().filter((geometry) => !before.includes(geometry));
  expect(replaced.length).toBeGreaterThan(0);
  expect(verticesIn(replaced)).toBeLessThan(verticesIn(before) / 3);
  expect(before.length).toBeLessThan(60);
});

test("one client's holes do not wait for another's frames", () => {
  const [idle, busy] = [0, 1].map(() => drawn(new Mesh(box(30, 6, 0.5))));
  batter(idle, 1, 300);
  idle.frame();
  busy.carve([0, 3, 0], 0.6);
  for (let frame = 0; frame < 1000; frame++) busy.frame();
  expect(busy.mirror.isSettled).toBe(true);
});

test("a model that was not scaled as its cells were is refused", () => {
  const model = new Mesh(box(400, 300, 40));
  const grid = bake(modelOf(model), { scale: 0.01 });
  expect(() => carving(grid, model)).toThrow(/Wall: its model spans \(-200, 0, -20\) to .*the scale and position/);
  model.scale.setScalar(0.01);
  expect(drawn(model, {}, grid).cast([0, 1, 5], [0, 0, -1]).distance).toBeCloseTo(4.8);
});
