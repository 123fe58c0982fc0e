import { grown, IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import type { Column } from "../schema/entity-type.ts";
import type { Handle } from "./handle.ts";
import { PAGE_ROWS, type Page } from "./page.ts";
import type { Store } from "./store.ts";

/** Who sees an entity is decided again once it, or a viewer, has travelled this share of its cull distance. */
export const REVIEW_SHARE = 0.05;

/** Counts a teleport, so that clients snap to the entity's next position. */
export function markTeleport(page: Page, row: number): void {
  const { at, path } = page.type.teleports as Column;
  const count = page.values[row * page.type.discrete.length + at] as number;
  page.setValue(row, at, (count + 1) % 2 ** 30, path);
}

/**
 * What changed in each tick, as clients can see it. Capturing quantises what was written, once, into the history.
 * An entity is awake from a change until a whole history has passed without one; asleep, it costs nothing.
 */
export class Changes {
  /** Masks by page: the rows that changed in the captured tick, and those that are awake. */
  changed = new Int32Array(0);
  awake = new Int32Array(0);
  /** Slots that woke in the captured tick. */
  readonly woken = new IntList();
  /** Slots that have spawned, or moved enough that who sees them must be decided again. */
  readonly toReview = new IntList();
  private readonly awakePages = new IntList();
  /** By slot: metres travelled since the last review. */
  private travelled = new Float32Array(0);
  private readonly store: Store;
  private readonly reviewTicks: number;

  /** Any move, however short, is reviewed within `reviewTicks`. */
  constructor(store: Store, reviewTicks: number) {
    this.store = store;
    this.reviewTicks = reviewTicks;
  }

  /** Whether nothing changed in the captured tick. */
  get isIdle(): boolean {
    return this.toReview.length === 0 && this.changed.every((rows) => rows === 0);
  }

  capture(tick: number): void {
    const { store } = this;
    store.settle();
    this.changed = grown(this.changed, store.pages.length);
    this.awake = grown(this.awake, store.pages.length);
    this.travelled = grown(this.travelled, store.pages.length * PAGE_ROWS);
    this.woken.length = 0;
    this.toReview.length = 0;
    for (const shelf of store.shelves) shelf.history.advance(tick);
    for (let i = 0; i < store.despawned.length; i++)
      this.awake[store.despawned.items[i] >>> 5] &= ~(1 << store.despawned.items[i]);
    this.ageAwakePages(tick);
    for (let i = 0; i < store.dirtyPages.length; i++) this.capturePage(store.pages[store.dirtyPages.items[i]], tick);
    store.dirtyPages.length = 0;
    store.capturedTick = tick;
  }

  // Each page takes its turn in a different tick, which spreads the work.
  private ageAwakePages(tick: number): void {
    const { awakePages, awake } = this;
    const reviewTurn = tick % this.reviewTicks;
    let kept = 0;
    for (let i = 0; i < awakePages.length; i++) {
      const page = this.store.pages[awakePages.items[i]];
      this.changed[page.index] = 0;
      if (page.index % this.reviewTicks === reviewTurn || awake[page.index] === 0) this.review(page, page.unreviewed);
      if (((tick - page.index) & (HISTORY_TICKS - 1)) === 0) {
        awake[page.index] &= page.recent;
        page.recent = 0;
      }
      if (awake[page.index] !== 0) awakePages.items[kept++] = page.index;
    }
    awakePages.length = kept;
  }

  private capturePage(page: Page, tick: number): void {
    const { dirty, fresh } = page;
    if (dirty === 0) return;
    let moved = 0;
    for (let rest = dirty; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      if ((fresh >>> row) & 1) this.captureFresh(page, row);
      else if (this.captureMotion(page, row, tick)) moved |= 1 << row;
    }
    const changed = (moved | page.revalued) & ~fresh;
    page.dirty = 0;
    page.revalued = 0;
    page.fresh = 0;
    this.review(page, fresh);
    if (changed === 0) return;

    for (let rest = changed; rest !== 0; rest = withoutLowestBit(rest)) page.changedAt[lowestBit(rest)] = tick;
    pushSlots(page, changed & ~this.awake[page.index], this.woken);
    if (this.awake[page.index] === 0) this.awakePages.push(page.index);
    this.awake[page.index] |= changed;
    this.changed[page.index] = changed;
    page.recent |= changed;
  }

  private captureFresh({ type, codes, exact }: Page, row: number): void {
    const first = row * type.axes.length;
    for (let axis = 0; axis < type.axes.length; axis++)
      codes[first + axis] = type.axes[axis].quantise(exact[first + axis]);
  }

  /** Returns whether any code changed. */
  private captureMotion(page: Page, row: number, tick: number): boolean {
    const { type, codes, exact, history } = page;
    const { axes, place } = type;
    const first = row * axes.length;
    const placeStart = place === undefined ? 0 : place.at;
    const placeEnd = place === undefined ? 0 : placeStart + place.field.axes.length;
    let now = -1;
    let stepsSquared = 0;
    for (let axis = 0; axis < axes.length; axis++) {
      const code = axes[axis].quantise(exact[first + axis]);
      const step = code - codes[first + axis];
      if (step === 0) continue;
      if (now < 0) {
        if (page.tracks[row] < 0) history.open(page.handles[row] as Handle, codes, first);
        history.markWritten(page.tracks[row]);
        now = history.at(page.tracks[row], tick);
      }
      if (axis >= placeStart && axis < placeEnd) stepsSquared += step * step;
      codes[first + axis] = code;
      history.codes[now + axis] = code;
    }
    if (stepsSquared > 0) this.travel(page, row, Math.sqrt(stepsSquared) / axes[placeStart].scale);
    return now >= 0;
  }

  private travel(page: Page, row: number, metres: number): void {
    const slot = page.index * PAGE_ROWS + row;
    if (metres > page.type.teleportDistance) markTeleport(page, row);
    page.unreviewed |= 1 << row;
    this.travelled[slot] += metres;
    if (this.travelled[slot] > REVIEW_SHARE * page.type.cullDistance) this.review(page, 1 << row);
  }

  private review(page: Page, rows: number): void {
    page.unreviewed &= ~rows;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      this.travelled[page.index * PAGE_ROWS + lowestBit(rest)] = 0;
    pushSlots(page, rows, this.toReview);
  }
}

function pushSlots(page: Page, rows: number, into: IntList): void {
  for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) into.push(page.index * PAGE_ROWS + lowestBit(rest));
}
