import { setting } from "../core/errors.ts";
import type { Random } from "../core/random.ts";
import { connectionLost } from "../link/goodbye.ts";
import type { Endpoint, Transport, TransportKind } from "../link/transport.ts";
import type { Clock } from "../runtime/clock.ts";

/** How a simulated link behaves, in each direction. The default is a perfect one. */
export interface Conditions {
  readonly roundTripMs?: number;
  /** Each packet is delayed by up to this much more. On datagrams that can reorder them. */
  readonly jitterMs?: number;
  /** The share of packets lost, from 0 to 1. An ordered link sends them again instead, which holds up those behind. */
  readonly loss?: number;
  /** The share of datagrams that arrive twice. */
  readonly duplication?: number;
  /** The share of datagrams held back long enough to be overtaken. */
  readonly reordering?: number;
  readonly bytesPerSecond?: number;
}

export const HEALED: Conditions = { loss: 0, duplication: 0, reordering: 0, jitterMs: 0, bytesPerSecond: Infinity };

export function checkedConditions(conditions: Conditions): Required<Conditions> {
  return {
    roundTripMs: setting("roundTripMs", conditions.roundTripMs, 0, 0, 60_000),
    jitterMs: setting("jitterMs", conditions.jitterMs, 0, 0, 60_000),
    loss: setting("loss", conditions.loss, 0, 0, 1),
    duplication: setting("duplication", conditions.duplication, 0, 0, 1),
    reordering: setting("reordering", conditions.reordering, 0, 0, 1),
    bytesPerSecond: setting("bytesPerSecond", conditions.bytesPerSecond, Infinity, 1, Infinity),
  };
}

/** A datagram that would wait longer than this for a slow link is dropped, as by a router. */
const ROUTER_QUEUE_MS = 100;
const HELD_BACK_MS = 150;
/** An ordered link tries a lost packet again after a round trip and this much. */
const RETRY_MARGIN_MS = 50;

interface Queued {
  readonly bytes: Uint8Array | undefined;
  readonly firstDueMs: number;
}

/** One direction of a simulated link. */
export class Channel implements Transport {
  readonly kind: TransportKind;
  readonly ordered: boolean;
  conditions: Required<Conditions>;
  receiver: Endpoint | undefined = undefined;
  /** The other direction, which stops delivering when this one is closed. */
  opposite: Channel | undefined = undefined;
  bufferedBytes = 0;
  /** Told of each packet as it is sent. */
  tap: ((packet: Uint8Array) => void) | undefined = undefined;
  private busyUntilMs = 0;
  private isClosed = false;
  private isCut = false;
  /** On an ordered link: what has not arrived yet. No bytes stands for the end of the stream. */
  private readonly stream: Queued[] = [];
  private readonly timeline: Clock;
  private readonly random: Random;

  constructor(timeline: Clock, random: Random, ordered: boolean, conditions: Required<Conditions>) {
    this.timeline = timeline;
    this.random = random;
    this.kind = ordered ? "websocket" : "udp";
    this.ordered = ordered;
    this.conditions = conditions;
  }

  /** Whether packets are waiting behind a slow link or a lost packet. */
  get isBacklogged(): boolean {
    const { nowMs } = this.timeline;
    return this.busyUntilMs > nowMs + ROUTER_QUEUE_MS || (this.stream.length > 0 && this.stream[0].firstDueMs < nowMs);
  }

  send(packet: Uint8Array): void {
    if (this.isClosed) return;
    const bytes = packet.slice();
    this.tap?.(bytes);
    if (this.isCut) return;
    const { random, conditions, timeline } = this;
    if (!this.ordered && this.isBacklogged) return;
    this.busyUntilMs = Math.max(this.busyUntilMs, timeline.nowMs) + (1000 * bytes.length) / conditions.bytesPerSecond;
    if (this.ordered) {
      this.enqueue(bytes);
      return;
    }
    if (random.chance(conditions.loss)) return;
    for (let copies = random.chance(conditions.duplication) ? 2 : 1; copies > 0; copies--) {
      const heldMs = random.chance(conditions.reordering) ? random.between(0, HELD_BACK_MS) : 0;
      timeline.at(this.arrivalMs() + heldMs, () => this.receiver?.receive(bytes, timeline.nowMs));
    }
  }

  close(): void {
    if (this.ordered && !this.isClosed && !this.isCut) this.enqueue(undefined);
    this.isClosed = true;
    this.opposite?.cut();
  }

  /** Stops at once, losing all that is on its way. Returns the receiver, which has not been told. */
  cut(): Endpoint | undefined {
    const { receiver } = this;
    this.receiver = undefined;
    this.isCut = true;
    this.stream.length = 0;
    return receiver;
  }

  /** Like `cut`, but what an ordered link holds arrives first. */
  drain(): Endpoint | undefined {
    for (const { bytes } of this.stream.splice(0)) if (bytes) this.receiver?.receive(bytes, this.timeline.nowMs);
    return this.cut();
  }

  private arrivalMs(): number {
    const { roundTripMs, jitterMs } = this.conditions;
    return Math.max(this.busyUntilMs, this.timeline.nowMs) + roundTripMs / 2 + this.random.between(0, jitterMs);
  }

  private enqueue(bytes: Uint8Array | undefined): void {
    this.bufferedBytes += bytes?.length ?? 0;
    if (this.stream.push({ bytes, firstDueMs: this.arrivalMs() }) === 1) this.tryOldest(this.stream[0].firstDueMs);
  }

  private tryOldest(atMs: number): void {
    const { timeline, stream } = this;
    timeline.at(atMs, () => {
      if (stream.length === 0) return;
      const [{ bytes }] = stream;
      if (this.random.chance(this.conditions.loss)) {
        // Counted from when it was due, since its retry ran while it waited behind earlier packets.
        this.tryOldest(atMs + this.conditions.roundTripMs + RETRY_MARGIN_MS);
        return;
      }
      stream.shift();
      if (stream.length > 0) this.tryOldest(stream[0].firstDueMs);
      this.bufferedBytes -= bytes?.length ?? 0;
      if (bytes === undefined) this.receiver?.disconnect(connectionLost());
      else this.receiver?.receive(bytes, timeline.nowMs);
    });
  }
}
