// Cuts any mesh, watertight or not, by one method: its triangles are clipped where a smoothed field of the cells falls below
// 0 (clipper.ts), and that field's surface closes the cut (caps.ts).

import { highest, lowest } from "../bake/triangles.ts";
import { CellBits } from "../rows.ts";
import { Caps } from "./caps.ts";
import { Clipper } from "./clipper.ts";
import { Field } from "./field.ts";
import { Matter } from "./matter.ts";
import type { CutOrder, CutSource, Patch } from "./messages.ts";
import { PatchBuilder } from "./patch-builder.ts";
import { PIECE_CUBES, Pieces } from "./pieces.ts";
import { type Polygon, slab, VERTEX } from "./polygons.ts";

const AXES = [0, 1, 2];

/** Nine numbers for each triangle, in cubes, with the surfaces one after another. */
function cornersOf({ surfaces, origin, cellMetres }: CutSource): Float32Array {
  const corners = new Float32Array(3 * surfaces.reduce((count, { indices }) => count + indices.length, 0));
  const start = [origin.x, origin.y, origin.z];
  let at = 0;
  for (const { vertices, indices, stride } of surfaces)
    for (const index of indices)
      for (const axis of AXES) corners[at++] = (vertices[index * stride + axis] - start[axis]) / cellMetres - 0.5;
  return corners;
}

export class Cutter {
  private readonly source: CutSource;
  private readonly cells: CellBits;
  private readonly pieces: Pieces;
  private readonly corners: Float32Array;
  /** For each piece, in order, the triangles whose bounds reach into it. */
  private readonly triangles = new Map<number, number[]>();
  private readonly field = new Field();
  private readonly clipper = new Clipper(this.field, (part) => this.keep(part));
  private readonly matter: Matter;
  private readonly caps: Caps;
  private readonly builders: readonly PatchBuilder[];
  /** Where the layer's vertices have gone in its patch, so that uncut triangles still share them. */
  private readonly copied = new Map<number, number>();
  // Of the triangle at hand.
  private layer = 0;
  private firstIndex = 0;
  private whole: Polygon = [];

  constructor(source: CutSource) {
    this.source = source;
    this.cells = new CellBits({ min: { x: 0, y: 0, z: 0 }, max: source.size }, source.words);
    this.pieces = new Pieces(source.size);
    this.corners = cornersOf(source);
    this.builders = source.surfaces.map(({ stride }) => new PatchBuilder(stride));
    const bounds = [...AXES, ...AXES].map((axis) => this.corners[axis]);
    const [min, max] = [[0], [0]];
    for (let at = 0; at < this.corners.length; at += 9) {
      for (const axis of AXES) {
        min[axis] = lowest(this.corners, at + axis);
        max[axis] = highest(this.corners, at + axis);
        bounds[axis] = Math.min(bounds[axis], min[axis]);
        bounds[axis + 3] = Math.max(bounds[axis + 3], max[axis]);
      }
      this.pieces.within(min, max, (piece) => {
        if (this.triangles.get(piece)?.push(at / 9) === undefined) this.triangles.set(piece, [at / 9]);
      });
    }
    this.matter = new Matter(this.corners, this.cells);
    this.caps = new Caps(source, this.field, this.matter, bounds);
  }

  /** What is left of one piece. The result depends on nothing but the source and the order. */
  cut({ piece, live, isDebris }: CutOrder): Patch[] {
    if (isDebris && live.every((row) => row === 0)) return [];
    const corner = this.pieces.cornerOf(piece);
    const isFilled = (x: number, y: number, z: number): boolean =>
      this.matter.holds(corner[0] + x, corner[1] + y, corner[2] + z);
    this.field.fill(this.pieces.windowOf(this.cells, piece), live, !isDebris, isFilled);
    this.clipper.seams.clear();
    this.clipTriangles(this.triangles.get(piece) ?? [], corner);
    this.caps.add(corner, this.clipper.seams);
    return [
      ...this.builders.flatMap((builder, layer) => builder.take(layer)),
      ...this.caps.builders.flatMap((builder, material) => builder.take(this.builders.length + material)),
    ];
  }

  private clipTriangles(triangles: readonly number[], corner: readonly number[]): void {
    const { corners, source } = this;
    const min = corner.map((at) => (at < 0 ? Number.NEGATIVE_INFINITY : 0));
    const max = AXES.map((axis) => (this.pieces.isLast(corner, axis) ? Number.POSITIVE_INFINITY : PIECE_CUBES));
    let layerStart = 0;
    this.layer = 0;
    this.copied.clear();
    for (const triangle of triangles) {
      while (3 * triangle >= layerStart + source.surfaces[this.layer].indices.length) {
        layerStart += source.surfaces[this.layer++].indices.length;
        this.copied.clear();
      }
      this.firstIndex = 3 * triangle - layerStart;
      // After each position come the weights of the triangle's three vertices.
      const whole: number[] = [];
      for (let i = 0, at = 9 * triangle; i < 3; i++, at += 3) {
        whole.push(corners[at] - corner[0], corners[at + 1] - corner[1], corners[at + 2] - corner[2]);
        whole.push(i === 0 ? 1 : 0, i === 1 ? 1 : 0, i === 2 ? 1 : 0);
      }
      let part: Polygon = whole;
      for (const axis of AXES) part = slab(part, axis, min[axis], max[axis]);
      this.whole = whole;
      if (part.length > 0) this.clipper.clip(whole, part);
    }
  }

  private keep(part: Polygon): void {
    const { vertices, indices, stride } = this.source.surfaces[this.layer];
    const builder = this.builders[this.layer];
    const [a, b, c] = [indices[this.firstIndex], indices[this.firstIndex + 1], indices[this.firstIndex + 2]];
    if (part === this.whole) {
      builder.addTriangle(this.copy(a), this.copy(b), this.copy(c));
      return;
    }
    for (let at = 0; at < part.length; at += VERTEX) {
      const to = builder.addVertex() * stride;
      for (let i = 0; i < stride; i++) {
        builder.vertices[to + i] =
          vertices[a * stride + i] * part[at + 3] +
          vertices[b * stride + i] * part[at + 4] +
          vertices[c * stride + i] * part[at + 5];
      }
    }
    builder.addFan(part.length / VERTEX);
  }

  private copy(index: number): number {
    const known = this.copied.get(index);
    if (known !== undefined) return known;
    const { vertices, stride } = this.source.surfaces[this.layer];
    const builder = this.builders[this.layer];
    const vertex = builder.addVertex();
    for (let i = 0; i < stride; i++) builder.vertices[vertex * stride + i] = vertices[index * stride + i];
    this.copied.set(index, vertex);
    return vertex;
  }
}
