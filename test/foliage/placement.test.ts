import { EXTMeshGPUInstancing } from "@gltf-transform/extensions";
import fc from "fast-check";
import { BoxGeometry, Euler, Matrix4, Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { createServer, defineGame, entity, geometry, t, tileGrid } from "wildwire";
import { createFoliageServer, foliage, plantEach, plantModel, scatter } from "wildwire/foliage";
import { readGltf } from "wildwire/gltf";
import { documentOf, gltfWriter } from "../support/gltf-files.ts";
import { at, defineGrove, grid, grove, kinds } from "./grove.ts";

const hills = (x, z) => x / 10 + z / 20;
const scattered = (options) => scatter({ seed: 7, kinds: { pine: 0.5, berry: 0.25 }, heightAt: hills, ...options });

function forestOf(placement, options) {
  const { Forest, game } = defineGrove({ placement, ...options });
  return createFoliageServer(createServer(game), Forest);
}
const listed = (forest, tile) => forest.standingIn(tile).map(({ kind, ...rest }) => ({ ...rest, kind: kind.name }));

test("a seed gives these very instances, on any machine and in any release", () => {
  const all = listed(forestOf(scattered()), grid.tile(-3, 2));
  expect([all.length, all[100]]).toMatchInlineSnapshot(`
    [
      181,
      {
        "id": 2228324,
        "kind": "pine",
        "position": {
          "x": -157.9384765625,
          "y": -7.2939453125,
          "z": 169.9921875,
        },
        "rotation": {
          "w": 0.3162643881169989,
          "x": 0,
          "y": -0.94867108989838,
          "z": 0,
        },
        "scale": {
          "x": 0.849652111530304,
          "y": 0.849652111530304,
          "z": 0.849652111530304,
        },
      },
    ]
  `);
});

test("a tile's checksum, which saves hold, is this very number in any release", () => {
  const { Forest, game } = defineGrove({ placement: scattered() });
  const server = createServer(game);
  const forest = createFoliageServer(server, Forest);
  forest.hit(forest.instance(0), Infinity);
  const checksums = server.mirroredSet(Forest.definitions.mirroredSets.FoliageChecksums, 0);
  expect([...checksums].map(([, checksum]) => checksum)).toEqual([2727228227]);
});

test("a scatter gives each kind its share, on the ground, and keeps neighbours apart", () => {
  const forest = forestOf(scattered());
  const all = [0, 1, 2, 3].flatMap((column) => forest.standingIn(grid.tile(column - 2, -1)));
  expect(all.filter(({ kind }) => kind.name === "pine").length / 1024).toBeCloseTo(0.5, 1);
  expect(all.filter(({ kind }) => kind.name === "berry").length / 1024).toBeCloseTo(0.25, 1);
  for (const { position, id } of all) {
    expect(position.y).toBeCloseTo(hills(position.x, position.z), 2);
    expect(forest.near(position, 0.4).map((each) => each.id)).toEqual([id]);
  }
});

test("reordering the kinds, or adding one that is not placed, moves nothing", () => {
  const others = { aspen: {}, ...Object.fromEntries(Object.entries(kinds).reverse()) };
  const reordered = forestOf(scattered({ kinds: { berry: 0.25, pine: 0.5 } }), { kinds: others });
  expect(listed(reordered, grid.tile(1, 1))).toEqual(listed(forestOf(scattered()), grid.tile(1, 1)));
});

test("tiles of any size hold the same instances, each once and in its own tile", () => {
  const countWith = (sizeMetres) => {
    const tiles = tileGrid({ sizeMetres, reachMetres: 100 });
    const forest = forestOf(scattered({ spacingMetres: 3.3 }), { grid: tiles });
    let count = 0;
    tiles.forEachNear(at(0, 0, 0), 200, (id, column, row) => {
      const instances = forest.standingIn(tiles.tile(column, row));
      expect(instances.filter(({ position }) => tiles.tileAt(position).id !== id)).toEqual([]);
      count += instances.length;
    });
    return count;
  };
  expect([countWith(17.3), countWith(200)]).toEqual([countWith(64), countWith(64)]);
});

test("rays and spheres find what a search of every instance finds", () => {
  const forest = forestOf(scattered({ heightAt: () => 0, kinds: { pine: 0.2, cliff: 0.1 } }));
  const all = [-2, -1, 0, 1].flatMap((x) => [-2, -1, 0, 1].flatMap((z) => forest.standingIn(grid.tile(x, z))));
  const capsule = ({ position, scale, kind: { collider } }) => ({
    from: position,
    to: { ...position, y: (collider.height - collider.radius) * scale.y },
    radius: collider.radius * scale.x,
  });
  const metres = fc.integer({ min: -600, max: 600 }).map((tenths) => tenths / 10);
  const property = fc.property(metres, metres, metres, (x, z, turn) => {
    const [from, direction] = [at(x, 1, z), at(Math.cos(turn), 0, Math.sin(turn))];
    const distances = all.map((each) => geometry.castRay(from, direction, 60, capsule(each))?.distance ?? 99);
    expect(forest.castRay(from, direction, 60)?.metres ?? 99).toBeCloseTo(Math.min(...distances), 6);
    const ball = { from, to: from, radius: 7 };
    const touched = all.filter((each) => geometry.overlap(ball, capsule(each))).map(({ id }) => id);
    expect(new Set(forest.overlap(ball).map(({ instance }) => instance.id))).toEqual(new Set(touched));
  });
  fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a glTF scene gives an instance for each repeated node and each GPU instance, under its parents", async () => {
  const box = new BoxGeometry();
  const turn = new Quaternion().setFromEuler(new Euler(0.3, 2.9, -0.2));
  const document = documentOf([
    { name: "Pine.001", geometry: box, translation: [1, 2, 3], rotation: turn.toArray(), scale: [1, 2, 0.5] },
    { name: "Pine.002", geometry: box, translation: [4, 0, 3], scale: [-1, 1, 1] },
    { name: "berry", geometry: new BoxGeometry() },
    { name: "House", geometry: new BoxGeometry() },
  ]);
  const [scene] = document.getRoot().listScenes();
  const nodes = scene.listChildren();
  const offsets = document
    .createAccessor()
    .setType("VEC3")
    .setArray(Float32Array.of(10, 0, 0, 20, 0, 1));
  const copies = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
  nodes[2].setExtension(
    "EXT_mesh_gpu_instancing",
    copies.setAttribute("TRANSLATION", offsets.setBuffer(document.getRoot().listBuffers()[0])),
  );
  const parent = document
    .createNode("Hill")
    .setTranslation([30, 5, 50])
    .setRotation([0, Math.SQRT1_2, 0, Math.SQRT1_2]);
  for (const node of nodes) parent.addChild(node);
  scene.addChild(parent.setScale([2, 2, 2]));

  const model = await readGltf(await (await gltfWriter()).writeBinary(document));
  const found = forestOf(plantModel(model)).standingIn(grid.tile(0, 0));
  const above = new Matrix4().fromArray(parent.getMatrix());
  const expected = [
    ["berry", new Matrix4().makeTranslation(10, 0, 0)],
    ["berry", new Matrix4().makeTranslation(20, 0, 1)],
    ["pine", new Matrix4().fromArray(nodes[1].getMatrix())],
    ["pine", new Matrix4().fromArray(nodes[0].getMatrix())],
  ];
  expect(found.map(({ kind }) => kind.name)).toEqual(expected.map(([name]) => name));
  for (const [i, { position, rotation, scale }] of found.entries()) {
    const matrix = new Matrix4().compose(
      new Vector3().copy(position),
      new Quaternion().copy(rotation),
      new Vector3().copy(scale),
    );
    expect(matrix.elements).toEqual(expected[i][1].premultiply(above).elements.map((part) => expect.closeTo(part, 3)));
  }
  expect(() => forestOf(plantModel(model), { kinds: { oak: {} } })).toThrow(
    'no node is of any kind. Its meshes are "Pine.001"',
  );
});

test("a client with another seed is refused in the handshake, with both seeds", () => {
  const { join } = grove({ defined: defineGrove({ placement: scattered() }), bare: true });
  const { client } = join(defineGrove({ placement: scattered({ seed: 8 }) }));
  expect(client.closeReason.code).toBe("mismatch");
  expect(client.closeReason.message).toMatch(
    /FoliagePlacement.*seed 7.* only on the server.*seed 8.* only on the client/,
  );
});

test("a client whose terrain differs in one far tile closes when it gets there, and never shows that tile", () => {
  const { join, move, play } = grove({ defined: defineGrove({ placement: scattered() }), bare: true });
  const dented = (x, z) => hills(x, z) - (x > 970 && x < 980 && z > 0 && z < 10 ? 0.01 : 0);
  const ann = join(defineGrove({ placement: scattered({ heightAt: dented }) }));
  expect(ann.client.connected).toBe(true);
  move(ann, at(1000, 0, 10));
  play(2);
  expect(ann.client.closeReason.code).toBe("mismatch");
  expect(ann.client.closeReason.message).toContain("the client's placement differs from the server's in tile 15, 0");
  expect(ann.view.standingIn(grid.tile(15, 0))).toEqual([]);
});

test("a last-bit difference in the game's own terrain function is no difference", () => {
  const wavy = (error) => scattered({ heightAt: (x, z) => (20 * Math.sin(x / 9) + Math.cos(z)) * (1 + error) });
  const { join } = grove({ defined: defineGrove({ placement: wavy(0) }), bare: true });
  const { client, view } = join(defineGrove({ placement: wavy(Number.EPSILON) }));
  expect([client.connected, view.shownTiles.length > 40]).toEqual([true, true]);
});

test.each([
  [{ kinds: { pine: { health: 5 } } }, "Foliage.kinds.pine: to be hit or gathered it needs a collider"],
  [{ kinds: { pine: { entity: entity({ position: t.position() }) } } }, "pine.entity: define it with foliageEntity()"],
  [{ kinds: { pine: { respawnSeconds: -1 } } }, "pine.respawnSeconds: -1 is not a number"],
  [{ placement: scatter({ kinds: { oak: 1 } }) }, '"oak" is not one of the kinds'],
  [{ placement: scatter({ kinds: { pine: 3, berry: 1 } }) }, "kinds.pine: 3 is not a number from 0 to 1"],
  [{ placement: scatter({ kinds: { pine: 1 }, spacingMetres: 0.1 }) }, "spacingMetres: 0.1 is not a number"],
  [{ placement: plantEach([{ kind: "pine", position: at(5000, 0, 0) }]) }, "the pine at 5000, 0 is outside the grid"],
  [{ placement: plantEach([{ kind: "pine", position: at(1, Number.NaN, 0) }]) }, "has a height of NaN"],
  [{ placement: plantEach([{ kind: "pine", position: at(1, 0, 0), scale: 0 }]) }, "has a scale that is 0"],
])("a mistake in a definition names its cause (%#)", (options, message) => {
  expect(() => defineGrove(options)).toThrow(message);
});

test("two foliages with different names run side by side", () => {
  const named = (name) =>
    foliage({ name, grid, kinds: { fern: kinds.berry }, placement: scatter({ kinds: { fern: 1 } }) });
  const [Upper, Lower] = [named("Upper"), named("Lower")];
  const server = createServer(defineGame(Upper.definitions, Lower.definitions));
  const [upper, lower] = [Upper, Lower].map((each) => createFoliageServer(server, each));
  upper.hit(upper.instance(0), 1);
  expect([upper.counts.felled, lower.counts.felled]).toEqual([1, 0]);
  expect(() => createFoliageServer(server, Upper)).toThrow("UpperEntity: a foliage of this server uses it already");
});
