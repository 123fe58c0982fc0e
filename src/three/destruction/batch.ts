import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  InterleavedBuffer,
  InterleavedBufferAttribute,
  type Intersection,
  Matrix4,
  Mesh,
  Ray,
  type Raycaster,
  Sphere,
  Vector3,
} from "three";
import type { Patch } from "../../destruction/cutting/index.ts";
import type { Candidate } from "./drawn-hit.ts";
import { drawLike, type Finish } from "./surfaces.ts";

/** A batch that grows past this is halved, which bounds what one hit copies and uploads. */
const MAX_VERTICES = 2 ** 14;

const inverse = new Matrix4();
const ray = new Ray();
const entry = new Vector3();

const verticesIn = (patches: Iterable<Patch>): number =>
  [...patches].reduce((count, { vertices, stride }) => count + vertices.length / stride, 0);

/** One layer of a run of pieces, drawn in one call. */
export class Batch extends Mesh {
  /** It holds the pieces from this one up to the next batch's first. */
  firstPiece = 0;
  readonly patches = new Map<number, Patch>();
  private ranges: { readonly box: Box3; readonly start: number; readonly count: number }[] = [];

  /** If it has grown too large, gives up its later pieces to a new batch. */
  shed(): Batch | undefined {
    if (this.patches.size < 2 || verticesIn(this.patches.values()) <= MAX_VERTICES) return undefined;
    const later = [...this.patches].sort(([a], [b]) => a - b).slice(this.patches.size >> 1);
    const batch = new Batch();
    batch.firstPiece = later[0][0];
    for (const [piece, patch] of later) {
      batch.patches.set(piece, patch);
      this.patches.delete(piece);
    }
    return batch;
  }

  /** Joins the patches into a new geometry, and returns how many vertices that took. */
  rebuild({ material, attributes, like }: Finish): number {
    const vertexCount = verticesIn(this.patches.values());
    const indexCount = [...this.patches.values()].reduce((count, { indices }) => count + indices.length, 0);
    const stride = attributes.reduce((sum, [, length]) => sum + length, 0);
    const vertices = new Float32Array(vertexCount * stride);
    const indices = vertexCount < 0xffff ? new Uint16Array(indexCount) : new Uint32Array(indexCount);
    const bounds = new Box3();
    let [base, start] = [0, 0];
    this.ranges = [];
    for (const [piece, patch] of this.patches) {
      const [from, count] = [base * stride, patch.indices.length];
      vertices.set(patch.vertices, from);
      for (let i = 0; i < count; i++) indices[start + i] = patch.indices[i] + base;
      // From now on the patch shares the geometry's memory.
      this.patches.set(piece, { ...patch, vertices: vertices.subarray(from, from + patch.vertices.length) });
      const box = new Box3().setFromArray(patch.bounds);
      bounds.union(box);
      this.ranges.push({ box, start, count });
      base += patch.vertices.length / stride;
      start += count;
    }

    this.geometry.dispose();
    this.geometry = new BufferGeometry().setIndex(new BufferAttribute(indices, 1));
    const buffer = new InterleavedBuffer(vertices, stride);
    let offset = 0;
    for (const [name, length] of attributes) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, length, offset));
      offset += length;
    }
    this.geometry.boundingBox = bounds;
    this.geometry.boundingSphere = bounds.getBoundingSphere(new Sphere());
    this.material = material;
    this.visible = indexCount > 0;
    drawLike(this, like);
    return vertexCount;
  }

  /** Adds a candidate for each piece that a ray passes through. */
  findCandidates(raycaster: Raycaster, candidates: Candidate[]): void {
    ray.copy(raycaster.ray).applyMatrix4(inverse.copy(this.matrixWorld).invert());
    if (!this.layers.test(raycaster.layers) || !ray.intersectsBox(this.geometry.boundingBox as Box3)) return;
    for (const { box, start, count } of this.ranges) {
      if (ray.intersectBox(box, entry) === null) continue;
      const metres = box.containsPoint(ray.origin)
        ? 0
        : entry.applyMatrix4(this.matrixWorld).distanceTo(raycaster.ray.origin);
      const test = (hits: Intersection[]): void => {
        this.geometry.setDrawRange(start, count);
        super.raycast(raycaster, hits);
        this.geometry.setDrawRange(0, Number.POSITIVE_INFINITY);
      };
      if (metres <= raycaster.far) candidates.push({ metres, test });
    }
  }

  override raycast(raycaster: Raycaster, hits: Intersection[]): void {
    const candidates: Candidate[] = [];
    this.findCandidates(raycaster, candidates);
    for (const { test } of candidates) test(hits);
  }
}
