// Gathers a model's triangles by material, in the entity's coordinates, with all their attributes.

import { type Material, Matrix3, type Matrix4, type Mesh, type Object3D, Vector3 } from "three";
import type { Surface } from "../../destruction/cutting/index.ts";
import { type Part, partsOf } from "./parts.ts";

/** How one layer of a cut mesh is drawn. */
export interface Finish {
  readonly material: Material;
  /** The name and length of each attribute, in the order that a vertex holds them. */
  readonly attributes: readonly (readonly [name: string, length: number])[];
  /** The mesh whose shadows, layers and render order it takes. */
  readonly like: Mesh;
}

const UNUSED = ["position", "skinIndex", "skinWeight"];
const vector = new Vector3();

function finishOf({ mesh, material }: Part): Finish {
  const { attributes } = mesh.geometry;
  const names = Object.keys(attributes).filter((name) => !UNUSED.includes(name) && attributes[name].itemSize <= 4);
  return {
    material,
    like: mesh,
    attributes: ["position", ...names.sort()].map((name) => [name, attributes[name].itemSize]),
  };
}

/** A part with only the vertices that it uses, so that a geometry of many groups is not copied once for each. */
function compacted(part: Part): { part: Part; used: number[]; indices: Uint32Array } {
  const numbers = new Map<number, number>();
  const indices = part.indices.map((index) => numbers.get(index) ?? numbers.set(index, numbers.size).size - 1);
  return { part, used: [...numbers.keys()], indices };
}

function writeVertices(
  { mesh }: Part,
  used: number[],
  matrix: Matrix4,
  finish: Finish,
  out: Float32Array,
  stride: number,
): void {
  const normalMatrix = new Matrix3().getNormalMatrix(matrix);
  const handedness = Math.sign(matrix.determinant());
  let offset = 0;
  for (const [name, length] of finish.attributes) {
    const attribute = mesh.geometry.attributes[name];
    for (let i = 0, at = offset; i < used.length; i++, at += stride) {
      const from = used[i];
      vector.set(attribute.getX(from), length > 1 ? attribute.getY(from) : 0, length > 2 ? attribute.getZ(from) : 0);
      if (name === "position") vector.applyMatrix4(matrix);
      else if (name === "normal") vector.applyNormalMatrix(normalMatrix);
      else if (name === "tangent") vector.transformDirection(matrix);
      out[at] = vector.x;
      if (length > 1) out[at + 1] = vector.y;
      if (length > 2) out[at + 2] = vector.z;
      if (length > 3) out[at + 3] = attribute.getW(from) * (name === "tangent" ? handedness : 1);
    }
    offset += length;
  }
}

function surfaceOf(parts: readonly Part[], finish: Finish): Surface {
  const stride = finish.attributes.reduce((sum, [, length]) => sum + length, 0);
  const copies = parts.map(compacted).flatMap((each) => each.part.matrices.map((matrix) => ({ ...each, matrix })));
  const vertices = new Float32Array(stride * copies.reduce((sum, { used }) => sum + used.length, 0));
  const allIndices = new Uint32Array(copies.reduce((sum, { indices }) => sum + indices.length, 0));
  let [vertexCount, indexCount] = [0, 0];
  for (const { part, used, indices, matrix } of copies) {
    writeVertices(part, used, matrix, finish, vertices.subarray(vertexCount * stride), stride);
    for (const index of matrix.determinant() < 0 ? indices.toReversed() : indices)
      allIndices[indexCount++] = vertexCount + index;
    vertexCount += used.length;
  }
  return { stride, vertices, indices: allIndices };
}

export function surfacesOf(model: Object3D): { surfaces: Surface[]; finishes: Finish[] } {
  const groups = new Map<string, { finish: Finish; parts: Part[] }>();
  for (const part of partsOf(model)) {
    const finish = finishOf(part);
    const { castShadow, receiveShadow, renderOrder, layers } = part.mesh;
    const key = [part.material.uuid, finish.attributes, castShadow, receiveShadow, renderOrder, layers.mask].join();
    if (groups.get(key)?.parts.push(part) === undefined) groups.set(key, { finish, parts: [part] });
  }
  const all = [...groups.values()];
  return {
    surfaces: all.map(({ parts, finish }) => surfaceOf(parts, finish)),
    finishes: all.map(({ finish }) => finish),
  };
}

/** Makes a mesh cast shadows, and so on, as another does. */
export function drawLike(mesh: Mesh, { castShadow, receiveShadow, renderOrder, layers }: Mesh): void {
  Object.assign(mesh, { castShadow, receiveShadow, renderOrder });
  mesh.layers.mask = layers.mask;
}
