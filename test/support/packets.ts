import { BitWriter } from "../../src/core/bit-stream.ts";
import { HAS_MESSAGES, WANTS_ACK } from "../../src/link/header.ts";
import { END, FIRST_LANE, UNRELIABLE } from "../../src/link/messages.ts";
import { encodeReady } from "../../src/protocol/messages.ts";

/** A client's packet. A piece is `{ bytes }` for an unreliable message, or `{ lane, segment, bytes }`. */
export function packetOf(number, pieces = [], acked = -1) {
  const writer = new BitWriter();
  writer.write(HAS_MESSAGES | WANTS_ACK | (number << 8), 24);
  writer.write(acked & 0xffff, 24);
  for (const { lane, segment, bytes } of pieces) {
    writer.write(lane === undefined ? UNRELIABLE : FIRST_LANE + lane, 2);
    if (lane !== undefined) writer.write(segment, 16);
    writer.writeBytes(bytes);
  }
  writer.write(END, 2);
  return writer.view();
}

/** A harmless packet of exactly this many bytes, from 300 up. */
export function packetOfSize(number, size) {
  const withFiller = (length) => packetOf(number, [{ bytes: new Uint8Array(length).fill(encodeReady()[0], 0, 1) }]);
  return withFiller(size - 20 + size - withFiller(size - 20).length);
}
