import { widen16 } from "../core/bits.ts";

/** Which of the other side's packets have been accepted: the newest, and the 32 before it. */
export class Arrivals {
  newest = -1;
  /** Bit n is set if packet `newest - 1 - n` was accepted. */
  earlier = -1;
  newestAtMs = 0;

  /** A packet's full number, from the 16 bits it carries. */
  sequenceOf(low: number): number {
    return widen16(low, this.newest);
  }

  /** False for a repeat, and for a packet too old to tell. */
  isNew(sequence: number): boolean {
    const age = this.newest - sequence;
    return age < 0 || (age >= 1 && age <= 32 && ((this.earlier >>> (age - 1)) & 1) === 0);
  }

  accept(sequence: number, nowMs: number): void {
    const ahead = sequence - this.newest;
    if (ahead < 0) {
      this.earlier |= 1 << (-ahead - 1);
      return;
    }
    this.earlier = ahead > 32 ? 0 : ((this.earlier << 1) | 1) << (ahead - 1);
    this.newest = sequence;
    this.newestAtMs = nowMs;
  }
}
