import type { CloseReason } from "./goodbye.ts";

export type TransportKind = "websocket" | "udp" | "local" | "custom" | "none";

/** Carries packets to the other side. It must not deliver them from inside `send`. */
export interface Transport {
  /** What `client.transport` and `peer.transport` call it (default `"custom"`). */
  readonly kind?: TransportKind;
  /** Whether every packet arrives, once and in order, as on a WebSocket. If not, it may lose, repeat and reorder them. */
  readonly ordered: boolean;
  /** Bytes accepted by `send` that have not left this machine. */
  readonly bufferedBytes: number;
  /** `packet` is only valid during the call: copy it to keep it. After the transport has closed, this does nothing. */
  send(packet: Uint8Array): void;
  close(): void;
}

/** What a transport delivers to: a client, or the server's end of one connection. */
export interface Endpoint {
  /** `packet` is not kept. `nowMs` is on the same clock as the one that drives this side. */
  receive(packet: Uint8Array, nowMs: number): void;
  /** Ends the connection, telling the other side why if the transport still works. After `"lost"` it may resume. */
  disconnect(reason: CloseReason): void;
}

/** Puts a transport to use, and returns where its packets go. */
export type Attach = (transport: Transport) => Endpoint;

/** Comes between a client and each of its transports. */
export interface Detour {
  /** Calls `attach` at once with a stand-in for `transport`. Returns where the real one's packets go. */
  insert(transport: Transport, attach: Attach): Endpoint;
}

/** The largest packet on a datagram transport, which fits any path on the internet. */
export const MAX_DATAGRAM_BYTES = 1200;
/** The largest packet on an ordered transport. */
export const MAX_PACKET_BYTES = 16 * 1024;

export function maxPacketBytesOf(ordered: boolean): number {
  return ordered ? MAX_PACKET_BYTES : MAX_DATAGRAM_BYTES;
}

/** Stands in while a link has no transport. It is always full, so nothing is sent. */
export const NO_TRANSPORT: Transport = { kind: "none", ordered: true, bufferedBytes: Infinity, send() {}, close() {} };
