// The faces of a cut: the field's surface, trimmed to the inside of the mesh along the very seams where the mesh was
// clipped. A sheet has no inside, so its cut edge gets a narrow rim.

import { firstBit } from "../rows.ts";
import type { Seam } from "./clipper.ts";
import { type Field, STRIDES } from "./field.ts";
import type { Matter } from "./matter.ts";
import { type CutSource, INSIDE_STRIDE } from "./messages.ts";
import { OFFSETS, outlines, straightened } from "./outlines.ts";
import { PatchBuilder } from "./patch-builder.ts";
import { PIECE_CUBES, WINDOW } from "./pieces.ts";
import { highestOf, lowestOf, middleOf, type Polygon, slab, split, VERTEX } from "./polygons.ts";
import { rimAlong } from "./rim.ts";

/** A point this near a triangle, in cells, tells what is on that side of it. */
const BESIDE_CELLS = 0.02;
const CHIP_CELLS = 0.3;

export class Caps {
  /** One for each material of the cells, made when it is first cut. */
  readonly builders: PatchBuilder[] = [];
  private readonly source: CutSource;
  private readonly field: Field;
  private readonly matter: Matter;
  /** The mesh's lowest corner and its highest. A face that it lacks is taken to lie there. */
  private readonly bounds: readonly number[];
  private readonly outlines = outlines();
  /** The vertex on each edge, and the material and projection that it was made for, so that neighbours share it. */
  private readonly shared = new Int32Array(8 * WINDOW ** 3);
  private readonly sharedFor = new Float64Array(8 * WINDOW ** 3);
  private stamp = 0;
  private corner: readonly number[] = [];
  private seams: ReadonlyMap<number, readonly Seam[]> = new Map();
  // Of the cube at hand.
  private readonly place = [0, 0, 0];
  private cube = 0;
  private material = 0;
  /** The axis that the texture is projected along. */
  private facing = 0;

  constructor(source: CutSource, field: Field, matter: Matter, bounds: readonly number[]) {
    this.source = source;
    this.field = field;
    this.matter = matter;
    this.bounds = bounds;
  }

  /** Adds the faces of the piece whose lowest corner this is. */
  add(corner: readonly number[], seams: ReadonlyMap<number, readonly Seam[]>): void {
    const { place, field } = this;
    this.corner = corner;
    this.seams = seams;
    this.stamp += 1024;
    for (place[1] = 0; place[1] < PIECE_CUBES; place[1]++) {
      for (place[2] = 0; place[2] < PIECE_CUBES; place[2]++) {
        for (let cubes = field.crossedCubes(place[1], place[2]); cubes !== 0; cubes &= cubes - 1) {
          place[0] = firstBit(cubes);
          this.cube = field.indexOf(place[0], place[1], place[2]);
          this.addCube();
        }
        for (let cells = field.loneCells(place[1], place[2]); cells !== 0; cells &= cells - 1) {
          place[0] = firstBit(cells);
          this.cube = field.indexOf(place[0], place[1], place[2]);
          if (!this.holds([...place, 0, 0, 0])) this.addChip();
        }
      }
    }
  }

  /** Whether the cube at hand, or its neighbour one step along an axis, is in this piece and clear of the mesh's surface. */
  private isPlain(axis = 0, step = 0): boolean {
    const { place, corner, bounds } = this;
    for (let i = 0; i < 3; i++) {
      const at = place[i] + (i === axis ? step : 0);
      if (at < 0 || at >= PIECE_CUBES || at + corner[i] < bounds[i] || at + corner[i] + 1 > bounds[i + 3]) return false;
    }
    return !this.seams.has(this.cube + step * STRIDES[axis]);
  }

  private addCube(): void {
    const staying = this.survey();
    const outlines = this.outlines[staying];
    if (!this.isPlain()) {
      const seams = this.seams.get(this.cube) ?? [];
      outlines.forEach((edges, index) => {
        if (edges.length > 0)
          this.addTrimmed(
            edges,
            seams.filter(({ tetrahedron }) => tetrahedron === index),
          );
      });
    } else if (
      this.continuesFace(outlines) ||
      this.holds(this.polygonOn(outlines.find(({ length }) => length > 0) ?? []))
    ) {
      for (const edges of outlines) this.addShared(edges.map((edge) => this.simplified(edge, staying)));
    }
  }

  /** In solid cells, a face that joins one already made is inside too, which saves asking. */
  private continuesFace(outlines: readonly (readonly number[])[]): boolean {
    const isMade = (edge: number): boolean => this.sharedFor[this.keyOf(edge)] >= this.stamp;
    return (
      outlines.some((edges) => edges.some(isMade)) && OFFSETS.every((offset) => this.field.wasSolid(this.cube + offset))
    );
  }

  /** Only seams need the vertices on diagonals. Merging the rest into their neighbours leaves a third of the triangles. */
  private simplified(edge: number, staying: number): number {
    const step = (edge >> 3) ^ (edge & 7);
    if ((step & (step - 1)) === 0) return edge;
    const across = firstBit(~step);
    return step === 7 || this.isPlain(across, edge >> 3 === 0 ? -1 : 1) ? straightened(edge, staying) : edge;
  }

  private keyOf(edge: number): number {
    return 8 * (this.cube + OFFSETS[edge >> 3]) + ((edge >> 3) ^ (edge & 7));
  }

  /** Chooses the cube's material and projection, and returns which of its corners stay. */
  private survey(): number {
    const { field, cube, place, corner, source } = this;
    let [staying, x, y, z, firmest, firmness] = [0, 0, 0, 0, 0, -2];
    for (let i = 0; i < 8; i++) {
      const value = field.values[cube + OFFSETS[i]];
      if (value > 0) staying |= 1 << i;
      x += i & 1 ? value : -value;
      y += i & 2 ? value : -value;
      z += i & 4 ? value : -value;
      if (source.materials && value > firmness && field.wasSolid(cube + OFFSETS[i])) [firmest, firmness] = [i, value];
    }
    this.facing = Math.abs(y) > Math.max(Math.abs(x), Math.abs(z)) ? 1 : Math.abs(x) > Math.abs(z) ? 0 : 2;
    const cell = (axis: number): number => corner[axis] + place[axis] + ((firmest >> axis) & 1);
    this.material = source.materials?.[(cell(1) * source.size.z + cell(2)) * source.size.x + cell(0)] ?? 0;
    this.builders[this.material] ??= new PatchBuilder(INSIDE_STRIDE);
    return staying;
  }

  /** With a normal at each vertex. */
  private polygonOn(edges: readonly number[]): number[] {
    const { field, place } = this;
    const polygon: number[] = [];
    for (const edge of edges) {
      const [low, step] = [edge >> 3, (edge >> 3) ^ (edge & 7)];
      const [from, to] = [this.cube + OFFSETS[low], this.cube + OFFSETS[edge & 7]];
      const fall = field.values[from] - field.values[to];
      const share = field.values[from] / fall;
      for (let axis = 0; axis < 3; axis++)
        polygon.push(place[axis] + ((low >> axis) & 1) + share * ((step >> axis) & 1));
      for (let axis = 0; axis < 3; axis++) {
        const slope = field.slopeAt(from, axis) * (1 - share) + field.slopeAt(to, axis) * share;
        // Across something one cell wide the slope is 0, and the edge's own direction decides.
        polygon.push(0.02 * fall * ((step >> axis) & 1) - slope);
      }
    }
    return polygon;
  }

  private holds(polygon: Polygon, x = 0, y = 0, z = 0): boolean {
    const [left, bottom, back] = this.corner;
    return this.matter.holds(
      left + middleOf(polygon, 0) + x,
      bottom + middleOf(polygon, 1) + y,
      back + middleOf(polygon, 2) + z,
    );
  }

  private addTrimmed(edges: readonly number[], seams: readonly Seam[]): void {
    const { bounds, corner } = this;
    const whole = this.polygonOn(edges);
    let parts = [
      corner.reduce((part: Polygon, at, axis) => slab(part, axis, bounds[axis] - at, bounds[axis + 3] - at), whole),
    ];
    for (const { ends, plane } of seams) {
      const isApart = (part: Polygon, axis: number): boolean =>
        lowestOf(ends, axis) > highestOf(part, axis) + 1e-6 || highestOf(ends, axis) < lowestOf(part, axis) - 1e-6;
      const divided: Polygon[] = [];
      for (const part of parts) {
        if (isApart(part, 0) || isApart(part, 1) || isApart(part, 2)) divided.push(part);
        else for (const half of split(part, plane)) if (half.length > 0) divided.push(half);
      }
      parts = divided;
    }
    const isInside = (part: Polygon): boolean =>
      part.length > 0 && ((part === whole && this.continuesFace([edges])) || this.holds(part));
    const inside = parts.filter(isInside);
    if (inside[0] === whole) this.addShared(edges);
    else for (const part of inside) this.addPolygon(part);
    if (inside.length === 0) for (const seam of seams) this.addRim(seam);
  }

  private addRim({ ends, plane }: Seam): void {
    const isBacked = (cells: number): boolean => this.holds(ends, plane[0] * cells, plane[1] * cells, plane[2] * cells);
    if (isBacked(-BESIDE_CELLS) || isBacked(BESIDE_CELLS)) return;
    for (const face of rimAlong(ends, plane, this.field, this.place)) this.addPolygon(face);
  }

  /** A lone cell that the mesh barely enters collides all the same, though the cut may leave none of the mesh in it. */
  private addChip(): void {
    this.survey();
    for (let face = 0; face < 8; face++) {
      const signs = this.place.map((_, axis) => ((face >> axis) & 1 ? 1 : -1));
      const order = signs[0] * signs[1] * signs[2] > 0 ? [0, 1, 2] : [0, 2, 1];
      const tip = (along: number): number[] =>
        this.place.map((at, axis) => (axis === along ? at + CHIP_CELLS * signs[axis] : at));
      this.addPolygon(order.flatMap((along) => [...tip(along), ...signs]));
    }
  }

  private addShared(edges: readonly number[]): void {
    for (let i = 2; i < edges.length; i++) {
      const [a, b, c] = [edges[0], edges[i - 1], edges[i]];
      if (a !== b && b !== c && c !== a)
        this.builders[this.material].addTriangle(this.sharedVertex(a), this.sharedVertex(b), this.sharedVertex(c));
    }
  }

  private sharedVertex(edge: number): number {
    const key = this.keyOf(edge);
    const use = this.stamp + 4 * this.material + this.facing;
    if (this.sharedFor[key] !== use) {
      this.sharedFor[key] = use;
      this.shared[key] = this.addVertex(this.polygonOn([edge]), 0);
    }
    return this.shared[key];
  }

  private addPolygon(polygon: Polygon): void {
    for (let at = 0; at < polygon.length; at += VERTEX) this.addVertex(polygon, at);
    this.builders[this.material].addFan(polygon.length / VERTEX);
  }

  private addVertex(polygon: Polygon, at: number): number {
    const { origin, cellMetres } = this.source;
    const builder = this.builders[this.material];
    const vertex = builder.addVertex();
    const [out, to] = [builder.vertices, vertex * INSIDE_STRIDE];
    out[to] = origin.x + (this.corner[0] + polygon[at] + 0.5) * cellMetres;
    out[to + 1] = origin.y + (this.corner[1] + polygon[at + 1] + 0.5) * cellMetres;
    out[to + 2] = origin.z + (this.corner[2] + polygon[at + 2] + 0.5) * cellMetres;
    const [x, y, z] = [polygon[at + 3], polygon[at + 4], polygon[at + 5]];
    const length = Math.sqrt(x * x + y * y + z * z);
    out[to + 3] = length > 0 ? x / length : 0;
    out[to + 4] = length > 0 ? y / length : 1;
    out[to + 5] = length > 0 ? z / length : 0;
    out[to + 6] = out[to + (this.facing === 0 ? 2 : 0)];
    out[to + 7] = out[to + (this.facing === 1 ? 2 : 1)];
    return vertex;
  }
}
