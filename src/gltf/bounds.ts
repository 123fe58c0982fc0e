import type { GLTF, JSONDocument } from "@gltf-transform/core";
import { MESHOPT } from "./peers.ts";

/** The most that a file, or the arrays that it unpacks to, may hold. */
export const MAX_BYTES = 2 ** 30;
/** Under this name the glTF library keeps a .glb's own buffer. */
const GLB_BUFFER = "@glb.bin";
const COMPONENT_BYTES: Record<number, number> = { 5120: 1, 5121: 1, 5122: 2, 5123: 2, 5125: 4, 5126: 4 };
const COMPONENTS: Record<string, number> = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT2: 4, MAT3: 9, MAT4: 16 };

/** For each of meshopt's filters. */
const STRIDE_RULES = new Map<string, (bytes: number) => boolean>([
  ["NONE", (bytes) => bytes > 0 && bytes <= 256],
  ["EXPONENTIAL", (bytes) => bytes > 0 && bytes <= 256],
  ["OCTAHEDRAL", (bytes) => bytes === 4 || bytes === 8],
  ["COLOR", (bytes) => bytes === 4 || bytes === 8],
  ["QUATERNION", (bytes) => bytes === 8],
]);

type Span = Pick<GLTF.IAccessor, "bufferView" | "byteOffset">;
type PackedView = GLTF.IBufferView & {
  readonly count: number;
  readonly byteStride: number;
  readonly mode: string;
  readonly filter?: string;
};

function fits(offset: number, length: number, room: number | undefined): boolean {
  const isSize = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;
  return isSize(offset) && isSize(length) && offset + length <= (room ?? -1);
}

/** The decoder checks none of this. Given any other value it overruns its memory or leaks it, and it is shared by all files. */
function isDecodable({ count, byteStride, mode, filter = "NONE" }: PackedView, byteLength: number): boolean {
  if (!fits(0, count, MAX_BYTES) || count * byteStride !== byteLength) return false;
  if (mode === "ATTRIBUTES") return STRIDE_RULES.get(filter)?.(byteStride) === true && byteStride % 4 === 0;
  const isWhole = mode === "INDICES" || (mode === "TRIANGLES" && count % 3 === 0);
  return isWhole && filter === "NONE" && (byteStride === 2 || byteStride === 4);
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
    if (packed && !isDecodable(packed, plain.byteLength))
      throw new Error(`buffer view ${index} has compression settings that meshopt does not allow. The file is damaged`);
    if (packed) unpackedBytes += plain.byteLength;
  });
  function isWithinView({ bufferView, byteOffset }: Span, count: number, elementBytes: number): boolean {
    const view = bufferView === undefined ? undefined : json.bufferViews?.[bufferView];
    const length = Math.max(0, (count - 1) * (view?.byteStride ?? elementBytes) + elementBytes);
    return (
      fits(0, count, Infinity) && fits(byteOffset ?? 0, length, bufferView === undefined ? Infinity : view?.byteLength)
    );
  }
  json.accessors?.forEach((accessor, index) => {
    const { count, sparse } = accessor;
    const elementBytes = COMPONENT_BYTES[accessor.componentType] * COMPONENTS[accessor.type];
    const isSparseSound =
      !sparse ||
      (sparse.count <= count &&
        isWithinView(sparse.indices, sparse.count, COMPONENT_BYTES[sparse.indices.componentType]) &&
        isWithinView(sparse.values, sparse.count, elementBytes));
    if (!isWithinView(accessor, count, elementBytes) || !isSparseSound)
      throw new Error(`accessor ${index} lies outside its buffer view. The file is damaged`);
    unpackedBytes += count * elementBytes;
  });
  checkUnpacked(unpackedBytes);
}

export function checkUnpacked(bytes: number): void {
  if (!(bytes <= MAX_BYTES)) throw new Error("it unpacks to more than 1 GiB. Split it into several files");
}
