import { grown, IntList } from "../../core/arrays.ts";
import { bitsUpTo, lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { HISTORY_TICKS } from "../../core/history.ts";
import { prefetchInts } from "../../core/prefetch.ts";
import { type Baselines, NO_BASELINES, usefulBaselines } from "../../protocol/motion.ts";
import { PAGE_ROWS } from "../../store/page.ts";

// A block's fields, each with the low 32 bits of a tick for every row.
/** The two newest ticks at which the client is known to have the row. */
const NEWER = 0;
const OLDER = PAGE_ROWS;
const SENT = 2 * PAGE_ROWS;
/** The last tick in which the row was sent or needed no sending. */
const COVERED = 3 * PAGE_ROWS;
/** Not a tick: bit n says whether that was so n ticks before it, too. */
const COVERAGE = 4 * PAGE_ROWS;
/** Not a tick: its base priority times its view factor, as a float. */
const WEIGHT = 5 * PAGE_ROWS;
const BLOCK_SIZE = 6 * PAGE_ROWS;
/** Anything older counts as for ever ago. */
const OLDEST_AGE = 2 ** 30;

/**
 * What a client has of the entities that are out of step with it, one by one. A block holds the rows of one page, and a
 * straggler is known by its block plus its row.
 */
export class Stragglers {
  private ticks = new Int32Array(0);
  private weights = new Float32Array(0);
  /** By block: the rows whose weights are high, or not yet known. */
  private urgent = new Int32Array(0);
  private end = 0;
  private readonly unused = new IntList();

  open(): number {
    if (this.unused.length > 0) return this.unused.items[--this.unused.length];
    this.end += BLOCK_SIZE;
    if (this.end > this.ticks.length) this.useMemory(grown(this.ticks, this.end));
    return this.end - BLOCK_SIZE;
  }

  close(block: number): void {
    this.unused.push(block);
    if (this.unused.length * BLOCK_SIZE < this.end) return;
    // Joining makes every page straggle at once; a client in step should not keep that memory.
    if (this.unused.length > 8) this.useMemory(new Int32Array(0));
    this.unused.length = 0;
    this.end = 0;
  }

  prefetch(block: number): void {
    prefetchInts(this.ticks, block, block + BLOCK_SIZE);
  }

  /** Ages count back from `tick`. Bit n of `turns` says whether the row had a turn n ticks before it was last sent. */
  start(at: number, tick: number, newerAge: number, olderAge: number, sentAge: number, turns: number): void {
    const { ticks } = this;
    ticks[at + NEWER] = tick - Math.min(newerAge, OLDEST_AGE);
    ticks[at + OLDER] = tick - Math.min(olderAge, OLDEST_AGE);
    ticks[at + SENT] = tick - Math.min(sentAge, OLDEST_AGE);
    ticks[at + COVERED] = ticks[at + SENT];
    ticks[at + COVERAGE] = turns & bitsUpTo(Math.max(0, Math.min(31, newerAge - sentAge)));
    this.setWeight(at, Infinity);
    this.urgent[(at / BLOCK_SIZE) | 0] |= 1 << at;
  }

  heldTick(at: number, tick: number): number {
    const age = this.age(at + NEWER, tick);
    return age >= 0 && age < OLDEST_AGE ? tick - age : -Infinity;
  }

  sentAge(at: number, tick: number): number {
    return this.age(at + SENT, tick);
  }

  /** Those of a block's `rows` that were last sent more than `age` ticks ago. */
  rowsSentBefore(block: number, rows: number, tick: number, age: number): number {
    if (age === 0) return rows;
    let before = 0;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      before |= +(this.sentAge(block + lowestBit(rest), tick) > age) << lowestBit(rest);
    return before;
  }

  /** How many ticks its oldest unsent change has been waiting. */
  waitedTicks(at: number, tick: number): number {
    return this.age(at + COVERED, tick) - 1;
  }

  /** Infinite until it has been worked out. */
  weight(at: number): number {
    return this.weights[at + WEIGHT];
  }

  setWeight(at: number, weight: number): void {
    this.weights[at + WEIGHT] = weight;
  }

  /** Says which of `rows` are urgent. */
  setUrgent(block: number, rows: number, urgent: number): void {
    this.urgent[(block / BLOCK_SIZE) | 0] = (this.urgentRows(block) & ~rows) | urgent;
  }

  urgentRows(block: number): number {
    return this.urgent[(block / BLOCK_SIZE) | 0];
  }

  /** Those of a block's `rows` that were sent, or needed no sending, n ticks ago for each bit n of `ages` but the lowest. */
  rowsThatKeptUp(block: number, rows: number, tick: number, ages: number): number {
    let keptUp = 0;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      keptUp |= +((ages & ~1 & ~this.coverage(block + lowestBit(rest), tick)) === 0) << lowestBit(rest);
    return keptUp;
  }

  markSent(block: number, rows: number, tick: number): void {
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      this.cover(block + lowestBit(rest), tick);
      this.ticks[block + lowestBit(rest) + SENT] = tick;
    }
  }

  /** The client has the row's last change, so it has the row at this tick and the one before. */
  markUpToDate(at: number, tick: number): void {
    this.cover(at, tick);
    this.ticks[at + NEWER] = tick;
    this.ticks[at + OLDER] = tick - 1;
  }

  markArrived(at: number, tick: number): void {
    if (this.age(at + NEWER, tick) <= 0) return;
    this.ticks[at + OLDER] = this.ticks[at + NEWER];
    this.ticks[at + NEWER] = tick;
  }

  baselinesOf(at: number, tick: number): Baselines {
    const newer = this.age(at + NEWER, tick);
    return newer >>> 0 < HISTORY_TICKS ? usefulBaselines(newer, this.age(at + OLDER, tick)) : NO_BASELINES;
  }

  /** The row was sent at `tick`, or needed no sending. */
  cover(at: number, tick: number): void {
    this.ticks[at + COVERAGE] = this.coverage(at, tick) | 1;
    this.ticks[at + COVERED] = tick;
  }

  /** Bit n says whether the row was sent, or needed no sending, n ticks before `tick`. */
  private coverage(at: number, tick: number): number {
    const age = this.age(at + COVERED, tick);
    return (this.ticks[at + COVERAGE] << age) & -+(age >>> 0 < 32);
  }

  private age(field: number, tick: number): number {
    return (tick - this.ticks[field]) | 0;
  }

  private useMemory(ticks: Int32Array<ArrayBuffer>): void {
    this.ticks = ticks;
    this.weights = new Float32Array(ticks.buffer);
    this.urgent = grown(this.urgent, Math.ceil(ticks.length / BLOCK_SIZE));
  }
}
