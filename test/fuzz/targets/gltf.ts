// Plain, Draco and meshopt files with damaged bytes, or with dishonest values in their JSON. None may harm the next read.

import assert from "node:assert/strict";
import { EXTMeshGPUInstancing, EXTMeshoptCompression, KHRDracoMeshCompression } from "@gltf-transform/extensions";
import { BoxGeometry, SphereGeometry } from "three";
import { Random } from "wildwire";
import { type Model, readGltf } from "wildwire/gltf";
import { documentOf, gltfWriter } from "../../support/gltf-files.ts";
import { mutate } from "../mutate.ts";

export const shortSeeds = 3;
export const reaches = ["plain", "Draco", "meshopt"].flatMap((kind) => [`${kind} read`, `${kind} refused`]);

const FILES_PER_SEED = 100;
const VALUES = [0, 1, 2, 3, 5, -1, 0.5, 255, 260, 5120, 5125, 65_536, 1e7, 2 ** 31, 1e300, "", "1", "MAT4", "INDICES"];
const ODD_VALUES = [undefined, null, true, [], [0, 0], {}, "__proto__", "QUATERNION", "data:;base64,AA"];

const io = await gltfWriter();

async function sample([kind, extension]) {
  const document = documentOf([
    { name: "wall", geometry: new BoxGeometry(4, 2, 1), material: "stone", translation: [1, 2, 3] },
    { name: "ball", geometry: new SphereGeometry(1, 12, 8), scale: [1, 2, 1] },
  ]);
  const root = document.getRoot();
  const [wall, ball] = root.listNodes();
  const places = document
    .createAccessor()
    .setType("VEC3")
    .setArray(new Float32Array(30).fill(4, 0, 2));
  const instances = document.createExtension(EXTMeshGPUInstancing).createInstancedMesh();
  places.setBuffer(root.listBuffers()[0]).setSparse(true);
  ball.setExtension("EXT_mesh_gpu_instancing", instances.setAttribute("TRANSLATION", places));
  wall.addChild(ball);
  if (extension) document.createExtension(extension).setRequired(true);
  const binary = await io.writeBinary(document);
  return { kind, binary, model: await readGltf(binary), ...(await io.writeJSON(document)) };
}

const samples = [];
for (const kind of [["plain"], ["Draco", KHRDracoMeshCompression], ["meshopt", EXTMeshoptCompression]])
  samples.push(await sample(kind));

const slotsOf = (value) =>
  Object(value) === value ? Object.keys(value).flatMap((key) => [[value, key], ...slotsOf(value[key])]) : [];

function readChanged({ binary, json, resources }, random) {
  if (random.chance(0.2)) return readGltf(mutate(binary, random), { name: "a.glb" });
  const [forged, isForged] = [structuredClone(json), random.chance(0.6)];
  const slots = slotsOf(forged);
  for (let goesOn = isForged; goesOn; goesOn = random.chance(0.3)) {
    const [holder, key] = random.pick(slots);
    holder[key] = random.pick(random.chance(0.7) ? VALUES : ODD_VALUES);
  }
  async function readBuffer(uri) {
    const bytes = new Uint8Array(resources[uri]);
    if (!isForged) bytes.set(mutate(bytes, random).subarray(0, bytes.length));
    return bytes;
  }
  return readGltf(new TextEncoder().encode(JSON.stringify(forged)), { name: "a.glb", readBuffer });
}

function checkSound({ nodes }) {
  for (const { name, mesh, matrices } of nodes) {
    assert.deepEqual([typeof name, typeof mesh.name, matrices.length % 16], ["string", "string", 0]);
    assert.ok(matrices.every(Number.isFinite));
    for (const { positions, indices } of mesh.primitives) {
      assert.deepEqual([positions.length % 3, indices.length % 3], [0, 0]);
      assert.ok(positions.every(Number.isFinite) && indices.every((index) => 3 * index < positions.length));
    }
  }
}

export async function run(seed, count) {
  const random = new Random(seed);
  const honest = samples[seed % samples.length];
  for (let i = 0; i < FILES_PER_SEED; i++) {
    let model: Model;
    try {
      model = await readChanged(honest, random);
    } catch (error) {
      assert.match(error.message, /^a\.glb: /);
      count(`${honest.kind} refused`);
      continue;
    }
    checkSound(model);
    count(`${honest.kind} read`);
  }
  assert.deepEqual(await readGltf(honest.binary), honest.model);
}
