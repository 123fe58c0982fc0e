/** The estimate follows the quickest packet of the last one or two of these spans. */
const WINDOW_MS = 1000;
/** A correction speeds or slows the clock by this share, so that motion never jumps or runs backwards. */
const SLEW = 0.1;
/** An error above this is corrected at once. */
const SNAP_MS = 250;

/** A time that follows its target without jumping, unless it is far off. */
class Slewed {
  private valueMs = 0;
  private readAtMs = -Infinity;

  follow(targetMs: number, nowMs: number): number {
    const errorMs = targetMs - this.valueMs;
    const mostMs = Math.abs(errorMs) > SNAP_MS ? Infinity : SLEW * Math.max(0, nowMs - this.readAtMs);
    this.valueMs += Math.max(-mostMs, Math.min(mostMs, errorMs));
    this.readAtMs = Math.max(this.readAtMs, nowMs);
    return this.valueMs;
  }
}

/** Which of the server's ticks would be arriving at a given moment, had it met no more delay than the quickest. */
export class ServerClock {
  readonly tickMs: number;
  // Each offset is the server's time less the client's.
  private readonly offset = new Slewed();
  private bestOffsetMs: number;
  private earlierBestOffsetMs = -Infinity;
  private windowStartMs: number;
  private readonly oneWay = new Slewed();

  constructor(tickRate: number, tick: number, nowMs: number) {
    this.tickMs = 1000 / tickRate;
    this.bestOffsetMs = tick * this.tickMs - nowMs;
    this.windowStartMs = nowMs;
  }

  observe(tick: number, nowMs: number): void {
    if (nowMs - this.windowStartMs >= WINDOW_MS) {
      this.earlierBestOffsetMs = this.bestOffsetMs;
      this.bestOffsetMs = -Infinity;
      this.windowStartMs = nowMs;
    }
    this.bestOffsetMs = Math.max(this.bestOffsetMs, tick * this.tickMs - nowMs);
  }

  /** A fractional tick. */
  tickAt(nowMs: number): number {
    return (nowMs + this.offset.follow(Math.max(this.bestOffsetMs, this.earlierBestOffsetMs), nowMs)) / this.tickMs;
  }

  /** The time at the server, which is half a round trip ahead of what is arriving. */
  serverMsAt(nowMs: number, roundTripMs: number): number {
    return this.tickAt(nowMs) * this.tickMs + this.oneWay.follow(roundTripMs / 2, nowMs);
  }
}
