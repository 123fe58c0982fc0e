import { IntList } from "../../core/arrays.ts";
import { HISTORY_TICKS } from "../../core/history.ts";
import type { Receipt } from "../../link/in-flight.ts";
import { type Baselines, baselines, NO_BASELINES } from "../../protocol/motion.ts";
import type { Transition } from "./transition.ts";

/** If no tick this recent has wholly arrived, nothing counts as in step, and each packet that does arrive is used. */
const OLDEST_USUAL_AGE = HISTORY_TICKS / 2;

/** Once acks lag, only one tick in this many becomes a baseline, so that more clients share each encoding. */
export const SHARED_BASELINE_TICKS = 3;

/** What one packet said, kept until its fate is known. */
export class SentState implements Receipt {
  tick = 0;
  part = 0;
  /** Whether it ends its tick. */
  isLast = false;
  readonly notices: Transition[] = [];
  /** A page and a mask for each run. */
  readonly runs = new IntList();
  private readonly deliveries: Deliveries;

  constructor(deliveries: Deliveries) {
    this.deliveries = deliveries;
  }

  resolve(delivered: boolean): void {
    this.deliveries.resolve(this, delivered);
  }
}

export interface DeliveryListener {
  resolved(sent: SentState, delivered: boolean): void;
}

/** Follows which of one client's ticks have wholly arrived. */
export class Deliveries {
  /** The last two that did. */
  newerTick: number;
  olderTick: number;
  /** The fate of every packet up to this tick is known. */
  decidedTick: number;
  /** Bit n says that tick `arrivedAt - n` did, even if it was passed over as a baseline. */
  private arrivals = 0;
  private arrivedAt = 0;
  private openedTick = 0;
  private lastChangesTick = -Infinity;
  /** Bit n says that tick `promisedAt + n` must have a packet, if only an empty one. */
  private promised = 0;
  private promisedAt = 0;
  /** The packets of `newerTick`. */
  private reference: SentState[] = [];
  /** The packets that have arrived of the tick now being resolved. */
  private arrived: SentState[] = [];
  private readonly spare: SentState[] = [];
  private readonly listener: DeliveryListener;

  /** A new client holds nothing, so it has all of that as of `tick`. */
  constructor(listener: DeliveryListener, tick: number) {
    this.listener = listener;
    this.newerTick = tick;
    this.olderTick = tick;
    this.decidedTick = tick;
    this.arrivedAt = tick;
  }

  /** Bit n says whether the tick n before `tick` wholly arrived. No later one may have been sent. */
  arrivedAsOf(tick: number): number {
    return tick - this.arrivedAt < HISTORY_TICKS ? this.arrivals << (tick - this.arrivedAt) : 0;
  }

  usualBaselines(tick: number): Baselines {
    const newer = tick - this.newerTick;
    const older = tick - this.olderTick;
    return newer > OLDEST_USUAL_AGE ? NO_BASELINES : baselines(newer | 0, (older < HISTORY_TICKS ? older : newer) | 0);
  }

  /** The runs that this part of `newerTick` had. */
  referenceFor(part: number): IntList | undefined {
    return part < this.reference.length ? this.reference[part].runs : undefined;
  }

  /** The record that `open` will reuse. */
  get nextToOpen(): SentState | undefined {
    return this.spare.at(-1);
  }

  open(tick: number, part: number): SentState {
    const sent = this.spare.pop() ?? new SentState(this);
    this.openedTick = tick;
    sent.tick = tick;
    sent.part = part;
    sent.runs.length = 0;
    return sent;
  }

  /** A client expects a mover's next update this long after `tick`, and would take silence then for lateness. */
  promise(tick: number, intervalTicks: number): void {
    if (intervalTicks > HISTORY_TICKS - 1) return;
    this.promised = this.promisedFrom(tick) | (1 << Math.floor(intervalTicks)) | (1 << Math.ceil(intervalTicks));
    this.promisedAt = tick;
  }

  isPromised(tick: number): boolean {
    return (this.promisedFrom(tick) & 1) === 1;
  }

  /** Changes in two ticks running look like motion. */
  noteChanges(tick: number): void {
    if (this.lastChangesTick === tick - 1) this.promise(tick, 1);
    this.lastChangesTick = tick;
  }

  /** Takes back a packet that was not sent. */
  discard(sent: SentState): void {
    this.spare.push(sent);
  }

  /** A tick with no changes to send has as good as arrived. */
  skip(tick: number): void {
    if (tick <= this.newerTick) return;
    this.noteArrival(tick);
    this.recycle(this.reference);
    this.advance(tick);
  }

  resolve(sent: SentState, delivered: boolean): void {
    this.listener.resolved(sent, delivered);
    this.decidedTick = sent.isLast ? sent.tick : sent.tick - 1;
    if (sent.part === 0) this.recycle(this.arrived);
    if (delivered) this.arrived.push(sent);
    else this.spare.push(sent);
    if (!sent.isLast || this.arrived.length <= sent.part) return;
    this.noteArrival(sent.tick);
    if (sent.tick <= this.newerTick) return;
    if (sent.tick !== this.openedTick && sent.tick % SHARED_BASELINE_TICKS !== 0) return;
    const superseded = this.reference;
    this.reference = this.arrived;
    this.arrived = superseded;
    this.recycle(superseded);
    this.advance(sent.tick);
  }

  private noteArrival(tick: number): void {
    if (tick > this.arrivedAt) {
      this.arrivals = this.arrivedAsOf(tick);
      this.arrivedAt = tick;
    }
    if (this.arrivedAt - tick < HISTORY_TICKS) this.arrivals |= 1 << (this.arrivedAt - tick);
  }

  private advance(tick: number): void {
    this.olderTick = this.newerTick;
    this.newerTick = tick;
  }

  private promisedFrom(tick: number): number {
    return tick - this.promisedAt < HISTORY_TICKS ? (this.promised >>> (tick - this.promisedAt)) | 0 : 0;
  }

  private recycle(packets: SentState[]): void {
    for (let sent = packets.pop(); sent !== undefined; sent = packets.pop()) this.spare.push(sent);
  }
}
