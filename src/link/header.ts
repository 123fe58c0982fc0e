// A packet:
//
//   8 bits     flags: HAS_BODY, HAS_MESSAGES, WANTS_ACK, HAS_GAPS, HAS_FENCE, IS_BRIEF
//   16 bits    its number
//   16 bits    the newest packet accepted from the other side
//   8 bits     how many milliseconds ago that was, up to 255
//   32 bits    which of the 32 packets before that one were accepted; left out, without HAS_GAPS, if all were
//   16 bits    with HAS_FENCE: a packet on the ordered transport that must be applied before this one
//   body       state, which the link does not look into
//   messages   see messages.ts
//
// With IS_BRIEF the header is the flags alone: the packet follows the last one on the ordered transport, and no ack
// is owed.

import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { widen16 } from "../core/bits.ts";
import { MalformedError } from "../core/errors.ts";
import type { Arrivals } from "./arrivals.ts";

export const HAS_BODY = 1;
export const HAS_MESSAGES = 2;
export const WANTS_ACK = 4;
export const HAS_GAPS = 8;
export const HAS_FENCE = 16;
export const IS_BRIEF = 32;

export const NO_FENCE = -1;
/** Comes before every packet, so it decides none. */
const NO_ACK = -1;
/** An ack that was held this long may have been held longer, so it does not measure the round trip. */
export const LONGEST_HELD_MS = 255;

export function writeHeader(
  writer: BitWriter,
  flags: number,
  number: number,
  { newest, earlier, newestAtMs }: Arrivals,
  fence: number,
  nowMs: number,
): void {
  const heldMs = Math.max(0, Math.min(LONGEST_HELD_MS, Math.floor(nowMs - newestAtMs)));
  const extras = (earlier === -1 ? 0 : HAS_GAPS) | (fence === NO_FENCE ? 0 : HAS_FENCE);
  writer.rewind(0);
  writer.write(flags | extras | ((number & 0xffff) << 8), 24);
  writer.write((newest & 0xffff) | (heldMs << 16), 24);
  if (earlier !== -1) writer.write(earlier, 32);
  if (fence !== NO_FENCE) writer.write(fence & 0xffff, 16);
}

export function writeBriefHeader(writer: BitWriter, flags: number): void {
  writer.rewind(0);
  writer.write(flags | IS_BRIEF, 8);
}

/** An empty packet with a number that the other side already has. It is ignored, but brief headers count on from it. */
export function encodeRepeat(number: number): Uint8Array {
  return Uint8Array.of(0, number, number >> 8, 0, 0, 0);
}

/** The header that was read last, with its numbers in full. */
export class Header {
  number = 0;
  acked = 0;
  ackedEarlier = 0;
  heldMs = 0;
  fence = NO_FENCE;

  /** Reads what follows the flags. `nextNumber` is that of the next packet that this side will send. */
  read(reader: BitReader, flags: number, arrivals: Arrivals, nextNumber: number): void {
    if (flags >= (IS_BRIEF | HAS_GAPS)) throw new MalformedError("its flags are unknown");
    if (flags & IS_BRIEF) {
      this.number = arrivals.lastOrdered + 1;
      this.acked = NO_ACK;
      this.fence = NO_FENCE;
      return;
    }
    this.number = widen16(reader.read(16), arrivals.newest);
    this.acked = widen16(reader.read(16), nextNumber);
    this.heldMs = reader.read(8);
    this.ackedEarlier = flags & HAS_GAPS ? reader.read(32) | 0 : -1;
    this.fence = flags & HAS_FENCE ? widen16(reader.read(16), arrivals.newest) : NO_FENCE;
  }
}
