import { ByteQueue } from "../core/byte-queue.ts";
import type { Doubts } from "./doubts.ts";
import { NO_FENCE } from "./header.ts";
import type { Segment } from "./reliable-lane.ts";
import { RoundTrip } from "./round-trip.ts";
import type { Transport } from "./transport.ts";

/** Told the fate of a packet's body: exactly once, and in the order that packets were sent. */
export interface Receipt {
  resolve(delivered: boolean): void;
}

class SentPacket {
  sentAtMs = 0.5;
  bytes = 0;
  isOrdered = false;
  receipt: Receipt | undefined = undefined;
  readonly segments: Segment[] = [];
  next: SentPacket | undefined = undefined;
}

/**
 * The packets that the other side has not yet answered. An ack decides every packet up to the one it names, so a packet
 * that is overtaken can be called lost and still arrive. Whatever is sent must be harmless to receive twice.
 */
export class InFlight {
  nextNumber = 0;
  count = 0;
  bytes = 0;
  /** Totals of the packets that have been answered. */
  deliveredBytes = 0;
  lostBytes = 0;
  readonly roundTrip = new RoundTrip();
  /** The bytes of unacknowledged ordered packets, oldest first. */
  readonly #backlog: ByteQueue | undefined;
  #lastOrdered = -1;
  /** Packets before this one waited for a new transport, so their acks do not measure the round trip. */
  #firstTimed = 0;
  #oldest: SentPacket | undefined = undefined;
  #newest: SentPacket | undefined = undefined;
  #spare: SentPacket | undefined = undefined;
  #undecided = 0;
  /** Set by whatever sends bulk data. */
  doubts: Doubts | undefined = undefined;
  #ackedSentAtMs = 0.5;

  constructor(isResumable: boolean) {
    this.#backlog = isResumable ? new ByteQueue() : undefined;
  }

  get isResumable(): boolean {
    return this.#backlog !== undefined;
  }

  /** The last packet sent on an ordered transport, until it is acknowledged. */
  get fence(): number {
    return this.#lastOrdered >= this.nextNumber - this.count ? this.#lastOrdered : NO_FENCE;
  }

  /** Whether something would have to be sent again if a packet now in flight were lost. */
  get awaitsVerdict(): boolean {
    return this.#undecided > 0;
  }

  /** Starts the record of the next packet. */
  add(receipt: Receipt | undefined, nowMs: number): SentPacket {
    const packet = this.#spare ?? new SentPacket();
    this.#spare = packet.next;
    packet.next = undefined;
    packet.receipt = receipt;
    packet.sentAtMs = nowMs;
    return packet;
  }

  /** Counts a packet as sent. On an ordered transport it is as good as delivered. */
  launch(packet: SentPacket, bytes: Uint8Array, isOrdered: boolean): void {
    packet.bytes = bytes.length;
    packet.isOrdered = isOrdered;
    if (this.#newest === undefined) this.#oldest = packet;
    else this.#newest.next = packet;
    this.#newest = packet;
    this.nextNumber++;
    this.count++;
    this.bytes += bytes.length;
    if (packet.receipt !== undefined || packet.segments.length > 0) this.#undecided++;
    if (!isOrdered) return;
    this.#lastOrdered = this.nextNumber - 1;
    this.#backlog?.push(bytes);
    this.#decide(packet, true);
  }

  /** Calls every datagram lost without waiting for its ack. */
  loseUndecided(): void {
    this.doubts?.loseAll();
    for (let packet = this.#oldest; packet !== undefined; packet = packet.next) this.#decide(packet, false);
  }

  /** Sends again the packets that an ordered transport took and may not have delivered. */
  replay(transport: Transport): void {
    const bytes = (this.#backlog as ByteQueue).view();
    let start = 0;
    for (let packet = this.#oldest; packet !== undefined; packet = packet.next) {
      if (!packet.isOrdered) continue;
      transport.send(bytes.subarray(start, start + packet.bytes));
      start += packet.bytes;
    }
    this.#firstTimed = this.nextNumber;
  }

  /**
   * Applies an ack: the packet `acked` arrived, and so did those before it whose bit is set in `earlier`. `answeredAtMs`
   * is when the ack would have come had it not been held back. Returns whether it told anything new.
   */
  acknowledge(acked: number, earlier: number, answeredAtMs: number | undefined): boolean {
    const oldestAge = acked - (this.nextNumber - this.count);
    for (let age = oldestAge; age >= 0; age--) {
      const packet = this.#oldest as SentPacket;
      this.#oldest = packet.next;
      if (this.#oldest === undefined) this.#newest = undefined;
      this.count--;
      this.bytes -= packet.bytes;
      if (packet.isOrdered) this.#backlog?.skip(packet.bytes);
      if (age === 0 && answeredAtMs !== undefined && acked >= this.#firstTimed) {
        this.roundTrip.add(Math.max(0, answeredAtMs - packet.sentAtMs));
      }
      const delivered = packet.isOrdered || age === 0 || (age <= 32 && ((earlier >>> (age - 1)) & 1) === 1);
      if (delivered) this.deliveredBytes += packet.bytes;
      else if (!this.doubts?.take(packet, acked - age)) this.lostBytes += packet.bytes;
      else if (packet.receipt === undefined && packet.segments.length === 0) this.#undecided--;
      this.#ackedSentAtMs = packet.sentAtMs;
      this.#decide(packet, delivered);
      packet.next = this.#spare;
      this.#spare = packet;
    }
    this.doubts?.review(acked, earlier, this.#ackedSentAtMs);
    return oldestAge >= 0;
  }

  #decide(packet: SentPacket, delivered: boolean): void {
    const { receipt, segments } = packet;
    if (receipt === undefined && segments.length === 0) return;
    this.#undecided--;
    packet.receipt = undefined;
    receipt?.resolve(delivered);
    if (segments.length === 0) return;
    for (const segment of segments) segment.lane.resolve(segment, delivered);
    segments.length = 0;
  }
}
