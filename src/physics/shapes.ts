import { within } from "../core/errors.ts";
import type { Quat, Vec3 } from "../index.ts";
import { checkPose, size } from "./checks.ts";
import type { Rapier, RapierShape } from "./rapier.ts";
import { length, type Pose, UNTURNED } from "./vectors.ts";

/** A solid shape, centred on its position. Sizes are whole lengths in metres, and a capsule stands along y. */
export type Solid =
  | { readonly box: Readonly<Vec3> }
  | { readonly sphere: { readonly radius: number } }
  | { readonly capsule: { readonly radius: number; readonly height: number } };

/** Triangles: three numbers for each vertex, and three indices for each triangle. It is a surface, with no inside. */
export interface Mesh {
  readonly mesh: { readonly vertices: ArrayLike<number>; readonly indices: ArrayLike<number> };
}

export type Shape = Solid | Mesh;
export type PlacedShape = Shape & Pose;

/** Characters sink into wider boxes. */
const MAX_BOX_METRES = 256;

const halfSide = (name: string, metres: number): number => within(name, metres, 0.001, MAX_BOX_METRES) / 2;

export function toRapier(rapier: Rapier, shape: Shape): RapierShape {
  if ("box" in shape) {
    const { x, y, z } = shape.box;
    return new rapier.Cuboid(halfSide("box.x", x), halfSide("box.y", y), halfSide("box.z", z));
  }
  if ("sphere" in shape) return new rapier.Ball(size("sphere.radius", shape.sphere.radius));
  if ("capsule" in shape) {
    const radius = size("capsule.radius", shape.capsule.radius);
    return new rapier.Capsule(within("capsule.height", shape.capsule.height, 2 * radius, 10_000) / 2 - radius, radius);
  }
  if (!("mesh" in shape)) throw new TypeError("A shape needs one of box, sphere, capsule and mesh");
  const vertices = Float32Array.from(shape.mesh.vertices);
  const indices = Uint32Array.from(shape.mesh.indices);
  if (vertices.length % 3 !== 0 || !vertices.every(Number.isFinite)) {
    throw new RangeError("mesh.vertices: expected three finite numbers for each vertex");
  }
  if (indices.length === 0 || indices.length % 3 !== 0 || indices.some((index) => 3 * index >= vertices.length)) {
    throw new RangeError(`mesh.indices: expected one or more triples of numbers below ${vertices.length / 3}`);
  }
  return new rapier.TriMesh(vertices, indices);
}

/** One shape out of one or more solids. */
export function compound(rapier: Rapier, solids: readonly (Solid & Pose)[]): RapierShape {
  if (solids.length === 0) throw new RangeError("A list of shapes needs at least one");
  const shapes: RapierShape[] = [];
  const positions: Vec3[] = [];
  const rotations: Quat[] = [];
  for (const solid of solids) {
    checkPose(solid);
    if ("mesh" in solid) throw new TypeError("A mesh cannot be in a list of shapes. Give it a collider of its own");
    shapes.push(toRapier(rapier, solid));
    positions.push(solid.position);
    rotations.push(solid.rotation ?? UNTURNED);
  }
  return new rapier.Compound(shapes, positions, rotations);
}

/** One shape, or solids that are placed relative to a common origin. */
export type Shapes<One extends Shape = Shape> = One | readonly (Solid & Pose)[];

const isList = (shapes: Shapes): shapes is readonly (Solid & Pose)[] => Array.isArray(shapes);

export function combine(rapier: Rapier, shapes: Shapes): RapierShape {
  return isList(shapes) ? compound(rapier, shapes) : toRapier(rapier, shapes);
}

/** How far a shape reaches from its origin, however it is turned. */
export function radiusOf(shapes: Shapes): number {
  if (isList(shapes))
    return shapes.reduce((most, solid) => Math.max(most, length(solid.position) + radiusOf(solid)), 0);
  if ("box" in shapes) return length(shapes.box) / 2;
  if ("sphere" in shapes) return shapes.sphere.radius;
  if ("capsule" in shapes) return shapes.capsule.height / 2;
  return Math.sqrt(3) * Array.from(shapes.mesh.vertices).reduce((most, along) => Math.max(most, Math.abs(along)), 0);
}
