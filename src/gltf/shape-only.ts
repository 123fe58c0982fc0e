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

/** The library would give a missing one the accessor's own offset. */
function withSparseOffsets(accessor: GLTF.IAccessor): GLTF.IAccessor {
  if (!accessor.sparse) return accessor;
  const { count, indices, values } = accessor.sparse;
  const spanOf = ({ bufferView, byteOffset = 0 }: typeof values): typeof values => ({ bufferView, byteOffset });
  const sparse = {
    count,
    indices: { ...spanOf(indices), componentType: indices.componentType },
    values: spanOf(values),
  };
  return { ...accessor, sparse };
}

function positionsOnly({ attributes, indices, material, mode, extensions }: GLTF.IMeshPrimitive): GLTF.IMeshPrimitive {
  const only = ({ POSITION }: typeof attributes): typeof attributes => (POSITION === undefined ? {} : { POSITION });
  const packed = extensions?.[DRACO] as { attributes: typeof attributes } | undefined;
  const primitive = { attributes: only(attributes), indices, material, mode };
  return packed
    ? { ...primitive, extensions: { [DRACO]: { ...packed, attributes: only(packed.attributes) } } }
    : primitive;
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
    accessors: json.accessors?.map(withSparseOffsets),
    meshes: json.meshes?.map(({ name, primitives }) => ({ name, primitives: primitives.map(positionsOnly) })),
    materials: json.materials?.map(({ name }) => ({ name })),
    // The hierarchy is read from the original, since the library rounds matrices and follows cycles for ever.
    nodes: json.nodes?.map(({ mesh, extensions }) => ({ mesh, extensions })),
  };
}
