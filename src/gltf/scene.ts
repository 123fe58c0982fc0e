import type { Document, GLTF, Node } from "@gltf-transform/core";
import type { InstancedMesh } from "@gltf-transform/extensions";
import { show } from "../core/errors.ts";
import { checkUnpacked } from "./bounds.ts";
import { compose, IDENTITY, multiply } from "./matrices.ts";
import { bytesOf, readMesh } from "./meshes.ts";
import type { ModelMesh, ModelNode } from "./model.ts";

const MAX_DEPTH = 256;
const MAX_COPIES = 2 ** 23;

function rootsOf(json: GLTF.IGLTF): readonly number[] {
  if (json.scenes?.length) return json.scenes[json.scene ?? 0]?.nodes ?? [];
  const children = new Set(json.nodes?.flatMap((node) => node.children ?? []));
  return [...(json.nodes ?? []).keys()].filter((index) => !children.has(index));
}

function matricesOf(node: Node, world: Float64Array, room: number): Float64Array {
  const instances = node.getExtension<InstancedMesh>("EXT_mesh_gpu_instancing");
  const parts = ["TRANSLATION", "ROTATION", "SCALE"].map((name) => instances?.getAttribute(name));
  const count = instances?.listAttributes()[0]?.getCount();
  if (count === undefined) return world;
  if (count > room) throw new Error(`it has more than ${MAX_COPIES} instances. Split it into several files`);
  const matrices = new Float64Array(16 * count);
  const [translation, rotation, scale] = parts;
  const values: number[][] = [[], [], []];
  for (let i = 0; i < count; i++) {
    const local = compose(
      translation?.getElement(i, values[0]),
      rotation?.getElement(i, values[1]),
      scale?.getElement(i, values[2]),
    );
    multiply(world, local, matrices, 16 * i);
  }
  return matrices;
}

/** The nodes of the default scene that show a mesh, parents first. */
export function readScene(json: GLTF.IGLTF, document: Document): ModelNode[] {
  const nodes = document.getRoot().listNodes();
  const sources = document.getRoot().listMeshes();
  checkUnpacked(sources.reduce((bytes, mesh) => bytes + bytesOf(mesh), 0));
  const meshes: ModelMesh[] = [];
  const visited = new Set<number>();
  const found: ModelNode[] = [];
  let copies = 0;

  function visit(index: number, parents: readonly string[], parentMatrix: ArrayLike<number>): void {
    const node = json.nodes?.[index];
    if (node === undefined) throw new Error(`it refers to node ${show(index)}, which it does not have`);
    const name = String(node.name ?? "");
    const where = `node ${index} (${show(name)})`;
    if (visited.has(index)) throw new Error(`${where} has two parents, or is its own ancestor`);
    if (parents.length >= MAX_DEPTH) throw new Error(`its nodes are nested more than ${MAX_DEPTH} deep`);
    visited.add(index);
    const world = new Float64Array(16);
    multiply(parentMatrix, node.matrix ?? compose(node.translation, node.rotation, node.scale), world, 0);
    if (node.mesh !== undefined) {
      if (sources[node.mesh] === undefined) throw new Error(`${where} shows a mesh that the file does not have`);
      meshes[node.mesh] ??= readMesh(sources[node.mesh]);
      const matrices = matricesOf(nodes[index], world, MAX_COPIES - copies);
      if (!matrices.every(Number.isFinite)) throw new Error(`${where} has a transform that is not finite numbers`);
      copies += matrices.length / 16;
      found.push({ name, parents, extras: { ...node.extras }, mesh: meshes[node.mesh], matrices });
    }
    const path = [...parents, name];
    for (const child of node.children ?? []) visit(child, path, world);
  }

  for (const root of rootsOf(json)) visit(root, [], IDENTITY);
  return found;
}
