import type { Link } from "./link.ts";
import type { Segment } from "./reliable-lane.ts";

/** On a link that reorders, a packet is lost once one that was sent this much later has been acknowledged. */
const REORDER_MS = 40;
const ACK_BITS = 32;

interface Doubt {
  readonly number: number;
  readonly sentAtMs: number;
  readonly bytes: number;
  /** Emptied once they have been queued again. */
  readonly segments: Segment[];
}

interface Totals {
  deliveredBytes: number;
  lostBytes: number;
}

/**
 * Packets of bulk data that an ack passed over. They leave in bursts, which a little jitter shuffles, so once one has
 * turned up late, the others get some time before they are sent again and counted against the link.
 */
export class Doubts {
  #doubts: Doubt[] = [];
  #reorders = false;
  readonly #totals: Totals;

  constructor(totals: Totals) {
    this.#totals = totals;
  }

  /** Puts off the verdict on a packet's bulk segments, which come last in it. Returns false if it has none. */
  take({ sentAtMs, bytes, segments }: Omit<Doubt, "number">, number: number): boolean {
    const first = segments.findIndex(({ lane }) => lane.isBulk);
    if (first >= 0) this.#doubts.push({ number, sentAtMs, bytes, segments: segments.splice(first) });
    return first >= 0;
  }

  /** Applies an ack. `sentAtMs` is when the newest acknowledged packet was sent. */
  review(acked: number, earlier: number, sentAtMs: number): void {
    if (this.#doubts.length === 0) return;
    this.#doubts = this.#doubts.filter((doubt) => {
      const age = acked - doubt.number;
      if (age >= 1 && age <= ACK_BITS && ((earlier >>> (age - 1)) & 1) === 1) {
        this.#reorders = true;
        this.#decide(doubt, true);
        return false;
      }
      if (!this.#reorders || age >= ACK_BITS || sentAtMs - doubt.sentAtMs > REORDER_MS) this.#decide(doubt, false);
      return age < ACK_BITS;
    });
  }

  loseAll(): void {
    for (const doubt of this.#doubts.splice(0)) this.#decide(doubt, false);
  }

  #decide({ segments, bytes }: Doubt, delivered: boolean): void {
    if (segments.length === 0) return;
    this.#totals[delivered ? "deliveredBytes" : "lostBytes"] += bytes;
    for (const segment of segments.splice(0)) segment.lane.resolve(segment, delivered);
  }
}

/** Call this for a link that may send bulk data. A client with no streams never does, and has none of this code. */
export function expectBulk({ inFlight }: Link): void {
  inFlight.doubts ??= new Doubts(inFlight);
}
