export type { Model, ModelMesh, ModelNode, ModelPrimitive } from "./model.ts";
export type { GltfOptions } from "./read-gltf.ts";
export { readGltf } from "./read-gltf.ts";
