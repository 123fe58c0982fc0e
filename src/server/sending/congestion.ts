import type { Link } from "../../link/link.ts";
import { BulkPace } from "./bulk-pace.ts";

/** The rate is judged this often, or once a round trip if that is longer. */
const INTERVAL_MS = 250;
/** A queue delays every packet, and jitter only some, so the quickest of this many round trips is what counts. */
const LEAST_SAMPLES = 4;
/** A round trip this much above the quickest of late means that a queue is building up. */
const QUEUE_MS = 50;
const LONG_QUEUE_MS = 250;
/** The quickest round trip is forgotten after one to two of these, so that a longer route is not taken for a queue. */
const BASE_WINDOW_MS = 10_000;
/** Radio links lose some packets at any rate, so only heavy loss counts, and only of enough bytes to tell. */
const HEAVY_LOSS = 0.4;
const LEAST_JUDGED_BYTES = 4000;
const LOWEST_BYTES_PER_SECOND = 4000;
const BACK_OFF = 0.85;
const RECOVERY = 1.1;
/** After a change of route, this many intervals can still hold round trips that began before it. */
const MIXED_INTERVALS = 3;

/** Finds the rate that a client's link can carry, from the delay and loss that its acks show. */
export class Congestion {
  readonly bulkPace: BulkPace;
  /** Infinite while there has been no sign of congestion. */
  private ceiling = Infinity;
  private startedAtMs = -Infinity;
  private quickestMs = Infinity;
  private samples = 0;
  private hadLongQueue = false;
  private baseMs = Infinity;
  private earlierBaseMs = Infinity;
  private baseStartedAtMs = -Infinity;
  private mixedIntervals = 0;
  /** The link's totals at the start of the interval. */
  private deliveredBytes = 0;
  private lostBytes = 0;

  constructor(tickRate: number) {
    this.bulkPace = new BulkPace(1000 / tickRate);
  }

  /** The bytes a second that may be sent now. */
  rateWithin(limit: number): number {
    return Math.min(limit, this.ceiling);
  }

  /** The round trip is known to be changing for a reason other than a queue. */
  expectNewRoute(): void {
    this.mixedIntervals = MIXED_INTERVALS;
  }

  update(link: Link, limit: number, nowMs: number): number {
    const { feedback } = link;
    const { quickestMs } = feedback.roundTrip;
    if (quickestMs < Infinity) {
      feedback.roundTrip.quickestMs = Infinity;
      this.quickestMs = Math.min(this.quickestMs, quickestMs);
      this.baseMs = Math.min(this.baseMs, quickestMs);
      this.samples++;
      this.bulkPace.update(link, quickestMs, this.emptyMs, nowMs);
    }
    const elapsedMs = nowMs - this.startedAtMs;
    if (
      elapsedMs >= INTERVAL_MS &&
      elapsedMs >= Math.min(link.roundTripMs, this.emptyMs + INTERVAL_MS) &&
      this.samples >= LEAST_SAMPLES
    )
      this.judge(link, limit, nowMs);
    return this.rateWithin(limit);
  }

  /** The round trip without a queue. */
  private get emptyMs(): number {
    return Math.min(this.baseMs, this.earlierBaseMs);
  }

  private judge({ feedback }: Link, limit: number, nowMs: number): void {
    if (nowMs - this.baseStartedAtMs >= BASE_WINDOW_MS) {
      this.earlierBaseMs = this.baseMs;
      this.baseMs = Infinity;
      this.baseStartedAtMs = nowMs;
    }
    if (this.mixedIntervals > 0) {
      this.mixedIntervals--;
      this.baseMs = Infinity;
      this.earlierBaseMs = Infinity;
    }
    this.baseMs = Math.min(this.baseMs, this.quickestMs);
    const delivered = feedback.deliveredBytes - this.deliveredBytes;
    const lost = feedback.lostBytes - this.lostBytes;
    const deliveredPerSecond = (1000 * delivered) / (nowMs - this.startedAtMs);
    const rate = this.rateWithin(limit);
    const isQueuing = this.quickestMs - this.emptyMs > QUEUE_MS;
    const isLosing = lost >= LEAST_JUDGED_BYTES && lost > HEAVY_LOSS * (lost + delivered);
    // Halving at most keeps one slow moment on a quiet link from taking the whole budget away. A long queue that is
    // still there at the next look is no such moment.
    const hasLongQueue = this.quickestMs - this.emptyMs > LONG_QUEUE_MS;
    const least = hasLongQueue && this.hadLongQueue ? 0 : rate / 2;
    this.hadLongQueue = hasLongQueue;
    if ((isQueuing && deliveredPerSecond > LOWEST_BYTES_PER_SECOND / 2) || isLosing)
      this.ceiling = Math.max(LOWEST_BYTES_PER_SECOND, least, BACK_OFF * Math.min(rate, deliveredPerSecond));
    else this.ceiling = this.ceiling * RECOVERY >= limit ? Infinity : this.ceiling * RECOVERY;
    this.startedAtMs = nowMs;
    this.quickestMs = Infinity;
    this.samples = 0;
    this.deliveredBytes = feedback.deliveredBytes;
    this.lostBytes = feedback.lostBytes;
  }
}
