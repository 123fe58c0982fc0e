import { mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { BoxGeometry, InstancedMesh, Matrix4, Mesh, MeshBasicMaterial, PlaneGeometry, SphereGeometry } from "three";
import { describe, expect, onTestFinished, test } from "vitest";
import { bake, boxesOf, cellGrid, readGrid, writeGrid } from "wildwire/destruction";
import { readGltf } from "wildwire/gltf";
import { modelOf } from "wildwire/three";
import { AWKWARD, box, edited, objectOf, without } from "./support/awkward-meshes.ts";
import { wildwire } from "./support/cli.ts";
import { documentOf, gltfWriter } from "./support/gltf-files.ts";

const io = await gltfWriter();
const baked = (geometries, options) =>
  bake(modelOf(objectOf([geometries].flat().map((each) => (each.geometry ? each : { geometry: each })))), options);
const cellAt = ({ origin, cellMetres }, point) =>
  point.map((metres, axis) => Math.floor((metres - origin["xyz"[axis]]) / cellMetres));
const isSolid = (grid, ...point) => grid.has(...cellAt(grid, point));
const materialAt = (grid, ...point) => grid.materialNames[grid.materialAt(...cellAt(grid, point))];
const insideOut = (geometry) => edited(geometry, (triangle) => triangle.reverse());

/** The cells that can be reached from one, side to side, without leaving its kind or straying far from the grid. */
function reachable(grid, start) {
  const found = new Map([[start.join(), start]]);
  for (const cell of found.values()) {
    for (let way = 0; way < 6; way++) {
      const next = cell.with(way % 3, cell[way % 3] + (way < 3 ? 1 : -1));
      const isNear = next.every((at, axis) => at >= -1 && at <= grid.size["xyz"[axis]]);
      if (isNear && grid.has(...next) === grid.has(...start)) found.set(next.join(), next);
    }
  }
  return found;
}

describe("a mesh becomes cells", () => {
  test("a box fills exactly its cells, and collides as one box", () => {
    const grid = bake(modelOf(new BoxGeometry(4, 3, 0.3)));
    expect(grid).toMatchObject({ size: { x: 40, y: 30, z: 3 }, origin: { x: -2, y: -1.5, z: -0.15 }, count: 3600 });
    expect(boxesOf(grid)).toHaveLength(1);
  });

  test.each([
    ["no bottom", without(box(3, 3, 3), "bottom"), 27_000],
    ["no back or bottom", without(box(4, 3, 0.6), "back", "bottom"), 7200],
    ["no ends", without(box(1, 4, 1), "top", "bottom"), 4000],
    ["flipped and doubled faces", AWKWARD["a wall with flipped and doubled faces"], 7200],
    ["every face flipped", insideOut(box(4, 3, 0.6)), 7200],
    ["another box through it", [box(3, 3, 3), box(1, 1, 3)], 27_000],
    ["a loose plane inside it", [box(3, 3, 3), new PlaneGeometry(2.8, 2.8).translate(0, 1.5, 0)], 27_000],
    ["a mirrored transform", { geometry: without(box(3, 3, 3, 5), "bottom"), scale: [-1, 1, 1] }, 27_000],
  ])("a box with %s is solid", (_name, geometry, count) => {
    expect(baked(geometry).count).toBe(count);
  });

  test("a sphere holds every cell that it reaches into, and no other", () => {
    const grid = baked(new SphereGeometry(1, 48, 32));
    const reach = (cell) => Math.max(0, Math.abs(cell - 9.5) - 0.5) / 10;
    const wrong = [];
    cellGrid(grid, (x, y, z) => {
      const nearest = Math.hypot(reach(x), reach(y), reach(z));
      if (grid.has(x, y, z) ? nearest > 1 : nearest < 0.99) wrong.push([x, y, z]);
      return undefined;
    });
    expect(wrong).toEqual([]);
  });

  test("a thin plane at any angle is one piece with no gap in it", () => {
    const angle = fc.oneof(
      fc.integer({ min: 0, max: 7 }).map((eighths) => (eighths * Math.PI) / 4),
      fc.double({ min: 0, max: 6, noNaN: true }),
    );
    fc.assert(
      fc.property(angle, angle, (pitch, yaw) => {
        const plane = new PlaneGeometry(1.2, 1.2).rotateX(pitch).rotateY(yaw);
        const plain = baked(plane);
        const first = boxesOf(plain)[0].min;
        expect(reachable(plain, [first.x, first.y, first.z]).size).toBe(plain.count);
        const shell = baked(new BoxGeometry(1, 1, 1).rotateX(pitch).rotateY(yaw), { fill: "none" });
        expect(isSolid(shell, 0, 0, 0)).toBe(false);
        expect(reachable(shell, cellAt(shell, [0, 0, 0])).has("-1,-1,-1")).toBe(false);
      }),
      { seed: 3, numRuns: 25 },
    );
  });

  test("a plane along the boundary between cells is one cell thick", () => {
    const grid = baked([box(0.2, 1, 1, -1.1), new PlaneGeometry(2, 1).translate(0, 0.5, 0)]);
    expect(grid.count).toBe(200 + 200);
  });

  test("a doorway keeps its whole width, and the room behind it stays hollow", () => {
    const walls = [box(0.2, 3, 4, -2), box(0.2, 3, 4, 2), box(4, 3, 0.2, 0, 1.5, -2), box(4.2, 0.2, 4.2, 0, 3)];
    const grid = baked([
      ...walls,
      box(1.5, 3, 0.2, -1.25, 1.5, 2),
      box(1.5, 3, 0.2, 1.25, 1.5, 2),
      box(1, 1, 0.2, 0, 2.5, 2),
    ]);
    expect([-0.55, -0.45, 0.45, 0.55].map((x) => isSolid(grid, x, 1, 2))).toEqual([true, false, false, true]);
    expect([isSolid(grid, 0, 1.95, 2), isSolid(grid, 0, 2.05, 2), isSolid(grid, 1, 1, 0)]).toEqual([
      false,
      true,
      false,
    ]);
  });

  test.each([
    ["a sealed room with thick walls", [box(4, 3, 4), insideOut(box(3, 2, 3, 0, 1.5))]],
    ["a room whose planes face inwards", insideOut(box(4, 3, 4))],
    ["a yard with no roof", without(box(4, 3, 4), "top")],
    ["a hut of planes with a doorway", AWKWARD["a hut of planes"]],
  ])("%s stays hollow, and a crate in it stays solid", (_name, room) => {
    const grid = baked([room, box(0.6, 0.6, 0.6, 1, 0.8, 1)].flat());
    expect([isSolid(grid, -1, 1.5, 0.5), isSolid(grid, 1, 2, -1), isSolid(grid, 1, 0.8, 1)]).toEqual([
      false,
      false,
      true,
    ]);
  });

  test("a solid building stays solid behind one-sided panes", () => {
    const pane = (z) => new PlaneGeometry(1.5, 1.5).translate(0, 1.5, z);
    expect(isSolid(baked([box(4, 3, 4), pane(1.9)]), 0, 1.5, 0)).toBe(true);
  });

  test("fill overrules the guess either way", () => {
    expect(isSolid(baked(AWKWARD["a hut of planes"], { fill: "all" }), 1, 1, 0)).toBe(true);
    expect(baked(box(1, 1, 1), { fill: "none" }).count).toBe(1000 - 512);
  });

  test("cells take the material of what they are in", () => {
    const grid = baked(AWKWARD["overlapping and mirrored nodes"]);
    expect([materialAt(grid, 0.8, 0.5, 0), materialAt(grid, -1.85, 0.5, 0), materialAt(grid, 0, 1.5, 0.3)]).toEqual([
      "stone",
      "wood",
      "wood",
    ]);
  });

  test("instances, groups and hidden meshes count as three.js draws them", () => {
    const materials = ["a", "b", "c", "d", "e", "f"].map((name) => new MeshBasicMaterial({ name }));
    const crates = new InstancedMesh(box(1, 1, 1), materials, 2);
    crates.setMatrixAt(1, new Matrix4().makeTranslation(2, 0, 0));
    crates.add(Object.assign(new Mesh(box(9, 9, 9)), { visible: false }));
    expect(bake(modelOf(crates))).toMatchObject({ count: 2000, materialNames: ["a", "b", "c", "d", "e", "f"] });
  });

  test("a glTF file and the same three.js objects give the same cells, which are the same on every machine", async () => {
    const hashes = [];
    for (const parts of Object.values(AWKWARD)) {
      const fromFile = bake(await readGltf(await io.writeBinary(documentOf(parts))));
      expect(writeGrid(fromFile)).toEqual(writeGrid(baked(parts)));
      hashes.push(fromFile.hash);
    }
    expect(hashes).toMatchInlineSnapshot(`
      [
        -752222274,
        243371870,
        243371870,
        -1702096769,
        -1593431394,
        -3339541,
        330816845,
      ]
    `);
  });

  test("a named node can be left out, and a wrong name lists the right ones", () => {
    const parts = [
      { name: "wall", geometry: box(1, 1, 1) },
      { name: "door", geometry: box(1, 1, 1, 1) },
    ];
    expect(baked(parts, { skip: ["door"] }).count).toBe(1000);
    expect(() => baked(parts, { skip: ["Door"] })).toThrow(/no node called "Door".*"wall", "door"/);
  });

  test("progress rises to 1", () => {
    const shares = [];
    baked(box(1, 1, 1), { onProgress: (share) => shares.push(share) });
    expect(shares).toEqual(shares.toSorted());
    expect([shares[0] < 0.5, shares.at(-1)]).toEqual([true, 1]);
  });

  test.each([
    [
      "in centimetres",
      box(400, 300, 40),
      /measures 400 × 300 × 40 m. If it was modelled in centimetres, set scale to 0.01/,
    ],
    ["in kilometres", box(0.004, 0.003, 0.0004), /one cell. Raise scale/],
    ["with no triangles", [], /no triangles/],
    ["with a broken transform", { geometry: box(1, 1, 1), scale: [1, Number.NaN, 1] }, /not a finite number/],
    ["of countless large layers", Array(300).fill(box(30, 30, 30)), /its triangles span \d+ cells.*Raise cellMetres/],
  ])("a model %s is refused, with what to change", (_name, geometry, message) => {
    expect(() => baked(geometry)).toThrow(message);
  });
});

test.each([
  [256, 1, undefined],
  [257, 1, "257 materials"],
  // It passes the count of triangles, and so gets as far as that of materials.
  [512, 2 ** 13, "512 materials"],
  [1, 2 ** 22 + 1, "the limit is 4194304"],
])("a model of %i materials with %i triangles each is refused for: %s", (materials, triangles, message) => {
  const positions = Float32Array.of(0, 0, 0, 1, 0, 0, 0, 1, 0);
  const indices = new Uint32Array(3 * triangles).fill(1, 1, 2).fill(2, 2, 3);
  const primitives = Array.from({ length: materials }, (_, i) => ({ positions, indices, material: `m${i}` }));
  const matrices = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
  const baking = () => bake({ name: "m", nodes: [{ name: "", parents: [], mesh: { primitives }, matrices }] });
  if (message) expect(baking).toThrow(message);
  else expect(baking().materialNames).toHaveLength(256);
});

test("a model's triangles can span 134,217,728 cells, and no more", () => {
  // Each sliver's bounds are 1,024 cells square.
  const positions = Float32Array.of(0, 0, 0, 1024, 1024, 0, 1023, 1024, 0, 1, 1, 0, 0, 1, 0);
  const matrices = Float64Array.of(1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1);
  const slivers = Array.from({ length: 128 }, () => [0, 1, 2]).flat();
  const baking = (corners) => {
    const mesh = { primitives: [{ positions, indices: Uint32Array.from(corners) }] };
    return bake({ name: "m", nodes: [{ name: "", parents: [], mesh, matrices }] }, { cellMetres: 1 });
  };
  expect(baking(slivers).has(512, 512, 0)).toBe(true);
  expect(() => baking([...slivers, 0, 3, 4])).toThrow("span 134217729 cells");
});

describe("a baked file", () => {
  const bytes = writeGrid(baked(AWKWARD["overlapping and mirrored nodes"]));

  test("gives back any grid", () => {
    const side = fc.integer({ min: 1, max: 70 });
    fc.assert(
      fc.property(
        side,
        fc.array(fc.option(fc.nat(199), { nil: undefined }), { minLength: 1 }),
        side,
        (x, pattern, run) => {
          const materialNames = Array.from({ length: 200 }, (_, i) => `é${i}`);
          const layout = { size: { x, y: 3, z: 4 }, cellMetres: 0.25, origin: { x: -1.1, y: 0, z: 3 }, materialNames };
          let cell = 0;
          const grid = cellGrid(layout, () => pattern[Math.floor(cell++ / run) % pattern.length]);
          expect(readGrid(writeGrid(grid).buffer)).toEqual(grid);
        },
      ),
      { seed: 1, numRuns: 40 },
    );
  });

  test("is refused with any bit changed, or cut short anywhere", () => {
    fc.assert(
      fc.property(fc.nat(bytes.length - 1), fc.nat(7), (at, bit) => {
        expect(() => readGrid(bytes.with(at, bytes[at] ^ (1 << bit)), "wall.cells")).toThrow(/^wall.cells: it /);
        expect(() => readGrid(bytes.subarray(0, at), "wall.cells")).toThrow(/^wall.cells: it /);
      }),
      { seed: 1, numRuns: 300 },
    );
  });

  test.each([
    ["a later format", (view) => view.setUint16(4, 2, true), "it has format 2"],
    ["a huge size", (view) => view.setUint16(6, 60_000, true), "past the limit"],
    ["too few cells", (view) => view.setUint16(8, 100, true), "do not fit"],
    ["too many cells", (view) => view.setUint16(8, 2, true), "do not fit"],
  ])("with %s is refused though its checksum is right", (_name, change, message) => {
    const forged = bytes.slice();
    const view = new DataView(forged.buffer);
    change(view);
    const hashed = forged.filter((_, at) => at < 48 || at >= 52);
    view.setUint32(
      48,
      hashed.reduce((hash, byte) => Math.imul(hash ^ byte, 0x01000193), 0x811c9dc5),
      true,
    );
    expect(() => readGrid(forged)).toThrow(message);
  });
});

describe("wildwire bake", () => {
  async function folderWith(parts) {
    const cwd = await mkdtemp(join(tmpdir(), "wildwire-bake-"));
    onTestFinished(() => rm(cwd, { recursive: true }));
    await writeFile(join(cwd, "wall.glb"), await io.writeBinary(documentOf(parts)));
    return cwd;
  }

  test("says which flag a model in centimetres needs, and then writes it with progress and a report", async () => {
    const cwd = await folderWith([{ geometry: box(400, 300, 40), material: "stone" }]);
    const refused = await wildwire(["bake", "wall.glb"], { cwd });
    expect(refused).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/wall.glb: .*set --scale to 0.01.*--cell-metres/),
    });
    expect(await readdir(cwd)).toEqual(["wall.glb"]);

    const { code, stdout, stderr } = await wildwire(["bake", "wall.glb", "--scale", "0.01"], { cwd });
    expect([code, stderr]).toEqual([0, expect.stringContaining("Baking wall.glb: 100%")]);
    expect(stdout).toMatch(/cells +4,800 solid, in a grid of 40 × 30 × 4 at 0.1 m\n +boxes +1\n +memory +1 kB/);
    expect(readGrid(await readFile(join(cwd, "wall.cells")))).toMatchObject({ count: 4800, materialNames: ["stone"] });
  });

  test("leaves out each node that --skip names, even one that looks like a number", async () => {
    const cwd = await folderWith(["wall", "door", "007"].map((name, x) => ({ name, geometry: box(1, 1, 1, x) })));
    const { stdout } = await wildwire(["bake", "wall.glb", "--skip", "door", "--skip=007"], { cwd });
    expect(stdout).toContain("1,000 solid");
  });

  test("never writes over a model", async () => {
    const cwd = await folderWith([{ geometry: box(1, 1, 1) }]);
    const refused = await wildwire(["bake", "wall.glb", "--out", "./wall.glb"], { cwd });
    expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("would replace a model") });
  });
});
