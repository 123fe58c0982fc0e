import { type BufferGeometry, type InstancedMesh, type Material, Matrix4, type Mesh, type Object3D } from "three";

/** The triangles of one mesh that share a material. */
export interface Part {
  readonly mesh: Mesh;
  readonly material: Material;
  readonly indices: Uint32Array;
  /** From the geometry's coordinates to those of the root's parent, for each instance. */
  readonly matrices: readonly Matrix4[];
  /** The names of the objects above the mesh, outermost first. */
  readonly parents: readonly string[];
}

export const isMesh = (object: Object3D): object is Mesh => (object as Mesh).isMesh === true;

function indicesOf({ index, attributes, drawRange }: BufferGeometry, start: number, count: number): Uint32Array {
  const first = Math.max(start, drawRange.start);
  const end = Math.min(start + count, drawRange.start + drawRange.count, (index ?? attributes.position).count);
  const indices = new Uint32Array(Math.max(0, end - first - ((end - first) % 3)));
  for (let i = 0; i < indices.length; i++) indices[i] = index === null ? first + i : index.getX(first + i);
  return indices;
}

function matricesOf(mesh: Mesh, matrix: Matrix4): Matrix4[] {
  const { isInstancedMesh, count, instanceMatrix } = mesh as InstancedMesh;
  if (!isInstancedMesh) return [matrix];
  return Array.from({ length: count }, (_, i) =>
    new Matrix4().fromArray(instanceMatrix.array, 16 * i).premultiply(matrix),
  );
}

/** The triangles that three.js would draw for an object and everything beneath it. */
export function* partsOf(object: Object3D, above = new Matrix4(), parents: readonly string[] = []): Generator<Part> {
  if (!object.visible) return;
  if (object.matrixAutoUpdate) object.updateMatrix();
  const matrix = above.clone().multiply(object.matrix);
  if (isMesh(object) && object.geometry.hasAttribute("position")) {
    const { geometry, material: materials } = object;
    const groups = Array.isArray(materials) ? geometry.groups : [{ start: 0, count: Number.POSITIVE_INFINITY }];
    const matrices = matricesOf(object, matrix);
    for (const { start, count, materialIndex = 0 } of groups) {
      const material = [materials].flat()[materialIndex];
      if (material) yield { mesh: object, material, indices: indicesOf(geometry, start, count), matrices, parents };
    }
  }
  for (const child of object.children) yield* partsOf(child, matrix, [...parents, object.name]);
}
