import type { Game, Transport } from "wildwire";
import { HAS_BODY, HAS_FENCE, HAS_GAPS, HAS_MESSAGES, IS_BRIEF } from "../../src/link/header.ts";
import { Link } from "../../src/link/link.ts";
import { encodeHello } from "../../src/protocol/messages.ts";

/** A client's link without the client: it acknowledges just as a real one does, but reads only headers. */
export class Acknowledger extends Link {
  constructor(game: Game, transport: Transport) {
    const owner = { readBody: (): boolean => true, readMessage: (): void => {} };
    super(transport, owner, { timeoutMs: 15_000, messageBytesPerSecond: 1000, maxMessageBytes: 0 });
    this.send(encodeHello(game.hash), true);
  }

  override receive(packet: Uint8Array, nowMs: number): void {
    super.receive(cutToHeader(packet), nowMs);
  }

  override receiveDatagram(datagram: Uint8Array, nowMs: number): void {
    super.receiveDatagram(cutToHeader(datagram), nowMs);
  }
}

/** Makes a packet one with neither body nor messages, in place. */
export function cutToHeader(packet: Uint8Array): Uint8Array {
  const flags = packet[0];
  // Goodbyes, pings and pongs have no header.
  if (flags >= 2 * IS_BRIEF) return packet;
  packet[0] &= ~(HAS_BODY | HAS_MESSAGES);
  return packet.subarray(0, flags & IS_BRIEF ? 1 : 6 + (flags & HAS_GAPS ? 4 : 0) + (flags & HAS_FENCE ? 2 : 0));
}
