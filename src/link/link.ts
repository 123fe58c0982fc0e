import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { Arrivals } from "./arrivals.ts";
import { CloseReason, encodeGoodbye, GOODBYE, readGoodbye } from "./goodbye.ts";
import {
  HAS_BODY,
  HAS_MESSAGES,
  Header,
  IS_BRIEF,
  LONGEST_HELD_MS,
  NO_FENCE,
  WANTS_ACK,
  writeBriefHeader,
  writeHeader,
} from "./header.ts";
import type { Receipt } from "./in-flight.ts";
import { GAMEPLAY_LANE, type Lane, Messages, roomInPacket } from "./messages.ts";
import type { LaneSender } from "./reliable-lane.ts";
import { Route } from "./route.ts";
import { maxPacketBytesOf, type Transport } from "./transport.ts";

/** Sending pauses while this much is unacknowledged, or is still in the transport's buffer. */
export const WINDOW_BYTES = 256 * 1024;
const WINDOW_PACKETS = 512;
/** The most that a lane may hold for the other side. */
export const MAX_QUEUED_BYTES = 2 * 1024 * 1024;

/** A link asks for an ack at least this often, which keeps the round trip measured and shows that both ends are alive. */
const HEARTBEAT_MS = 250;
/** Covers the other side's wait for its next tick or frame. */
const ANSWER_MARGIN_MS = 50;
/** A longer gap between flushes means that this process was suspended, which says nothing about the other side. */
const LONGEST_COUNTED_GAP_MS = 1000;

/** The side that uses a link. None of these may run a game's code. */
export interface LinkOwner {
  /** Reads a packet's body. Returns false to treat the whole packet as lost. */
  readBody(reader: BitReader, nowMs: number): boolean;
  /** `message` is only valid during the call. */
  readMessage(message: Uint8Array, nowMs: number): void;
  /** Gives the reason to close with, if the other side's own is not to be believed. */
  doubtGoodbye?(reason: CloseReason): CloseReason | undefined;
}

export interface Feedback {
  readonly deliveredBytes: number;
  readonly lostBytes: number;
  readonly roundTrip: { readonly latestMs: number; readonly smoothedMs: number; quickestMs: number };
}

export interface LinkSettings {
  /** The transport is given up after this long without any of its packets being acknowledged. */
  readonly timeoutMs: number;
  /** The pace of outgoing messages. */
  readonly messageBytesPerSecond: number;
  /** The longest incoming message. */
  readonly maxMessageBytes: number;
  /** Whether it can outlive an ordered transport, which costs a copy of each packet. */
  readonly isResumable?: boolean;
}

// One packet is written or read at a time, so all links share these and they stay in the processor's cache.
const writer = new BitWriter();
const reader = new BitReader();
const header = new Header();

/** One end of a connection: acknowledged packets and messages over any transport. It is given bytes and the time. */
export class Link extends Route {
  bytesSent = 0;
  bytesReceived = 0;
  /** A recorder puts itself in between. */
  owner: LinkOwner;
  readonly #settings: LinkSettings;
  readonly #messages: Messages;
  readonly #arrivals = new Arrivals();
  #askedAtMs = -Infinity;
  #flushedAtMs = Infinity;

  constructor(transport: Transport, owner: LinkOwner, settings: LinkSettings) {
    super(transport, settings.isResumable ?? false);
    this.owner = owner;
    this.#settings = settings;
    this.#messages = new Messages(settings.messageBytesPerSecond);
  }

  /** The smoothed round trip, less the time that acks were held back; 0 until it has been measured. */
  get roundTripMs(): number {
    return this.inFlight.roundTrip.smoothedMs;
  }

  get isOrdered(): boolean {
    return this.transport.ordered;
  }

  /** What acks have shown so far, for judging congestion. */
  get feedback(): Feedback {
    return this.inFlight;
  }

  /** Whether the other side is keeping up. While it is not, only heartbeats are sent. */
  get hasRoom(): boolean {
    const { inFlight } = this;
    return inFlight.bytes < WINDOW_BYTES && inFlight.count < WINDOW_PACKETS && this.#isWritable;
  }

  /** Whether every reliable message is known to have arrived. */
  get isIdle(): boolean {
    return this.#messages.senders.every((lane) => lane.queuedBytes === 0);
  }

  get #isWritable(): boolean {
    return this.transport.bufferedBytes < WINDOW_BYTES;
  }

  lane(lane: Lane): LaneSender {
    return this.#messages.senders[lane];
  }

  /**
   * Queues a message on the gameplay lane, or unreliably. Returns false if the lane is full. An unreliable message too
   * long for one packet takes the lane, since losing any fragment would lose it all.
   */
  send(message: Uint8Array, reliable: boolean): boolean {
    if (!reliable && message.length <= roomInPacket(this.maxPacketBytes, 0)) {
      this.#messages.pushUnreliable(message);
      return true;
    }
    const lane = this.lane(GAMEPLAY_LANE);
    if (lane.queuedBytes + message.length > MAX_QUEUED_BYTES) return !reliable;
    lane.push(message);
    return true;
  }

  /** Starts a packet with a body. Write the body, then call `endBody`. */
  beginBody(nowMs: number): BitWriter {
    this.#writeHeader(HAS_BODY | WANTS_ACK, nowMs);
    return writer;
  }

  /** Sends the packet. Messages ride only with a tick's last body, so that they follow the state they speak of. */
  endBody(receipt: Receipt, isLast: boolean, nowMs: number): void {
    if (isLast) this.#repeatIfOverdue(nowMs);
    this.#sendPacket(receipt, isLast && this.#messages.areDue(nowMs), true, nowMs);
  }

  /** Whether it is time to ask for an ack, either as a heartbeat or because the last answer is overdue. */
  needsProbe(nowMs: number): boolean {
    const waitedMs = nowMs - this.#askedAtMs;
    if (waitedMs >= HEARTBEAT_MS) return true;
    return this.inFlight.awaitsVerdict && waitedMs >= this.inFlight.roundTrip.patienceMs + ANSWER_MARGIN_MS;
  }

  /** Sends waiting messages, acks and heartbeats, and gives up a transport that has gone quiet. */
  flush(nowMs: number): void {
    this.#repeatIfOverdue(nowMs);
    while (this.#messages.areDue(nowMs) && this.hasRoom) {
      this.#writeHeader(WANTS_ACK, nowMs);
      this.#sendPacket(undefined, true, true, nowMs);
    }
    this.#messages.dropUnreliable();
    const probe = this.needsProbe(nowMs);
    if ((probe || nowMs >= this.#arrivals.ackDueMs) && this.#isWritable) {
      this.#writeHeader(probe ? WANTS_ACK : 0, nowMs);
      this.#sendPacket(undefined, false, probe, nowMs);
    }
    this.unansweredMs += Math.min(Math.max(nowMs - this.#flushedAtMs, 0), LONGEST_COUNTED_GAP_MS);
    this.#flushedAtMs = nowMs;
    if (this.datagrams !== undefined) this.choose(this.datagrams, nowMs);
    if (this.unansweredMs > this.#settings.timeoutMs && !this.isDetached) {
      this.lose(new CloseReason("timeout", `Nothing was acknowledged for ${this.#settings.timeoutMs / 1000} s`));
    }
  }

  /** Takes a packet from the main transport. One that is malformed closes the link. */
  receive(packet: Uint8Array, nowMs: number): void {
    if (!this.isDetached) this.#take(packet, this.main.ordered, nowMs);
  }

  /** Takes what arrived on the transport given to `addDatagrams`. */
  receiveDatagram(datagram: Uint8Array, nowMs: number): void {
    if (this.datagrams !== undefined && !this.datagrams.read(datagram)) this.#take(datagram, false, nowMs);
  }

  /** Tells the other side why, and closes the transport. Messages that are still queued go first, as far as there is room. */
  close(reason: CloseReason): void {
    if (this.closeReason !== undefined) return;
    this.removeDatagrams();
    const nowMs = Math.max(this.#askedAtMs, 0);
    while (this.lane(GAMEPLAY_LANE).hasSegmentToSend && this.hasRoom) {
      this.#writeHeader(0, nowMs);
      this.#sendPacket(undefined, true, false, nowMs);
    }
    const goodbye = encodeGoodbye(reason);
    // Nothing acknowledges a goodbye, so on datagrams it is repeated. If all are lost, the other side times out.
    for (let copies = this.transport.ordered ? 1 : 3; copies > 0; copies--) this.outlet.send(goodbye);
    this.abandon(reason);
  }

  /** A probe carries the oldest message in doubt, so that its arrival does not depend on the answer's too. */
  #repeatIfOverdue(nowMs: number): void {
    if (this.transport.ordered) return;
    const lane = this.lane(GAMEPLAY_LANE);
    if (lane.canRepeat && this.needsProbe(nowMs)) lane.repeatOldest();
  }

  #writeHeader(flags: number, nowMs: number): void {
    const { inFlight } = this;
    const arrivals = this.#arrivals;
    const { ordered } = this.transport;
    if (ordered && arrivals.isTold) writeBriefHeader(writer, flags);
    else writeHeader(writer, flags, inFlight.nextNumber, arrivals, ordered ? NO_FENCE : inFlight.fence, nowMs);
  }

  #sendPacket(receipt: Receipt | undefined, withMessages: boolean, wantsAck: boolean, nowMs: number): void {
    const sent = this.inFlight.add(receipt, nowMs);
    if (withMessages) {
      writer.setBits(0, HAS_MESSAGES);
      this.#messages.write(writer, this.maxPacketBytes, sent.segments);
    }
    const packet = writer.view();
    this.bytesSent += packet.length;
    this.#arrivals.markAcked(this.transport.ordered);
    if (wantsAck) this.#askedAtMs = nowMs;
    this.outlet.send(packet);
    this.inFlight.launch(sent, packet, this.transport.ordered);
  }

  #take(packet: Uint8Array, ordered: boolean, nowMs: number): void {
    this.bytesReceived += packet.length;
    try {
      const maxBytes = maxPacketBytesOf(ordered);
      if (packet.length > maxBytes) throw new MalformedError(`it is over ${maxBytes} bytes`);
      this.#readPacket(reader.load(packet), packet.length, ordered, nowMs);
    } catch (error) {
      if (error instanceof CloseReason) this.close(error);
      else if (error instanceof MalformedError)
        this.close(new CloseReason("malformed", `Bad packet: ${error.message}`));
      else throw error;
    }
  }

  #readPacket(packet: BitReader, length: number, ordered: boolean, nowMs: number): void {
    const flags = packet.read(8);
    if (flags === GOODBYE) {
      const reason = readGoodbye(packet);
      this.abandon(this.owner.doubtGoodbye?.(reason) ?? reason);
      return;
    }
    const { inFlight } = this;
    const arrivals = this.#arrivals;
    header.read(packet, flags, arrivals, inFlight.nextNumber);
    const { number, acked, heldMs } = header;
    if (ordered) arrivals.lastOrdered = number;
    else if (flags & IS_BRIEF) throw new MalformedError("a datagram has no number");
    if (ordered && this.isPlain && number !== arrivals.newest + 1) throw new MalformedError("it is out of sequence");
    if (!arrivals.isNew(number) || header.fence > arrivals.newest) return;
    if (acked >= inFlight.nextNumber) throw new MalformedError("it acknowledges a packet that was never sent");
    if (flags & HAS_BODY && !this.owner.readBody(packet, nowMs)) return;

    if (inFlight.acknowledge(acked, header.ackedEarlier, heldMs < LONGEST_HELD_MS ? nowMs - heldMs : undefined)) {
      this.unansweredMs = 0;
      this.lostReason = undefined;
    }
    if (flags & HAS_MESSAGES) {
      const overtaken = number < arrivals.newest;
      this.#messages.read(packet, overtaken, this.#settings.maxMessageBytes, (message) =>
        this.owner.readMessage(message, nowMs),
      );
    }
    packet.expectEnd();
    arrivals.accept(number, nowMs);
    const needsAck = flags & WANTS_ACK || arrivals.ackDueMs !== Infinity;
    if (needsAck && arrivals.oweAck(length, ordered, nowMs) && this.#isWritable) {
      this.#writeHeader(0, nowMs);
      this.#sendPacket(undefined, false, false, nowMs);
    }
  }
}
