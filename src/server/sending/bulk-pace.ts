import type { Feedback, Link } from "../../link/link.ts";
import { MAX_DATAGRAM_BYTES } from "../../link/transport.ts";

/** The pace is judged this often, or about once a round trip if that is longer. */
const INTERVAL_MS = 90;
const FIRST_BYTES_PER_SECOND = 96_000;
const LOWEST_BYTES_PER_SECOND = 8000;
/** A standing queue of this much, beyond what jitter explains, means that the link is full. */
const QUEUE_MS = 5;
/** How much larger a packet of bulk data typically is than the packet that had the quickest round trip. */
const EXTRA_BYTES = 700;
const JITTERS_IN_QUEUE = 4;
/** A queue is drained in about this long. */
const DRAIN_MS = 250;
const LEAST_WHILE_DRAINING = 0.5;
const SUDDEN_DROP = 0.75;
/** After a queue has drained, sending goes on at this share of what the link was seen to carry. */
const CRUISE = 0.97;
/** Growth in one interval, on a link that is far from full and on one that is nearly so. */
const MOST_GROWTH = 0.5;
const LEAST_GROWTH = 0.008;
/**
 * A tick's packets leave together and wait for each other, so the mean round trip rises well before the quickest does.
 * Growth slows to its least as the rise nears this, which keeps a start from overshooting.
 */
const BURST_MS = 18;
const JITTERS_IN_BURST = 8;
/** After this many intervals without a queue, the rise was not a sign of one, and growth speeds up regardless. */
const CALM_INTERVALS = 25;
/** Growth is also at its least until the pace is this far past where the last queue formed. */
const NEAR_KNOWN = 1.12;
const HEAVY_LOSS = 0.4;
const LEAST_JUDGED_BYTES = 8000;
/** After this long without bulk data, the link may have changed, and the pace is found again. */
const FORGET_MS = 5000;

/**
 * The rate, of all bytes, up to which bulk data may fill a link. It backs off at a much shorter queue than the budget
 * does, so bulk data gives way before state has to.
 */
export class BulkPace {
  bytesPerSecond = FIRST_BYTES_PER_SECOND;
  /** Set by whoever sends: whether there was bulk data in this interval, and whether the pace held it back. */
  wasUsed = false;
  wasLimiting = false;
  /** What the link carried while it had a queue; 0 once that has drained. */
  private capacity = 0;
  /** The pace at which that queue formed, and once it has drained, the capacity that it showed. */
  private tooFast = 0;
  private calmIntervals = 0;
  private randomLoss = 0;
  private jitterMs = 0.5;
  private lastMs = 0.5;
  private lastStepMs = 0.5;
  private usedAtMs = -Infinity;
  private startedAtMs = 0.5;
  private queueMs = 0.5;
  /** The link's totals at the start of the interval. */
  private deliveredBytes = 0;
  private lostBytes = 0;
  private readonly tickMs: number;

  constructor(tickMs: number) {
    this.tickMs = tickMs;
  }

  /** Takes a tick's quickest round trip, and that of an empty link. */
  update({ feedback, isOrdered }: Link, quickestMs: number, baseMs: number, nowMs: number): void {
    // Even with no queue, a full datagram takes longer than the small packet that set the base. An ordered link
    // acknowledges seldom, so it times a burst's last packet, which can take a whole tick.
    const ownMs = Math.min(this.tickMs, isOrdered ? Infinity : (1000 * EXTRA_BYTES) / this.bytesPerSecond);
    // One slow tick can be chance. Two in a row are acted on without waiting for the interval to end.
    this.queueMs = Math.max(0, Math.min(quickestMs, this.lastMs) - baseMs - ownMs - JITTERS_IN_QUEUE * this.jitterMs);
    this.measureJitter(quickestMs);
    const elapsedMs = nowMs - this.startedAtMs;
    const isUrgent = this.queueMs > QUEUE_MS && this.capacity === 0;
    if (elapsedMs < (isUrgent ? INTERVAL_MS / 2 : Math.max(INTERVAL_MS, 0.9 * baseMs))) return;
    if (this.wasUsed) {
      this.usedAtMs = nowMs;
      this.judge(feedback, isOrdered ? (quickestMs - baseMs) / 2 : feedback.roundTrip.smoothedMs - baseMs, elapsedMs);
    } else if (nowMs - this.usedAtMs > FORGET_MS) {
      this.bytesPerSecond = FIRST_BYTES_PER_SECOND;
      this.capacity = this.tooFast = this.calmIntervals = 0;
    }
    this.startedAtMs = nowMs;
    this.deliveredBytes = feedback.deliveredBytes;
    this.lostBytes = feedback.lostBytes;
    this.wasUsed = this.wasLimiting = false;
  }

  /** A queue grows and drains over many ticks, while jitter turns back at once. Only such turns count. */
  private measureJitter(quickestMs: number): void {
    const stepMs = quickestMs - this.lastMs;
    const turnMs = stepMs * this.lastStepMs < 0 ? Math.min(Math.abs(stepMs), Math.abs(this.lastStepMs)) : 0;
    this.jitterMs += (turnMs - this.jitterMs) / 32;
    this.lastMs = quickestMs;
    this.lastStepMs = stepMs;
  }

  private judge(feedback: Feedback, riseMs: number, elapsedMs: number): void {
    const delivered = feedback.deliveredBytes - this.deliveredBytes;
    const lost = feedback.lostBytes - this.lostBytes;
    const loss = lost / (lost + delivered || 1);
    // What is lost at random has still taken its place on the link; what a full queue drops has not.
    const randomlyLost = Math.min(lost, MAX_DATAGRAM_BYTES + 2 * this.randomLoss * (delivered + lost));
    const carried = (1000 * (delivered + randomlyLost)) / elapsedMs;
    if (this.queueMs > QUEUE_MS || (loss > HEAVY_LOSS && lost > LEAST_JUDGED_BYTES)) {
      this.backOff(carried);
      return;
    }
    this.randomLoss += (Math.min(loss, HEAVY_LOSS) - this.randomLoss) / 16;
    if (this.capacity > 0) {
      this.bytesPerSecond = Math.max(this.bytesPerSecond, CRUISE * this.capacity);
      this.tooFast = this.capacity;
      this.capacity = 0;
    } else if (this.wasLimiting && 3 * carried > this.bytesPerSecond) {
      const isNearKnown = this.bytesPerSecond < NEAR_KNOWN * this.tooFast;
      const room = isNearKnown ? 0 : 1 - Math.max(0, riseMs - JITTERS_IN_BURST * this.jitterMs) / BURST_MS;
      const least = LEAST_GROWTH * Math.max(1, ++this.calmIntervals - CALM_INTERVALS);
      this.bytesPerSecond *= 1 + Math.min(MOST_GROWTH, Math.max(least, MOST_GROWTH * Math.max(0, room) ** 2));
    }
  }

  private backOff(carried: number): void {
    const { bytesPerSecond } = this;
    if (this.capacity === 0) this.tooFast = this.capacity = bytesPerSecond;
    // An interval holds few packets on a slow link, so a small difference is averaged in. A large drop is believed.
    const estimate = carried < SUDDEN_DROP * this.capacity ? carried : (carried + 2 * this.capacity) / 3;
    this.capacity = Math.min(this.tooFast, Math.max(estimate, bytesPerSecond / 2));
    const draining = Math.max(LEAST_WHILE_DRAINING, CRUISE - this.queueMs / DRAIN_MS) * this.capacity;
    this.bytesPerSecond = Math.max(LOWEST_BYTES_PER_SECOND, draining);
    this.calmIntervals = 0;
  }
}
