/** After a stall, at most this many ticks run at once. The rest of the lost time is given up, so load cannot spiral. */
const MOST_CATCH_UP_TICKS = 4;
const ROUNDING_MS = 1e-6;

/** When ticks are due. Each time is worked out from the start, not from the last tick, so errors do not add up. */
export class TickSchedule {
  private startMs: number | undefined = undefined;
  private ticks = 0;
  private readonly tickMs: number;

  constructor(tickMs: number) {
    this.tickMs = tickMs;
  }

  get nextMs(): number {
    return (this.startMs ?? 0) + this.ticks * this.tickMs;
  }

  /** How many ticks to run now. */
  take(nowMs: number): number {
    this.startMs ??= nowMs;
    const due = Math.max(0, Math.floor((nowMs - this.nextMs + ROUNDING_MS) / this.tickMs) + 1);
    this.ticks += due;
    return Math.min(due, MOST_CATCH_UP_TICKS);
  }
}
