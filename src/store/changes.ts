import { grown, IntList } from "../core/arrays.ts";
import { countBits, lowestBit, withoutLowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import { quantise } from "../schema/axis.ts";
import type { Column } from "../schema/part.ts";
import { PAGE_ROWS, type Page } from "./page.ts";
import type { Store } from "./store.ts";

/** A teleport is known by its tick, since a count would tell a client of those that it did not see. The prime makes repeats rare. */
export function teleportMark(tick: number): number {
  return 1 + (tick % 65_521);
}

/** Marks a teleport, so that clients snap to the next position of an entity and of all that is attached to it. */
export function markTeleport(anyPart: Page, row: number): void {
  const moved = [anyPart.handles[row]];
  for (const entity of moved) {
    if (entity?._type.place === undefined || entity.isCopy) continue;
    const page = entity._page.parts[entity._type.place.part.position];
    stampTeleport(page, entity._row);
    moved.push(...(page.overridesOf(entity._row)?.attached ?? []));
  }
}

export function stampTeleport(page: Page, row: number): void {
  const { at, path } = page.part.teleports as Column;
  page.values[row * page.part.discrete.length + at] = teleportMark(page.markRevalued(row, at, path));
}

/**
 * What changed in each tick, as clients can see it. Capturing quantises what was written, once, into the history.
 * An entity is awake from a change until a whole history has passed without one; asleep, it costs nothing.
 */
export class Changes {
  /** Masks by page: the rows that changed in the captured tick, and those that are awake. */
  changed = new Int32Array(0);
  awake = new Int32Array(0);
  changedCount = 0;
  /** A slot, and the ticks since its change before this one, for each that woke in the captured tick. */
  readonly woken = new IntList();
  /** The main slots of the entities that spawned, and the slots whose anchors moved. */
  readonly spawned = new IntList();
  readonly toReview = new IntList();
  private readonly awakePages = new IntList();
  private readonly changedByAge = Array.from({ length: HISTORY_TICKS }, () => new Int32Array(0));
  /** Bit n is set once `changedByAge[n]` has been worked out for this tick. */
  private knownAges = 0;
  private readonly store: Store;
  readonly reviewTicks: number;

  /** Any move, however short, is reviewed within `reviewTicks`. */
  constructor(store: Store, reviewTicks: number) {
    this.store = store;
    this.reviewTicks = reviewTicks;
  }

  /** Whether nothing changed in the captured tick. */
  get isIdle(): boolean {
    return this.toReview.length + this.spawned.length === 0 && this.changed.every((rows) => rows === 0);
  }

  capture(tick: number): void {
    const { store } = this;
    store.settle();
    this.changed = grown(this.changed, store.pages.length);
    this.awake = grown(this.awake, store.pages.length);
    this.changedCount = 0;
    this.knownAges = 1 << 1;
    this.changedByAge[1] = this.changed;
    this.woken.length = 0;
    this.toReview.length = 0;
    this.spawned.length = 0;
    for (const history of store.histories) history.advance(tick);
    for (let i = 0; i < store.despawned.length; i++)
      this.awake[store.despawned.items[i] >>> 5] &= ~(1 << store.despawned.items[i]);
    this.ageAwakePages(tick);
    for (let i = 0; i < store.dirtyPages.length; i++) this.capturePage(store.pages[store.dirtyPages.items[i]], tick);
    store.dirtyPages.length = 0;
    this.takeReanchored();
    store.capturedTick = tick;
  }

  /** Masks by page of the rows that changed in the last `ticks` ticks, which must be fewer than a history's. */
  changedWithin(ticks: number): Int32Array {
    if (((this.knownAges >>> ticks) & 1) === 0) this.workOut(ticks);
    return this.changedByAge[ticks];
  }

  private workOut(ticks: number): void {
    const masks = grown(this.changedByAge[ticks], this.changed.length);
    const since = this.store.capturedTick - ticks;
    for (let i = 0; i < this.awakePages.length; i++) {
      const { index, changedAt } = this.store.pages[this.awakePages.items[i]];
      masks[index] = this.changed[index];
      for (let rest = this.awake[index] & ~this.changed[index]; rest !== 0; rest = withoutLowestBit(rest)) {
        if (changedAt[lowestBit(rest)] > since) masks[index] |= rest & -rest;
      }
    }
    this.changedByAge[ticks] = masks;
    this.knownAges |= 1 << ticks;
  }

  // Each page takes its turn in a different tick, which spreads the work.
  private ageAwakePages(tick: number): void {
    const { awakePages, awake } = this;
    const reviewTurn = tick % this.reviewTicks;
    let kept = 0;
    for (let i = 0; i < awakePages.length; i++) {
      const page = this.store.pages[awakePages.items[i]];
      this.changed[page.index] = 0;
      if (page.index % this.reviewTicks === reviewTurn) {
        for (const part of page.parts) if (part.adrift !== 0) this.store.space.anchor(part, part.adrift);
      }
      if (((tick - page.index) & (HISTORY_TICKS - 1)) === 0) {
        awake[page.index] &= page.recent;
        page.recent = 0;
      }
      if (awake[page.index] !== 0) awakePages.items[kept++] = page.index;
      else for (const masks of this.changedByAge) if (page.index < masks.length) masks[page.index] = 0;
    }
    awakePages.length = kept;
  }

  private takeReanchored(): void {
    const { reanchored } = this.store.space;
    for (let i = 0; i < reanchored.length; i++) {
      const slot = reanchored.items[i];
      const page = this.store.pages[slot >>> 5];
      page.listed = 0;
      if ((page.anchored & (1 << slot)) !== 0) this.toReview.push(slot);
    }
    reanchored.length = 0;
  }

  private capturePage(page: Page, tick: number): void {
    const { dirty, fresh } = page;
    if (dirty === 0) return;
    page.captureFresh(fresh, tick);
    if (page.main === page) pushSlots(page, fresh, this.spawned);
    const moved = captureMotion(page, dirty & ~fresh, tick);
    const changed = (moved | page.revalued) & ~fresh;
    if (changed !== 0) page.lastRevalued = page.revalued;
    page.dirty = 0;
    page.revalued = 0;
    if (changed === 0) return;

    for (let rest = changed & ~this.awake[page.index]; rest !== 0; rest = withoutLowestBit(rest)) {
      this.woken.push(page.index * PAGE_ROWS + lowestBit(rest));
      this.woken.push(Math.min(tick - page.changedAt[lowestBit(rest)], 2 ** 30));
    }
    for (let rest = changed; rest !== 0; rest = withoutLowestBit(rest)) page.changedAt[lowestBit(rest)] = tick;
    if (this.awake[page.index] === 0) this.awakePages.push(page.index);
    this.awake[page.index] |= changed;
    this.changed[page.index] = changed;
    this.changedCount += countBits(changed);
    page.recent |= changed;
    page.lastChangedAt = tick;
  }
}

/** Brings the codes and the history of some rows up to date, and returns the rows in which any code changed. */
function captureMotion(page: Page, rows: number, tick: number): number {
  const { type, part, codes, exact, history, tracks } = page;
  const { scales, wraps, metresPerCode } = part;
  const stride = scales.length;
  const teleportSquared = type.teleportDistance ** 2;
  let moved = 0;
  let adrift = 0;
  for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
    const row = lowestBit(rest);
    const first = row * stride;
    if (tracks[row] < 0) {
      if (isAsCaptured(page, first)) continue;
      page.openTrack(row);
    }
    const frames = history.codes;
    const now = history.at(tracks[row], tick);
    // No branch for each axis: which of them changed is too random for the processor to guess.
    let difference = 0;
    let metresSquared = 0;
    for (let axis = 0; axis < stride; axis++) {
      const code = quantise(exact[first + axis], scales[axis], wraps[axis]);
      const previous = codes[first + axis];
      difference |= code ^ previous;
      metresSquared += ((code - previous) * metresPerCode[axis]) ** 2;
      codes[first + axis] = code;
      frames[now + axis] = code;
    }
    if (difference === 0) continue;
    moved |= 1 << row;
    history.markWritten(tracks[row]);
    if (metresSquared > 0) adrift |= 1 << row;
    if (metresSquared > teleportSquared) stampTeleport(page, row);
  }
  for (const indexed of page.parts) if (indexed.layer !== undefined) indexed.adrift |= adrift;
  return moved;
}

function isAsCaptured({ part, codes, exact }: Page, first: number): boolean {
  for (let i = 0; i < part.axes.length; i++)
    if (part.axes[i].quantise(exact[first + i]) !== codes[first + i]) return false;
  return true;
}

function pushSlots(page: Page, rows: number, into: IntList): void {
  for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) into.push(page.index * PAGE_ROWS + lowestBit(rest));
}
