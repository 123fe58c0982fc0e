import type { Report } from "./control.ts";

/** The client's ticks are at most this share faster or slower than the server's. */
const MOST_CHANGE = 0.1;
/** The change for each input too few or too many. It is gentle because its effect is heard of a round trip later. */
const GAIN = 0.02;
const LENGTH_WEIGHT = 0.15;
const UNREST_WEIGHT = 0.02;
/** The spare inputs to aim for: about one on any link, and more for each by which the buffer jumps from tick to tick. */
const LEAST_SPARE = 1.1;
const SPARE_PER_UNREST = 1.7;
const MOST_SPARE_SECONDS = 0.25;

/** How fast a client makes inputs, so that the server's buffer is as short as the link allows. */
export class Pace {
  /** The client's ticks for each of the server's. */
  rate = 1;
  private meanLength = LEAST_SPARE;
  private unrest = 0;
  private lastLength: number | undefined = undefined;

  observe({ action, applied, buffered, tickRate }: Report): void {
    // A server that idles or has had no input has heard nothing for a while, which says nothing about the pace.
    if (action === "idled" || applied === 0) {
      this.lastLength = undefined;
      return;
    }
    const length = action === "waited" ? -1 : buffered;
    this.unrest += UNREST_WEIGHT * (Math.abs(length - (this.lastLength ?? length)) - this.unrest);
    this.meanLength += LENGTH_WEIGHT * (length - this.meanLength);
    this.lastLength = length;
    const wanted = LEAST_SPARE + Math.min(SPARE_PER_UNREST * this.unrest, MOST_SPARE_SECONDS * tickRate);
    this.rate = 1 + Math.max(-MOST_CHANGE, Math.min(MOST_CHANGE, GAIN * (wanted - this.meanLength)));
  }
}
