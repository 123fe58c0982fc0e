// The faces of a cut: the field's surface, trimmed to the inside of the mesh along the very seams where the mesh was
// clipped. A sheet has no inside, so its cut edge gets a narrow rim.

import { firstBit } from "../rows.ts";
import type { Seam } from "./clipper.ts";
import { type Field, STRIDES, TETRAHEDRA } from "./field.ts";
import type { Matter } from "./matter.ts";
import { type CutSource, INSIDE_STRIDE } from "./messages.ts";
import { PatchBuilder } from "./patch-builder.ts";
import { PIECE_CUBES, WINDOW } from "./pieces.ts";
import { highestOf, lowestOf, middleOf, type Polygon, slab, split, VERTEX } from "./polygons.ts";
import { rimAlong } from "./rim.ts";

/** A cube's corners are numbered with x in bit 0, y in bit 1 and z in bit 2. */
const OFFSETS = Array.from({ length: 8 }, (_, corner) =>
  STRIDES.reduce((sum: number, stride, axis) => sum + stride * ((corner >> axis) & 1), 0),
);
/** A point this near a triangle, in cells, tells what is on that side of it. */
const BESIDE_CELLS = 0.02;

/** The surface within a tetrahedron, given which of its corners stay: the edges that it crosses, anticlockwise from outside. */
function outline([a, b]: readonly number[], staying: number): number[] {
  const corners = [0, 1 << a, (1 << a) | (1 << b), 7];
  const [kept, gone] = [1, 0].map((bit) => [0, 1, 2, 3].filter((i) => ((staying >> i) & 1) === bit));
  const edges = kept.flatMap((from, i) => (i === 1 ? gone.toReversed() : gone).map((to) => [from, to]));
  const order = [...kept, ...gone];
  const swaps = order.reduce((count, first, i) => count + order.slice(i).filter((later) => later < first).length, 0);
  if ((swaps + (b === (a + 1) % 3 ? 0 : 1)) % 2 === 1) edges.reverse();
  return edges.map(([from, to]) => corners[Math.min(from, to)] * 8 + corners[Math.max(from, to)]);
}

/** For each set of a cube's corners that stay, the outline in each tetrahedron. An edge is its low corner × 8 + its high one. */
function outlines(): number[][][] {
  return Array.from({ length: 256 }, (_, staying) =>
    TETRAHEDRA.map(([a, b]) => {
      const bits = [0, 1 << a, (1 << a) | (1 << b), 7].map((corner, i) => ((staying >> corner) & 1) << i);
      return outline([a, b], bits[0] | bits[1] | bits[2] | bits[3]);
    }),
  );
}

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
    this.stamp += 1024;
    for (place[1] = 0; place[1] < PIECE_CUBES; place[1]++) {
      for (place[2] = 0; place[2] < PIECE_CUBES; place[2]++) {
        for (let cubes = field.crossedCubes(place[1], place[2]); cubes !== 0; cubes &= cubes - 1) {
          place[0] = firstBit(cubes);
          this.cube = field.indexOf(place[0], place[1], place[2]);
          this.addCube(seams.get(this.cube));
        }
      }
    }
  }

  private addCube(seams: readonly Seam[] | undefined): void {
    const { place, corner, bounds } = this;
    const isPlain =
      seams === undefined &&
      place.every((at, axis) => at + corner[axis] >= bounds[axis] && at + corner[axis] + 1 <= bounds[axis + 3]);
    const outlines = this.outlines[this.survey()];
    let isInside: boolean | undefined;
    for (let tetrahedron = 0; tetrahedron < outlines.length; tetrahedron++) {
      const edges = outlines[tetrahedron];
      if (edges.length === 0) continue;
      if (isPlain) {
        isInside ??= this.holds(this.polygonOn(edges));
        if (isInside) this.addShared(edges);
      } else this.addTrimmed(edges, seams?.filter((seam) => seam.tetrahedron === tetrahedron) ?? []);
    }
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
      const isBacked = (cells: number): boolean =>
        this.holds(ends, plane[0] * cells, plane[1] * cells, plane[2] * cells);
      if (!isBacked(-BESIDE_CELLS) && !isBacked(BESIDE_CELLS))
        for (const face of rimAlong(ends, plane, this.field, this.place)) this.addPolygon(face);
    }
    const inside = parts.filter((part) => part.length > 0 && this.holds(part));
    if (inside[0] === whole) this.addShared(edges);
    else for (const part of inside) this.addPolygon(part);
  }

  private addShared(edges: readonly number[]): void {
    const first = this.sharedVertex(edges[0]);
    for (let i = 2; i < edges.length; i++)
      this.builders[this.material].addTriangle(first, this.sharedVertex(edges[i - 1]), this.sharedVertex(edges[i]));
  }

  private sharedVertex(edge: number): number {
    const key = 8 * (this.cube + OFFSETS[edge >> 3]) + ((edge >> 3) ^ (edge & 7));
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
