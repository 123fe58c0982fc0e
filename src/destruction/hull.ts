// One structure's colliders. An undamaged one has a single collider. The first rebuild of a chunk cuts it out of the
// collider that held it, so chunks that are never hit never cost one of their own.

import { geometry, type Vec3 } from "../index.ts";
import type { Collider, Physics, Pose, Solid } from "../physics/index.ts";
import { boxesOf, coversExposed, hasExposedCell, mergeBoxes } from "./boxes.ts";
import type { Cut } from "./cut.ts";
import type { CellGrid } from "./grid.ts";
import { Cell, type CellRange, firstBit, lowBits, overlaps, rangeOf } from "./rows.ts";
import type { ChunkState } from "./sights.ts";
import { AXES, blockAt, type FullPose, perAxis, shared } from "./space.ts";
import type { Structure } from "./structure.ts";

/** Cutting a chunk out rebuilds the rest of its collider, which takes too long with more boxes than this. */
const MAX_SHARED_BOXES = 128;

/** A chunk with more boxes than this is halved, so that a hit makes Rapier take in only those near it again. */
const MAX_SHARD_BOXES = 32;

/** It has either boxes or smaller regions. It is whole chunks, or a shard of one. */
interface Region {
  readonly range: CellRange;
  boxes: readonly CellRange[];
  collider: (Pick<Collider, "remove"> & Partial<Collider>) | undefined;
  parts: Region[] | undefined;
  /** For a chunk in shards: all their boxes, once a debug view has asked. */
  shown?: readonly CellRange[];
}

/** Boxes of cells as solids, in metres from `pivot`. */
export function toSolids(
  grid: CellGrid,
  boxes: readonly CellRange[],
  pivot: Readonly<Vec3>,
  insetCells = 0,
): (Solid & Pose)[] {
  const side = (cells: number): number => (cells - 2 * insetCells) * grid.cellMetres;
  const start = geometry.minus(grid.origin, pivot);
  const half = grid.cellMetres / 2;
  return boxes.map(({ min, max }) => ({
    box: { x: side(max.x - min.x), y: side(max.y - min.y), z: side(max.z - min.z) },
    position: {
      x: start.x + (min.x + max.x) * half,
      y: start.y + (min.y + max.y) * half,
      z: start.z + (min.z + max.z) * half,
    },
  }));
}

function withEnd({ min, max }: CellRange, end: keyof CellRange, axis: keyof Vec3, at: number): CellRange {
  const { x, y, z } = end === "min" ? min : max;
  const moved = new Cell(axis === "x" ? at : x, axis === "y" ? at : y, axis === "z" ? at : z);
  return end === "min" ? { min: moved, max } : { min, max: moved };
}

const bare = (range: CellRange): Region => ({ range, boxes: [], collider: undefined, parts: undefined });

const isSame = (a: CellRange, b: CellRange): boolean =>
  a.min.x === b.min.x &&
  a.min.y === b.min.y &&
  a.min.z === b.min.z &&
  a.max.x === b.max.x &&
  a.max.y === b.max.y &&
  a.max.z === b.max.z;

/** Across its longest side, at a multiple of `step`. */
function halvesOf(range: CellRange, step: number): CellRange[] {
  const steps = perAxis((axis) => Math.ceil((range.max[axis] - range.min[axis]) / step));
  const axis = AXES.reduce((longest, other) => (steps[other] > steps[longest] ? other : longest));
  const middle = range.min[axis] + (steps[axis] >> 1) * step;
  return [withEnd(range, "max", axis, middle), withEnd(range, "min", axis, middle)];
}

function divide(region: Region, parts: Region[]): void {
  region.collider?.remove();
  region.collider = undefined;
  region.boxes = [];
  region.parts = parts;
}

/** The regions within one that are not divided, or that `isWhole` says not to look into. */
function leavesOf(region: Region, isWhole?: (range: CellRange) => boolean, found: Region[] = []): Region[] {
  if (region.parts === undefined || isWhole?.(region.range)) found.push(region);
  else for (const part of region.parts) leavesOf(part, isWhole, found);
  return found;
}

/** The parts of a region's boxes that lie in a range. */
function boxesIn(region: Region, range: CellRange, found: CellRange[] = []): CellRange[] {
  for (const box of region.boxes) if (overlaps(box, range)) found.push(shared(box, range));
  if (region.parts) for (const part of region.parts) if (overlaps(part.range, range)) boxesIn(part, range, found);
  return found;
}

/** The layers of cells just outside a chunk that lie against a part of it. */
function facesBeyond(chunk: CellRange, { min, max }: CellRange, size: Readonly<Vec3>): CellRange[] {
  const faces: CellRange[] = [];
  if (min.x === chunk.min.x && min.x > 0) faces.push(rangeOf(min.x - 1, min.y, min.z, min.x, max.y, max.z));
  if (max.x === chunk.max.x && max.x < size.x) faces.push(rangeOf(max.x, min.y, min.z, max.x + 1, max.y, max.z));
  if (min.y === chunk.min.y && min.y > 0) faces.push(rangeOf(min.x, min.y - 1, min.z, max.x, min.y, max.z));
  if (max.y === chunk.max.y && max.y < size.y) faces.push(rangeOf(min.x, max.y, min.z, max.x, max.y + 1, max.z));
  if (min.z === chunk.min.z && min.z > 0) faces.push(rangeOf(min.x, min.y, min.z - 1, max.x, max.y, min.z));
  if (max.z === chunk.max.z && max.z < size.z) faces.push(rangeOf(min.x, min.y, max.z, max.x, max.y, max.z + 1));
  return faces;
}

function shownBoxes(chunk: Region): readonly CellRange[] {
  chunk.shown ??= leavesOf(chunk).flatMap(({ boxes }) => boxes);
  return chunk.shown;
}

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
    const { x, y, z } = perAxis((axis) => Math.ceil(grid.size[axis] / chunkCells));
    this.chunks = new Cell(x, y, z);
    this.root = this.build(grid.bounds, boxesOf(grid));
  }

  /** Follows the entity's fields. */
  move(): void {
    this.pose = this.poseAt(this.physics.tiles.time);
    for (const { collider } of leavesOf(this.root)) collider?.move?.(this.pose);
  }

  remove(): void {
    for (const { collider } of leavesOf(this.root)) collider?.remove();
  }

  rangeOf(chunk: number): CellRange {
    const { chunks, chunkCells: side } = this;
    const { size } = this.structure.grid;
    const row = Math.floor(chunk / chunks.x);
    const corner = new Cell((chunk % chunks.x) * side, Math.floor(row / chunks.z) * side, (row % chunks.z) * side);
    return blockAt(corner, side, size);
  }

  /** The chunks that a range overlaps. */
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
    for (const chunk of [...changed]) {
      const range = this.rangeOf(chunk);
      for (const face of facesBeyond(range, shared(range, cut), this.structure.grid.size)) {
        const beside = this.chunkAt(face.min.x, face.min.y, face.min.z);
        if (!changed.has(beside) && !coversExposed(this.structure.cells, boxesIn(this.regionAt(face), face), face))
          changed.add(beside);
      }
    }
    return changed;
  }

  rebuild(chunk: number, changed: CellRange): void {
    const range = this.rangeOf(chunk);
    const region = this.regionAt(range);
    if (this.isOneChunk(region.range)) {
      this.renewWithin(region, changed);
      region.shown = undefined;
      return;
    }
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
    divide(region, [this.renew(bare(range)), ...others]);
  }

  describe(dirty: Iterable<number>): ChunkState[] {
    const waiting = [...dirty].map((chunk) => this.rangeOf(chunk));
    const isAlone = (range: CellRange): boolean => this.isOneChunk(this.regionAt(range).range);
    const dirtyRegions = new Set(waiting.filter(isAlone).map((range) => this.regionAt(range)));
    const built = leavesOf(this.root, (range) => this.isOneChunk(range)).map((region) => ({
      range: region.range,
      boxes: region.parts ? shownBoxes(region) : region.boxes,
      isDirty: dirtyRegions.has(region),
    }));
    return [
      ...built.filter(({ boxes, isDirty }) => isDirty || boxes.length > 0),
      ...waiting.filter((range) => !isAlone(range)).map((range) => ({ range, boxes: [], isDirty: true })),
    ];
  }

  private isOneChunk({ min, max }: CellRange): boolean {
    return Math.max(max.x - min.x, max.y - min.y, max.z - min.z) <= this.chunkCells;
  }

  private renewWithin(region: Region, changed: CellRange): void {
    if (!overlaps(region.range, changed)) return;
    if (region.parts === undefined) this.renew(region);
    else for (const part of region.parts) this.renewWithin(part, changed);
  }

  /** Brings a chunk's shard up to date, and leaves its collider be if its boxes are as they were. */
  private renew(shard: Region): Region {
    const { range } = shard;
    const boxes = mergeBoxes(this.structure.cells, range);
    if (boxes.length === shard.boxes.length && boxes.every((box, i) => isSame(box, shard.boxes[i]))) return shard;
    if (boxes.length > MAX_SHARD_BOXES) {
      const [first, second] = halvesOf(range, 1);
      // Giving a collider new boxes costs less than making one.
      const heir = { ...shard, range: first };
      shard.collider = undefined;
      divide(shard, [this.renew(heir), this.renew(bare(second))]);
      return shard;
    }
    shard.boxes = boxes;
    shard.collider = this.colliderFor(boxes, shard.collider);
    return shard;
  }

  private chunkAt(x: number, y: number, z: number): number {
    const { chunks, chunkCells: side } = this;
    return (Math.floor(y / side) * chunks.z + Math.floor(z / side)) * chunks.x + Math.floor(x / side);
  }

  /** The whole chunk, or the undivided chunks, that hold a range. */
  private regionAt(range: CellRange): Region {
    let region = this.root;
    while (region.parts && !this.isOneChunk(region.range)) {
      let index = 0;
      while (!overlaps(region.parts[index].range, range)) index++;
      region = region.parts[index];
    }
    return region;
  }

  private buildPart(range: CellRange, boxes: readonly CellRange[]): Region {
    const { cells } = this.structure;
    const inside = boxes.filter((box) => overlaps(box, range)).map((box) => shared(box, range));
    return this.build(
      range,
      inside.filter((box) => hasExposedCell(cells, box)),
    );
  }

  private build(range: CellRange, boxes: readonly CellRange[]): Region {
    if (boxes.length <= MAX_SHARED_BOXES || this.isOneChunk(range))
      return { range, boxes, collider: this.colliderFor(boxes), parts: undefined };
    return { ...bare(range), parts: halvesOf(range, this.chunkCells).map((half) => this.buildPart(half, boxes)) };
  }

  /** Uses the old collider again if it can, and otherwise removes it. */
  private colliderFor(boxes: readonly CellRange[], old?: Region["collider"]): Region["collider"] {
    const { physics, poseAt } = this;
    const { grid, type } = this.structure;
    const entity = this.structure.entity as never;
    const shape = toSolids(grid, boxes, { x: 0, y: 0, z: 0 });
    if (boxes.length > 0 && old?.reshape) {
      old.reshape(shape);
      return old;
    }
    old?.remove();
    if (boxes.length === 0) return undefined;
    return type.rules.poseAt
      ? { remove: physics.addPlatform({ shape, poseAt, entity }) }
      : physics.addCollider(shape, this.pose, entity);
  }
}
