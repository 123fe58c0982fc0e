// What a hit and a fall look like. None of it is replicated.

import { InstancedMesh, Mesh, MeshBasicMaterial, type Object3D, Vector3 } from "three";
import type { Vec3 } from "wildwire";
import type { BurstStyle } from "../stage/burst.ts";
import type { Flash, Flashes } from "../stage/flashes.ts";
import { PAINT } from "../stage/shapes.ts";
import { NOTCH } from "./models.ts";
import type { Plant } from "./shared.ts";

const bits = (color: number): BurstStyle => ({
  material: new MeshBasicMaterial({ color }),
  grainMetres: 0.06,
  spreadMetres: 1.3,
  fallMetres: 1.2,
});
const CHIPS = bits(0xe9c98f);
const GRIT = bits(0xd8d5cc);
const LEAVES = bits(0x4f9e45);
const MAX_NOTCHES = 8;
const FALL_RADIANS = 1.5;

/** `object` is the stand-in or entity. The notch is its child, and so stays through the handover. */
export function showHit(flashes: Flashes, { kind }: Plant, point: Readonly<Vec3>, object: Object3D | undefined): void {
  flashes.show(flashes.burst(kind.tag === "Tree" ? CHIPS : kind.tag === "Rock" ? GRIT : LEAVES, point, 0.6));
  if (object === undefined) return;
  const [body] = object.children;
  const shake = (age: number): void => void body.rotation.set(0.025 * (1 - age) * Math.sin(22 * age), 0, 0);
  flashes.show({ seconds: 0.45, animate: shake, release: () => shake(1) });
  if (kind.gatherable || body.children.length >= MAX_NOTCHES) return;
  const notch = new Mesh(NOTCH, PAINT);
  // The trunk that is drawn is a little thinner than its collider.
  body.add(notch).worldToLocal(notch.position.copy(point)).multiply({ x: 0.72, y: 1, z: 0.72 });
}

/** Takes over the object of something felled: a tree topples away from `from`, and all else dwindles. */
export function fallOf({ kind }: Plant, object: Object3D, from: Vector3): Flash {
  const axis = new Vector3(object.position.z - from.z, 0, from.x - object.position.x).normalize();
  const { quaternion, scale } = object.clone(false);
  const isTree = kind.tag === "Tree";
  return {
    object,
    seconds: isTree ? 1.9 : 0.25,
    animate(age) {
      if (isTree)
        object.quaternion.setFromAxisAngle(axis, FALL_RADIANS * Math.min(1, 1.4 * age) ** 2).multiply(quaternion);
      object.scale.copy(scale).multiplyScalar(Math.min(1, (1 - age) * (isTree ? 6 : 1)));
    },
    release: () => object.traverse((part) => part instanceof InstancedMesh && part.dispose()),
  };
}
