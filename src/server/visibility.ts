import { IntList } from "../core/arrays.ts";
import { Grid } from "../core/grid.ts";
import { DESTROYED, OUT_OF_RANGE } from "../protocol/state.ts";
import { REVIEW_SHARE } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import { PAGE_ROWS } from "../store/page.ts";
import { type Layer, PLACE_STRIDE } from "../store/space.ts";
import { ESSENTIAL } from "./presence.ts";
import { Sightings } from "./sightings.ts";
import type { Viewer, World } from "./viewer.ts";
import { Viewpoint } from "./viewpoint.ts";

/** An entity enters within its cull distance and leaves beyond this multiple of it, so the edge does not flicker. */
const LEAVE_FACTOR = 1.1;
/** The furthest that an entity in view can be from where its viewer last looked, as a multiple of its cull distance. */
const STRAY_FACTOR = LEAVE_FACTOR + REVIEW_SHARE;
const VIEWER_CELL_METRES = 256;

const viewers = new IntList();
const candidates = new IntList();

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
    // Entities go first: a viewer's look around relies on none having strayed further than a review allows.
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
    viewpoint.follow(this.world.store.space, this.viewerGrid);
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
    if (this.isCulled(slot)) this.hideIfFar(viewpoint, slot);
    if (this.sightings.has(viewpoint.index, slot)) viewer.presence.resend(slot, ESSENTIAL);
  }

  private review(slot: number): void {
    if (!this.isCulled(slot)) {
      this.showEverywhere(slot);
      return;
    }
    const { space } = this.world.store;
    this.sightings.viewersOf(slot, viewers);
    for (let i = 0; i < viewers.length; i++) this.hideIfFar(this.viewpointAt(viewers.items[i]), slot);
    if (viewers.length === this.byPeer.size) return;

    const cull = space.cullDistanceOf(slot);
    viewers.length = 0;
    this.viewerGrid.collect(space.places[slot * PLACE_STRIDE], space.places[slot * PLACE_STRIDE + 2], 0, cull, viewers);
    for (let i = 0; i < viewers.length; i++) {
      const viewpoint = this.viewpointAt(viewers.items[i]);
      const squared = space.distanceSquared(slot, viewpoint.x, viewpoint.y, viewpoint.z);
      if (squared <= cull * cull && !this.sightings.has(viewpoint.index, slot)) this.show(viewpoint, slot, squared);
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
      if (travelled <= (isTurn ? 0 : REVIEW_SHARE * layer.shortestCull) && travelled !== Infinity) continue;
      viewpoint.travelled[i] = 0;
      this.scan(viewpoint, layer, travelled);
    }
  }

  private scan(viewpoint: Viewpoint, layer: Layer, travelled: number): void {
    const { x, y, z } = viewpoint;
    candidates.length = 0;
    if (travelled < layer.longestCull / 2) {
      // Whatever is well inside was in view already, at any height that the layer has.
      const inside = Math.max(0, (1 - REVIEW_SHARE) * layer.shortestCull - travelled);
      const height = Math.max(y - layer.lowestY, layer.highestY - y);
      const inner = Math.sqrt(Math.max(0, inside * inside - height * height));
      layer.grid.collect(x, z, inner, STRAY_FACTOR * layer.longestCull + travelled, candidates);
    } else {
      const behind = (STRAY_FACTOR + REVIEW_SHARE) * layer.longestCull;
      if (travelled !== Infinity) layer.grid.collect(viewpoint.previousX, viewpoint.previousZ, 0, behind, candidates);
      layer.grid.collect(x, z, 0, layer.longestCull, candidates);
    }

    const { space } = this.world.store;
    const masks = this.sightings.masksOf(viewpoint.index);
    const bit = 1 << viewpoint.index;
    for (let i = 0; i < candidates.length; i++) {
      const slot = candidates.items[i];
      const squared = space.distanceSquared(slot, x, y, z);
      const cull = space.cullDistanceOf(slot);
      if ((masks[slot] & bit) === 0) {
        if (squared <= cull * cull) this.show(viewpoint, slot, squared);
      } else if (squared > (LEAVE_FACTOR * cull) ** 2) {
        this.hideIfFar(viewpoint, slot);
      }
    }
  }

  private show(viewpoint: Viewpoint, slot: number, rank: number): void {
    this.sightings.flip(viewpoint.index, slot);
    viewpoint.viewer.presence.enter(slot, rank);
  }

  private hideIfFar(viewpoint: Viewpoint, slot: number): void {
    const { space } = this.world.store;
    const limit = LEAVE_FACTOR * space.cullDistanceOf(slot);
    const isNear =
      viewpoint.isPlaced && space.distanceSquared(slot, viewpoint.x, viewpoint.y, viewpoint.z) <= limit * limit;
    if (isNear || viewpoint.viewer.roleOf(slot) !== 0) return;
    this.sightings.flip(viewpoint.index, slot);
    viewpoint.viewer.presence.leave(slot, OUT_OF_RANGE);
  }

  private isCulled(slot: number): boolean {
    return this.world.store.pages[slot >>> 5].type.cullDistance !== Infinity;
  }

  private rankOf(slot: number): number {
    return this.world.store.pages[slot >>> 5].type.definition.kind === "singleton" ? ESSENTIAL : 0;
  }

  private viewpointAt(index: number): Viewpoint {
    return this.viewpoints[index] as Viewpoint;
  }
}
