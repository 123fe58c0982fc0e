// A packet:
//
//   8 bits     flags: HAS_BODY, HAS_MESSAGES, WANTS_ACK, HAS_GAPS
//   16 bits    its number
//   16 bits    the newest packet accepted from the other side
//   8 bits     how many milliseconds ago that was, up to 255
//   32 bits    which of the 32 packets before that one were accepted; left out, without HAS_GAPS, if all were
//   body       state, which the link does not look into
//   messages   see messages.ts

import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { widen16 } from "../core/bits.ts";
import { MalformedError } from "../core/errors.ts";
import { Arrivals } from "./arrivals.ts";
import { CloseReason, encodeGoodbye, GOODBYE, readGoodbye } from "./goodbye.ts";
import { InFlight, type Receipt } from "./in-flight.ts";
import { GAMEPLAY_LANE, type Lane, Messages } from "./messages.ts";
import type { LaneSender } from "./reliable-lane.ts";
import { MAX_DATAGRAM_BYTES, MAX_PACKET_BYTES, type Transport } from "./transport.ts";

const HAS_BODY = 1;
const HAS_MESSAGES = 2;
const WANTS_ACK = 4;
const HAS_GAPS = 8;

/** Sending pauses while this much is unacknowledged, or is still in the transport's buffer. */
export const WINDOW_BYTES = 256 * 1024;
const WINDOW_PACKETS = 512;
/** The most that a lane may hold for the other side. */
export const MAX_QUEUED_BYTES = 2 * 1024 * 1024;

/** A link asks for an ack at least this often, which keeps the round trip measured and shows that both ends are alive. */
export const HEARTBEAT_MS = 250;
/** An ordered transport needs acks only to measure and to hold back a fast sender, so they can wait. */
const ORDERED_ACK_DELAY_MS = 100;
const ACK_EVERY_PACKETS = 16;
const ACK_EVERY_BYTES = 32 * 1024;
const LONGEST_ACK_DELAY_MS = 255;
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
}

export interface Feedback {
  readonly deliveredBytes: number;
  readonly lostBytes: number;
  readonly roundTrip: { readonly latestMs: number };
}

export interface LinkSettings {
  /** The link closes after this long without any of its packets being acknowledged. */
  readonly timeoutMs: number;
  /** The pace of outgoing messages. */
  readonly messageBytesPerSecond: number;
  /** The longest incoming message. */
  readonly maxMessageBytes: number;
}

// One packet is written or read at a time, so all links share these and they stay in the processor's cache.
const writer = new BitWriter();
const reader = new BitReader();

/** One end of a connection: acknowledged packets and messages over any transport. It is given bytes and the time. */
export class Link {
  /** Set once the link has closed. */
  closeReason: CloseReason | undefined = undefined;
  bytesSent = 0;
  bytesReceived = 0;
  /** The most bits that a packet's header and body may take. */
  readonly maxBodyEnd: number;
  private readonly transport: Transport;
  private readonly owner: LinkOwner;
  private readonly settings: LinkSettings;
  private readonly maxPacketBytes: number;
  private readonly messages: Messages;
  private readonly inFlight: InFlight;
  private readonly arrivals = new Arrivals();
  private unackedPackets = 0;
  private unackedBytes = 0;
  private ackDueMs = Infinity;
  private askedAtMs = -Infinity;
  private flushedAtMs = Infinity;
  private unansweredMs = 0;

  constructor(transport: Transport, owner: LinkOwner, settings: LinkSettings) {
    this.transport = transport;
    this.owner = owner;
    this.settings = settings;
    this.maxPacketBytes = transport.ordered ? MAX_PACKET_BYTES : MAX_DATAGRAM_BYTES;
    this.maxBodyEnd = 8 * this.maxPacketBytes - 2;
    this.messages = new Messages(this.maxPacketBytes, settings.messageBytesPerSecond);
    this.inFlight = new InFlight(transport.ordered);
  }

  /** The smoothed round trip, less the time that acks were held back; 0 until it has been measured. */
  get roundTripMs(): number {
    return this.inFlight.roundTrip.smoothedMs;
  }

  /** What acks have shown so far, for judging congestion. */
  get feedback(): Feedback {
    return this.inFlight;
  }

  /** Whether the other side is keeping up. While it is not, only heartbeats are sent. */
  get hasRoom(): boolean {
    const { inFlight } = this;
    return inFlight.bytes < WINDOW_BYTES && inFlight.count < WINDOW_PACKETS && this.isWritable;
  }

  /** Whether every reliable message is known to have arrived. */
  get isIdle(): boolean {
    return this.messages.senders.every((lane) => lane.queuedBytes === 0);
  }

  private get isWritable(): boolean {
    return this.closeReason === undefined && this.transport.bufferedBytes < WINDOW_BYTES;
  }

  lane(lane: Lane): LaneSender {
    return this.messages.senders[lane];
  }

  /**
   * Queues a message on the gameplay lane, or unreliably. Returns false if the lane is full. An unreliable message too
   * long for one packet takes the lane, since losing any fragment would lose it all.
   */
  send(message: Uint8Array, reliable: boolean): boolean {
    if (!reliable && this.messages.fitsPacket(message)) {
      this.messages.pushUnreliable(message);
      return true;
    }
    const lane = this.lane(GAMEPLAY_LANE);
    if (lane.queuedBytes + message.length > MAX_QUEUED_BYTES) return !reliable;
    lane.push(message);
    return true;
  }

  /** Starts a packet with a body. Write the body, then call `endBody`. */
  beginBody(nowMs: number): BitWriter {
    this.writeHeader(HAS_BODY | WANTS_ACK, nowMs);
    return writer;
  }

  /** Sends the packet. Messages ride only with a tick's last body, so that they follow the state they speak of. */
  endBody(receipt: Receipt, isLast: boolean, nowMs: number): void {
    this.sendPacket(receipt, isLast && this.messages.areDue(nowMs), true, nowMs);
  }

  /** Whether it is time to ask for an ack, either as a heartbeat or because the last answer is overdue. */
  needsProbe(nowMs: number): boolean {
    const waitedMs = nowMs - this.askedAtMs;
    if (waitedMs >= HEARTBEAT_MS) return true;
    return this.inFlight.awaitsVerdict && waitedMs >= this.inFlight.roundTrip.patienceMs + ANSWER_MARGIN_MS;
  }

  /** Sends waiting messages, acks and heartbeats, and closes the link if the other side has gone quiet. */
  flush(nowMs: number): void {
    while (this.messages.areDue(nowMs) && this.hasRoom) {
      this.writeHeader(WANTS_ACK, nowMs);
      this.sendPacket(undefined, true, true, nowMs);
    }
    this.messages.dropUnreliable();
    const probe = this.needsProbe(nowMs);
    if ((probe || nowMs >= this.ackDueMs) && this.isWritable) {
      this.writeHeader(probe ? WANTS_ACK : 0, nowMs);
      this.sendPacket(undefined, false, probe, nowMs);
    }
    this.unansweredMs += Math.min(Math.max(nowMs - this.flushedAtMs, 0), LONGEST_COUNTED_GAP_MS);
    this.flushedAtMs = nowMs;
    if (this.unansweredMs > this.settings.timeoutMs) {
      this.close(new CloseReason("timeout", `Nothing was acknowledged for ${this.settings.timeoutMs / 1000} s`));
    }
  }

  /** Takes a packet from the transport. One that is malformed closes the link. */
  receive(packet: Uint8Array, nowMs: number): void {
    if (this.closeReason !== undefined) return;
    this.bytesReceived += packet.length;
    try {
      if (packet.length > this.maxPacketBytes) throw new MalformedError(`it is over ${this.maxPacketBytes} bytes`);
      this.readPacket(reader.load(packet), packet.length, nowMs);
    } catch (error) {
      if (error instanceof CloseReason) this.close(error);
      else if (error instanceof MalformedError)
        this.close(new CloseReason("malformed", `Bad packet: ${error.message}`));
      else throw error;
    }
  }

  /** Tells the other side why, and closes the transport. Messages that are still queued go first, as far as there is room. */
  close(reason: CloseReason): void {
    if (this.closeReason !== undefined) return;
    const nowMs = Math.max(this.askedAtMs, 0);
    while (this.lane(GAMEPLAY_LANE).hasSegmentToSend && this.hasRoom) {
      this.writeHeader(0, nowMs);
      this.sendPacket(undefined, true, false, nowMs);
    }
    const goodbye = encodeGoodbye(reason);
    // Nothing acknowledges a goodbye, so on datagrams it is repeated. If all are lost, the other side times out.
    for (let copies = this.transport.ordered ? 1 : 3; copies > 0; copies--) this.transport.send(goodbye);
    this.abandon(reason);
  }

  /** Closes without a goodbye, when the other side has already gone. */
  abandon(reason: CloseReason): void {
    if (this.closeReason !== undefined) return;
    this.closeReason = reason;
    this.transport.close();
  }

  private writeHeader(flags: number, nowMs: number): void {
    const { newest, earlier, newestAtMs } = this.arrivals;
    const heldMs = Math.max(0, Math.min(LONGEST_ACK_DELAY_MS, Math.floor(nowMs - newestAtMs)));
    writer.rewind(0);
    writer.write(flags | (earlier === -1 ? 0 : HAS_GAPS) | ((this.inFlight.nextNumber & 0xffff) << 8), 24);
    writer.write((newest & 0xffff) | (heldMs << 16), 24);
    if (earlier !== -1) writer.write(earlier, 32);
  }

  private sendPacket(receipt: Receipt | undefined, withMessages: boolean, wantsAck: boolean, nowMs: number): void {
    const sent = this.inFlight.add(receipt, nowMs);
    if (withMessages) {
      writer.setBits(0, HAS_MESSAGES);
      this.messages.write(writer, sent.segments);
    }
    const packet = writer.view();
    this.bytesSent += packet.length;
    this.unackedPackets = 0;
    this.unackedBytes = 0;
    this.ackDueMs = Infinity;
    if (wantsAck) this.askedAtMs = nowMs;
    this.transport.send(packet);
    this.inFlight.launch(sent, packet.length);
  }

  private readPacket(packet: BitReader, length: number, nowMs: number): void {
    const flags = packet.read(8);
    if (flags === GOODBYE) {
      this.abandon(readGoodbye(packet));
      return;
    }
    if (flags > (HAS_BODY | HAS_MESSAGES | WANTS_ACK | HAS_GAPS)) throw new MalformedError("its flags are unknown");
    const { arrivals } = this;
    const sequence = arrivals.sequenceOf(packet.read(16));
    const acked = widen16(packet.read(16), this.inFlight.nextNumber);
    const heldMs = packet.read(8);
    const ackedEarlier = flags & HAS_GAPS ? packet.read(32) : -1;
    if (this.transport.ordered && sequence !== arrivals.newest + 1) throw new MalformedError("it is out of sequence");
    if (!arrivals.isNew(sequence)) return;
    if (acked >= this.inFlight.nextNumber) throw new MalformedError("it acknowledges a packet that was never sent");
    if (flags & HAS_BODY && !this.owner.readBody(packet, nowMs)) return;

    const arrivedAtMs = heldMs < LONGEST_ACK_DELAY_MS ? nowMs - heldMs : undefined;
    if (this.inFlight.acknowledge(acked, ackedEarlier, arrivedAtMs)) this.unansweredMs = 0;
    if (flags & HAS_MESSAGES) {
      const overtaken = sequence < arrivals.newest;
      this.messages.read(packet, overtaken, this.settings.maxMessageBytes, (message) =>
        this.owner.readMessage(message, nowMs),
      );
    }
    packet.expectEnd();
    arrivals.accept(sequence, nowMs);
    if (flags & WANTS_ACK || this.ackDueMs !== Infinity) this.scheduleAck(length, nowMs);
  }

  private scheduleAck(packetBytes: number, nowMs: number): void {
    this.unackedBytes += packetBytes;
    const canWait = ++this.unackedPackets < ACK_EVERY_PACKETS && this.unackedBytes < ACK_EVERY_BYTES;
    this.ackDueMs = Math.min(this.ackDueMs, this.transport.ordered && canWait ? nowMs + ORDERED_ACK_DELAY_MS : nowMs);
    // An ack covers 33 datagrams. In a longer burst, waiting for the next flush would have the first ones called lost.
    if (canWait || this.transport.ordered || !this.isWritable) return;
    this.writeHeader(0, nowMs);
    this.sendPacket(undefined, false, false, nowMs);
  }
}
