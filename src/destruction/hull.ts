// One structure's colliders. An undamaged one has a single collider. The first rebuild of a chunk cuts it out of the
// collider that held it, so chunks that are never hit never cost one of their own.

import { geometry, type Unsubscribe, type Vec3 } from "../index.ts";
import type { Physics, Pose, Solid } from "../physics/index.ts";
import { boxesOf, mergeBoxes } from "./boxes.ts";
import type { Cut } from "./cut.ts";
import type { CellGrid } from "./grid.ts";
import { type CellBits, type CellRange, firstBit, lowBits, overlaps } from "./rows.ts";
import type { ChunkState } from "./sights.ts";
import { AXES, centreOf, type FullPose, perAxis, shared, toLocal } from "./space.ts";
import type { Structure } from "./structure.ts";

/** Cutting a chunk out rebuilds the rest of its collider, which takes too long with more boxes than this. */
const MAX_SHARED_BOXES = 128;

/** Whole chunks. It has either boxes or smaller regions. */
interface Region {
  readonly range: CellRange;
  boxes: readonly CellRange[];
  collider?: { remove: Unsubscribe; move?(pose: Pose): void };
  parts?: Region[];
}

/** Boxes of cells as solids, in metres from `pivot`. */
export function toSolids(
  grid: CellGrid,
  boxes: readonly CellRange[],
  pivot: Readonly<Vec3>,
  insetCells = 0,
): (Solid & Pose)[] {
  const side = (cells: number): number => (cells - 2 * insetCells) * grid.cellMetres;
  return boxes.map((box) => ({
    box: { x: side(box.max.x - box.min.x), y: side(box.max.y - box.min.y), z: side(box.max.z - box.min.z) },
    position: geometry.minus(toLocal(grid, centreOf(box)), pivot),
  }));
}

function hasExposedCell(cells: CellBits, { min, max }: CellRange): boolean {
  for (let y = min.y; y < max.y; y++)
    for (let z = min.z; z < max.z; z++)
      for (let x = min.x; x < max.x; x += 32)
        if ((cells.exposedRow(x, y, z) & lowBits(Math.min(32, max.x - x))) !== 0) return true;
  return false;
}

/** Whether boxes hold every exposed cell of a range that is at most 32 wide. */
function coversExposed(cells: CellBits, boxes: readonly CellRange[], range: CellRange): boolean {
  const { min, max } = range;
  const near = boxes.filter((box) => overlaps(box, range)).map((box) => shared(box, range));
  for (let y = min.y; y < max.y; y++) {
    for (let z = min.z; z < max.z; z++) {
      let bare = lowBits(max.x - min.x);
      for (const box of near)
        if (y >= box.min.y && y < box.max.y && z >= box.min.z && z < box.max.z)
          bare &= ~(lowBits(box.max.x - box.min.x) << (box.min.x - min.x));
      if (bare !== 0 && (bare & cells.exposedRow(min.x, y, z)) !== 0) return false;
    }
  }
  return true;
}

const withEnd = (range: CellRange, end: keyof CellRange, axis: keyof Vec3, at: number): CellRange => ({
  ...range,
  [end]: { ...range[end], [axis]: at },
});

export class Hull {
  readonly structure: Structure;
  private readonly physics: Physics;
  private readonly poseAt: (time: number) => FullPose;
  private readonly chunkCells: number;
  private readonly chunks: Readonly<Vec3>;
  private readonly root: Region;
  private pose: FullPose;

  /** It starts with the boxes of the undamaged grid. */
  constructor(physics: Physics, structure: Structure, poseAt: (time: number) => FullPose, chunkCells: number) {
    const { grid } = structure;
    this.physics = physics;
    this.structure = structure;
    this.poseAt = poseAt;
    this.pose = poseAt(physics.tiles.time);
    this.chunkCells = chunkCells;
    this.chunks = perAxis((axis) => Math.ceil(grid.size[axis] / chunkCells));
    this.root = this.build(grid.bounds, boxesOf(grid));
  }

  /** Follows the entity's fields. */
  move(): void {
    this.pose = this.poseAt(this.physics.tiles.time);
    for (const { collider } of this.regions()) collider?.move?.(this.pose);
  }

  remove(): void {
    for (const { collider } of this.regions()) collider?.remove();
  }

  rangeOf(chunk: number): CellRange {
    const { chunks, chunkCells: side } = this;
    const { size } = this.structure.grid;
    const row = Math.floor(chunk / chunks.x);
    const [x, y, z] = [(chunk % chunks.x) * side, Math.floor(row / chunks.z) * side, (row % chunks.z) * side];
    const max = { x: Math.min(x + side, size.x), y: Math.min(y + side, size.y), z: Math.min(z + side, size.z) };
    return { min: { x, y, z }, max };
  }

  /** The chunks that a range of any numbers overlaps. */
  chunksIn(range: CellRange): number[] {
    const { min, max } = shared(range, this.structure.grid.bounds);
    const side = this.chunkCells;
    const found: number[] = [];
    if (min.x >= max.x || min.y >= max.y || min.z >= max.z) return found;
    for (let y = min.y - (min.y % side); y < max.y; y += side)
      for (let z = min.z - (min.z % side); z < max.z; z += side)
        for (let x = min.x - (min.x % side); x < max.x; x += side) found.push(this.chunkAt(x, y, z));
    return found;
  }

  /** The chunks that have lost cells, and those beside them in which that has exposed a cell that no box holds. */
  chunksChangedBy(cut: Cut): Set<number> {
    const side = this.chunkCells;
    const changed = new Set<number>();
    let last = -1;
    cut.forEach((_at, mask, x, y, z) => {
      for (let left = mask; left !== 0; ) {
        const first = x + firstBit(left);
        const chunk = this.chunkAt(first, y, z);
        if (chunk !== last) changed.add(chunk);
        last = chunk;
        left &= ~lowBits(Math.min(32, first - (first % side) + side - x));
      }
    });
    const { size, bounds } = this.structure.grid;
    for (const chunk of [...changed]) {
      const range = this.rangeOf(chunk);
      const lost = shared(range, cut);
      for (const axis of AXES) {
        for (const end of ["min", "max"] as const) {
          if (lost[end][axis] !== range[end][axis] || range[end][axis] === bounds[end][axis]) continue;
          const layer = Math.min(size[axis], range[end][axis]) - (end === "min" ? 1 : 0);
          const face = withEnd(withEnd(lost, "min", axis, layer), "max", axis, layer + 1);
          const beside = this.chunkAt(face.min.x, face.min.y, face.min.z);
          if (!changed.has(beside) && !coversExposed(this.structure.cells, this.regionAt(face).boxes, face))
            changed.add(beside);
        }
      }
    }
    return changed;
  }

  rebuild(chunk: number): void {
    const range = this.rangeOf(chunk);
    const region = this.regionAt(range);
    const others: Region[] = [];
    let rest = region.range;
    for (const axis of AXES) {
      for (const [end, opposite] of [
        ["min", "max"],
        ["max", "min"],
      ] as const) {
        if (rest[end][axis] === range[end][axis]) continue;
        others.push(this.buildPart(withEnd(rest, opposite, axis, range[end][axis]), region.boxes));
        rest = withEnd(rest, end, axis, range[end][axis]);
      }
    }
    region.collider?.remove();
    const own = this.build(range, mergeBoxes(this.structure.cells, range));
    region.boxes = others.length > 0 ? [] : own.boxes;
    region.collider = others.length > 0 ? undefined : own.collider;
    region.parts = others.length > 0 ? [own, ...others] : undefined;
  }

  describe(dirty: Iterable<number>): ChunkState[] {
    const waiting = [...dirty].map((chunk) => this.rangeOf(chunk));
    const isAlone = (range: CellRange): boolean => this.chunksIn(this.regionAt(range).range).length === 1;
    const dirtyRegions = new Set(waiting.filter(isAlone).map((range) => this.regionAt(range)));
    return [
      ...this.regions()
        .filter((region) => region.boxes.length > 0 || dirtyRegions.has(region))
        .map((region) => ({ range: region.range, boxes: region.boxes, isDirty: dirtyRegions.has(region) })),
      ...waiting.filter((range) => !isAlone(range)).map((range) => ({ range, boxes: [], isDirty: true })),
    ];
  }

  private chunkAt(x: number, y: number, z: number): number {
    const { chunks, chunkCells: side } = this;
    return (Math.floor(y / side) * chunks.z + Math.floor(z / side)) * chunks.x + Math.floor(x / side);
  }

  /** The one that holds a range within a chunk. */
  private regionAt(range: CellRange): Region {
    let region = this.root;
    while (region.parts) region = region.parts.find((part) => overlaps(part.range, range)) as Region;
    return region;
  }

  private regions(): Region[] {
    const all = [this.root];
    for (const { parts } of all) if (parts) all.push(...parts);
    return all;
  }

  private buildPart(range: CellRange, boxes: readonly CellRange[], cells = this.structure.cells): Region {
    const inside = boxes.filter((box) => overlaps(box, range)).map((box) => shared(box, range));
    return this.build(
      range,
      inside.filter((box) => hasExposedCell(cells, box)),
    );
  }

  private build(range: CellRange, boxes: readonly CellRange[]): Region {
    if (boxes.length <= MAX_SHARED_BOXES) return { range, boxes, collider: this.colliderFor(boxes) };
    const lengths = perAxis((axis) => Math.ceil((range.max[axis] - range.min[axis]) / this.chunkCells));
    const axis = AXES.reduce((longest, other) => (lengths[other] > lengths[longest] ? other : longest));
    if (lengths[axis] === 1) return { range, boxes, collider: this.colliderFor(boxes) };
    const middle = range.min[axis] + (lengths[axis] >> 1) * this.chunkCells;
    const halves = [withEnd(range, "max", axis, middle), withEnd(range, "min", axis, middle)];
    return { range, boxes: [], parts: halves.map((half) => this.buildPart(half, boxes)) };
  }

  private colliderFor(boxes: readonly CellRange[]): Region["collider"] {
    if (boxes.length === 0) return undefined;
    const { physics, poseAt } = this;
    const { grid, type } = this.structure;
    const entity = this.structure.entity as never;
    const shape = toSolids(grid, boxes, { x: 0, y: 0, z: 0 });
    return type.rules.poseAt
      ? { remove: physics.addPlatform({ shape, poseAt, entity }) }
      : physics.addCollider(shape, this.pose, entity);
  }
}
