import type { Model, ModelNode } from "../../gltf/index.ts";
import type { Quat } from "../../index.ts";
import type { Transform } from "../instance.ts";
import type { KindList } from "./patch.ts";
import type { FoliagePlacement } from "./placement.ts";
import { layEach, type Planting } from "./plant-each.ts";

export interface PlantModelOptions<Name extends string> {
  /** A node's kind, or `undefined` to leave it out (default: the kind whose `mesh` names its mesh, or else the node). */
  readonly kindOf?: (node: ModelNode) => Name | undefined;
}

/** Scales closer than this are one scale with the rounding of a file's floats. */
const SAME_SCALE = 1e-5;
const MAX_NAMES_SHOWN = 8;

/** From the rows of a rotation matrix, by way of the quaternion's largest part, which keeps it precise. */
function quaternionOf([xx, xy, xz, yx, yy, yz, zx, zy, zz]: readonly number[]): Quat {
  const candidates = [
    { x: 1 + xx - yy - zz, y: xy + yx, z: xz + zx, w: zy - yz },
    { x: xy + yx, y: 1 - xx + yy - zz, z: yz + zy, w: xz - zx },
    { x: xz + zx, y: yz + zy, z: 1 - xx - yy + zz, w: yx - xy },
    { x: zy - yz, y: xz - zx, z: yx - xy, w: 1 + xx + yy + zz },
  ];
  const sizes = [candidates[0].x, candidates[1].y, candidates[2].z, candidates[3].w];
  return candidates[sizes.indexOf(Math.max(...sizes))];
}

/** A mirror image gets a negative x scale. Shear, from a turned node in a stretched parent, is dropped. */
function transformOf(m: Float64Array): Transform {
  const lengthAt = (at: number): number => Math.sqrt(m[at] * m[at] + m[at + 1] * m[at + 1] + m[at + 2] * m[at + 2]);
  const determinant =
    m[0] * (m[5] * m[10] - m[6] * m[9]) - m[4] * (m[1] * m[10] - m[2] * m[9]) + m[8] * (m[1] * m[6] - m[2] * m[5]);
  const [x, y, z] = [lengthAt(0) * (determinant < 0 ? -1 : 1), lengthAt(4), lengthAt(8)];
  const isUniform = Math.abs(x - y) + Math.abs(z - y) < SAME_SCALE * y;
  return {
    position: { x: m[12], y: m[13], z: m[14] },
    rotation: quaternionOf([m[0] / x, m[4] / y, m[8] / z, m[1] / x, m[5] / y, m[9] / z, m[2] / x, m[6] / y, m[10] / z]),
    scale: isUniform ? { x: y, y, z: y } : { x, y, z },
  };
}

/** Editors number their copies, as in `Pine.001` and `Pine_12`. */
const plain = (name: string): string =>
  name
    .trim()
    .toLowerCase()
    .replace(/[._ ]\d+$/, "");

function byMeshName({ kinds }: KindList, path: string): (node: ModelNode) => string | undefined {
  return (node) => {
    for (const spell of [(name: string): string => name, plain]) {
      for (const name of [node.mesh.name, node.name]) {
        const found = kinds.filter(({ mesh }) => spell(mesh) === spell(name)).map((kind) => kind.name);
        if (found.length === 1) return found[0];
        if (found.length > 1) throw new RangeError(`${path}: "${name}" could be ${found.join(" or ")}; give kindOf`);
      }
    }
    return undefined;
  };
}

function* plantingsIn(model: Model, kindOf: (node: ModelNode) => string | undefined): Generator<Planting> {
  let isEmpty = true;
  for (const node of model.nodes) {
    const kind = kindOf(node);
    for (let at = 0; kind !== undefined && at < node.matrices.length; at += 16) {
      isEmpty = false;
      yield { kind, ...transformOf(node.matrices.subarray(at, at + 16)) };
    }
  }
  if (!isEmpty) return;
  const meshes = [...new Set(model.nodes.map(({ mesh }) => `"${mesh.name}"`))].slice(0, MAX_NAMES_SHOWN);
  throw new RangeError(`${model.name}: no node is of any kind. Its meshes are ${meshes.join(", ") || "none"}`);
}

/** Places an instance for each copy of a mesh in a glTF scene, from `readGltf`. */
export function plantModel<const Name extends string = never>(
  model: Model,
  { kindOf }: PlantModelOptions<Name> = {},
): FoliagePlacement<NoInfer<Name>> {
  return {
    lay: (grid, list) => layEach(plantingsIn(model, kindOf ?? byMeshName(list, model.name)), grid, list, model.name),
  };
}
