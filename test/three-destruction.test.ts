import { Box3, Mesh, MeshBasicMaterial, Raycaster, Scene, Vector3 } from "three";
import { expect, onTestFinished, test, vi } from "vitest";
import { bake, destructible } from "wildwire/destruction";
import { debugDestruction, mirrorDestructible, modelOf } from "wildwire/three";
import { disagreement, drawnTriangles } from "./support/agreement.ts";
import { box } from "./support/awkward-meshes.ts";
import { aboutY, at, ball, ruins } from "./support/ruins.ts";

const [outside, inside] = [new MeshBasicMaterial(), new MeshBasicMaterial()];
const model = new Mesh(box(4, 3, 0.4), outside);
const Wall = destructible(bake(modelOf(model)));

async function yard(options = {}) {
  const world = await ruins({ Wall }, { solid: true, options });
  async function watch() {
    const viewer = await world.join();
    const scene = new Scene();
    const looks = mirrorDestructible(viewer.destruction, Wall, scene, model, { inside });
    onTestFinished(() => looks.stop());
    const objectOf = (entity) => looks.objectOf(viewer.client.get(entity.id));
    const cast = (from, direction) => looks.raycast(new Raycaster(new Vector3(...from), new Vector3(...direction)));
    function settle(seconds = 0.5) {
      world.run(seconds);
      while (!looks.isSettled) viewer.client.frame();
    }
    settle(1);
    return { ...viewer, scene, looks, objectOf, cast, settle };
  }
  return { ...world, watch };
}

const geometriesOf = (object) =>
  object.getObjectsByProperty("isMesh", true).flatMap(({ geometry, layers }) => (layers.mask === 0 ? [] : [geometry]));

test("copies share the model's geometry until they are damaged, and again once they are restored", async () => {
  const { server, destruction, watch } = await yard();
  const [hit, spared] = [0, 10].map((x) => server.spawn(Wall, { position: at(x, 0, 0) }));
  const { objectOf, settle, cast } = await watch();
  destruction.damage(ball(0.6, at(0, 1.5, 0)));
  settle();
  const cut = geometriesOf(objectOf(hit));
  expect(cut).not.toContain(model.geometry);
  expect(geometriesOf(objectOf(spared))[0]).toBe(model.geometry);
  expect(cast([0, 1.5, 5], [0, 0, -1])).toBeUndefined();

  const disposed = cut.map((geometry) => vi.spyOn(geometry, "dispose"));
  destruction.restore(hit);
  settle();
  expect(geometriesOf(objectOf(hit)).map(({ id }) => id)).toEqual([model.geometry.id]);
  expect(disposed.map(({ mock }) => mock.calls.length)).toEqual([1, 1]);
});

test("a ray meets the drawn triangles of a wall that has moved and turned, as three.js's own does", async () => {
  const { server, destruction, watch } = await yard();
  const wall = server.spawn(Wall, { position: at(5, 0, 1), rotation: aboutY(Math.PI / 2) });
  const { cast, settle, scene } = await watch();
  destruction.damage(ball(0.3, at(5.2, 1.5, 1)));
  settle();
  const [beside, within] = [cast([9, 1.5, 2], [-1, 0, 0]), cast([9, 1.52, 1.03], [-1, 0, 0])];
  expect([beside.entity.id, beside.object.material, within.object.material]).toEqual([wall.id, outside, inside]);
  expect([beside.point.x, beside.worldNormal.x]).toEqual([expect.closeTo(5.2, 3), expect.closeTo(1, 3)]);
  expect(Math.abs(within.point.x - 4.9)).toBeLessThan(0.05);
  const [plain] = new Raycaster(new Vector3(9, 1.52, 1.03), new Vector3(-1, 0, 0)).intersectObject(scene);
  expect(plain.point).toEqual(within.point);
});

test("a late joiner never draws the wall whole", async () => {
  const { server, destruction, join, run } = await yard();
  server.spawn(Wall);
  destruction.damage(ball(0.6, at(0, 1.5, 0)));
  const late = await join();
  const looks = mirrorDestructible(late.destruction, Wall, new Scene(), model);
  const meets = (x) => looks.raycast(new Raycaster(new Vector3(x, 1.5, 5), new Vector3(0, 0, -1))) !== undefined;
  run(2, () => expect(meets(0)).toBe(false));
  expect(meets(1)).toBe(true);
  looks.stop();
});

test("what breaks off is drawn as its own part of the mesh, falls, and goes", async () => {
  const { server, destruction, watch } = await yard({ pieceSeconds: 4 });
  server.spawn(Wall);
  const { looks, shown, settle, scene } = await watch();
  destruction.damage({ box: at(5, 1, 1), position: at(0, 1.5, 0) });
  settle(2.5);
  expect(shown("piece").length).toBeGreaterThan(0);
  for (const { entity, cells } of shown("piece")) {
    const object = looks.objectOf(entity);
    expect(new Box3().setFromObject(object, true).min.y).toBeLessThan(1.2);
    const unmoved = object.children[0].clone();
    const triangles = drawnTriangles(unmoved, Wall.grid);
    const { drawnToCells, cellsToDrawn } = disagreement(triangles, cells);
    expect(Math.max(drawnToCells, cellsToDrawn)).toBeLessThanOrEqual(1);
    expect(new Set(triangles.map(({ mesh }) => mesh.material))).toEqual(new Set([outside, inside]));
  }
  settle(3);
  expect(scene.children.filter(({ visible }) => visible)).toHaveLength(1);
});

test("a part that falls stays in its place until it can be drawn falling", async () => {
  const { server, destruction, watch, net } = await yard();
  server.spawn(Wall);
  const { looks, shown, client, cast } = await watch();
  destruction.damage({ box: at(5, 1, 1), position: at(0, 1.5, 0) });
  net.run(0.5);
  expect(shown("piece").length).toBeGreaterThan(0);
  do {
    client.frame();
    const isGone = cast([1, 1.5, 5], [0, 0, -1])?.entity !== shown("standing")[0].entity;
    const isDrawn = shown("piece").every(({ entity }) => geometriesOf(looks.objectOf(entity)).length > 0);
    expect(isDrawn || !isGone).toBe(true);
  } while (!looks.isSettled);
});

test("crumbs are lumps of the inside material, in one draw call, that start where they broke off", async () => {
  const { server, destruction, watch, run } = await yard();
  server.spawn(Wall);
  const { scene, shown, looks, settle } = await watch();
  destruction.damage({ box: at(5, 0.6, 1), position: at(0, 2.5, 0) });
  for (const x of [-1.5, -0.5, 0.5, 1.5]) destruction.damage({ box: at(0.6, 1, 1), position: at(x, 3, 0) });
  for (let tick = 0; tick < 30 && shown("crumb").length === 0; tick++) run(1 / 30);
  const lumps = scene.getObjectsByProperty("isInstancedMesh", true);
  expect(lumps.map(({ count, material }) => [count, material])).toEqual([[shown("crumb").length, inside]]);
  expect(lumps[0].instanceMatrix.array[13]).toBeCloseTo(2.9, 0);
  settle(4);
  expect(lumps[0].visible).toBe(false);
  looks.stop();
  expect(scene.children).toEqual([]);
});

test("the debug view draws the boxes, and marks the chunks that a hit dirties", async () => {
  const { server, destruction, watch, run } = await yard();
  server.spawn(Wall);
  const viewer = await watch();
  const debug = debugDestruction(viewer.destruction, viewer.scene);
  const boxesIn = (name) => (debug.object.getObjectByName(name).geometry.attributes.position?.count ?? 0) / 24;
  run(0.1);
  expect([boxesIn("boxes"), boxesIn("dirty chunks")]).toEqual([1, 0]);
  destruction.damage(ball(0.3, at(-1.3, 0.7, 0)));
  run(0.4);
  expect(boxesIn("dirty chunks")).toBeGreaterThan(0);
  run(1);
  const [wall] = viewer.shown("standing");
  expect([boxesIn("boxes"), boxesIn("dirty chunks")]).toEqual([wall.chunks().flatMap(({ boxes }) => boxes).length, 0]);
  expect(boxesIn("boxes")).toBeGreaterThan(4);
  debug.object.visible = false;
  run(0.1);
  expect(debug.object.children).toEqual([]);
  debug.stop();
  expect(debug.object.parent).toBeNull();
});

test("where the worker cannot start, holes are cut between frames, with a warning", async () => {
  const workers = [];
  class SilentWorker {
    constructor() {
      workers.push(this);
    }
    postMessage() {}
    terminate() {}
  }
  vi.stubGlobal("Worker", SilentWorker);
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  onTestFinished(() => {
    vi.unstubAllGlobals();
    warn.mockRestore();
  });
  const { server, destruction, watch, run } = await yard();
  server.spawn(Wall);
  const { cast, settle, looks } = await watch();
  destruction.damage(ball(0.6, at(0, 1.5, 0)));
  run(0.5);
  expect(looks.isSettled).toBe(false);
  workers[0].onerror({});
  settle();
  expect(cast([0, 1.5, 5], [0, 0, -1])).toBeUndefined();
  expect(warn).toHaveBeenCalledOnce();
});
