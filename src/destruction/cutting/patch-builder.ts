import type { Patch } from "./messages.ts";

/** Gathers one layer's triangles. Its arrays are used again for each piece. */
export class PatchBuilder {
  readonly stride: number;
  vertices = new Float32Array(1024);
  private indices = new Uint32Array(768);
  private vertexCount = 0;
  private indexCount = 0;

  constructor(stride: number) {
    this.stride = stride;
  }

  /** Makes room for a vertex, and returns its number. Read `vertices` afterwards. */
  addVertex(): number {
    if ((this.vertexCount + 1) * this.stride > this.vertices.length) {
      const larger = new Float32Array(2 * this.vertices.length);
      larger.set(this.vertices);
      this.vertices = larger;
    }
    return this.vertexCount++;
  }

  addTriangle(a: number, b: number, c: number): void {
    if (this.indexCount === this.indices.length) {
      const larger = new Uint32Array(2 * this.indexCount);
      larger.set(this.indices);
      this.indices = larger;
    }
    this.indices[this.indexCount++] = a;
    this.indices[this.indexCount++] = b;
    this.indices[this.indexCount++] = c;
  }

  /** Joins the last `count` vertices into a convex polygon. */
  addFan(count: number): void {
    const first = this.vertexCount - count;
    for (let next = first + 2; next < this.vertexCount; next++) this.addTriangle(first, next - 1, next);
  }

  /** What has been gathered, if anything. The builder is then empty. */
  take(layer: number): Patch[] {
    const { stride, indexCount } = this;
    const vertices = this.vertices.subarray(0, this.vertexCount * stride);
    this.vertexCount = this.indexCount = 0;
    if (indexCount === 0) return [];
    const bounds = [0, 1, 2, 0, 1, 2].map((axis) => vertices[axis]);
    for (let at = 0; at < vertices.length; at += stride) {
      for (let axis = 0; axis < 3; axis++) {
        bounds[axis] = Math.min(bounds[axis], vertices[at + axis]);
        bounds[axis + 3] = Math.max(bounds[axis + 3], vertices[at + axis]);
      }
    }
    return [{ layer, stride, bounds, vertices: vertices.slice(), indices: this.indices.slice(0, indexCount) }];
  }
}
