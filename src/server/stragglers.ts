import { grown, IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import { type Baselines, baselines, NO_BASELINES } from "../protocol/motion.ts";
import { PAGE_ROWS } from "../store/page.ts";

// A block's fields, each with the low 32 bits of a tick for every row.
/** The two newest ticks at which the client is known to have the row. */
const NEWER = 0;
const OLDER = PAGE_ROWS;
const SENT = 2 * PAGE_ROWS;
/** The last tick in which the row was sent or needed no sending, and the first of the unbroken series that ends there. */
const COVERED = 3 * PAGE_ROWS;
const COVERED_SINCE = 4 * PAGE_ROWS;
/** Not a tick: its base priority times its view factor, as a float. */
const WEIGHT = 5 * PAGE_ROWS;
const BLOCK_SIZE = 6 * PAGE_ROWS;
const CACHE_LINE_INTS = 16;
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
  /** Only keeps `prefetch` from being optimised away. */
  prefetched = 0;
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

  /** Reads one number in each cache line of a block, so that the processor fetches them side by side. */
  prefetch(block: number): void {
    let sum = 0;
    for (let at = block; at < block + BLOCK_SIZE; at += CACHE_LINE_INTS) sum |= this.ticks[at];
    this.prefetched = sum;
  }

  /** Ages count back from `tick`. The row has been waiting since just after `coveredAge`. */
  start(at: number, tick: number, newerAge: number, olderAge: number, sentAge: number, coveredAge: number): void {
    const { ticks } = this;
    ticks[at + NEWER] = tick - Math.min(newerAge, OLDEST_AGE);
    ticks[at + OLDER] = tick - Math.min(olderAge, OLDEST_AGE);
    ticks[at + SENT] = tick - Math.min(sentAge, OLDEST_AGE);
    ticks[at + COVERED] = tick - Math.min(coveredAge, OLDEST_AGE);
    ticks[at + COVERED_SINCE] = ticks[at + NEWER];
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

  /** The rows of a block that were last sent more than `age` ticks ago. */
  rowsSentBefore(block: number, tick: number, age: number): number {
    if (age === 0) return -1;
    const { ticks } = this;
    const start = (tick - age) | 0;
    let rows = 0;
    for (let row = 0; row < PAGE_ROWS; row++) rows |= ((ticks[block + SENT + row] - start) >>> 31) << row;
    return rows;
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

  /** Whether the row has been sent, or has needed no sending, in each of the last `ticks` ticks. */
  hasKeptUp(at: number, tick: number, ticks: number): boolean {
    return this.age(at + COVERED, tick) === 1 && this.age(at + COVERED_SINCE, tick) >= ticks;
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

  /** Two baselines that are far apart predict worse than the newer alone. */
  baselinesOf(at: number, tick: number): Baselines {
    const newer = this.age(at + NEWER, tick);
    const older = this.age(at + OLDER, tick);
    if (newer >>> 0 >= HISTORY_TICKS) return NO_BASELINES;
    const isUseful = +(older >>> 0 < HISTORY_TICKS) & +(older <= 3 * newer + 2);
    return baselines(newer, newer + ((older - newer) & -isUseful));
  }

  private cover(at: number, tick: number): void {
    // A series that was broken starts again. There is no branch, which under a short budget would be a guess.
    this.ticks[at + COVERED + (COVERED_SINCE - COVERED) * +(this.age(at + COVERED, tick) > 1)] = tick;
    this.ticks[at + COVERED] = tick;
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
