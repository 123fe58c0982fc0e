import type { GLTF } from "@gltf-transform/core";
import { DRACO, MESHOPT } from "./peers.ts";

/** The same format under its ratified name, which the decoder reads and the glTF library does not know. */
const RATIFIED_MESHOPT = "KHR_meshopt_compression";
const UNDERSTOOD = [DRACO, MESHOPT, "EXT_mesh_gpu_instancing", "KHR_mesh_quantization"];
const NOT_SHAPE = /material|texture|light|anim|audio|xmp|metadata|mesh_features|visibility|technique/i;

function renameMeshopt(json: GLTF.IGLTF): void {
  const rename = (name: string): string => (name === RATIFIED_MESHOPT ? MESHOPT : name);
  json.extensionsUsed = json.extensionsUsed?.map(rename);
  json.extensionsRequired = json.extensionsRequired?.map(rename);
  for (const { extensions } of [...(json.buffers ?? []), ...(json.bufferViews ?? [])]) {
    if (extensions?.[RATIFIED_MESHOPT]) extensions[MESHOPT] = extensions[RATIFIED_MESHOPT];
  }
}

/** The file without what cannot change its shape, so that a fault there, such as a missing texture, does no harm. */
export function shapeOnly(json: GLTF.IGLTF): GLTF.IGLTF {
  renameMeshopt(json);
  const required = json.extensionsRequired ?? [];
  const unknown = required.find((name) => !UNDERSTOOD.includes(name) && !NOT_SHAPE.test(name));
  if (unknown !== undefined) throw new Error(`it needs the extension ${unknown}. Export it without that`);
  const used = [...required, ...(json.extensionsUsed ?? [])];
  return {
    asset: json.asset,
    extensionsUsed: UNDERSTOOD.filter((name) => used.includes(name)),
    buffers: json.buffers,
    bufferViews: json.bufferViews,
    accessors: json.accessors,
    meshes: json.meshes,
    materials: json.materials?.map(({ name }) => ({ name })),
    // The hierarchy is read from the original, since the library rounds matrices and follows cycles for ever.
    nodes: json.nodes?.map(({ mesh, extensions }) => ({ mesh, extensions })),
  };
}
