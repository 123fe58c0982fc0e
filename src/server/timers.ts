import { setting } from "../core/errors.ts";
import { type ErrorHandler, guarded, type Unsubscribe } from "../core/hooks.ts";

interface Timer {
  readonly handler: () => unknown;
  /** Ticks between runs, or 0 to run once. */
  readonly periodTicks: number;
  /** Not rounded, so that a period which is no whole number of ticks does not drift. */
  exactTick: number;
  dueTick: number;
}

const LONGEST_SECONDS = 1e9;
/** Keeps a sum such as 0.1 × 30 from being rounded up to the next tick. */
const ROUNDING_TICKS = 1e-6;

/** Timers on the game's clock. Those that are waiting cost nothing in a tick. */
export class Timers {
  private readonly byTick = new Map<number, Set<Timer>>();
  private readonly tickRate: number;
  private readonly report: ErrorHandler;

  constructor(tickRate: number, report: ErrorHandler) {
    this.tickRate = tickRate;
    this.report = report;
  }

  add(tick: number, seconds: number, repeats: boolean, handler: () => unknown): Unsubscribe {
    const ticks = Math.max(1, setting("seconds", seconds, Number.NaN, 0, LONGEST_SECONDS) * this.tickRate);
    const timer = { handler, periodTicks: repeats ? ticks : 0, exactTick: tick + ticks, dueTick: 0 };
    this.schedule(timer);
    return () => {
      const due = this.byTick.get(timer.dueTick);
      if (due?.delete(timer) && due.size === 0) this.byTick.delete(timer.dueTick);
    };
  }

  run(tick: number): void {
    for (const timer of this.byTick.get(tick) ?? []) {
      if (timer.periodTicks > 0) {
        timer.exactTick += timer.periodTicks;
        this.schedule(timer);
      }
      guarded(this.report, "a timer", timer.handler);
    }
    this.byTick.delete(tick);
  }

  /** The clock has jumped, and each timer still has as long to wait. */
  postpone(ticks: number): void {
    const waiting = [...this.byTick.values()].flatMap((due) => [...due]);
    this.byTick.clear();
    for (const timer of waiting) {
      timer.exactTick += ticks;
      timer.dueTick = 0;
      this.schedule(timer);
    }
  }

  private schedule(timer: Timer): void {
    timer.dueTick = Math.max(timer.dueTick + 1, Math.ceil(timer.exactTick - ROUNDING_TICKS));
    const due = this.byTick.get(timer.dueTick);
    if (due === undefined) this.byTick.set(timer.dueTick, new Set([timer]));
    else due.add(timer);
  }
}
