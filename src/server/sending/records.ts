import { grown, IntList } from "../../core/arrays.ts";
import type { BitWriter } from "../../core/bit-stream.ts";
import { countBits, lowestBit, withoutLowestBit } from "../../core/bits.ts";
import {
  BASELINE_PAIRS,
  type Baselines,
  newerAge,
  olderAge,
  reachOf,
  writeMotion,
  writeOutright,
} from "../../protocol/motion.ts";
import { writeDiscreteChanges, writeEveryDiscrete, writeIdentity } from "../../protocol/state.ts";
import type { Changes } from "../../store/changes.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { Store } from "../../store/store.ts";
import { SHARED_BASELINE_TICKS } from "./deliveries.ts";
import { SharedBits } from "./shared-bits.ts";

// A sheet is one page's records against one pair of baselines.
/** The rows that it has records for. */
const ROWS = 0;
/** Where each row's record starts. It ends where the next row's starts. */
const STARTS = 1;
const SHEET_SIZE = STARTS + PAGE_ROWS + 1;
/** Encoding a page in one pass is about this many times cheaper, for each record, than encoding them as they are asked for. */
const BATCH_GAIN = 5;
const NO_LIMIT = 2 ** 30 - 1;
const oneRun = new IntList();

/** Roughly how many records one tick asked for, by pair of baselines. */
class Demand {
  readonly counts = new Int32Array(BASELINE_PAIRS);
  readonly pairs = new IntList();

  add(pair: Baselines, count: number): void {
    if (this.counts[pair] === 0) this.pairs.push(pair);
    this.counts[pair] += count;
  }
}

/**
 * Writes entities for clients. For a pair of baselines that is in demand, a change is encoded once a tick and copied to
 * each viewer; for any other, it is encoded straight into the packet.
 */
export class Records {
  private readonly bits = new SharedBits();
  /** Starts with an unused one, so that 0 can mean none. */
  private sheets = new Int32Array(SHEET_SIZE);
  private sheetsLength = SHEET_SIZE;
  /** By pair, if it is in demand: each page's sheet. */
  private readonly indexes: (Int32Array<ArrayBuffer> | undefined)[] = new Array(BASELINE_PAIRS).fill(undefined);
  private readonly pairsInDemand: Baselines[] = [];
  private readonly spareIndexes: Int32Array<ArrayBuffer>[] = [];
  /** A pair and a page for each sheet. */
  private readonly indexed = new IntList();
  /** Baselines come round in a cycle of ticks, so each tick of the cycle keeps its own count of the demand. */
  private readonly demands = Array.from({ length: SHARED_BASELINE_TICKS }, () => new Demand());
  private demand = this.demands[0];
  private readonly store: Store;
  private readonly changes: Changes;

  constructor(store: Store, changes: Changes) {
    this.store = store;
    this.changes = changes;
  }

  /** Forgets the last tick's records, and takes the demand of a cycle ago as the guess for this one. */
  clear(): void {
    const { indexes, indexed, store } = this;
    for (let i = 0; i < indexed.length; i += 2) (indexes[indexed.items[i]] as Int32Array)[indexed.items[i + 1]] = 0;
    indexed.length = 0;
    this.bits.clear();
    this.sheetsLength = SHEET_SIZE;
    for (let pair = this.pairsInDemand.pop(); pair !== undefined; pair = this.pairsInDemand.pop()) {
      this.spareIndexes.push(indexes[pair] as Int32Array<ArrayBuffer>);
      indexes[pair] = undefined;
    }
    this.demand = this.demands[store.capturedTick % SHARED_BASELINE_TICKS];
    const { pairs, counts } = this.demand;
    for (let i = 0; i < pairs.length; i++) {
      const pair = pairs.items[i];
      if (counts[pair] * BATCH_GAIN > this.changes.changedCount) {
        indexes[pair] = grown(this.spareIndexes.pop() ?? new Int32Array(0), store.pages.length);
        this.pairsInDemand.push(pair);
      }
      counts[pair] = 0;
    }
    pairs.length = 0;
  }

  /**
   * Writes the records of the runs from `from` up to `to` of a list, for a client that has them at both ticks of `pair`.
   * Returns `to`, or the first run that would take the writer past `limit`; what was written is then of no use.
   */
  writeRuns(writer: BitWriter, runs: IntList, from: number, to: number, pair: Baselines, limit: number): number {
    const index = this.indexes[pair];
    if (index === undefined) return this.encodeRuns(writer, runs, from, to, pair, limit);
    const { items } = runs;
    const { bits } = this;
    let { sheets } = this;
    // Records that lie end to end are copied together. In a crowd, that is all of them.
    let start = 0;
    let end = 0;
    let count = 0;
    for (let at = from; at < to; at += 2) {
      let sheet = index[items[at]];
      if (sheet === 0) {
        sheet = this.addSheet(index, items[at], pair);
        sheets = this.sheets;
      }
      const unwanted = sheets[sheet + ROWS] & ~items[at + 1];
      for (let rest = items[at + 1]; rest !== 0; ) {
        // The rows up to the next unwanted one lie end to end.
        const lowest = rest & -rest;
        const ahead = unwanted & -lowest;
        const beyond = -(ahead & -ahead) | 0;
        const firstRow = 31 - Math.clz32(lowest);
        const endRow = 32 - Math.clz32(rest & ~beyond);
        const first = sheets[sheet + STARTS + firstRow];
        if (first !== end) {
          bits.copyTo(writer, start, end - start);
          start = first;
        }
        end = sheets[sheet + STARTS + endRow];
        count += endRow - firstRow;
        rest &= beyond;
      }
      if (writer.length + end - start > limit) return at;
    }
    bits.copyTo(writer, start, end - start);
    this.demand.add(pair, count);
    return to;
  }

  writeRows(writer: BitWriter, page: number, rows: number, pair: Baselines): void {
    oneRun.items[0] = page;
    oneRun.items[1] = rows;
    this.writeRuns(writer, oneRun, 0, 2, pair, NO_LIMIT);
  }

  writeChange(writer: BitWriter, slot: number, pair: Baselines): void {
    const index = this.indexes[pair];
    this.demand.add(pair, 1);
    if (index === undefined) {
      this.encode(writer, this.store.pages[slot >>> 5], 1 << slot, pair, 0);
      return;
    }
    const first = (index[slot >>> 5] || this.addSheet(index, slot >>> 5, pair)) + STARTS + (slot & 31);
    this.bits.copyTo(writer, this.sheets[first], this.sheets[first + 1] - this.sheets[first]);
  }

  /** Writes a record for a client that has no baseline, but has the discrete values of tick `since`. */
  writeWithoutBaselines(writer: BitWriter, slot: number, since: number): void {
    const page = this.store.pages[slot >>> 5];
    writeOutright(writer, page.part, page.codes, (slot & 31) * page.part.axes.length);
    writeDiscrete(writer, page, slot & 31, page.revaluedSince(1 << slot, since), since);
  }

  /** Writes all of an entity, for a client that may have none of it. */
  writeWhole(writer: BitWriter, slot: number, role: number, teleport: number): void {
    const { part, codes, values } = this.store.pages[slot >>> 5];
    writeIdentity(writer, this.store.generations[slot - part.position * PAGE_ROWS], part, role);
    writeOutright(writer, part, codes, (slot & 31) * part.axes.length);
    writeEveryDiscrete(writer, part, values, (slot & 31) * part.discrete.length, teleport);
  }

  private encodeRuns(
    writer: BitWriter,
    runs: IntList,
    from: number,
    to: number,
    pair: Baselines,
    limit: number,
  ): number {
    for (let at = from; at < to; at += 2) {
      this.encode(writer, this.store.pages[runs.items[at]], runs.items[at + 1], pair, 0);
      this.demand.add(pair, countBits(runs.items[at + 1]));
      if (writer.length > limit) return at;
    }
    return to;
  }

  /** Encodes every row of a page that a client with these baselines could need. */
  private addSheet(index: Int32Array, page: number, pair: Baselines): number {
    const sheet = this.sheetsLength;
    const rows = this.changes.changedWithin(newerAge(pair))[page];
    this.sheetsLength += SHEET_SIZE;
    this.sheets = grown(this.sheets, this.sheetsLength);
    this.sheets[sheet + ROWS] = rows;
    this.encode(this.bits, this.store.pages[page], rows, pair, sheet);
    index[page] = sheet;
    this.indexed.push(pair);
    this.indexed.push(page);
    return sheet;
  }

  /** Notes where each record starts and ends in `sheet`. */
  private encode(writer: BitWriter, page: Page, rows: number, pair: Baselines, sheet: number): void {
    const { sheets } = this;
    const { part, history, tracks } = page;
    const { stride } = history;
    const tick = this.store.capturedTick;
    const since = tick - newerAge(pair);
    const now = history.frame(tick);
    const newer = history.frame(since);
    const older = history.frame(tick - olderAge(pair));
    const reach = reachOf(pair);
    const revalued = page.revaluedSince(rows, since);
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const track = tracks[row] * stride;
      sheets[sheet + STARTS + row] = writer.length;
      if (track >= 0) writeMotion(writer, part, history.codes, now + track, newer + track, older + track, reach);
      else writeMotion(writer, part, page.codes, row * stride, row * stride, row * stride, reach);
      writeDiscrete(writer, page, row, revalued, since);
      sheets[sheet + STARTS + row + 1] = writer.length;
    }
  }
}

/** Only rows of `revalued` can have changed a discrete value after `since`. */
function writeDiscrete(writer: BitWriter, page: Page, row: number, revalued: number, since: number): void {
  const { length } = page.part.discrete;
  if ((revalued >>> row) & 1)
    writeDiscreteChanges(writer, page.part, page.values, page.valueChangedAt, row * length, since);
  else if (length > 0) writer.writeFlag(false);
}
