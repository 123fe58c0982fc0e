import { HISTORY_TICKS } from "../core/history.ts";

/** The delay covers all but the worst two of this many ticks, and leaves those to extrapolation. */
const SAMPLES = 128;
const UNCOVERED = 2;
const SAMPLES_PER_REVIEW = 8;
const MARGIN_TICKS = 0.5;
const LEAST_TICKS = 2;
const MOST_TICKS = HISTORY_TICKS - 4;
const MOST_MS = 500;
const FIRST_MS = 100;
/** Shares of the time that passes. Too little delay shows at once, whereas too much can wait. */
const RISE = 0.08;
const FALL = 0.03;

/** How far behind to draw so that the next state has nearly always come, given the jitter and loss of late. */
export class AdaptiveDelay {
  readonly #waitsMs = new Float32Array(SAMPLES);
  #count = 0;
  #reviewedCount = 0;
  #targetMs: number;
  #valueMs: number;
  #readAtMs: number;
  readonly #tickMs: number;

  constructor(tickMs: number, nowMs: number) {
    this.#tickMs = tickMs;
    this.#valueMs = this.#targetMs = this.#limit(FIRST_MS);
    this.#readAtMs = nowMs;
  }

  /** `waitMs` is the delay with which a tick would have come just in time. */
  add(waitMs: number): void {
    this.#waitsMs[this.#count++ % SAMPLES] = waitMs;
  }

  at(nowMs: number): number {
    if (this.#count - this.#reviewedCount >= SAMPLES_PER_REVIEW) {
      this.#reviewedCount = this.#count;
      this.#targetMs = this.#limit(this.#waitsMs.toSorted()[SAMPLES - 1 - UNCOVERED] + MARGIN_TICKS * this.#tickMs);
    }
    const elapsedMs = Math.max(0, nowMs - this.#readAtMs);
    this.#readAtMs += elapsedMs;
    this.#valueMs += Math.max(-FALL * elapsedMs, Math.min(RISE * elapsedMs, this.#targetMs - this.#valueMs));
    return this.#valueMs;
  }

  #limit(delayMs: number): number {
    return Math.max(LEAST_TICKS * this.#tickMs, Math.min(delayMs, MOST_TICKS * this.#tickMs, MOST_MS));
  }
}
