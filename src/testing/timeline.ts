import { DueQueue } from "../foliage/respawn/due-queue.ts";
import type { Clock } from "../runtime/clock.ts";

/** A simulated clock, and what is to happen on it. Among equal times, the one added first happens first. */
export class Timeline implements Clock {
  nowMs = 0;
  private readonly planned = new DueQueue<{ readonly atMs: number; readonly action: () => void }>();

  at(wantedMs: number, action: () => void): void {
    const atMs = Math.max(wantedMs, this.nowMs);
    this.planned.add(atMs, { atMs, action });
  }

  advanceTo(endMs: number): void {
    for (let next = this.planned.take(endMs); next !== undefined; next = this.planned.take(endMs)) {
      this.nowMs = next.atMs;
      next.action();
    }
    this.nowMs = endMs;
  }
}
