import { grown, IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { type Baselines, NO_BASELINES, newerAge, olderAge } from "../protocol/motion.ts";
import type { Changes } from "../store/changes.ts";
import type { Store } from "../store/store.ts";
import type { Deliveries } from "./deliveries.ts";
import { Stragglers } from "./stragglers.ts";

// An entry's fields.
const PAGE = 0;
/** Masks of rows. */
const IN_STEP = 1;
const STRAGGLING = 2;
/** Its block in `Stragglers`, while any row straggles. */
const BLOCK = 3;
const ENTRY_SIZE = 4;

/** What one tick must send to one client. */
export class Due {
  /** A page and a mask of rows for each run, in page order. */
  readonly runs = new IntList();
  /** For each run with stragglers in it: where it is in `runs`, their mask, and their block. */
  readonly mixed = new IntList();
}

/**
 * What one client holds of the entities that are awake; a sleeping one that it has is simply up to date.
 *
 * Most entities are in step: each tick carries all that they changed since the last tick known to have wholly arrived.
 * Any tick that arrives is then a baseline for all of them, so sends and acks leave nothing to record. The rest, such as
 * those that have just entered or woken, are stragglers, with baselines of their own until they have caught up.
 */
export class Holdings {
  readonly stragglers = new Stragglers();
  /** One entry for each page with any such entity, in page order. */
  private entries = new Int32Array(0);
  private length = 0;
  private stragglingEntries = 0;
  private readonly store: Store;
  private readonly changes: Changes;
  private readonly deliveries: Deliveries;

  constructor(store: Store, changes: Changes, deliveries: Deliveries) {
    this.store = store;
    this.changes = changes;
    this.deliveries = deliveries;
  }

  /** Whether every change is known to have arrived. */
  get isIdle(): boolean {
    const tick = this.store.capturedTick;
    for (let at = 0; at < this.length; at += ENTRY_SIZE) {
      const { changedAt } = this.store.pages[this.entries[at + PAGE]];
      for (
        let rest = this.entries[at + IN_STEP] | this.entries[at + STRAGGLING];
        rest !== 0;
        rest = withoutLowestBit(rest)
      ) {
        const row = lowestBit(rest);
        const isInStep = (this.entries[at + IN_STEP] >>> row) & 1;
        const straggler = Stragglers.at(this.entries[at + BLOCK], row);
        if (changedAt[row] > (isInStep ? this.deliveries.newerTick : this.stragglers.heldTick(straggler, tick)))
          return false;
      }
    }
    return true;
  }

  /** An entity that the client has has just woken. */
  wake(slot: number): void {
    const at = this.entryFor(slot >>> 5);
    const lastTick = this.store.capturedTick - 1;
    const isKnown = ((this.entries[at + IN_STEP] | this.entries[at + STRAGGLING]) & (1 << slot)) !== 0;
    if (!isKnown) this.straggle(at, 1 << slot, lastTick, lastTick);
  }

  /** The client is known to have got the whole entity as it was at `tick`. */
  adopt(slot: number, tick: number): void {
    const isAwake = (this.changes.awake[slot >>> 5] & (1 << slot)) !== 0;
    if (!isAwake && this.store.pages[slot >>> 5].lastChangedAt <= tick) return;
    this.straggle(this.entryFor(slot >>> 5), 1 << slot, tick, tick);
  }

  /** Stops sending changes of the entity. */
  drop(slot: number): void {
    const at = this.search(slot >>> 5);
    if (at < 0) return;
    this.entries[at + IN_STEP] &= ~(1 << slot);
    this.release(at, 1 << slot);
  }

  /** Lists what this tick must send. `usual` is the baselines of the entities in step. */
  collect(tick: number, usual: Baselines, due: Due): void {
    if (usual === NO_BASELINES) this.fallOutOfStep();
    const { entries, length } = this;
    const { awake } = this.changes;
    const changed = this.changes.changedWithin(usual === NO_BASELINES ? 1 : newerAge(usual));
    const runs = grown(due.runs.items, length / 2);
    let runsLength = 0;
    let anyAsleep = false;
    due.mixed.length = 0;
    for (let at = 0; at < length; at += ENTRY_SIZE) {
      const page = entries[at + PAGE];
      const straggling = entries[at + STRAGGLING] === 0 ? 0 : this.collectStragglers(at, tick, usual);
      const rows = (entries[at + IN_STEP] & changed[page]) | straggling;
      if (rows === 0) {
        entries[at + IN_STEP] &= awake[page];
        anyAsleep ||= (entries[at + IN_STEP] | entries[at + STRAGGLING]) === 0;
        continue;
      }
      if (straggling !== 0) for (const value of [runsLength, straggling, entries[at + BLOCK]]) due.mixed.push(value);
      runs[runsLength] = page;
      runs[runsLength + 1] = rows;
      runsLength += 2;
    }
    due.runs.items = runs;
    due.runs.length = runsLength;
    if (anyAsleep) this.removeEmptyEntries();
  }

  /** A packet sent at `tick`, with these runs, has arrived. */
  acknowledge(tick: number, runs: IntList): void {
    if (this.stragglingEntries === 0) return;
    const { entries, length } = this;
    const { items } = runs;
    let at = 0;
    for (let run = 0; run < runs.length; run += 2) {
      while (at < length && entries[at + PAGE] < items[run]) at += ENTRY_SIZE;
      if (at === length) return;
      if (entries[at + PAGE] !== items[run]) continue;
      for (let rest = entries[at + STRAGGLING] & items[run + 1]; rest !== 0; rest = withoutLowestBit(rest)) {
        this.stragglers.markArrived(Stragglers.at(entries[at + BLOCK], lowestBit(rest)), tick);
      }
    }
  }

  /** Returns an entry's stragglers that must be sent. Those that have caught up fall into step, or asleep. */
  private collectStragglers(at: number, tick: number, usual: Baselines): number {
    const { entries, stragglers } = this;
    const page = entries[at + PAGE];
    const { changedAt } = this.store.pages[page];
    const ticksToKeepUp = usual === NO_BASELINES ? Infinity : olderAge(usual);
    let caughtUp = 0;
    let upToDate = 0;
    let toSend = 0;
    for (let rest = entries[at + STRAGGLING]; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const straggler = Stragglers.at(entries[at + BLOCK], row);
      if (stragglers.hasKeptUp(straggler, tick, ticksToKeepUp)) {
        caughtUp |= 1 << row;
      } else if (changedAt[row] <= stragglers.heldTick(straggler, tick)) {
        stragglers.markUpToDate(straggler, tick);
        upToDate |= 1 << row;
      } else {
        // Unless it has changed again, it is only sent again once the last copy is known to be lost.
        const sentTick = stragglers.sentTick(straggler, tick);
        if (changedAt[row] > sentTick || sentTick <= this.deliveries.decidedTick) toSend |= 1 << row;
      }
    }
    entries[at + IN_STEP] |= caughtUp;
    this.release(at, caughtUp | (upToDate & ~this.changes.awake[page]));
    return toSend;
  }

  private fallOutOfStep(): void {
    const { newerTick, olderTick } = this.deliveries;
    for (let at = 0; at < this.length; at += ENTRY_SIZE) {
      if (this.entries[at + IN_STEP] !== 0) this.straggle(at, this.entries[at + IN_STEP], newerTick, olderTick);
    }
  }

  private straggle(at: number, rows: number, newerTick: number, olderTick: number): void {
    const { entries, stragglers } = this;
    if (entries[at + STRAGGLING] === 0) {
      entries[at + BLOCK] = stragglers.open();
      this.stragglingEntries++;
    }
    entries[at + IN_STEP] &= ~rows;
    entries[at + STRAGGLING] |= rows;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      stragglers.start(Stragglers.at(entries[at + BLOCK], lowestBit(rest)), newerTick, olderTick);
    }
  }

  private release(at: number, rows: number): void {
    if ((this.entries[at + STRAGGLING] & rows) === 0) return;
    this.entries[at + STRAGGLING] &= ~rows;
    if (this.entries[at + STRAGGLING] !== 0) return;
    this.stragglers.close(this.entries[at + BLOCK]);
    this.stragglingEntries--;
  }

  private removeEmptyEntries(): void {
    const { entries } = this;
    let kept = 0;
    for (let at = 0; at < this.length; at += ENTRY_SIZE) {
      if ((entries[at + IN_STEP] | entries[at + STRAGGLING]) === 0) continue;
      for (let field = 0; field < ENTRY_SIZE; field++) entries[kept + field] = entries[at + field];
      kept += ENTRY_SIZE;
    }
    this.length = kept;
  }

  private entryFor(page: number): number {
    const found = this.search(page);
    if (found >= 0) return found;
    const at = ~found;
    this.entries = grown(this.entries, this.length + ENTRY_SIZE);
    this.entries.copyWithin(at + ENTRY_SIZE, at, this.length).fill(0, at, at + ENTRY_SIZE);
    this.entries[at + PAGE] = page;
    this.length += ENTRY_SIZE;
    return at;
  }

  /** Where the page's entry is, or the complement of where it would go. */
  private search(page: number): number {
    let low = 0;
    for (let high = this.length / ENTRY_SIZE; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.entries[middle * ENTRY_SIZE + PAGE];
      if (found === page) return middle * ENTRY_SIZE;
      if (found < page) low = middle + 1;
      else high = middle;
    }
    return ~(low * ENTRY_SIZE);
  }
}
