import { grown, IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import { type Baselines, baselines, NO_BASELINES, newerAge, olderAge } from "../protocol/motion.ts";
import type { Changes } from "../store/changes.ts";
import { PAGE_ROWS } from "../store/page.ts";
import type { Store } from "../store/store.ts";

// An entry's fields. All but the page are masks over its rows.
const PAGE = 0;
/** The client has the entity, and it is awake or has changes that the client still lacks. */
const TRACKED = 1;
/** Has a change that must be sent. */
const PENDING = 2;
/** Its newest change is not known to have arrived. */
const UNCONFIRMED = 3;
const ENTRY_SIZE = 4;

/** Numbers for each run that `collect` lists: the entry, its page, the rows to send, and the exceptions among them. */
export const DUE_SIZE = 4;
/** An extra line of `held` that is always empty. It stands for a baseline that does not exist. */
const NEVER_HELD = HISTORY_TICKS;

/**
 * What one client holds of the entities that are awake: one entry for each page, so that changes, sends and acks are
 * all operations on masks. A sleeping entity that the client has is simply up to date, and is not recorded.
 */
export class Holdings {
  private entries = new Int32Array(0);
  /** One line for each tick of the history; in it, for each entry, the rows whose state at that tick the client has. */
  private held = new Int32Array(0);
  private capacity = 0;
  /** The entries in use, by page. */
  private readonly order = new IntList();
  private readonly unused = new IntList();
  /** By slot: the last tick known to have arrived, once that is too old for `held`. */
  private readonly heldLongAgo = new Map<number, number>();
  private readonly store: Store;
  private readonly changes: Changes;

  constructor(store: Store, changes: Changes) {
    this.store = store;
    this.changes = changes;
  }

  /** Whether every change is known to have arrived. */
  get isIdle(): boolean {
    return this.entries.every((rows, at) => at % ENTRY_SIZE !== UNCONFIRMED || rows === 0);
  }

  /** An entity that the client has up to date has just woken. */
  wake(slot: number): void {
    const entry = this.entryFor(slot >>> 5);
    if ((this.entries[entry * ENTRY_SIZE + TRACKED] & (1 << slot)) === 0) this.track(entry, slot);
  }

  /** The client is known to have got the whole entity as it was at `tick`. */
  adopt(slot: number, tick: number): void {
    const hasChanged = this.store.pages[slot >>> 5].changedAt[slot & 31] > tick;
    if (!hasChanged && (this.changes.awake[slot >>> 5] & (1 << slot)) === 0) return;
    const entry = this.entryFor(slot >>> 5);
    this.track(entry, slot);
    this.markHeld(entry, 1 << slot, tick);
    if (hasChanged) {
      this.entries[entry * ENTRY_SIZE + PENDING] |= 1 << slot;
      this.entries[entry * ENTRY_SIZE + UNCONFIRMED] |= 1 << slot;
    }
  }

  /** Stops sending changes of the entity. */
  drop(slot: number): void {
    if (this.heldLongAgo.size > 0) this.heldLongAgo.delete(slot);
    const place = this.search(slot >>> 5);
    if (place < 0) return;
    const at = this.order.items[place] * ENTRY_SIZE;
    for (let field = TRACKED; field < ENTRY_SIZE; field++) this.entries[at + field] &= ~(1 << slot);
  }

  /** Takes in a tick's changes, and lists what must be sent. Rows not held at both ticks of `usual` are exceptions. */
  collect(tick: number, usual: Baselines, due: IntList): void {
    const { entries, held, capacity, order } = this;
    const { changed, awake } = this.changes;
    const present = lineOf(tick) * capacity;
    const previous = lineOf(tick - 1) * capacity;
    const newer = (usual === NO_BASELINES ? NEVER_HELD : lineOf(tick - newerAge(usual))) * capacity;
    const older = (usual === NO_BASELINES ? NEVER_HELD : lineOf(tick - olderAge(usual))) * capacity;
    const runs = grown(due.items, order.length * DUE_SIZE);
    const ordered = order.items;
    let length = 0;
    let kept = 0;
    for (let i = 0; i < order.length; i++) {
      const entry = ordered[i];
      const at = entry * ENTRY_SIZE;
      const page = entries[at + PAGE];
      const unconfirmed = entries[at + UNCONFIRMED];
      const tracked = entries[at + TRACKED] & (awake[page] | unconfirmed);
      entries[at + TRACKED] = tracked;
      if (tracked === 0) {
        this.unused.push(entry);
        continue;
      }
      ordered[kept++] = entry;
      // A client that has an entity's last change has it at every later tick too.
      held[previous + entry] |= tracked & ~unconfirmed;
      const expiring = held[present + entry] & unconfirmed & ~held[newer + entry];
      if (expiring !== 0) this.markHeld(entry, expiring, tick - HISTORY_TICKS);
      held[present + entry] = 0;

      const pending = entries[at + PENDING] | (changed[page] & tracked);
      if (pending === 0) continue;
      entries[at + PENDING] = pending;
      entries[at + UNCONFIRMED] = unconfirmed | pending;
      runs[length] = entry;
      runs[length + 1] = page;
      runs[length + 2] = pending;
      runs[length + 3] = pending & ~(held[newer + entry] & held[older + entry]);
      length += DUE_SIZE;
    }
    order.length = kept;
    due.items = runs;
    due.length = length;
  }

  markSent(entry: number, rows: number): void {
    this.entries[entry * ENTRY_SIZE + PENDING] &= ~rows;
  }

  /** Learns the fate of a packet sent at `tick`. `runs` holds a page and a mask for each of `sentEntries`. */
  resolve(tick: number, runs: IntList, sentEntries: IntList, delivered: boolean): void {
    const { entries } = this;
    const isPresent = tick === this.store.capturedTick;
    for (let i = 0; i < sentEntries.length; i++) {
      const entry = sentEntries.items[i];
      const at = entry * ENTRY_SIZE;
      const page = runs.items[2 * i];
      // The entry may have been given to another page since.
      if (entries[at + PAGE] !== page) continue;
      const rows = runs.items[2 * i + 1] & entries[at + TRACKED];
      // A later change of a row is sent in any case, and decides its fate instead.
      const latest = isPresent ? rows : this.unchangedSince(page, rows & ~this.changes.changed[page], tick);
      if (delivered) {
        this.markHeld(entry, rows, tick);
        entries[at + UNCONFIRMED] &= ~latest;
        entries[at + PENDING] &= ~latest;
      } else {
        entries[at + PENDING] |= latest & entries[at + UNCONFIRMED];
      }
    }
  }

  /** The best baselines that the client has for one row. Two that are far apart predict worse than the newer alone. */
  baselinesOf(entry: number, row: number, tick: number): Baselines {
    const newer = this.youngestHeld(entry, row, tick, 1, HISTORY_TICKS - 1);
    if (newer === 0) return NO_BASELINES;
    const older = this.youngestHeld(entry, row, tick, newer + 1, Math.min(HISTORY_TICKS - 1, 3 * newer + 2));
    return baselines(newer, older === 0 ? newer : older);
  }

  /** For an entity without baselines: a tick whose discrete values the client has. */
  lastHeldTick(slot: number): number {
    return this.heldLongAgo.get(slot) ?? -Infinity;
  }

  private youngestHeld(entry: number, row: number, tick: number, fromAge: number, toAge: number): number {
    for (let age = fromAge; age <= toAge; age++) {
      if ((this.held[lineOf(tick - age) * this.capacity + entry] >>> row) & 1) return age;
    }
    return 0;
  }

  private unchangedSince(page: number, rows: number, tick: number): number {
    let unchanged = 0;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      if (this.store.pages[page].changedAt[lowestBit(rest)] <= tick) unchanged |= rest & -rest;
    }
    return unchanged;
  }

  private markHeld(entry: number, rows: number, tick: number): void {
    if (this.store.capturedTick - tick < HISTORY_TICKS) {
      this.held[lineOf(tick) * this.capacity + entry] |= rows;
      return;
    }
    const firstSlot = this.entries[entry * ENTRY_SIZE + PAGE] * PAGE_ROWS;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      this.heldLongAgo.set(firstSlot + lowestBit(rest), tick);
  }

  private track(entry: number, slot: number): void {
    this.entries[entry * ENTRY_SIZE + TRACKED] |= 1 << slot;
    for (let line = 0; line < HISTORY_TICKS; line++) this.held[line * this.capacity + entry] &= ~(1 << slot);
  }

  private entryFor(page: number): number {
    const place = this.search(page);
    if (place >= 0) return this.order.items[place];
    if (this.unused.length === 0) this.grow();
    const entry = this.unused.items[--this.unused.length];
    this.entries[entry * ENTRY_SIZE + PAGE] = page;
    this.order.insert(~place, entry);
    return entry;
  }

  /** The page's place in `order`, or the complement of where it would go. */
  private search(page: number): number {
    let low = 0;
    for (let high = this.order.length; low < high; ) {
      const middle = (low + high) >>> 1;
      const found = this.entries[this.order.items[middle] * ENTRY_SIZE + PAGE];
      if (found === page) return middle;
      if (found < page) low = middle + 1;
      else high = middle;
    }
    return ~low;
  }

  private grow(): void {
    const capacity = Math.max(16, Math.ceil(this.capacity * 1.5));
    const held = new Int32Array((HISTORY_TICKS + 1) * capacity);
    for (let line = 0; line < HISTORY_TICKS; line++) {
      held.set(this.held.subarray(line * this.capacity, (line + 1) * this.capacity), line * capacity);
    }
    for (let entry = capacity - 1; entry >= this.capacity; entry--) this.unused.push(entry);
    this.entries = grown(this.entries, capacity * ENTRY_SIZE);
    this.held = held;
    this.capacity = capacity;
  }
}

function lineOf(tick: number): number {
  return tick & (HISTORY_TICKS - 1);
}
