import { grown } from "../core/arrays.ts";
import { BitWriter } from "../core/bit-stream.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import {
  type Baselines,
  baselines,
  newerAge,
  olderAge,
  reachOf,
  writeMotion,
  writeOutright,
} from "../protocol/motion.ts";
import { writeDiscreteChanges, writeEveryDiscrete, writeIdentity } from "../protocol/state.ts";
import type { Changes } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import { PAGE_ROWS, type Page } from "../store/page.ts";
import type { Store } from "../store/store.ts";

// An entry's fields: one page's records against one pair of baselines.
const KEY = 0;
/** The rows that have been encoded. */
const ENCODED = 1;
/** The rows that were encoded first. Their records lie end to end, from FIRST_START to FIRST_END. */
const FIRST_ROWS = 2;
const FIRST_START = 3;
const FIRST_END = 4;
/** For each row, where its record starts and ends. */
const RANGES = 5;
const ENTRY_SIZE = RANGES + 2 * PAGE_ROWS;
const TABLE_BITS = 14;
const LAST_TWO_TICKS = baselines(1, 2);

/** Writes entities for clients. A change is encoded once a tick for each pair of baselines, and copied to each viewer. */
export class Records {
  private readonly bits = new BitWriter();
  private entries = new Int32Array(ENTRY_SIZE);
  private used = 0;
  /** Where the entry for a key probably is. It is never cleared: the entry's own key says whether it is the right one. */
  private readonly table = new Int32Array(1 << TABLE_BITS);
  private readonly store: Store;
  private readonly changes: Changes;

  constructor(store: Store, changes: Changes) {
    this.store = store;
    this.changes = changes;
  }

  /** Forgets the last tick's records. */
  clear(): void {
    this.bits.rewind(0);
    this.used = 0;
  }

  /** Writes the records of some rows of a page for a client that has them at both ticks of `pair`. */
  writeChanges(writer: BitWriter, page: number, rows: number, pair: Baselines): void {
    const key = (page << 10) | pair;
    const cell = Math.imul(key, 0x9e3779b1) >>> (32 - TABLE_BITS);
    let entry = this.table[cell];
    if (entry >= this.used || this.entries[entry + KEY] !== key) {
      // Every client on an ordered link has these baselines, so the whole page will be wanted: one pass is cheaper.
      entry = this.addEntry(key, page, pair === LAST_TWO_TICKS ? rows | this.changes.changed[page] : rows, pair);
      this.table[cell] = entry;
    }
    const { entries, bits } = this;
    if (rows === entries[entry + FIRST_ROWS]) {
      writer.copy(bits, entries[entry + FIRST_START], entries[entry + FIRST_END] - entries[entry + FIRST_START]);
      return;
    }
    const missing = rows & ~entries[entry + ENCODED];
    if (missing !== 0) this.encode(entry, this.store.pages[page], missing, pair);
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const range = entry + RANGES + 2 * lowestBit(rest);
      writer.copy(bits, entries[range], entries[range + 1] - entries[range]);
    }
  }

  /** Writes a record for a client that has no baseline, but has the discrete values of tick `since`. */
  writeWithoutBaselines(writer: BitWriter, slot: number, since: number): void {
    const { type, codes, values, valueChangedAt } = this.store.pages[slot >>> 5];
    writeOutright(writer, type, codes, (slot & 31) * type.axes.length);
    writeDiscreteChanges(writer, type, values, valueChangedAt, (slot & 31) * type.discrete.length, since);
  }

  /** Writes all of an entity, for a client that may have none of it. */
  writeWhole(writer: BitWriter, slot: number, role: number): void {
    const { type, codes, values, handles } = this.store.pages[slot >>> 5];
    writeIdentity(writer, (handles[slot & 31] as Handle).id, type, role);
    writeOutright(writer, type, codes, (slot & 31) * type.axes.length);
    writeEveryDiscrete(writer, type, values, (slot & 31) * type.discrete.length);
  }

  private addEntry(key: number, page: number, rows: number, pair: Baselines): number {
    const entry = this.used;
    this.used += ENTRY_SIZE;
    this.entries = grown(this.entries, this.used);
    const { entries } = this;
    entries[entry + KEY] = key;
    entries[entry + ENCODED] = 0;
    entries[entry + FIRST_ROWS] = rows;
    entries[entry + FIRST_START] = this.bits.length;
    this.encode(entry, this.store.pages[page], rows, pair);
    entries[entry + FIRST_END] = this.bits.length;
    return entry;
  }

  private encode(entry: number, page: Page, rows: number, pair: Baselines): void {
    const { bits, entries } = this;
    const { type, history, tracks } = page;
    const tick = this.store.capturedTick;
    const since = tick - newerAge(pair);
    const now = history.frame(tick);
    const newer = history.frame(since);
    const older = history.frame(tick - olderAge(pair));
    const reach = reachOf(pair);
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      entries[entry + RANGES + 2 * row] = bits.length;
      if (tracks[row] >= 0) {
        const track = tracks[row] * history.stride;
        writeMotion(bits, type, history.codes, now + track, newer + track, older + track, reach);
      } else {
        const atRest = row * history.stride;
        writeMotion(bits, type, page.codes, atRest, atRest, atRest, reach);
      }
      writeDiscreteChanges(bits, type, page.values, page.valueChangedAt, row * type.discrete.length, since);
      entries[entry + RANGES + 2 * row + 1] = bits.length;
    }
    entries[entry + ENCODED] |= rows;
  }
}
