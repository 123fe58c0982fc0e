// A message on the bus. Both ends number their pieces from 0 in each session.
//
//   16 bits      the sender's index among the zones
//   32 bits      a hash of what the zones must agree on
//   float64 each the sender's epoch; the receiver's as the sender knows it, or 0; the round; how many pieces it has had
//   flag         whether a piece follows: float64 its number, a flag if it ends a frame, bytes

import { type BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { MAX_BUS_MESSAGE_BYTES } from "./bus.ts";

const PIECE_BYTES = MAX_BUS_MESSAGE_BYTES - 64;
/** The most that is sent again at once, and the most that may wait for an ack or for its turn. */
const REPEAT_BYTES = 2 * MAX_BUS_MESSAGE_BYTES;
const MAX_BACKLOG_BYTES = 64 * 1024 * 1024;
const GREETING_SECONDS = 0.25;
const FIRST_REPEAT_SECONDS = 0.1;
const LONGEST_REPEAT_SECONDS = 0.5;

const writer = new BitWriter();

interface Piece {
  readonly bytes: Uint8Array;
  readonly isLast: boolean;
}

export interface LineSettings {
  readonly ownIndex: number;
  readonly epoch: number;
  readonly hash: number;
  readonly patienceSeconds: number;
}

/**
 * Frames between two zones, each once and in order, for as long as a session lasts. A session is a pair of epochs and a
 * round. Either end starts the next round when it has lost patience, and the other follows as soon as it hears of it.
 */
export class Line {
  /** Counts the sessions that have ended. */
  endings = 0;
  /** Whether the last one ended because the other zone was silent. */
  hasTimedOut = false;
  /** Whether the other end is known to be in this session too. */
  isOpen = false;
  /** Whole frames, for the caller to take. */
  readonly arrived: Uint8Array[] = [];
  /** Since the other end last showed that it hears this one. */
  silentSeconds = 0;
  bytesSent = 0;
  private theirEpoch = 0;
  private round = 0;
  private readonly unacked: Piece[] = [];
  private unackedBytes = 0;
  private ackedCount = 0;
  private sentCount = 0;
  private readonly early = new Map<number, Piece>();
  private readonly partial: Uint8Array[] = [];
  private receivedCount = 0;
  private owesAnswer = true;
  private sinceRepeatSeconds = 0;
  private readonly settings: LineSettings;
  private readonly transmit: (message: Uint8Array) => void;

  constructor(settings: LineSettings, transmit: (message: Uint8Array) => void) {
    this.settings = settings;
    this.transmit = transmit;
  }

  get backlogBytes(): number {
    return this.unackedBytes;
  }

  send(frame: Uint8Array): void {
    for (let at = 0; at < frame.length; at += PIECE_BYTES)
      this.unacked.push({ bytes: frame.slice(at, at + PIECE_BYTES), isLast: at + PIECE_BYTES >= frame.length });
    this.unackedBytes += frame.length;
  }

  /** Reads a message from after its hash. */
  receive(reader: BitReader): void {
    const [epoch, ownEpoch, round, ackedCount] = [0, 0, 0, 0].map(() => readCount(reader));
    if (epoch < this.theirEpoch) return;
    if (epoch > this.theirEpoch) this.begin(epoch, 0);
    if (ownEpoch === this.settings.epoch && round > this.round) this.begin(epoch, round);
    if (ownEpoch !== this.settings.epoch || round !== this.round) {
      // Whoever knows of a later epoch of this zone has no use for an answer.
      this.owesAnswer ||= ownEpoch <= this.settings.epoch;
      return;
    }
    this.owesAnswer ||= !this.isOpen;
    this.isOpen = true;
    this.acknowledge(ackedCount);
    if (reader.readFlag())
      this.take(readCount(reader), { isLast: reader.readFlag(), bytes: reader.readBytes().slice() });
  }

  /** Sends what is due, `seconds` after the last call. */
  flush(seconds: number): void {
    this.silentSeconds += seconds;
    this.sinceRepeatSeconds += seconds;
    const hasTimedOut = this.silentSeconds > this.settings.patienceSeconds;
    if (this.isOpen && (hasTimedOut || this.unackedBytes > MAX_BACKLOG_BYTES)) {
      this.restart();
      this.hasTimedOut = hasTimedOut;
    }
    if (this.sentCount === this.ackedCount && this.isOpen) this.sinceRepeatSeconds = 0;
    const waitSeconds = Math.min(LONGEST_REPEAT_SECONDS, Math.max(FIRST_REPEAT_SECONDS, this.silentSeconds / 2));
    if (this.sinceRepeatSeconds >= (this.isOpen ? waitSeconds : GREETING_SECONDS)) this.repeat();
    while (this.sentCount < this.ackedCount + this.unacked.length) this.write(this.sentCount++);
    if (this.owesAnswer) this.write(undefined);
  }

  /** Gives up this session for the next. */
  restart(): void {
    this.begin(this.theirEpoch, this.round + 1);
  }

  private begin(theirEpoch: number, round: number): void {
    if (this.isOpen) this.endings++;
    this.theirEpoch = theirEpoch;
    this.round = round;
    this.isOpen = this.hasTimedOut = false;
    this.owesAnswer = true;
    this.unacked.length = this.partial.length = this.arrived.length = 0;
    this.unackedBytes = this.ackedCount = this.sentCount = this.receivedCount = this.silentSeconds = 0;
    this.early.clear();
  }

  private acknowledge(count: number): void {
    if (count > this.sentCount || (count <= this.ackedCount && this.unacked.length > 0)) return;
    for (const { bytes } of this.unacked.splice(0, count - this.ackedCount)) this.unackedBytes -= bytes.length;
    this.ackedCount = Math.max(this.ackedCount, count);
    this.silentSeconds = this.sinceRepeatSeconds = 0;
  }

  /** No more can come early than the other end may leave unacknowledged. */
  private take(number: number, piece: Piece): void {
    this.owesAnswer = true;
    if (number >= this.receivedCount) this.early.set(number, piece);
    for (let next = this.early.get(this.receivedCount); next; next = this.early.get(this.receivedCount)) {
      this.early.delete(this.receivedCount++);
      this.partial.push(next.bytes);
      if (!next.isLast) continue;
      this.arrived.push(this.partial.length === 1 ? next.bytes : Buffer.concat(this.partial));
      this.partial.length = 0;
    }
  }

  private repeat(): void {
    this.sinceRepeatSeconds = 0;
    this.owesAnswer = true;
    // While nothing gets through, one piece is enough to find out when something does.
    const last = this.silentSeconds > 2 * LONGEST_REPEAT_SECONDS ? this.ackedCount + 1 : this.sentCount;
    const limit = this.bytesSent + REPEAT_BYTES;
    for (let number = this.ackedCount; number < last && this.isOpen && this.bytesSent < limit; number++)
      if (number < this.sentCount) this.write(number);
  }

  private write(number: number | undefined): void {
    const { ownIndex, hash, epoch } = this.settings;
    writer.rewind(0);
    writer.write(ownIndex, 16);
    writer.write(hash, 32);
    for (const value of [epoch, this.theirEpoch, this.round, this.receivedCount]) writer.writeFloat64(value);
    writer.writeFlag(number !== undefined);
    if (number !== undefined) {
      const { bytes, isLast } = this.unacked[number - this.ackedCount];
      writer.writeFloat64(number);
      writer.writeFlag(isLast);
      writer.writeBytes(bytes);
    }
    const message = writer.view().slice();
    this.bytesSent += message.length;
    this.owesAnswer = false;
    this.transmit(message);
  }
}

function readCount(reader: BitReader): number {
  const count = reader.readFloat64();
  if (!Number.isSafeInteger(count) || count < 0) throw new MalformedError("a count is not a whole number");
  return count;
}
