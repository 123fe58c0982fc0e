import {
  Box3,
  type BufferGeometry,
  type Color,
  DynamicDrawUsage,
  InstancedBufferAttribute,
  InstancedMesh,
  type Material,
  Matrix4,
  Sphere,
  type Vector3,
} from "three";
import type { Pose } from "./pose.ts";

/** One member of a crowd, as it is about to be drawn. */
export interface Instance extends Omit<Pose, "rotation"> {
  readonly scale: Vector3;
}

const FIRST_CAPACITY = 64;
const matrix = new Matrix4();

/** An `InstancedMesh` that grows as it is written to, and whose bounds follow its instances. */
export class Instances {
  readonly mesh: InstancedMesh;
  private readonly sphere = new Sphere();
  /** Holds the origin of every instance. */
  private readonly origins = new Box3();
  private largestScale = 0;

  constructor(geometry: BufferGeometry, material: Material | Material[], hasColors: boolean) {
    this.mesh = new InstancedMesh(geometry, material, 0);
    this.mesh.boundingSphere = this.sphere;
    if (hasColors) this.mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(0), 3);
    this.resize(FIRST_CAPACITY);
  }

  /** Sets an instance, or adds one after the last. */
  write(index: number, { position, quaternion, scale }: Instance, color?: Color): void {
    const { mesh } = this;
    if (index === mesh.instanceMatrix.count) this.resize(2 * index);
    mesh.count = Math.max(mesh.count, index + 1);
    mesh.setMatrixAt(index, matrix.compose(position, quaternion, scale));
    if (color !== undefined && mesh.instanceColor !== null) mesh.setColorAt(index, color);
    this.origins.expandByPoint(position);
    this.largestScale = Math.max(this.largestScale, Math.abs(scale.x), Math.abs(scale.y), Math.abs(scale.z));
  }

  /** Removes an instance by moving the last into its place. */
  remove(index: number): void {
    const last = --this.mesh.count;
    for (const attribute of [this.mesh.instanceMatrix, this.mesh.instanceColor])
      attribute?.copyAt(index, attribute, last);
  }

  /** Lets the bounds shrink. Every instance must then be written again. */
  forgetBounds(): void {
    this.origins.makeEmpty();
    this.largestScale = 0;
  }

  /** Makes the writes so far count for drawing, frustum culling and rays. */
  publish(): void {
    const { mesh, sphere } = this;
    mesh.instanceMatrix.needsUpdate = true;
    if (mesh.instanceColor !== null) mesh.instanceColor.needsUpdate = true;
    // three.js works out these bounds once and keeps them. Its way takes a second pass over every matrix, so the sphere,
    // which each render needs, is made from the origins; the box is left for whoever asks.
    mesh.boundingBox = null;
    if (mesh.geometry.boundingSphere === null) mesh.geometry.computeBoundingSphere();
    const { center, radius } = mesh.geometry.boundingSphere as Sphere;
    this.origins.getBoundingSphere(sphere);
    sphere.radius += this.largestScale * (center.length() + radius);
  }

  /** Swaps the buffers and not the mesh, so that what a game has set on the mesh stays. */
  private resize(capacity: number): void {
    const { mesh } = this;
    // Frees the old buffers on the GPU. The renderer takes the mesh up again when it next draws it.
    mesh.dispose();
    mesh.instanceMatrix = resized(mesh.instanceMatrix, capacity);
    mesh.instanceColor &&= resized(mesh.instanceColor, capacity);
  }
}

function resized({ array, itemSize }: InstancedBufferAttribute, capacity: number): InstancedBufferAttribute {
  const larger = new Float32Array(capacity * itemSize);
  larger.set(array);
  return new InstancedBufferAttribute(larger, itemSize).setUsage(DynamicDrawUsage);
}
