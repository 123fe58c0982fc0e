// A lane is a stream of bytes that arrives whole and in order. It is cut into numbered segments that fit a packet, so
// one message can span many packets and one segment can hold many messages. In the stream, each message is its length,
// 7 bits to a byte with the top bit set on all but the last, and then its bytes.

import { widen16 } from "../core/bits.ts";
import { ByteQueue } from "../core/byte-queue.ts";
import { MalformedError } from "../core/errors.ts";

/** Limits on what a lane has sent beyond its oldest unacknowledged segment, and so on what its receiver must hold. */
export const LANE_WINDOW_BYTES = 64 * 1024;
/** Covers the few round trips that it takes to replace a lost segment, at the rate of a fast link. */
export const BULK_WINDOW_BYTES = 512 * 1024;
const WINDOW_SEGMENTS = 512;
const MAX_LENGTH_BYTES = 4;

export interface Segment {
  readonly lane: LaneSender;
  readonly number: number;
  readonly bytes: Uint8Array;
  delivered: boolean;
}

export class LaneSender {
  /** Bytes of the stream that the other side is known to have, with all before them. */
  deliveredBytes = 0;
  /** How much more of the stream may go out for the first time. Whoever paces the lane tops this up. */
  quotaBytes = Infinity;
  /** Whether a stream may have a message for it. Kept here so that an idle tick need not fetch each client's streams. */
  isWanted = false;
  #pushedBytes = 0;
  readonly #unsent = new ByteQueue();
  readonly #window: Segment[] = [];
  readonly #lost: Segment[] = [];
  #nextNumber = 0;
  readonly #windowBytes: number;

  constructor(windowBytes: number = LANE_WINDOW_BYTES) {
    this.#windowBytes = windowBytes;
  }

  get isBulk(): boolean {
    return this.#windowBytes === BULK_WINDOW_BYTES;
  }

  /** Bytes of the stream that have gone out at least once. */
  get sentBytes(): number {
    return this.#pushedBytes - this.#unsent.length;
  }

  /** Bytes waiting to be sent or acknowledged. */
  get queuedBytes(): number {
    return this.#pushedBytes - this.deliveredBytes;
  }

  get unsentBytes(): number {
    return this.#unsent.length;
  }

  get hasSegmentToSend(): boolean {
    return this.#lost.length > 0 || (this.#unsent.length > 0 && this.#windowRoom > 0);
  }

  get #windowRoom(): number {
    if (this.#window.length >= WINDOW_SEGMENTS) return 0;
    return Math.min(this.quotaBytes, this.#windowBytes - (this.queuedBytes - this.#unsent.length));
  }

  /** Queues a message. It has arrived once `deliveredBytes` reaches the number returned. */
  push(message: Uint8Array): number {
    const before = this.#unsent.length;
    let length = message.length;
    for (; length > 0x7f; length >>>= 7) this.#unsent.pushByte(0x80 | (length & 0x7f));
    this.#unsent.pushByte(length);
    this.#unsent.push(message);
    this.#pushedBytes += this.#unsent.length - before;
    return this.#pushedBytes;
  }

  /** The next segment to send, if there is one of at most `maxBytes`. Lost ones go first. */
  next(maxBytes: number): Segment | undefined {
    if (this.#lost.length > 0) return this.#lost[0].bytes.length <= maxBytes ? this.#lost.shift() : undefined;
    const length = Math.min(maxBytes, this.#unsent.length, this.#windowRoom);
    if (length <= 0) return undefined;
    this.quotaBytes -= length;
    const segment = {
      lane: this,
      number: this.#nextNumber++,
      bytes: this.#unsent.take(length).slice(),
      delivered: false,
    };
    this.#window.push(segment);
    return segment;
  }

  /** Whether a segment is on its way, and none is waiting to be sent again. */
  get canRepeat(): boolean {
    return this.#window.length > 0 && this.#lost.length === 0;
  }

  /** Sends the oldest segment again without waiting to hear that it was lost. */
  repeatOldest(): void {
    this.#lost.push(this.#window[0]);
  }

  resolve(segment: Segment, delivered: boolean): void {
    if (!delivered) {
      if (!segment.delivered && !this.#lost.includes(segment)) this.#lost.push(segment);
      return;
    }
    segment.delivered = true;
    while (this.#window.length > 0 && this.#window[0].delivered) {
      this.deliveredBytes += (this.#window.shift() as Segment).bytes.length;
    }
  }
}

export class LaneReceiver {
  readonly #stream = new ByteQueue();
  readonly #early = new Map<number, Uint8Array>();
  #earlyBytes = 0;
  #expected = 0;
  readonly #windowBytes: number;

  constructor(windowBytes: number = LANE_WINDOW_BYTES) {
    this.#windowBytes = windowBytes;
  }

  /** Takes a segment, given the low 16 bits of its number. */
  add(low: number, bytes: Uint8Array): void {
    const number = widen16(low, this.#expected);
    if (number < this.#expected || this.#early.has(number)) return;
    if (number > this.#expected) {
      this.#earlyBytes += bytes.length;
      if (number - this.#expected >= WINDOW_SEGMENTS || this.#earlyBytes > this.#windowBytes) {
        throw new MalformedError("a reliable segment is beyond the window");
      }
      this.#early.set(number, bytes.slice());
      return;
    }
    this.#stream.push(bytes);
    for (let next = this.#early.get(++this.#expected); next !== undefined; next = this.#early.get(++this.#expected)) {
      this.#early.delete(this.#expected);
      this.#earlyBytes -= next.length;
      this.#stream.push(next);
    }
  }

  /** The next whole message, valid until the next `add`. One that is too long is refused as soon as its length is known. */
  nextMessage(maxBytes: number): Uint8Array | undefined {
    const stream = this.#stream;
    let length = 0;
    for (let used = 0; used < stream.length; ) {
      const byte = stream.at(used);
      length |= (byte & 0x7f) << (7 * used++);
      if (length > maxBytes || (byte > 0x7f && used === MAX_LENGTH_BYTES)) {
        throw new MalformedError(`a message is longer than the limit of ${maxBytes} bytes`);
      }
      if (byte <= 0x7f) return stream.length < used + length ? undefined : stream.take(used + length).subarray(used);
    }
    return undefined;
  }
}
