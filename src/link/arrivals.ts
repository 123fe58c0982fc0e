/** An ordered transport needs acks only to measure, to hold back a fast sender and to trim its backlog, so they can wait. */
const ORDERED_ACK_DELAY_MS = 100;
const ACK_EVERY_PACKETS = 16;
const ACK_EVERY_BYTES = 32 * 1024;

/** Which of the other side's packets have been accepted: the newest, and the 32 before it. And when to say so. */
export class Arrivals {
  newest = -1;
  /** Bit n is set if packet `newest - 1 - n` was accepted. */
  earlier = -1;
  newestAtMs = 0;
  ackDueMs = Infinity;
  /** The number of the last packet to come on an ordered transport, even if it was a repeat. */
  lastOrdered = -1;
  /** Whether the last packet sent went on an ordered transport, and no ack has been asked for since. */
  isTold = false;
  #unackedPackets = 0;
  #unackedBytes = 0;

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

  /** Notes that a packet needs an ack. Returns whether that should not even wait for the next flush. */
  oweAck(packetBytes: number, ordered: boolean, nowMs: number): boolean {
    this.isTold = false;
    this.#unackedBytes += packetBytes;
    const canWait = ++this.#unackedPackets < ACK_EVERY_PACKETS && this.#unackedBytes < ACK_EVERY_BYTES;
    this.ackDueMs = Math.min(this.ackDueMs, ordered && canWait ? nowMs + ORDERED_ACK_DELAY_MS : nowMs);
    // An ack covers 33 datagrams. In a longer burst, waiting would have the first ones called lost.
    return !canWait && !ordered;
  }

  markAcked(ordered: boolean): void {
    this.isTold = ordered;
    this.#unackedPackets = 0;
    this.#unackedBytes = 0;
    this.ackDueMs = Infinity;
  }
}
