import { IntList } from "../core/arrays.ts";
import type { BitWriter } from "../core/bit-stream.ts";
import { HISTORY_TICKS } from "../core/history.ts";
import type { Receipt } from "../link/in-flight.ts";
import type { Link } from "../link/link.ts";
import { type Baselines, baselines, NO_BASELINES } from "../protocol/motion.ts";
import { RunCursor } from "../protocol/runs.ts";
import { MAX_PARTS, writeStateHeader } from "../protocol/state.ts";
import type { Transition } from "./presence.ts";

/** The bits that end the notices and the runs. */
const CLOSING_BITS = 3;

/** What one packet said, kept until its fate is known. */
export class SentState implements Receipt {
  tick = 0;
  part = 0;
  isLast = false;
  readonly notices: Transition[] = [];
  /** A page and a mask for each run, and the entry in `Holdings` that each came from. */
  readonly runs = new IntList();
  readonly entries = new IntList();
  private readonly packets: StatePackets;

  constructor(packets: StatePackets) {
    this.packets = packets;
  }

  resolve(delivered: boolean): void {
    this.packets.resolve(this, delivered);
  }
}

/** Cuts one client's state for a tick into packets, and follows which ticks have wholly arrived. */
export class StatePackets {
  /** Valid from `begin` to `end`. */
  writer!: BitWriter;
  sent!: SentState;
  /** What this tick's records are coded against unless they say otherwise: the last two ticks that wholly arrived. */
  usual: Baselines = NO_BASELINES;
  readonly cursor = new RunCursor();
  private isInNotices = true;
  private nowMs = 0;
  private newerTick = -Infinity;
  private olderTick = -Infinity;
  /** The packets of `newerTick`. */
  private reference: SentState[] = [];
  /** The packets that have arrived of the tick now being resolved. */
  private arrived: SentState[] = [];
  private readonly spare: SentState[] = [];
  private readonly link: Link;
  private readonly onResolved: (sent: SentState, delivered: boolean) => void;

  constructor(link: Link, onResolved: (sent: SentState, delivered: boolean) => void) {
    this.link = link;
    this.onResolved = onResolved;
  }

  get isEmpty(): boolean {
    return this.sent.entries.length === 0 && this.sent.notices.length === 0;
  }

  get isOverfull(): boolean {
    return this.writer.length + CLOSING_BITS > this.link.maxBodyEnd;
  }

  /** Whether this tick may take another packet. */
  get canContinue(): boolean {
    return this.sent.part < MAX_PARTS - 1;
  }

  chooseBaselines(tick: number): void {
    const newer = tick - this.newerTick;
    const older = tick - this.olderTick;
    this.usual =
      newer < HISTORY_TICKS ? baselines(newer | 0, (older < HISTORY_TICKS ? older : newer) | 0) : NO_BASELINES;
  }

  begin(tick: number, nowMs: number): void {
    this.nowMs = nowMs;
    this.isInNotices = true;
    this.open(tick, 0);
  }

  endNotices(): void {
    this.isInNotices = false;
    this.writer.writeFlag(false);
  }

  /** Forgets what was written from bit `length` on, and carries on in another packet unless this one is then empty. */
  retreat(length: number): void {
    this.writer.rewind(length);
    const { tick, part } = this.sent;
    if (this.isEmpty) {
      this.startRuns(part);
      return;
    }
    this.send(false);
    this.open(tick, part + 1);
  }

  /** Sends the last packet. An empty one only goes as a heartbeat, or to finish a tick. */
  end(): void {
    if (!this.isEmpty || this.sent.part > 0 || this.link.needsProbe(this.nowMs)) this.send(true);
    else this.spare.push(this.sent);
  }

  resolve(sent: SentState, delivered: boolean): void {
    this.onResolved(sent, delivered);
    if (sent.part === 0) this.recycle(this.arrived);
    if (delivered) this.arrived.push(sent);
    else this.spare.push(sent);
    if (!sent.isLast || this.arrived.length <= sent.part) return;
    const superseded = this.reference;
    this.reference = this.arrived;
    this.arrived = superseded;
    this.olderTick = this.newerTick;
    this.newerTick = sent.tick;
  }

  private open(tick: number, part: number): void {
    const sent = this.spare.pop() ?? new SentState(this);
    sent.tick = tick;
    sent.part = part;
    sent.runs.length = 0;
    sent.entries.length = 0;
    this.sent = sent;
    this.writer = this.link.beginBody(this.nowMs);
    writeStateHeader(this.writer, tick, part, this.usual);
    this.startRuns(part);
    if (!this.isInNotices) this.writer.writeFlag(false);
  }

  private startRuns(part: number): void {
    const hasReference = this.usual !== NO_BASELINES && part < this.reference.length;
    this.cursor.start(hasReference ? this.reference[part].runs : undefined);
  }

  private send(isLast: boolean): void {
    if (this.isInNotices) this.writer.writeFlag(false);
    this.cursor.writeEnd(this.writer);
    this.sent.isLast = isLast;
    this.link.endBody(this.sent, isLast, this.nowMs);
  }

  private recycle(packets: SentState[]): void {
    for (let sent = packets.pop(); sent !== undefined; sent = packets.pop()) this.spare.push(sent);
  }
}
