import type { GLTF, JSONDocument } from "@gltf-transform/core";
import { MESHOPT } from "./peers.ts";

/** The most that a file, or the arrays that it unpacks to, may hold. */
export const MAX_BYTES = 2 ** 30;
/** Under this name the glTF library keeps a .glb's own buffer. */
const GLB_BUFFER = "@glb.bin";
const COMPONENT_BYTES: Record<number, number> = { 5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4 };
const COMPONENTS: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

type PackedView = GLTF.IBufferView & { readonly count: number; readonly byteStride: number };

function fits(offset: number, length: number, room: number | undefined): boolean {
  const isSize = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
  return isSize(offset) && isSize(length) && offset + length <= (room ?? -1);
}

/** The glTF library trusts offsets and counts: it would read a neighbour's bytes, or allocate whatever is asked. */
export function checkBounds({ json, resources }: JSONDocument): void {
  let unpackedBytes = 0;
  json.bufferViews?.forEach((plain, index) => {
    const packed = plain.extensions?.[MESHOPT] as PackedView | undefined;
    const view = packed ?? plain;
    const buffer = json.buffers?.[view.buffer];
    if (!fits(view.byteOffset ?? 0, view.byteLength, buffer && resources[buffer.uri ?? GLB_BUFFER]?.byteLength)) {
      throw new Error(`buffer view ${index} lies outside its buffer. The file or its .bin is cut short or damaged`);
    }
    if (packed) unpackedBytes += packed.count * packed.byteStride;
  });
  json.accessors?.forEach((accessor, index) => {
    const elementBytes = COMPONENT_BYTES[accessor.componentType] * COMPONENTS[accessor.type];
    const view = accessor.bufferView === undefined ? undefined : json.bufferViews?.[accessor.bufferView];
    const length = Math.max(0, (accessor.count - 1) * (view?.byteStride ?? elementBytes) + elementBytes);
    const room = accessor.bufferView === undefined ? Number.POSITIVE_INFINITY : view?.byteLength;
    if (!fits(accessor.byteOffset ?? 0, length, room) || !fits(0, accessor.sparse?.count ?? 0, accessor.count)) {
      throw new Error(`accessor ${index} lies outside its buffer view. The file is damaged`);
    }
    unpackedBytes += accessor.count * elementBytes;
  });
  if (!(unpackedBytes <= MAX_BYTES)) throw new Error("it unpacks to more than 1 GiB. Split it into several files");
}
