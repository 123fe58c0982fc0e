import { type BufferGeometry, Mesh, type Object3D } from "three";
import type { Model, ModelNode } from "../../gltf/index.ts";
import { partsOf } from "./parts.ts";

function positionsOf({ attributes: { position } }: BufferGeometry): Float32Array {
  const positions = new Float32Array(3 * position.count);
  for (let i = 0; i < position.count; i++) {
    positions[3 * i] = position.getX(i);
    positions[3 * i + 1] = position.getY(i);
    positions[3 * i + 2] = position.getZ(i);
  }
  return positions;
}

/** A geometry, or the visible meshes of an object with its own transform applied, as `bake` takes them. */
export function modelOf(source: Object3D | BufferGeometry): Model {
  const root = "isBufferGeometry" in source ? new Mesh(source) : source;
  const known = new Map<BufferGeometry, Float32Array>();
  const nodes = Array.from(partsOf(root), ({ mesh, material, indices, matrices, parents }): ModelNode => {
    const positions = known.get(mesh.geometry) ?? positionsOf(mesh.geometry);
    known.set(mesh.geometry, positions);
    return {
      name: mesh.name,
      parents,
      extras: mesh.userData,
      mesh: { name: mesh.geometry.name, primitives: [{ positions, indices, material: material.name }] },
      matrices: Float64Array.from(matrices.flatMap(({ elements }) => elements)),
    };
  });
  return { name: source.name || "the model", nodes };
}
