// The messages of a packet, repeated until END:
//
//   2 bits    END, UNRELIABLE, or FIRST_LANE + a lane
//   16 bits   the segment's number, for a lane only
//   bytes     a whole unreliable message, or a segment of the lane's stream

import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { TokenBucket } from "../core/token-bucket.ts";
import { BULK_WINDOW_BYTES, LANE_WINDOW_BYTES, LaneReceiver, LaneSender, type Segment } from "./reliable-lane.ts";

export const END = 0;
export const UNRELIABLE = 1;
export const FIRST_LANE = 2;

/** Reliable lanes do not wait for each other, and an earlier one is sent first. */
export const GAMEPLAY_LANE = 0;
export const BULK_LANE = 1;
export type Lane = typeof GAMEPLAY_LANE | typeof BULK_LANE;

/** Covers a message's kind, number, length and padding, and the END after it. */
const OVERHEAD_BYTES = 8;
/** Room kept in a packet for its header, so that a message that fitted once fits any later packet of messages alone. */
const HEADER_BYTES = 12;

/** The longest segment or unreliable message that fits a packet which already holds `usedBytes`. */
export function roomInPacket(maxPacketBytes: number, usedBytes: number): number {
  return maxPacketBytes - Math.max(HEADER_BYTES, usedBytes) - OVERHEAD_BYTES;
}

function roomIn(writer: BitWriter, maxPacketBytes: number): number {
  return roomInPacket(maxPacketBytes, (writer.length + 7) >>> 3);
}

/** One connection's messages in both directions: the queues, and their part of each packet. */
export class Messages {
  readonly senders = [new LaneSender(), new LaneSender(BULK_WINDOW_BYTES)] as const;
  readonly #receivers = [new LaneReceiver(), new LaneReceiver(BULK_WINDOW_BYTES)] as const;
  readonly #unreliable: Uint8Array[] = [];
  #unreliableBytes = 0;
  readonly #allowance: TokenBucket;

  constructor(bytesPerSecond: number) {
    this.#allowance = new TokenBucket(bytesPerSecond, bytesPerSecond / 10);
  }

  pushUnreliable(message: Uint8Array): void {
    if (this.#unreliableBytes + message.length > LANE_WINDOW_BYTES) return;
    this.#unreliable.push(message.slice());
    this.#unreliableBytes += message.length;
  }

  /** Unreliable messages are about the present: what could not go at once is not kept. */
  dropUnreliable(): void {
    if (this.#unreliableBytes === 0) return;
    this.#unreliable.length = 0;
    this.#unreliableBytes = 0;
  }

  /** Whether anything is waiting, and the pace allows sending it. */
  areDue(nowMs: number): boolean {
    const waiting = this.#unreliable.length > 0 || this.senders[0].hasSegmentToSend || this.senders[1].hasSegmentToSend;
    return waiting && this.#allowance.available(nowMs) > 0;
  }

  /** Fills the rest of a packet, adding the segments it took to `sent`. */
  write(writer: BitWriter, maxPacketBytes: number, sent: Segment[]): void {
    const start = writer.length;
    this.#writeLane(writer, maxPacketBytes, GAMEPLAY_LANE, sent);
    let taken = 0;
    for (
      ;
      taken < this.#unreliable.length && this.#unreliable[taken].length <= roomIn(writer, maxPacketBytes);
      taken++
    ) {
      writer.write(UNRELIABLE, 2);
      writer.writeBytes(this.#unreliable[taken]);
    }
    this.#unreliable.splice(0, taken);
    this.#writeLane(writer, maxPacketBytes, BULK_LANE, sent);
    writer.write(END, 2);
    this.#allowance.spend((writer.length - start) / 8);
  }

  /** Reads a packet's messages. Unreliable ones in a packet that was overtaken are dropped, as newer ones have come. */
  read(reader: BitReader, overtaken: boolean, maxBytes: number, deliver: (message: Uint8Array) => void): void {
    for (let kind = reader.read(2); kind !== END; kind = reader.read(2)) {
      if (kind === UNRELIABLE) {
        const message = reader.readBytes();
        if (!overtaken) deliver(message);
        continue;
      }
      const lane = this.#receivers[kind - FIRST_LANE];
      lane.add(reader.read(16), reader.readBytes());
      for (let message = lane.nextMessage(maxBytes); message; message = lane.nextMessage(maxBytes)) deliver(message);
    }
  }

  #writeLane(writer: BitWriter, maxPacketBytes: number, lane: Lane, sent: Segment[]): void {
    for (;;) {
      const segment = this.senders[lane].next(roomIn(writer, maxPacketBytes));
      if (segment === undefined) return;
      writer.write(FIRST_LANE + lane, 2);
      writer.write(segment.number & 0xffff, 16);
      writer.writeBytes(segment.bytes);
      sent.push(segment);
    }
  }
}
