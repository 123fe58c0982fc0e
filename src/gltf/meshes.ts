import type { Mesh, Primitive } from "@gltf-transform/core";
import { show } from "../core/errors.ts";
import type { ModelMesh, ModelPrimitive } from "./model.ts";

const TRIANGLES = 4;
const STRIP = 5;

function triangleList(mode: number, order: ArrayLike<number>): Uint32Array {
  if (mode === TRIANGLES) return new Uint32Array(order).subarray(0, order.length - (order.length % 3));
  const indices = new Uint32Array(Math.max(0, order.length - 2) * 3);
  for (let i = 0; i < order.length - 2; i++) {
    indices[3 * i] = order[mode === STRIP ? i + (i & 1) : 0];
    indices[3 * i + 1] = order[mode === STRIP ? i + 1 - (i & 1) : i + 1];
    indices[3 * i + 2] = order[i + 2];
  }
  return indices;
}

function readPrimitive(primitive: Primitive, where: string): ModelPrimitive[] {
  const accessor = primitive.getAttribute("POSITION");
  if (accessor === null || primitive.getMode() < TRIANGLES) return [];
  if (accessor.getElementSize() !== 3) throw new Error(`${where} has positions that are not x, y and z`);
  const count = accessor.getCount();
  const positions = new Float32Array(accessor.getArray() ?? []);
  if (accessor.getNormalized()) {
    const vertex = [0, 0, 0];
    for (let i = 0; i < count; i++) positions.set(accessor.getElement(i, vertex), 3 * i);
  }
  if (!positions.every(Number.isFinite)) throw new Error(`${where} has a position that is not a finite number`);
  const order = primitive.getIndices()?.getArray() ?? new Uint32Array(count).map((_, i) => i);
  const indices = triangleList(primitive.getMode(), order);
  if (indices.some((index) => index >= count)) throw new Error(`${where} uses a vertex that it does not have`);
  return [{ positions, indices, material: String(primitive.getMaterial()?.getName() ?? "") }];
}

/** What `readMesh` would allocate. Any number of primitives can name one accessor, and each gets its own copy. */
export function bytesOf(mesh: Mesh): number {
  return mesh.listPrimitives().reduce((bytes, primitive) => {
    const vertices = primitive.getAttribute("POSITION")?.getCount() ?? 0;
    const corners = primitive.getIndices()?.getArray()?.length ?? vertices;
    return bytes + 12 * vertices + (primitive.getMode() === TRIANGLES ? 4 : 12) * corners;
  }, 0);
}

/** A mesh's triangles. Points and lines have no shape to keep. */
export function readMesh(mesh: Mesh): ModelMesh {
  const name = String(mesh.getName());
  return { name, primitives: mesh.listPrimitives().flatMap((each) => readPrimitive(each, `the mesh ${show(name)}`)) };
}
