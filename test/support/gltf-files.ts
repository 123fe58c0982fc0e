import { Document, Logger, NodeIO } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import draco from "draco3dgltf";
import { MeshoptEncoder } from "meshoptimizer";

/** A glTF document with one node for each part: `{ name, geometry, material?, translation?, rotation?, scale? }`. */
export function documentOf(parts) {
  const document = new Document().setLogger(new Logger(Logger.Verbosity.SILENT));
  const buffer = document.createBuffer();
  const scene = document.createScene();
  const accessor = (type, array) => document.createAccessor().setType(type).setArray(array).setBuffer(buffer);
  const meshes = new Map();
  for (const { name = "", geometry, material, colour, translation, rotation, scale } of parts) {
    if (!meshes.has(geometry)) {
      const { position, normal, uv } = geometry.attributes;
      const primitive = document.createPrimitive().setAttribute("POSITION", accessor("VEC3", position.array));
      if (normal) primitive.setAttribute("NORMAL", accessor("VEC3", normal.array));
      if (uv) primitive.setAttribute("TEXCOORD_0", accessor("VEC2", uv.array));
      if (geometry.index) primitive.setIndices(accessor("SCALAR", geometry.index.array));
      if (material) {
        const made = document.createMaterial(material).setMetallicFactor(0).setDoubleSided(true);
        primitive.setMaterial(made.setBaseColorFactor(colour ?? [1, 1, 1, 1]));
      }
      meshes.set(geometry, document.createMesh(name).addPrimitive(primitive));
    }
    const node = document.createNode(name).setMesh(meshes.get(geometry));
    if (translation) node.setTranslation(translation);
    if (rotation) node.setRotation(rotation);
    if (scale) node.setScale(scale);
    scene.addChild(node);
  }
  return document;
}

export async function gltfWriter() {
  await MeshoptEncoder.ready;
  return new NodeIO().registerExtensions(ALL_EXTENSIONS).registerDependencies({
    "draco3d.encoder": await draco.createEncoderModule(),
    "meshopt.encoder": MeshoptEncoder,
  });
}
