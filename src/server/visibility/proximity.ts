import { grown } from "../../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { type Cell, distanceSquared, Grid, ITEM_ID, ITEM_REACH, ITEM_SIZE } from "../../core/grid.ts";
import { keepReads, prefetchArrays } from "../../core/prefetch.ts";
import { type Layer, SLACK_SHARE } from "../../store/space.ts";
import type { Store } from "../../store/store.ts";
import type { Viewer } from "../sending/viewer.ts";
import { NEAR, type Sightings } from "./sightings.ts";
import type { Viewpoint } from "./viewpoint.ts";

const VIEW_MOVE_METRES = 4;

/** A viewer comes near within a slot's reach and stays so up to this multiple of it, so the edge does not flicker. */
const LEAVE_FACTOR = 1.1;
const MIDDLE_FACTOR = (1 + LEAVE_FACTOR) / 2;
/** Covers the rounding of distances, so that nothing slips between two scans. */
const MARGIN_METRES = 0.001;
/** Stands in for an endless way, and still leaves a sum exact to within the margin. */
const FURTHEST_METRES = 2 ** 36;
const VIEWER_CELL_METRES = 256;

const cells: Cell[] = [];
/** A slot, its distance and its reach, for each that a scan finds. */
let found = new Float64Array(0);
const FOUND_SIZE = 3;

export interface ProximityListener {
  /** A viewer has come near a slot, or gone from it. */
  crossed(viewer: number, slot: number, distanceSquared: number): void;
}

/**
 * Keeps track of which viewers are near which slots. A pair is looked at again only when one of them has moved some way,
 * or a while after any move, so a tick's cost follows the motion and not the size of the world.
 */
export class Proximity {
  /** The viewers that `onViewMove` is to be told of, once it has had a handler. */
  movers: Viewer[] | undefined = undefined;
  private readonly viewerGrid = new Grid(VIEWER_CELL_METRES);
  /** Masks by group of viewers: those that are placed, and for the slot under review those inside and outside. */
  private placed = new Int32Array(0);
  private inside = new Int32Array(0);
  private outside = new Int32Array(0);
  /** The lowest x, y and z of any viewer in this tick, then the highest. */
  private readonly box = new Float64Array(6);
  private readonly store: Store;
  private readonly sightings: Sightings;
  private readonly viewers: readonly (Viewer | undefined)[];
  private readonly listener: ProximityListener;

  constructor(
    store: Store,
    sightings: Sightings,
    viewers: readonly (Viewer | undefined)[],
    listener: ProximityListener,
  ) {
    this.store = store;
    this.sightings = sightings;
    this.viewers = viewers;
    this.listener = listener;
  }

  remove({ index, viewpoint }: Viewer): void {
    if (!viewpoint.isPlaced) return;
    this.viewerGrid.remove(index);
    this.placed[index >>> 5] &= ~(1 << index);
  }

  followViewers(): void {
    const { box, viewerGrid } = this;
    const groups = Math.ceil(this.viewers.length / 32);
    if (groups > this.placed.length) {
      this.placed = Int32Array.of(...this.placed, ...new Int32Array(groups - this.placed.length));
      this.inside = new Int32Array(groups);
      this.outside = new Int32Array(groups);
    }
    box.fill(Infinity, 0, 3).fill(-Infinity, 3);
    for (const viewer of this.viewers) {
      if (viewer === undefined) continue;
      const { index, viewpoint } = viewer;
      const wasPlaced = viewpoint.isPlaced;
      if (viewpoint.follow(viewer.peer)) {
        if (wasPlaced) viewerGrid.move(index, viewpoint.x, viewpoint.y, viewpoint.z);
        else viewerGrid.add(index, viewpoint.x, viewpoint.y, viewpoint.z, 0);
        this.placed[index >>> 5] |= 1 << index;
        if (this.movers !== undefined && viewpoint.unreportedMetres >= VIEW_MOVE_METRES) this.movers.push(viewer);
      }
      if (!viewpoint.isPlaced) continue;
      box[0] = Math.min(box[0], viewpoint.x);
      box[1] = Math.min(box[1], viewpoint.y);
      box[2] = Math.min(box[2], viewpoint.z);
      box[3] = Math.max(box[3], viewpoint.x);
      box[4] = Math.max(box[4], viewpoint.y);
      box[5] = Math.max(box[5], viewpoint.z);
    }
  }

  /** Looks at a slot whose anchor has moved, for every viewer. */
  review(slot: number): void {
    const page = this.store.pages[slot >>> 5];
    const reach = page.reachOf(slot & 31);
    if (reach === Infinity) return;
    const x = page.anchors[3 * (slot & 31)];
    const y = page.anchors[3 * (slot & 31) + 1];
    const z = page.anchors[3 * (slot & 31) + 2];
    const { box, inside, outside } = this;
    const furthest =
      Math.max(x - box[0], box[3] - x) ** 2 +
      Math.max(y - box[1], box[4] - y) ** 2 +
      Math.max(z - box[2], box[5] - z) ** 2;
    // Where all the viewers are together, as in an arena, one comparison answers for them all.
    const areAllInside = furthest <= reach * reach;
    for (let group = 0; group < inside.length; group++) {
      inside[group] = areAllInside ? this.placed[group] : 0;
      outside[group] = ~inside[group];
    }
    if (!areAllInside) this.viewerGrid.cellsAround(x, z, 0, LEAVE_FACTOR * reach, cells);
    for (let cell = cells.pop(); cell !== undefined; cell = cells.pop()) {
      for (let at = 0; at < cell.length; at += ITEM_SIZE) {
        const squared = distanceSquared(cell, at, x, y, z);
        if (squared > (LEAVE_FACTOR * reach) ** 2) continue;
        const viewer = cell[at + ITEM_ID] | 0;
        outside[viewer >>> 5] &= ~(1 << viewer);
        if (squared <= reach * reach) inside[viewer >>> 5] |= 1 << viewer;
      }
    }
    for (let group = 0; group < inside.length; group++) {
      const near = this.sightings.maskOf(NEAR, group, slot);
      for (let rest = (inside[group] & ~near) | (outside[group] & near); rest !== 0; rest = withoutLowestBit(rest)) {
        const viewer = 32 * group + lowestBit(rest);
        this.cross(viewer, slot, (this.viewers[viewer] as Viewer).viewpoint.distanceSquared(x, y, z));
      }
    }
  }

  /** Looks around from a viewer that has moved far enough, or moved at all if it is its turn. Review slots first. */
  lookAround(viewer: Viewer, isTurn: boolean): void {
    const { culledLayers } = this.store.space;
    const { travelled } = viewer.viewpoint;
    for (let i = 0; i < culledLayers.length; i++) {
      const metres = i < travelled.length ? travelled[i] : Infinity;
      if (metres <= (isTurn ? 0 : SLACK_SHARE * culledLayers[i].shortestCull) && metres !== Infinity) continue;
      travelled[i] = 0;
      this.scan(viewer, culledLayers[i], metres);
    }
  }

  /** Only anchors within `travelled` of the edge can have crossed it. */
  private scan({ index, viewpoint }: Viewer, layer: Layer, travelled: number): void {
    const { x, y, z } = viewpoint;
    const band = travelled + MARGIN_METRES;
    if (travelled < layer.longestCull / 2) {
      const inside = Math.max(0, layer.shortestCull - band);
      const height = Math.max(y - layer.lowestY, layer.highestY - y);
      const inner = Math.sqrt(Math.max(0, inside * inside - height * height));
      layer.grid.cellsAround(x, z, inner, LEAVE_FACTOR * layer.longestCull + band, cells);
    } else {
      const behind = (LEAVE_FACTOR + SLACK_SHARE) * layer.longestCull + MARGIN_METRES;
      if (travelled !== Infinity) layer.grid.cellsAround(viewpoint.previousX, viewpoint.previousZ, 0, behind, cells);
      layer.grid.cellsAround(x, z, 0, layer.longestCull, cells);
    }

    const count = findNearEdge(viewpoint, travelled);
    let sum = 0;
    for (let at = 0; at < count; at += FOUND_SIZE) sum |= this.sightings.maskOf(NEAR, index >>> 5, found[at] | 0);
    keepReads(sum);
    for (let at = 0; at < count; at += FOUND_SIZE) {
      const slot = found[at] | 0;
      const metres = found[at + 1];
      const reach = found[at + 2];
      const isNear = this.sightings.has(NEAR, index, slot);
      if (isNear ? metres > LEAVE_FACTOR * reach : metres <= reach) this.cross(index, slot, metres * metres);
    }
  }

  private cross(viewer: number, slot: number, squared: number): void {
    this.sightings.flip(NEAR, viewer, slot);
    this.listener.crossed(viewer, slot, squared);
  }
}

/** Empties `cells`, puts in `found` what lies within `travelled` of the band of hysteresis, and returns the length of that. */
function findNearEdge({ x, y, z }: Viewpoint, travelled: number): number {
  prefetchArrays(cells);
  const halfTravelled = Math.min(travelled, FURTHEST_METRES) / 2;
  let length = 0;
  for (let cell = cells.pop(); cell !== undefined; cell = cells.pop()) {
    found = grown(found, length + cell.length);
    const into = found;
    for (let at = 0; at < cell.length; at += ITEM_SIZE) {
      const metres = Math.sqrt(distanceSquared(cell, at, x, y, z));
      const reach = cell[at + ITEM_REACH];
      // How far it is from the band, on either side. One comparison is easier for the processor to guess than two.
      const outside = Math.abs(metres - MIDDLE_FACTOR * reach) - (MIDDLE_FACTOR - 1) * reach;
      if (Math.abs(outside - halfTravelled) > halfTravelled + MARGIN_METRES) continue;
      into[length++] = cell[at + ITEM_ID];
      into[length++] = metres;
      into[length++] = reach;
    }
  }
  return length;
}
