import { grown, IntList } from "../core/arrays.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import { type Baselines, baselines, NO_BASELINES } from "../protocol/motion.ts";
import { PAGE_ROWS } from "../store/page.ts";

// A row's fields. Each is the low 32 bits of a tick.
/** The two newest ticks at which the client is known to have the row. */
const NEWER = 0;
const OLDER = 1;
const SENT = 2;
/** At every tick from this one to the last, the row was sent or the client already had it. */
const KEPT_UP_SINCE = 3;
const ROW_SIZE = 4;
const BLOCK_SIZE = PAGE_ROWS * ROW_SIZE;

/** What a client has of the entities that are out of step with it, one by one. A block holds the rows of one page. */
export class Stragglers {
  private ticks = new Int32Array(0);
  private blocks = 0;
  private readonly unused = new IntList();

  open(): number {
    if (this.unused.length > 0) return this.unused.items[--this.unused.length];
    this.ticks = grown(this.ticks, (this.blocks + 1) * BLOCK_SIZE);
    return this.blocks++;
  }

  close(block: number): void {
    this.unused.push(block);
    if (this.unused.length < this.blocks) return;
    // Joining makes every page straggle at once; a client in step should not keep that memory.
    if (this.blocks > 8) this.ticks = new Int32Array(0);
    this.unused.length = 0;
    this.blocks = 0;
  }

  /** Where a row's fields are. The other methods take this. */
  static at(block: number, row: number): number {
    return block * BLOCK_SIZE + row * ROW_SIZE;
  }

  start(at: number, newerTick: number, olderTick: number): void {
    this.ticks[at + NEWER] = newerTick;
    this.ticks[at + OLDER] = olderTick;
    this.ticks[at + SENT] = newerTick;
    this.ticks[at + KEPT_UP_SINCE] = newerTick;
  }

  heldTick(at: number, tick: number): number {
    return tick - this.age(at + NEWER, tick);
  }

  sentTick(at: number, tick: number): number {
    return tick - this.age(at + SENT, tick);
  }

  /** Whether the row has been sent, or has needed no sending, in each of the last `ticks` ticks. */
  hasKeptUp(at: number, tick: number, ticks: number): boolean {
    return this.age(at + SENT, tick) === 1 && this.age(at + KEPT_UP_SINCE, tick) >= ticks;
  }

  markSent(at: number, tick: number): void {
    if (this.age(at + SENT, tick) > 1) this.ticks[at + KEPT_UP_SINCE] = tick;
    this.ticks[at + SENT] = tick;
  }

  /** The client has the row's last change, so it has the row at this tick and the one before. */
  markUpToDate(at: number, tick: number): void {
    this.markSent(at, tick);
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
    if (newer >= HISTORY_TICKS) return NO_BASELINES;
    return baselines(newer, older < HISTORY_TICKS && older <= 3 * newer + 2 ? older : newer);
  }

  private age(field: number, tick: number): number {
    return (tick - this.ticks[field]) | 0;
  }
}
