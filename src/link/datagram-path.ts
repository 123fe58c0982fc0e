// Two datagrams that are not packets, and have no number:
//
//   PING   then zeros up to the largest datagram, so that a path which carries only small ones is not used
//   PONG

import { MAX_DATAGRAM_BYTES, type Transport } from "./transport.ts";

const PING = 0xfe;
const PONG = 0xfd;

const FIRST_GAP_MS = 250;
const LONGEST_GAP_MS = 8000;
/** Keeps a link from going back and forth on a path that barely works. */
const REST_MS = 2000;

const ping = new Uint8Array(MAX_DATAGRAM_BYTES).fill(PING, 0, 1);
const pong = Uint8Array.of(PONG);

/** A datagram transport beside an ordered one, and whether it is known to work. */
export class DatagramPath {
  readonly transport: Transport;
  isProven = false;
  #awaitsPong = false;
  #nextPingMs = -Infinity;
  #gapMs = FIRST_GAP_MS;

  constructor(transport: Transport) {
    this.transport = transport;
  }

  /** Handles a ping or a pong. Returns false for anything else. */
  read(datagram: Uint8Array): boolean {
    if (datagram[0] === PING) this.transport.send(pong);
    else if (datagram[0] === PONG) this.isProven = this.#awaitsPong;
    else return false;
    return true;
  }

  /** Pings, less and less often. */
  test(nowMs: number): void {
    if (nowMs < this.#nextPingMs) return;
    this.#awaitsPong = true;
    this.#nextPingMs = nowMs + this.#gapMs;
    this.#gapMs = Math.min(2 * this.#gapMs, LONGEST_GAP_MS);
    this.transport.send(ping);
  }

  distrust(nowMs: number): void {
    this.isProven = false;
    this.#awaitsPong = false;
    this.#nextPingMs = nowMs + REST_MS;
    this.#gapMs = FIRST_GAP_MS;
  }
}
