import type { Clock } from "../runtime/clock.ts";

/** A simulated clock, and what is to happen on it. */
export class Timeline implements Clock {
  nowMs = 0;
  /** Latest first. Among equal times, the one added first happens first. */
  private readonly planned: { readonly atMs: number; readonly action: () => void }[] = [];

  at(atMs: number, action: () => void): void {
    const time = Math.max(atMs, this.nowMs);
    let place = 0;
    for (let end = this.planned.length; place < end; ) {
      const middle = (place + end) >>> 1;
      if (this.planned[middle].atMs > time) place = middle + 1;
      else end = middle;
    }
    this.planned.splice(place, 0, { atMs: time, action });
  }

  advanceTo(endMs: number): void {
    for (let next = this.planned.at(-1); next !== undefined && next.atMs <= endMs; next = this.planned.at(-1)) {
      this.planned.pop();
      this.nowMs = next.atMs;
      next.action();
    }
    this.nowMs = endMs;
  }
}
