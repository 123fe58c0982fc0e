import { IntList } from "../../core/arrays.ts";
import { DESTROYED, OUT_OF_RANGE } from "../../protocol/state.ts";
import type { Placed } from "../../schema/level.ts";
import type { Changes } from "../../store/changes.ts";
import type { Handle } from "../../store/handle.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { Store } from "../../store/store.ts";
import { ESSENTIAL } from "../sending/presence.ts";
import type { Viewer } from "../sending/viewer.ts";
import { Proximity, type ProximityListener } from "./proximity.ts";
import { leaderOf, pushDependants, Relevancy } from "./relevancy.ts";
import type { Rules } from "./rules.ts";
import { NEAR, SEEN, Sightings } from "./sightings.ts";

const UNKNOWN_DISTANCE = -1;
const indexes = new IntList();

interface Provisional {
  /** As of the tick before. */
  readonly wasSeen: boolean;
  /** The entity that the viewer has it through, or -1. */
  readonly leader: number;
}

/** Whether an entity's answer can rest on another's, or its rank on whether its position is sent. */
function isProvisional({ type, overridden }: Page, row: number): boolean {
  return ((overridden >>> row) & 1) === 1 || type.relevancy === "as-owner" || (type.place?.part.position ?? 0) > 0;
}

/** Turns all that happened in a tick into enters and leaves. A pair is only decided again when something it depends on changes. */
export class Visibility implements ProximityListener {
  readonly relevancy: Relevancy;
  /** By index, with gaps. */
  private readonly viewers: (Viewer | undefined)[] = [];
  private readonly byPeer = new Map<object | undefined, Viewer>();
  private readonly newcomers = new Set<Viewer>();
  /** By peer: entities to decide again, where `undefined` stands for all those that a rule has been asked about. */
  private readonly doubts = new Map<object, Set<Handle | undefined>>();
  private readonly sightings = new Sightings();
  readonly proximity: Proximity;
  /** The slots of the entities that a new viewer may see from anywhere. */
  private readonly everywhere = new Set<number>();
  private readonly toRefresh: number[] = [];
  /** By viewer: the slots whose answers can change more than once in a tick. */
  private readonly provisional = new Map<Viewer, Map<number, Provisional>>();
  /** The entities that have become, or ceased to be, a viewer's own or its view target in this tick. */
  private readonly recast: [Viewer, Handle][] = [];
  /** What is emptied after each tick. */
  private readonly inbox: readonly (Set<unknown> | Map<unknown, unknown>)[];
  private readonly store: Store;
  private readonly changes: Changes;
  private readonly rules: Rules;
  /** The slots that a client starts with. */
  private readonly levelSlots: number[] = [];

  constructor(store: Store, changes: Changes, rules: Rules, level: readonly Placed[]) {
    this.store = store;
    this.changes = changes;
    this.rules = rules;
    const { ownership, reconfigured, retimed } = store;
    this.inbox = [ownership.transferred, reconfigured, retimed, this.newcomers, this.doubts, this.provisional];
    this.relevancy = new Relevancy(store, this.sightings, rules);
    this.proximity = new Proximity(store, this.sightings, this.viewers, this);
    for (const { slot, parts } of level) {
      this.everywhere.add(slot);
      for (const { position } of parts) this.levelSlots.push(slot + position * PAGE_ROWS);
    }
  }

  get freeIndex(): number {
    const free = this.viewers.indexOf(undefined);
    return free < 0 ? this.viewers.length : free;
  }

  viewerOf(peer: object): Viewer | undefined {
    return this.byPeer.get(peer);
  }

  add(viewer: Viewer): void {
    this.viewers[viewer.index] = viewer;
    this.byPeer.set(viewer.peer, viewer);
    this.newcomers.add(viewer);
    this.reserve();
    if (viewer.border !== undefined) return;
    for (const slot of this.levelSlots) {
      if (this.store.handleAt(slot) === undefined) viewer.presence.leave(slot, DESTROYED, ESSENTIAL);
      else this.sightings.flip(SEEN, viewer.index, slot);
    }
  }

  remove(viewer: Viewer): void {
    this.byPeer.delete(viewer.peer);
    this.newcomers.delete(viewer);
    this.viewers[viewer.index] = undefined;
    this.sightings.forgetViewer(viewer.index);
    this.proximity.remove(viewer);
    if (viewer.target?.alive) this.markViewed(viewer.target);
    for (const group of viewer.peer.memberships) group.delete(viewer.peer as never);
  }

  /** Whether a viewer has a slot, or is to be sent it, as last decided. */
  hasSlot(viewer: Viewer, slot: number): boolean {
    return this.sightings.has(SEEN, viewer.index, slot);
  }

  /** Whether the peer may see an entity. What it owns counts from the moment it does. */
  sees(peer: object, entity: Handle): boolean {
    const viewer = this.byPeer.get(peer);
    if (viewer === undefined) return false;
    const isNewlyOwned = this.store.ownership.transferred.has(entity) && viewer.owns(entity._page, entity._row);
    return isNewlyOwned || this.hasSlot(viewer, entity._slot);
  }

  /** Decides again in this tick whether a peer sees an entity, or, with none given, all that a rule has a say in. */
  doubt(peer: object, entity?: Handle): void {
    this.doubts.set(peer, (this.doubts.get(peer) ?? new Set()).add(entity));
  }

  /** Applies a captured tick. */
  update(tick: number): void {
    const { store, changes, proximity } = this;
    this.reserve();
    for (let i = 0; i < store.despawned.length; i++) this.destroy(store.despawned.items[i]);
    for (const viewer of this.newcomers) this.adoptLevel(viewer);
    for (let i = 0; i < changes.woken.length; i += 2) this.wake(changes.woken.items[i], changes.woken.items[i + 1]);
    this.aim();
    for (const [entity, before] of store.ownership.transferred) this.transfer(entity, before);
    proximity.followViewers();
    for (let i = 0; i < changes.toReview.length; i++) proximity.review(changes.toReview.items[i]);
    for (const viewer of this.viewers) {
      if (viewer?.viewpoint.isPlaced) proximity.lookAround(viewer, (tick + viewer.index) % changes.reviewTicks === 0);
    }
    for (const [viewer, entity] of this.recast) this.refreshRole(viewer, entity);
    for (const entity of store.ownership.transferred.keys()) this.reconsiderIfSpecial(entity._slot);
    for (let i = 0; i < changes.spawned.length; i++) this.reconsiderIfSpecial(changes.spawned.items[i]);
    for (const entity of store.reconfigured) this.reconsider(entity._slot);
    for (const slot of this.rules.takeDue(tick) ?? []) if (store.handleAt(slot)) this.askAgain(slot);
    for (const viewer of this.newcomers)
      for (const slot of this.everywhere) this.refresh(viewer, slot, UNKNOWN_DISTANCE);
    for (const [peer, entities] of this.doubts) this.resolveDoubts(this.byPeer.get(peer), entities);
    for (const [viewer, answers] of this.provisional) this.conclude(viewer, answers);
    for (const entity of store.retimed) this.retime(entity);
    this.recast.length = 0;
    for (const done of this.inbox) if (done.size > 0) done.clear();
  }

  crossed(viewer: number, slot: number, distanceSquared: number): void {
    this.refresh(this.viewers[viewer] as Viewer, slot, distanceSquared);
  }

  private reserve(): void {
    this.sightings.reserve(this.viewers.length, this.store.pages.length * PAGE_ROWS);
  }

  private destroy(slot: number): void {
    this.everywhere.delete(slot);
    this.rules.asked.delete(slot);
    this.sightings.viewersOf(slot, indexes);
    const isTarget = this.store.pages[slot >>> 5].type.hitShapes !== undefined;
    for (let i = 0; i < indexes.length; i++) {
      const viewer = this.viewers[indexes.items[i]];
      viewer?.presence.leave(slot, this.store.withdrawn.has(slot) ? OUT_OF_RANGE : DESTROYED, 0);
      if (isTarget) viewer?.targetsSeenAt.delete(slot);
    }
    this.sightings.forgetSlot(slot);
  }

  private adoptLevel(viewer: Viewer): void {
    for (const slot of this.levelSlots)
      if (this.hasSlot(viewer, slot)) viewer.holdings.adopt(slot, this.store.startTick);
  }

  private wake(slot: number, quietTicks: number): void {
    this.sightings.viewersOf(slot, indexes);
    for (let i = 0; i < indexes.length; i++) {
      const { presence, holdings } = this.viewers[indexes.items[i]] as Viewer;
      if (!presence.isUnsettled(slot)) holdings.wake(slot, quietTicks);
    }
  }

  /** Takes on each peer's view target. */
  private aim(): void {
    for (const viewer of this.viewers) {
      if (viewer === undefined) continue;
      const { peer, target: previous } = viewer;
      if (peer.target?.alive === false) peer.target = undefined;
      if (peer.target === previous) continue;
      viewer.target = peer.target;
      viewer.targetSlot = peer.target?._slot ?? -1;
      for (const entity of [previous, peer.target]) if (entity?.alive) this.changeRole(viewer, entity);
    }
    for (const [, entity] of this.recast) this.markViewed(entity);
  }

  private markViewed(entity: Handle): void {
    const isViewed = this.viewers.some((viewer) => viewer?.target === entity);
    entity._page.viewed = (entity._page.viewed & ~(1 << entity._row)) | (Number(isViewed) << entity._row);
  }

  private transfer(entity: Handle, before: object | undefined): void {
    const after = this.store.ownership.peerOf(entity);
    for (const peer of after === before ? [] : [before, after]) {
      const viewer = this.byPeer.get(peer);
      if (viewer !== undefined) this.changeRole(viewer, entity);
    }
  }

  /** Only an enter says what an entity is to a client. This runs before any pair is decided, so a leave can replace it. */
  private changeRole(viewer: Viewer, entity: Handle): void {
    const { _slot: slot } = entity;
    if (this.hasSlot(viewer, slot)) viewer.presence.resend(slot, this.rankOf(viewer, slot, UNKNOWN_DISTANCE));
    this.recast.push([viewer, entity]);
  }

  private refreshRole(viewer: Viewer, entity: Handle): void {
    this.refresh(viewer, entity._slot, UNKNOWN_DISTANCE);
    for (const { _slot: slot } of entity._page.overridesOf(entity._row)?.instigated ?? [])
      this.refresh(viewer, slot, UNKNOWN_DISTANCE);
  }

  private reconsiderIfSpecial(slot: number): void {
    const page = this.store.pages[slot >>> 5];
    const isPlain = page.type.relevancy === "distance" && (page.overridden & (1 << slot)) === 0;
    if (!isPlain || this.relevancy.reachesEveryone(page, slot & 31)) this.reconsider(slot);
  }

  /** Decides a slot again for every viewer whose answer can have changed. */
  private reconsider(slot: number): void {
    const page = this.store.pages[slot >>> 5];
    if (page.main === page && this.relevancy.reachesEveryone(page, slot & 31)) this.everywhere.add(slot);
    else this.everywhere.delete(slot);
    const isLocal = this.relevancy.isLocal(page, slot & 31);
    const instigator = page.overridesOf(slot & 31)?.instigator;
    const instigating = instigator && this.store.ownership.peerOf(instigator);
    for (const viewer of this.viewers) {
      if (viewer === undefined) continue;
      const isInstigating = viewer.peer === instigating || (instigator !== undefined && viewer.target === instigator);
      const isConcerned = !isLocal || isInstigating || viewer.border !== undefined;
      if (isConcerned || this.sightings.has(NEAR, viewer.index, slot) || this.hasSlot(viewer, slot))
        this.refresh(viewer, slot, UNKNOWN_DISTANCE);
    }
  }

  /** Its rule is due again. One that can only hide matters only to the viewers for whom the default can be yes. */
  private askAgain(slot: number): void {
    const page = this.store.pages[slot >>> 5];
    const { main } = page;
    const isSpecial = ((main.overridden | main.owned | main.viewed) & (1 << slot)) !== 0;
    if (page !== main) {
      this.sightings.viewersOf(main.index * PAGE_ROWS + (slot & 31), indexes);
    } else if (!isSpecial && !this.relevancy.reachesEveryone(main, slot & 31)) {
      this.sightings.viewersOf(slot, indexes, NEAR);
    } else {
      this.reconsider(slot);
      return;
    }
    for (let i = 0; i < indexes.length; i++)
      this.refresh(this.viewers[indexes.items[i]] as Viewer, slot, UNKNOWN_DISTANCE);
  }

  /** What holds an entity's changes back may have changed, though not who sees it. */
  private retime({ _page: main, _row: row }: Handle): void {
    for (const { index } of main.parts) {
      this.sightings.viewersOf(index * PAGE_ROWS + row, indexes);
      for (let i = 0; i < indexes.length; i++)
        this.viewers[indexes.items[i]]?.holdings.reconsider(index * PAGE_ROWS + row);
    }
  }

  private resolveDoubts(viewer: Viewer | undefined, entities: Set<Handle | undefined>): void {
    if (viewer === undefined) return;
    for (const entity of entities) {
      for (const slot of entity === undefined ? [...this.rules.asked] : entity.alive ? [entity._slot] : []) {
        this.refresh(viewer, slot, UNKNOWN_DISTANCE);
      }
    }
  }

  /** Decides one pair again, and then all that depends on the answer. */
  private refresh(viewer: Viewer, firstSlot: number, distanceSquared: number): void {
    const { toRefresh } = this;
    for (let slot: number | undefined = firstSlot; slot !== undefined; slot = toRefresh.pop()) {
      const page = this.store.pages[slot >>> 5];
      const wasSeen = this.hasSlot(viewer, slot);
      let isSeen = this.relevancy.decide(viewer, slot);
      if ((page.placed >>> slot) & 1) isSeen = this.keepsOfLevel(viewer, slot, isSeen);
      if (isSeen !== wasSeen) {
        this.sightings.flip(SEEN, viewer.index, slot);
        pushDependants(page, slot & 31, toRefresh);
      }
      if (isProvisional(page.main, slot & 31)) this.postpone(viewer, slot, wasSeen, isSeen);
      else this.announce(viewer, slot, wasSeen, isSeen, slot === firstSlot ? distanceSquared : UNKNOWN_DISTANCE);
      if (page.main === page)
        for (let part = 1; part < page.parts.length; part++) toRefresh.push(slot + part * PAGE_ROWS);
    }
  }

  /** An entity of the level that is merely too far away stays as the client last had it, if that is known. */
  private keepsOfLevel(viewer: Viewer, slot: number, isRelevant: boolean): boolean {
    if (this.sightings.setRelevantOfLevel(viewer.index, slot, isRelevant))
      pushDependants(this.store.pages[slot >>> 5], slot & 31, this.toRefresh);
    if (isRelevant || this.relevancy.decider !== "distance") return isRelevant;
    const wasSeen = this.provisional.get(viewer)?.get(slot)?.wasSeen ?? this.hasSlot(viewer, slot);
    return wasSeen && !viewer.presence.isUnsettled(slot);
  }

  private postpone(viewer: Viewer, slot: number, wasSeen: boolean, isSeen: boolean): void {
    if (!wasSeen && !isSeen) return;
    const answers = this.provisional.get(viewer) ?? new Map<number, Provisional>();
    const page = this.store.pages[slot >>> 5];
    const { decider } = this.relevancy;
    const isFollower = isSeen && page.main === page && (decider === "as-owner" || decider === "attached");
    answers.set(slot, {
      wasSeen: answers.get(slot)?.wasSeen ?? wasSeen,
      leader: isFollower ? leaderOf(page, slot & 31) : -1,
    });
    this.provisional.set(viewer, answers);
  }

  /** Tells a client only how the tick has ended for each slot, so that nothing leaves and enters in passing. */
  private conclude(viewer: Viewer, answers: Map<number, Provisional>): void {
    const { presence } = viewer;
    const relinked: [slot: number, leader: number][] = [];
    for (const [slot, { wasSeen, leader }] of answers) {
      const isSeen = this.hasSlot(viewer, slot);
      this.announce(viewer, slot, wasSeen, isSeen, UNKNOWN_DISTANCE);
      if (isSeen && leader !== presence.leaderOf(slot)) relinked.push([slot, leader]);
    }
    for (const [slot, leader] of relinked) {
      if (!presence.follow(slot, leader, this.rankOf(viewer, slot, UNKNOWN_DISTANCE))) continue;
      const dependants: number[] = [];
      pushDependants(this.store.pages[slot >>> 5], slot & 31, dependants);
      for (const other of dependants) {
        if (this.hasSlot(viewer, other) && (answers.get(other)?.leader ?? presence.leaderOf(other)) === slot)
          relinked.push([other, slot]);
      }
    }
  }

  private announce(viewer: Viewer, slot: number, wasSeen: boolean, isSeen: boolean, distanceSquared: number): void {
    if (isSeen !== wasSeen && this.store.pages[slot >>> 5].type.hitShapes !== undefined) {
      if (isSeen) viewer.targetsSeenAt.set(slot, this.store.capturedTick);
      else viewer.targetsSeenAt.delete(slot);
    }
    if (isSeen && wasSeen) viewer.holdings.reconsider(slot);
    else if (isSeen) viewer.presence.enter(slot, this.rankOf(viewer, slot, distanceSquared));
    else if (wasSeen) viewer.presence.leave(slot, OUT_OF_RANGE, this.newcomers.has(viewer) ? ESSENTIAL : 0);
  }

  private rankOf(viewer: Viewer, slot: number, distanceSquared: number): number {
    const { main, type } = this.store.pages[slot >>> 5];
    const row = slot & 31;
    if (viewer.roleOf(main, row) !== 0 || type.definition.kind === "singleton") return ESSENTIAL;
    if (distanceSquared !== UNKNOWN_DISTANCE) return distanceSquared;
    const { isPlaced, x, y, z } = viewer.viewpoint;
    return isPlaced && this.relevancy.showsPlace(viewer, main, row) ? main.distanceSquared(row, x, y, z) : 0;
  }
}
