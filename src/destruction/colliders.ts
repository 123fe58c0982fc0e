import { setting } from "../core/errors.ts";
import type { Tile, Unsubscribe, Vec3 } from "../index.ts";
import type { Physics } from "../physics/index.ts";
import { boxesOf, DEFAULT_CHUNK_CELLS, MAX_CHUNK_CELLS } from "./boxes.ts";
import { Cut } from "./cut.ts";
import { Hull } from "./hull.ts";
import type { CellRange } from "./rows.ts";
import type { ChunkState } from "./sights.ts";
import { distanceBetween, type FullPose, grown, nearestOf, spanning, toCells } from "./space.ts";
import type { Structure } from "./structure.ts";
import { footprintOf, type Whereabouts } from "./whereabouts.ts";

export interface ColliderOptions {
  /** The side of a chunk, in cells, from 4 to 32 (default 16). */
  readonly chunkCells?: number;
  /** The most chunks that are rebuilt in a tick or frame (default 5). */
  readonly chunksPerFrame?: number;
}

/** A chunk that waits for a rebuild. */
export interface DirtyChunk {
  readonly loaded: Loaded;
  readonly chunk: number;
  /** Holds the cells that have gone or been exposed since its last rebuild. */
  changed: CellRange;
  /** It has never had the right boxes, because the damage is older than the colliders. */
  readonly isFirst: boolean;
}

interface Loaded {
  readonly hull: Hull;
  readonly dirty: Map<number, DirtyChunk>;
}

/** A chunk this near the middle of a character is beside it. */
const BESIDE_METRES = 2;
const MIDDLE_METRES = 1;
/** Away from characters, a tick or frame gives no more structures their colliders once it has made this many boxes. */
const LOADED_BOXES_PER_FRAME = 128;

/** Keeps colliders for the structures on loaded tiles, and rebuilds their chunks a few at a time. */
export class Colliders<S extends Structure> {
  private readonly physics: Physics;
  private readonly whereabouts: Whereabouts<S>;
  private readonly poseAt: (structure: S, time: number) => FullPose;
  private readonly chunkCells: number;
  private readonly chunksPerFrame: number;
  private readonly tileIds = new Set<number>();
  private readonly loaded = new Map<S, Loaded>();
  /** Those that have just come, moved, or had a tile come or go. */
  private readonly unsettled = new Set<S>();
  /** Oldest first. */
  private readonly queue = new Set<DirtyChunk>();
  private readonly stopFollowingTiles: Unsubscribe;
  private frames = 0;
  rebuiltCount = 0;
  /** Says whether a structure's cells are known yet. */
  isReady: (structure: S) => boolean = () => true;

  constructor(
    physics: Physics,
    whereabouts: Whereabouts<S>,
    poseAt: (structure: S, time: number) => FullPose,
    options: ColliderOptions,
  ) {
    this.physics = physics;
    this.whereabouts = whereabouts;
    this.poseAt = poseAt;
    this.chunkCells = Math.floor(setting("chunkCells", options.chunkCells, DEFAULT_CHUNK_CELLS, 4, MAX_CHUNK_CELLS));
    this.chunksPerFrame = Math.floor(setting("chunksPerFrame", options.chunksPerFrame, 5, 1, Infinity));
    const reviewOn = ({ minX, maxX, minZ, maxZ }: Tile): void => {
      const centre = { x: (minX + maxX) / 2, y: 0, z: (minZ + maxZ) / 2 };
      for (const structure of whereabouts.near(centre, (maxX - minX) * Math.SQRT1_2)) this.unsettled.add(structure);
    };
    this.stopFollowingTiles = physics.tiles.add({
      name: "the destructibles",
      onLoad: (tile) => this.tileIds.add(tile.id) && reviewOn(tile),
      onUnload: (tile) => this.tileIds.delete(tile.id) && reviewOn(tile),
    });
  }

  get dirtyCount(): number {
    return this.queue.size;
  }

  get isIdle(): boolean {
    return this.queue.size + this.unsettled.size === 0;
  }

  has(structure: S): boolean {
    return this.loaded.has(structure);
  }

  isWaiting(chunk: DirtyChunk): boolean {
    return this.queue.has(chunk);
  }

  describe(structure: S): ChunkState[] {
    const loaded = this.loaded.get(structure);
    return loaded?.hull.describe(loaded.dirty.keys()) ?? [];
  }

  /** It has come, or moved. */
  review(structure: S): void {
    this.unsettled.add(structure);
  }

  drop(structure: S): void {
    const loaded = this.loaded.get(structure);
    loaded?.hull.remove();
    for (const chunk of loaded?.dirty.values() ?? []) this.queue.delete(chunk);
    this.loaded.delete(structure);
    this.unsettled.delete(structure);
  }

  /** Its cells have been replaced. */
  reset(structure: S): void {
    if (this.loaded.has(structure)) this.load(structure);
    else this.review(structure);
  }

  /** Returns the chunks that are out of date because of a cut. */
  dirty(structure: S, cut: Cut, isFirst = false): DirtyChunk[] {
    const loaded = this.loaded.get(structure);
    if (loaded === undefined) return [];
    const changed = grown(cut, 1);
    return [...loaded.hull.chunksChangedBy(cut)].map((chunk) => {
      const dirty = loaded.dirty.get(chunk) ?? { loaded, chunk, changed, isFirst };
      if (dirty.changed !== changed) dirty.changed = spanning(dirty.changed, changed);
      loaded.dirty.set(chunk, dirty);
      this.queue.add(dirty);
      return dirty;
    });
  }

  update(): void {
    if (this.isIdle) return;
    if (this.unsettled.size > 0) this.settle();
    const beside = this.queue.size > this.chunksPerFrame ? this.besideCharacters() : [];
    // A character that arrives in an old hole must not meet the wall that was there.
    for (const chunk of beside) if (chunk.isFirst) this.rebuild(chunk);
    // The oldest always has a turn, so that none starves under steady fire. With one turn a frame, it has every other.
    const urgentTurns = this.chunksPerFrame > 1 ? this.chunksPerFrame - 1 : this.frames++ % 2;
    const urgent = beside.filter(({ isFirst }) => !isFirst).slice(0, urgentTurns);
    for (const chunk of urgent) this.rebuild(chunk);
    let turns = this.chunksPerFrame - urgent.length;
    for (const chunk of this.queue) {
      if (turns-- === 0) break;
      this.rebuild(chunk);
    }
  }

  close(): void {
    this.stopFollowingTiles();
    for (const structure of this.loaded.keys()) this.drop(structure);
    this.unsettled.clear();
  }

  private rebuild(dirty: DirtyChunk): void {
    this.queue.delete(dirty);
    dirty.loaded.dirty.delete(dirty.chunk);
    dirty.loaded.hull.rebuild(dirty.chunk, dirty.changed);
    this.rebuiltCount++;
  }

  private settle(): void {
    let boxes = 0;
    let nearCharacters: Set<S> | undefined;
    for (const structure of this.unsettled) {
      const { centre, radius } = footprintOf(structure);
      let isWanted = false;
      this.physics.tiles.grid.forEachNear(centre, radius, (id) => {
        isWanted ||= this.tileIds.has(id);
      });
      if (!isWanted || !this.isReady(structure)) this.drop(structure);
      else if (this.loaded.has(structure)) this.loaded.get(structure)?.hull.move();
      else {
        if (boxes >= LOADED_BOXES_PER_FRAME) {
          nearCharacters ??= new Set(
            this.places().flatMap((place) => [...this.whereabouts.near(place, BESIDE_METRES)]),
          );
          if (!nearCharacters.has(structure)) continue;
        }
        boxes += boxesOf(structure.grid).length;
        this.load(structure);
      }
      this.unsettled.delete(structure);
    }
  }

  private load(structure: S): void {
    this.drop(structure);
    const hull = new Hull(this.physics, structure, (time) => this.poseAt(structure, time), this.chunkCells);
    this.loaded.set(structure, { hull, dirty: new Map() });
    this.dirty(structure, Cut.between(structure.grid, structure.cells), true);
  }

  /** View targets count too, since a character that has just spawned has not moved yet. */
  private places(): Readonly<Vec3>[] {
    const { side } = this.physics.tiles;
    const targets = "peers" in side ? side.peers.map(({ viewTarget }) => viewTarget) : [side.viewTarget];
    const positions = targets.map((target) => (target as { position?: Vec3 } | undefined)?.position);
    return [...this.physics.characterPlaces, ...positions.filter((place): place is Vec3 => place?.z !== undefined)];
  }

  /** Nearest first. */
  private besideCharacters(): DirtyChunk[] {
    const metres = new Map<DirtyChunk, number>();
    for (const feet of this.places()) {
      for (const structure of this.whereabouts.near(feet, BESIDE_METRES)) {
        const loaded = this.loaded.get(structure);
        if (!loaded?.dirty.size) continue;
        const { grid } = structure;
        const pose = this.poseAt(structure, this.physics.tiles.time);
        const middle = toCells(grid, pose, { x: feet.x, y: feet.y + MIDDLE_METRES, z: feet.z });
        const around = grown({ min: middle, max: middle }, BESIDE_METRES / grid.cellMetres + 1);
        for (const chunk of loaded.hull.chunksIn(around)) {
          const dirty = loaded.dirty.get(chunk);
          if (dirty === undefined) continue;
          const gap = distanceBetween(middle, nearestOf(loaded.hull.rangeOf(chunk), middle)) * grid.cellMetres;
          metres.set(dirty, Math.min(gap, metres.get(dirty) ?? Infinity));
        }
      }
    }
    return [...metres].sort(([, a], [, b]) => a - b).map(([chunk]) => chunk);
  }
}
