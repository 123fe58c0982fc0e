import { HISTORY_TICKS } from "../core/history.ts";
import { AdaptiveDelay } from "./adaptive-delay.ts";

/** The estimate follows the quickest packet of the last one or two of these spans. */
const WINDOW_MS = 1000;
/** A correction speeds or slows the clock by this share, so that motion never jumps or runs backwards. */
const SLEW = 0.1;
/** An error above this is corrected at once. */
const SNAP_MS = 250;

/** A time that follows its target without jumping, unless it is far off. */
class Slewed {
  #valueMs = 0;
  #readAtMs = -Infinity;

  follow(targetMs: number, nowMs: number): number {
    const errorMs = targetMs - this.#valueMs;
    const mostMs = Math.abs(errorMs) > SNAP_MS ? Infinity : SLEW * Math.max(0, nowMs - this.#readAtMs);
    this.#valueMs += Math.max(-mostMs, Math.min(mostMs, errorMs));
    this.#readAtMs = Math.max(this.#readAtMs, nowMs);
    return this.#valueMs;
  }
}

/** Which of the server's ticks would be arriving at a given moment, had it met no more delay than the quickest. */
export class ServerClock {
  readonly tickRate: number;
  readonly tickMs: number;
  // Each offset is the server's time less the client's.
  readonly #offset = new Slewed();
  #bestOffsetMs: number;
  #earlierBestOffsetMs = -Infinity;
  #windowStartMs: number;
  readonly #oneWay = new Slewed();
  /** Slewed apart from `offset`, so that a correction and a change of delay together still stay within `SLEW`. */
  readonly #shownOffset = new Slewed();
  readonly #delay: AdaptiveDelay;
  readonly #fixedDelayMs: number | undefined;
  readonly #arrivedTicks = new Float64Array(HISTORY_TICKS);
  #newestTick: number;

  constructor(tickRate: number, tick: number, nowMs: number, fixedDelayMs: number | undefined) {
    this.tickRate = tickRate;
    this.tickMs = 1000 / tickRate;
    this.#delay = new AdaptiveDelay(this.tickMs, nowMs);
    this.#fixedDelayMs = fixedDelayMs;
    this.#newestTick = tick;
    this.#bestOffsetMs = tick * this.tickMs - nowMs;
    this.#windowStartMs = nowMs;
  }

  /** `baselineTick` is the packet's newer baseline: the ticks just before that were not lost, but had nothing to say. */
  observe(tick: number, baselineTick: number, nowMs: number): void {
    if (nowMs - this.#windowStartMs >= WINDOW_MS) {
      this.#earlierBestOffsetMs = this.#bestOffsetMs;
      this.#bestOffsetMs = -Infinity;
      this.#windowStartMs = nowMs;
    }
    this.#bestOffsetMs = Math.max(this.#bestOffsetMs, tick * this.tickMs - nowMs);
    this.#arrivedTicks[tick % HISTORY_TICKS] = tick;
    if (tick <= this.#newestTick) return;
    this.#delay.add(nowMs + this.#quickestOffsetMs - Math.max(this.#newestTick, baselineTick) * this.tickMs);
    this.#newestTick = tick;
  }

  /** Whether a packet of a tick within the history has come. */
  hasArrived(tick: number): boolean {
    return this.#arrivedTicks[tick % HISTORY_TICKS] === tick;
  }

  /** Packets now come from another server, of which other ticks may have been lost. */
  forgetArrivals(): void {
    this.#arrivedTicks.fill(0);
  }

  delayMsAt(nowMs: number): number {
    return this.#fixedDelayMs ?? this.#delay.at(nowMs);
  }

  /** The fractional tick to draw. */
  shownTickAt(nowMs: number): number {
    return (nowMs + this.#shownOffset.follow(this.#quickestOffsetMs - this.delayMsAt(nowMs), nowMs)) / this.tickMs;
  }

  /** A fractional tick. */
  tickAt(nowMs: number): number {
    return (nowMs + this.#offset.follow(this.#quickestOffsetMs, nowMs)) / this.tickMs;
  }

  /** The time at the server, which is half a round trip ahead of what is arriving. */
  serverMsAt(nowMs: number, roundTripMs: number): number {
    return this.tickAt(nowMs) * this.tickMs + this.#oneWay.follow(roundTripMs / 2, nowMs);
  }

  get #quickestOffsetMs(): number {
    return Math.max(this.#bestOffsetMs, this.#earlierBestOffsetMs);
  }
}
