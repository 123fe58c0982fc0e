import { IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { type Cell, distanceSquared, Grid, ITEM_ID, ITEM_REACH, ITEM_SIZE } from "../core/grid.ts";
import { DESTROYED, OUT_OF_RANGE } from "../protocol/state.ts";
import type { Handle } from "../store/handle.ts";
import { PAGE_ROWS } from "../store/page.ts";
import { type Layer, SLACK_SHARE } from "../store/space.ts";
import { ESSENTIAL } from "./presence.ts";
import { Sightings } from "./sightings.ts";
import type { Viewer, World } from "./viewer.ts";
import { Viewpoint } from "./viewpoint.ts";

/** An entity enters within its cull distance and leaves beyond this multiple of it, so the edge does not flicker. */
const LEAVE_FACTOR = 1.1;
const MIDDLE_FACTOR = (1 + LEAVE_FACTOR) / 2;
/** Covers the rounding of distances, so that nothing slips between two scans. */
const MARGIN_METRES = 0.001;
const VIEWER_CELL_METRES = 256;

const viewers = new IntList();
const cells: Cell[] = [];

/**
 * Decides who sees what. A pair of viewer and entity is looked at again only when one of them has moved some way, or a
 * while after any move, so a tick's cost follows the motion and not the size of the world.
 */
export class Visibility {
  private readonly viewpoints: (Viewpoint | undefined)[] = [];
  private readonly byPeer = new Map<object | undefined, Viewpoint>();
  private readonly viewerGrid = new Grid(VIEWER_CELL_METRES);
  private readonly sightings = new Sightings();
  /** The slots of entities that everyone sees. */
  private readonly everywhere = new Set<number>();
  private near = new Int32Array(0);
  private far = new Int32Array(0);
  private readonly world: World;
  private readonly reviewTicks: number;

  constructor(world: World, reviewTicks: number) {
    this.world = world;
    this.reviewTicks = reviewTicks;
  }

  add(viewer: Viewer): void {
    const free = this.viewpoints.indexOf(undefined);
    const viewpoint = new Viewpoint(viewer, free < 0 ? this.viewpoints.length : free);
    this.viewpoints[viewpoint.index] = viewpoint;
    this.byPeer.set(viewer.peer, viewpoint);
    this.near = new Int32Array(Math.ceil(this.viewpoints.length / 32));
    this.far = new Int32Array(this.near.length);
    this.reserve();
    for (const slot of this.everywhere)
      if (this.world.store.handleAt(slot)) this.show(viewpoint, slot, this.rankOf(slot));
  }

  remove(viewer: Viewer): void {
    const viewpoint = this.byPeer.get(viewer.peer) as Viewpoint;
    this.byPeer.delete(viewer.peer);
    this.viewpoints[viewpoint.index] = undefined;
    this.sightings.forget(viewpoint.index);
    if (viewpoint.isPlaced) this.viewerGrid.remove(viewpoint.index);
  }

  /** Whether the peer may see an entity, as last decided. What it owns counts from the moment it does. */
  sees(peer: object, entity: Handle): boolean {
    const viewpoint = this.byPeer.get(peer);
    if (viewpoint === undefined) return false;
    return this.sightings.has(viewpoint.index, entity._slot) || this.world.store.ownership.peerOf(entity) === peer;
  }

  /** Applies a captured tick. */
  update(tick: number): void {
    const { store, changes } = this.world;
    this.reserve();
    for (let i = 0; i < store.despawned.length; i++) this.destroy(store.despawned.items[i]);
    for (let i = 0; i < changes.woken.length; i++) this.wake(changes.woken.items[i]);
    for (const viewpoint of this.viewpoints) if (viewpoint) this.aim(viewpoint);
    for (const [entity, before] of store.ownership.transferred) this.transfer(entity, before);
    if (store.ownership.transferred.size > 0) store.ownership.transferred.clear();
    // Entities go first: a viewer's look around assumes that each anchor has been reviewed.
    for (let i = 0; i < changes.toReview.length; i++) this.review(changes.toReview.items[i]);
    for (const viewpoint of this.viewpoints) if (viewpoint?.isPlaced) this.lookAround(viewpoint, tick);
  }

  private reserve(): void {
    this.sightings.reserve(this.viewpoints.length, this.world.store.pages.length * PAGE_ROWS);
  }

  private destroy(slot: number): void {
    this.everywhere.delete(slot);
    this.sightings.viewersOf(slot, viewers);
    for (let i = 0; i < viewers.length; i++) {
      this.sightings.flip(viewers.items[i], slot);
      this.viewpointAt(viewers.items[i]).viewer.presence.leave(slot, DESTROYED);
    }
  }

  private wake(slot: number): void {
    this.sightings.viewersOf(slot, viewers);
    for (let i = 0; i < viewers.length; i++) {
      const { presence, holdings } = this.viewpointAt(viewers.items[i]).viewer;
      if (!presence.isUnsettled(slot)) holdings.wake(slot);
    }
  }

  private aim(viewpoint: Viewpoint): void {
    const { peer, target: previous } = viewpoint.viewer;
    if (peer.target?.alive === false) peer.target = undefined;
    const { target } = peer;
    viewpoint.viewer.target = target;
    viewpoint.follow(this.viewerGrid);
    if (target === previous) return;
    if (previous?.alive) this.changeRole(viewpoint, previous._slot);
    if (target !== undefined) this.changeRole(viewpoint, target._slot);
  }

  private transfer(entity: Handle, before: object | undefined): void {
    const after = this.world.store.ownership.peerOf(entity);
    if (after === before) return;
    for (const peer of [before, after]) {
      const viewpoint = this.byPeer.get(peer);
      if (viewpoint !== undefined) this.changeRole(viewpoint, entity._slot);
    }
  }

  /** The entity has become, or ceased to be, the viewer's own or its view target. */
  private changeRole(viewpoint: Viewpoint, slot: number): void {
    const { viewer } = viewpoint;
    if (!this.sightings.has(viewpoint.index, slot)) {
      if (viewer.roleOf(slot) !== 0) this.show(viewpoint, slot, ESSENTIAL);
      return;
    }
    const { anchors, type } = this.world.store.pages[slot >>> 5];
    const at = 3 * (slot & 31);
    const squared = viewpoint.distanceSquared(anchors[at], anchors[at + 1], anchors[at + 2]);
    if (type.cullDistance !== Infinity && squared > (LEAVE_FACTOR * type.cullDistance) ** 2) this.hide(viewpoint, slot);
    if (this.sightings.has(viewpoint.index, slot)) viewer.presence.resend(slot, ESSENTIAL);
  }

  private review(slot: number): void {
    const { anchors, type } = this.world.store.pages[slot >>> 5];
    const cull = type.cullDistance;
    if (cull === Infinity) {
      this.showEverywhere(slot);
      return;
    }
    const x = anchors[3 * (slot & 31)];
    const y = anchors[3 * (slot & 31) + 1];
    const z = anchors[3 * (slot & 31) + 2];
    // Viewers that are near, as masks, so that only those whose answer changes are looked up.
    const { near, far } = this;
    near.fill(0);
    far.fill(-1);
    this.viewerGrid.cellsAround(x, z, 0, LEAVE_FACTOR * cull, cells);
    const enterSquared = cull * cull;
    const leaveSquared = (LEAVE_FACTOR * cull) ** 2;
    for (let cell = cells.pop(); cell !== undefined; cell = cells.pop()) {
      for (let at = 0; at < cell.length; at += ITEM_SIZE) {
        const squared = distanceSquared(cell, at, x, y, z);
        if (squared > leaveSquared) continue;
        const viewer = cell[at + ITEM_ID] | 0;
        far[viewer >>> 5] &= ~(1 << viewer);
        if (squared <= enterSquared) near[viewer >>> 5] |= 1 << viewer;
      }
    }
    for (let group = 0; group < near.length; group++) {
      const seeing = this.sightings.maskOf(group, slot);
      for (let rest = (near[group] & ~seeing) | (far[group] & seeing); rest !== 0; rest = withoutLowestBit(rest)) {
        const viewpoint = this.viewpointAt(32 * group + lowestBit(rest));
        if (seeing & rest & -rest) this.hide(viewpoint, slot);
        else this.show(viewpoint, slot, viewpoint.distanceSquared(x, y, z));
      }
    }
  }

  private showEverywhere(slot: number): void {
    if (this.everywhere.has(slot)) return;
    this.everywhere.add(slot);
    for (const viewpoint of this.byPeer.values()) {
      if (!this.sightings.has(viewpoint.index, slot)) this.show(viewpoint, slot, this.rankOf(slot));
    }
  }

  private lookAround(viewpoint: Viewpoint, tick: number): void {
    const { culledLayers } = this.world.store.space;
    const isTurn = (tick + viewpoint.index) % this.reviewTicks === 0;
    for (let i = 0; i < culledLayers.length; i++) {
      const layer = culledLayers[i];
      const travelled = i < viewpoint.travelled.length ? viewpoint.travelled[i] : Infinity;
      if (travelled <= (isTurn ? 0 : SLACK_SHARE * layer.shortestCull) && travelled !== Infinity) continue;
      viewpoint.travelled[i] = 0;
      this.scan(viewpoint, layer, travelled);
    }
  }

  /** Only anchors within `travelled` of the edge of the view can have crossed it. */
  private scan(viewpoint: Viewpoint, layer: Layer, travelled: number): void {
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

    for (let cell = cells.pop(); cell !== undefined; cell = cells.pop()) {
      for (let at = 0; at < cell.length; at += ITEM_SIZE) {
        const metres = Math.sqrt(distanceSquared(cell, at, x, y, z));
        const cull = cell[at + ITEM_REACH];
        // How far it is from the band of hysteresis, on either side.
        const outside = Math.abs(metres - MIDDLE_FACTOR * cull) - (MIDDLE_FACTOR - 1) * cull;
        if (outside > band || outside < -MARGIN_METRES) continue;
        const slot = cell[at + ITEM_ID] | 0;
        if (!this.sightings.has(viewpoint.index, slot)) {
          if (metres <= cull) this.show(viewpoint, slot, metres * metres);
        } else if (metres > LEAVE_FACTOR * cull) {
          this.hide(viewpoint, slot);
        }
      }
    }
  }

  private show(viewpoint: Viewpoint, slot: number, rank: number): void {
    this.sightings.flip(viewpoint.index, slot);
    viewpoint.viewer.presence.enter(slot, rank);
  }

  /** Distance never hides what a viewer owns or looks from. */
  private hide(viewpoint: Viewpoint, slot: number): void {
    if (viewpoint.viewer.roleOf(slot) !== 0) return;
    this.sightings.flip(viewpoint.index, slot);
    viewpoint.viewer.presence.leave(slot, OUT_OF_RANGE);
  }

  private rankOf(slot: number): number {
    return this.world.store.pages[slot >>> 5].type.definition.kind === "singleton" ? ESSENTIAL : 0;
  }

  private viewpointAt(index: number): Viewpoint {
    return this.viewpoints[index] as Viewpoint;
  }
}
