import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  EXTMeshGPUInstancing,
  EXTMeshoptCompression,
  KHRDracoMeshCompression,
  KHRMeshQuantization,
} from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import fc from "fast-check";
import { Box3, BoxGeometry, Matrix4, Vector3 } from "three";
import { expect, test, vi } from "vitest";
import { readGltf } from "wildwire/gltf";
import { readGltfFile } from "wildwire/node";
import { documentOf, gltfWriter } from "./support/gltf-files.ts";

const io = await gltfWriter();
const wall = () => documentOf([{ name: "wall", geometry: new BoxGeometry(4, 2, 1), material: "stone" }]);
const text = (value) => new TextEncoder().encode(typeof value === "string" ? value : JSON.stringify(value));

function boundsOf(model) {
  const box = new Box3();
  for (const { mesh, matrices } of model.nodes) {
    for (let at = 0; at < matrices.length; at += 16) {
      const matrix = new Matrix4().fromArray(matrices, at);
      for (const { positions, indices } of mesh.primitives) {
        for (const index of indices)
          box.expandByPoint(new Vector3().fromArray(positions, 3 * index).applyMatrix4(matrix));
      }
    }
  }
  return [...box.min, ...box.max].map((value) => Math.round(value * 100) / 100 + 0);
}

/** Reads a document as a .gltf, after `change` has edited its JSON. */
async function readEdited(change, document = wall()) {
  const { json, resources } = await io.writeJSON(document);
  change(json);
  return readGltf(text(json), { name: "wall.gltf", readBuffer: async (uri) => resources[uri] });
}

test("a .glb gives its triangles, with the names of its nodes and materials", async () => {
  const model = await readGltf(await io.writeBinary(wall()));
  expect(model.nodes).toMatchObject([{ name: "wall", mesh: { primitives: [{ material: "stone" }] } }]);
  expect(model.nodes[0].mesh.primitives[0].indices).toHaveLength(36);
  expect(boundsOf(model)).toEqual([-2, -1, -0.5, 2, 1, 0.5]);
});

test("a .gltf is read with the .bin beside it, and the error names a .bin that is missing", async () => {
  const folder = await mkdtemp(join(tmpdir(), "wildwire #gltf "));
  const document = wall();
  document.getRoot().listBuffers()[0].setURI("old%20wall.bin");
  await io.write(join(folder, "wall.gltf"), document);
  expect(boundsOf(await readGltfFile(join(folder, "wall.gltf")))).toEqual([-2, -1, -0.5, 2, 1, 0.5]);
  await rm(join(folder, "old wall.bin"));
  await expect(readGltfFile(join(folder, "wall.gltf"))).rejects.toThrow(/wall.gltf: its data is in "old%20wall.bin"/);
  await rm(folder, { recursive: true });
});

test("a buffer that is not a plain file is refused unread", async () => {
  const folder = await mkdtemp(join(tmpdir(), "wildwire-gltf-"));
  const path = join(folder, "a.gltf");
  await writeFile(path, text({ asset: { version: "2.0" }, buffers: [{ uri: "./", byteLength: 4 }] }));
  await expect(readGltfFile(path)).rejects.toThrow("not a plain file");
  await rm(folder, { recursive: true });
});

test.each([
  ["Draco", KHRDracoMeshCompression],
  ["meshopt", EXTMeshoptCompression],
])("%s is decoded", async (_name, extension) => {
  const document = wall();
  document.createExtension(extension).setRequired(true);
  expect(boundsOf(await readGltf(await io.writeBinary(document)))).toEqual([-2, -1, -0.5, 2, 1, 0.5]);
});

test("meshopt is decoded under its ratified name too", async () => {
  const document = wall();
  document.createExtension(EXTMeshoptCompression).setRequired(true);
  const rename = (json) =>
    Object.assign(json, JSON.parse(JSON.stringify(json).replaceAll("EXT_meshopt", "KHR_meshopt")));
  expect(boundsOf(await readEdited(rename, document))).toEqual([-2, -1, -0.5, 2, 1, 0.5]);
});

test("quantised positions are scaled back", async () => {
  const document = wall();
  document.createExtension(KHRMeshQuantization).setRequired(true);
  const position = document.getRoot().listMeshes()[0].listPrimitives()[0].getAttribute("POSITION");
  position.setArray(Int16Array.from(position.getArray(), (value) => (value / 2) * 32767)).setNormalized(true);
  document.getRoot().listNodes()[0].setScale([2, 2, 2]);
  expect(boundsOf(await readGltf(await io.writeBinary(document)))).toEqual([-2, -1, -0.5, 2, 1, 0.5]);
});

test("transforms add up through parents and instances, and repeated nodes share their mesh", async () => {
  const geometry = new BoxGeometry(4, 2, 1);
  const document = documentOf([
    { name: "row", geometry, translation: [0, 10, 0], rotation: [0, Math.SQRT1_2, 0, Math.SQRT1_2] },
    { name: "copies", geometry, scale: [-1, 1, 1] },
  ]);
  const [row, copies] = document.getRoot().listNodes();
  row.addChild(copies);
  const places = document.createAccessor().setType("VEC3").setBuffer(document.getRoot().listBuffers()[0]);
  places.setArray(new Float32Array([10, 0, 0, 20, 0, 0]));
  const instances = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
  copies.setExtension("EXT_mesh_gpu_instancing", instances.setAttribute("TRANSLATION", places));
  const model = await readGltf(await io.writeBinary(document));
  expect(model.nodes[1].mesh).toBe(model.nodes[0].mesh);
  expect(model.nodes[1].parents).toEqual(["row"]);
  expect(boundsOf(model)).toEqual([-0.5, 9, -2, 0.5, 11, 22]);
});

test("strips and fans become triangles, and lines are left out", async () => {
  const inMode = async (mode) => {
    const model = await readEdited((json) => {
      Object.assign(json.meshes[0].primitives[0], { mode, indices: undefined });
    });
    return model.nodes[0].mesh.primitives.map(({ indices }) => [...indices.subarray(0, 6)]);
  };
  expect(await inMode(5)).toEqual([[0, 1, 2, 2, 1, 3]]);
  expect(await inMode(6)).toEqual([[0, 1, 2, 0, 2, 3]]);
  expect(await inMode(1)).toEqual([]);
});

test("missing textures and unknown material extensions do no harm", async () => {
  const model = await readEdited((json) => {
    json.images = [{ uri: "gone.ktx2" }];
    json.materials[0].pbrMetallicRoughness.baseColorTexture = { index: 7 };
    json.extensionsRequired = ["KHR_texture_basisu", "ACME_materials_fur"];
  });
  expect(model.nodes).toHaveLength(1);
});

test.each([
  ["", "it is empty"],
  ["version https://git-lfs.github.com/spec/v1\n", "git lfs pull"],
  ["<!DOCTYPE html><html>", "a web page"],
  ["Kaydara FBX Binary", "Export the model as glTF 2.0"],
  ['{"asset":{"version":"1.0"}}', "not glTF 2.0"],
  ['{"asset":', "it is damaged"],
])("the file %j is refused with its cause", async (content, message) => {
  await expect(readGltf(text(content))).rejects.toThrow(message);
});

test.each([
  ["a cycle", (json) => Object.assign(json.nodes[0], { children: [0] }), "its own ancestor"],
  ["a long accessor", (json) => Object.assign(json.accessors[0], { count: 1e6 }), "accessor 0 lies outside"],
  ["a long view", (json) => Object.assign(json.bufferViews[0], { byteLength: 1e6 }), "buffer view 0 lies outside"],
  ["a huge empty accessor", (json) => json.accessors.push({ count: 1e9, type: "VEC3", componentType: 5126 }), "1 GiB"],
  [
    "a sparse list past its view",
    (json) => {
      const [indices, values] = [{ bufferView: 0, byteOffset: 1e6, componentType: 5121 }, { bufferView: 0 }];
      json.accessors[0].sparse = { count: 1, indices, values };
    },
    "accessor 0 lies outside",
  ],
  [
    "one accessor that thousands of primitives name",
    (json) => {
      const POSITION = json.accessors.push({ count: 1e5, type: "VEC3", componentType: 5126 }) - 1;
      json.meshes[0].primitives = Array(1000).fill({ attributes: { POSITION } });
    },
    "1 GiB",
  ],
  ["a bad transform", (json) => Object.assign(json.nodes[0], { scale: [1, "x", 1] }), "not finite"],
  ["an unknown extension", (json) => Object.assign(json, { extensionsRequired: ["ACME_zip"] }), "ACME_zip"],
])("%s is refused, naming the file", async (_name, change, message) => {
  await expect(readEdited(change)).rejects.toThrow(new RegExp(`^wall.gltf: .*${message}`));
});

test.each([{ byteStride: 260 }, { mode: "ZIP" }, { filter: "QUATERNION" }, { count: 1 }])(
  "the meshopt setting %j never reaches the decoder",
  async (setting) => {
    const document = wall();
    document.createExtension(EXTMeshoptCompression).setRequired(true);
    const change = (json) => Object.assign(json.bufferViews[0].extensions.EXT_meshopt_compression, setting);
    await expect(readEdited(change, document)).rejects.toThrow("buffer view 0 has compression settings");
  },
);

test("a Draco decoder that has failed is not used again, since it is never freed", async () => {
  const document = wall();
  document.createExtension(KHRDracoMeshCompression).setRequired(true);
  await readEdited(() => {}, document);
  const made = vi.spyOn(draco, "createDecoderModule");
  await readEdited(() => {}, document);
  expect(made).toHaveBeenCalledTimes(0);
  await expect(
    readEdited((json) => Object.assign(json.bufferViews[0], { byteLength: 20 }), document),
  ).rejects.toThrow();
  await readEdited(() => {}, document);
  expect(made).toHaveBeenCalledTimes(1);
  made.mockRestore();
});

test("sparse positions are read from the start of their views, wherever their accessor starts", async () => {
  const data = new Float32Array([9, 9, 9, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0, 7]);
  const sparse = { count: 1, indices: { bufferView: 1, componentType: 5125 }, values: { bufferView: 2 } };
  const file = text({
    asset: { version: "2.0" },
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ attributes: { POSITION: 0 } }] }],
    accessors: [{ bufferView: 0, byteOffset: 12, componentType: 5126, count: 3, type: "VEC3", sparse }],
    bufferViews: [
      [0, 48],
      [48, 4],
      [52, 12],
    ].map(([byteOffset, byteLength]) => ({ buffer: 0, byteOffset, byteLength })),
    buffers: [{ uri: "a.bin", byteLength: 64 }],
  });
  const { nodes } = await readGltf(file, { readBuffer: async () => data.buffer });
  expect([...nodes[0].mesh.primitives[0].positions]).toEqual([0, 0, 7, 1, 0, 0, 0, 1, 0]);
});

test("nodes can be nested 256 deep, and no deeper", async () => {
  const nested = (depth) =>
    readEdited((json) => {
      json.nodes = Array.from({ length: depth }, (_, i) => (i + 1 < depth ? { children: [i + 1] } : { mesh: 0 }));
    });
  expect((await nested(256)).nodes[0].parents).toHaveLength(255);
  await expect(nested(257)).rejects.toThrow("more than 256 deep");
});

test("a file can unpack to 1 GiB, and no more", async () => {
  const wallBytes = (await io.writeJSON(wall())).json.buffers[0].byteLength;
  const unpacking = (bytes) =>
    readEdited((json) => json.accessors.push({ count: bytes - wallBytes, type: "SCALAR", componentType: 5121 }));
  expect((await unpacking(2 ** 30)).nodes).toHaveLength(1);
  await expect(unpacking(2 ** 30 + 1)).rejects.toThrow("more than 1 GiB");
});

test("a file can have 8,388,608 instances, and no more", async () => {
  const instancing = (count) =>
    readEdited((json) => {
      const TRANSLATION = json.accessors.push({ count, type: "VEC3", componentType: 5126 }) - 1;
      json.extensionsUsed = ["EXT_mesh_gpu_instancing"];
      json.nodes[0].extensions = { EXT_mesh_gpu_instancing: { attributes: { TRANSLATION } } };
    });
  expect((await instancing(2 ** 23)).nodes[0].matrices.length).toBe(16 * 2 ** 23);
  await expect(instancing(2 ** 23 + 1)).rejects.toThrow("more than 8388608 instances");
});

test("a .glb that is cut short anywhere is refused", async () => {
  const bytes = await io.writeBinary(wall());
  await fc.assert(
    fc.asyncProperty(fc.integer({ min: 12, max: bytes.length - 1 }), async (length) => {
      await expect(readGltf(bytes.subarray(0, length))).rejects.toThrow("cut short");
    }),
    { seed: 1, numRuns: 30 },
  );
});
