import type { Feedback } from "../link/link.ts";

/** The pace is judged this often, or once a round trip if that is longer. */
const INTERVAL_MS = 90;
const LEAST_SAMPLES = 2;
const FIRST_BYTES_PER_SECOND = 96_000;
const LOWEST_BYTES_PER_SECOND = 8000;
/** A standing queue of this much, beyond what jitter explains, means that the link is full. */
const QUEUE_MS = 6;
/** A queue is drained in about this long. */
const DRAIN_MS = 400;
/** Growth in one interval: the most until the link is first full, and then from the least, faster while all is well. */
const MOST_GROWTH = 0.5;
const LEAST_GROWTH = 0.015;
const GROWTH_GAIN = 1.4;
/** After a queue has drained, sending goes on at this share of what the link was seen to carry. */
const CRUISE = 0.96;
const HEAVY_LOSS = 0.4;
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
  private growth = MOST_GROWTH;
  /** What the link carried while it had a queue; 0 once that has drained. */
  private capacity = 0;
  /** What looks like a queue, and the share that is lost, on a link that is not full. */
  private noiseMs = 0;
  private randomLoss = 0;
  private usedAtMs = -Infinity;
  private startedAtMs = 0;
  private queueMs = Infinity;
  private samples = 0;
  /** The link's totals at the start of the interval. */
  private deliveredBytes = 0;
  private lostBytes = 0;

  /** Takes a tick's quickest round trip, and that of an empty link. */
  update(feedback: Feedback, quickestMs: number, baseMs: number, nowMs: number): void {
    this.queueMs = Math.min(this.queueMs, quickestMs - baseMs);
    const elapsedMs = nowMs - this.startedAtMs;
    if (++this.samples < LEAST_SAMPLES || elapsedMs < Math.max(INTERVAL_MS, 0.9 * baseMs)) return;
    if (this.wasUsed) this.usedAtMs = nowMs;
    if (this.wasUsed) this.judge(feedback, elapsedMs);
    else if (nowMs - this.usedAtMs > 2 * baseMs) this.rest(nowMs);
    this.startedAtMs = nowMs;
    this.queueMs = Infinity;
    this.samples = 0;
    this.deliveredBytes = feedback.deliveredBytes;
    this.lostBytes = feedback.lostBytes;
    this.wasUsed = this.wasLimiting = false;
  }

  private judge(feedback: Feedback, elapsedMs: number): void {
    const deliveredBytes = feedback.deliveredBytes - this.deliveredBytes;
    const lostBytes = feedback.lostBytes - this.lostBytes;
    const loss = lostBytes / (lostBytes + deliveredBytes || 1);
    const queueMs = this.queueMs - 2 * this.noiseMs;
    const isLosing = loss > HEAVY_LOSS && lostBytes > LOWEST_BYTES_PER_SECOND;
    if (queueMs > QUEUE_MS || isLosing) {
      const carried = (1000 * deliveredBytes) / elapsedMs / (1 - this.randomLoss);
      this.capacity = Math.max(carried, this.bytesPerSecond / 2);
      const share = Math.max(0.5, CRUISE - Math.max(0, queueMs) / DRAIN_MS);
      this.bytesPerSecond = Math.max(LOWEST_BYTES_PER_SECOND, Math.min(this.bytesPerSecond, share * this.capacity));
      this.growth = LEAST_GROWTH;
      return;
    }
    this.randomLoss += (Math.min(loss, HEAVY_LOSS) - this.randomLoss) / 8;
    if (this.capacity > 0) {
      this.bytesPerSecond = Math.max(this.bytesPerSecond, CRUISE * this.capacity);
      this.capacity = 0;
    } else if (this.wasLimiting) {
      this.bytesPerSecond *= 1 + this.growth;
      this.growth = Math.min(MOST_GROWTH, this.growth * GROWTH_GAIN);
    }
  }

  private rest(nowMs: number): void {
    this.noiseMs += (this.queueMs - this.noiseMs) / 8;
    if (nowMs - this.usedAtMs < FORGET_MS) return;
    this.bytesPerSecond = FIRST_BYTES_PER_SECOND;
    this.growth = MOST_GROWTH;
    this.capacity = 0;
  }
}
