import { grown, IntList } from "../../core/arrays.ts";

const SMALLEST_LIMIT = 256;
/** A bit for each slot, clear between compactions. */
let seen = new Int32Array(0);

/**
 * When slots were sent to a client other than in the tick of a change, for `explain`. It is a list that is only appended
 * to and now and then compacted, which costs a tick far less than a map would.
 */
export class SendLog {
  /** A slot and the low 32 bits of a tick for each send, oldest first. */
  private readonly sends = new IntList();
  private limit = SMALLEST_LIMIT;
  private readonly isInView: (slot: number) => boolean;

  constructor(isInView: (slot: number) => boolean) {
    this.isInView = isInView;
  }

  add(slot: number, tick: number): void {
    if (this.sends.length >= this.limit) this.compact();
    this.sends.push(slot);
    this.sends.push(tick);
  }

  lastSent(slot: number, tick: number): number | undefined {
    const { items, length } = this.sends;
    for (let at = length - 2; at >= 0; at -= 2) if (items[at] === slot) return tick - ((tick - items[at + 1]) >>> 0);
    return undefined;
  }

  private compact(): void {
    const { items, length } = this.sends;
    let start = length;
    for (let at = length - 2; at >= 0; at -= 2) {
      const slot = items[at];
      if (!this.isInView(slot)) continue;
      seen = grown(seen, (slot >>> 5) + 1);
      if ((seen[slot >>> 5] & (1 << slot)) !== 0) continue;
      seen[slot >>> 5] |= 1 << slot;
      items[--start] = items[at + 1];
      items[--start] = items[at];
    }
    for (let at = start; at < length; at += 2) seen[items[at] >>> 5] = 0;
    items.copyWithin(0, start, length);
    this.sends.length = length - start;
    this.limit = Math.max(SMALLEST_LIMIT, 2 * this.sends.length);
  }
}
