/** The parts of a tick, in the order that they run. */
export const TICK_PHASES = ["commands", "game", "streams", "capture", "visibility", "sending"] as const;
export type TickPhase = (typeof TICK_PHASES)[number];

/** The milliseconds that each phase of one tick took. The object is used again for the next tick. */
export type TickTimes = Readonly<Record<TickPhase, number>>;

/** Times the phases of ticks by a clock that it is handed, since a server has none. */
export class Stopwatch {
  readonly times = { commands: 0, game: 0, streams: 0, capture: 0, visibility: 0, sending: 0 };
  private lapAtMs = 0.5;
  private readonly now: () => number;

  constructor(now: () => number) {
    this.now = now;
  }

  start(): this {
    for (const phase of TICK_PHASES) this.times[phase] = 0;
    this.lapAtMs = this.now();
    return this;
  }

  /** Adds the time since the last lap to a phase. */
  lap(phase: TickPhase): void {
    const nowMs = this.now();
    this.times[phase] += nowMs - this.lapAtMs;
    this.lapAtMs = nowMs;
  }
}
