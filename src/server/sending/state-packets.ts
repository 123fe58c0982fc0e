import { grown, type IntList } from "../../core/arrays.ts";
import type { BitWriter } from "../../core/bit-stream.ts";
import type { Link } from "../../link/link.ts";
import { type Baselines, NO_BASELINES } from "../../protocol/motion.ts";
import { WritingCursor } from "../../protocol/runs.ts";
import { MAX_PARTS, writeStateHeader } from "../../protocol/state.ts";
import type { Deliveries, SentState } from "./deliveries.ts";

/** The bits that end the notices and the runs. */
const CLOSING_BITS = 3;
/** Covers the headers of a packet and of its state. */
const HEADER_BITS = 200;
/** An entity of up to this size goes in one piece, however small the budget. */
const ORDINARY_BITS = 8 * 1100;

/** Cuts a client's state for one tick into packets. It serves one client at a time, from `begin` to `end`. */
export class StatePackets {
  writer!: BitWriter;
  sent!: SentState;
  /** What records are coded against unless they say otherwise. */
  usual: Baselines = NO_BASELINES;
  /** The most bits that the writer may hold. */
  limit = 0;
  /** The most that one notice or run may take. An entity that needs more goes in bulk, and holds nothing up. */
  largestBits = 0;
  readonly cursor = new WritingCursor();
  private isInNotices = true;
  private nowMs = 0.5;
  private sentBits = 0;
  private link!: Link;
  private deliveries!: Deliveries;

  get isEmpty(): boolean {
    return this.sent.runs.length === 0 && this.sent.notices.length === 0;
  }

  get isOverfull(): boolean {
    return this.writer.length > this.limit;
  }

  /** What this tick has taken so far. */
  get spentBits(): number {
    return this.sentBits + this.writer.length;
  }

  /** Whether this tick may take another packet. */
  get canContinue(): boolean {
    return this.sent.part < MAX_PARTS - 1;
  }

  begin(link: Link, deliveries: Deliveries, tick: number, usual: Baselines, nowMs: number, shareBits: number): void {
    this.link = link;
    this.deliveries = deliveries;
    this.usual = usual;
    this.nowMs = nowMs;
    this.limit = link.maxBodyEnd - CLOSING_BITS;
    this.largestBits = Math.min(this.limit - HEADER_BITS, Math.max(ORDINARY_BITS, shareBits / 2)) | 0;
    this.sentBits = 0;
    this.isInNotices = true;
    this.open(tick, 0);
  }

  endNotices(): void {
    this.isInNotices = false;
    this.writer.writeFlag(false);
  }

  /** Notes that the packet holds the runs from `from` up to `to` of a list. */
  addRuns({ items }: IntList, from: number, to: number): void {
    const { runs } = this.sent;
    const target = grown(runs.items, runs.length + to - from);
    const shift = runs.length - from;
    for (let at = from; at < to; at++) target[at + shift] = items[at];
    runs.items = target;
    runs.length += to - from;
  }

  /** Forgets what was written from bit `length` on, and carries on in another packet. */
  retreat(length: number): void {
    this.writer.rewind(length);
    const { tick, part } = this.sent;
    this.sentBits += length;
    this.send(false);
    this.open(tick, part + 1);
  }

  /** Sends the last packet. An empty one only goes as a heartbeat, to finish a tick, or to show that motion has stopped. */
  end(isComplete: boolean): void {
    const { tick, part, runs } = this.sent;
    if (runs.length > 0) this.deliveries.noteChanges(tick);
    // What the budget left out has not stopped.
    const showsStop = isComplete && this.deliveries.isPromised(tick);
    if (!this.isEmpty || part > 0 || showsStop || this.link.needsProbe(this.nowMs)) this.send(true);
    else this.deliveries.discard(this.sent);
  }

  private open(tick: number, part: number): void {
    this.sent = this.deliveries.open(tick, part);
    this.writer = this.link.beginBody(this.nowMs);
    writeStateHeader(this.writer, tick, part, this.usual);
    this.cursor.start(this.usual === NO_BASELINES ? undefined : this.deliveries.referenceFor(part));
    if (!this.isInNotices) this.writer.writeFlag(false);
  }

  private send(isLast: boolean): void {
    if (this.isInNotices) this.writer.writeFlag(false);
    this.cursor.writeEnd(this.writer);
    this.sent.isLast = isLast;
    this.link.endBody(this.sent, isLast, this.nowMs);
  }
}
