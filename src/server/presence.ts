import { retain } from "../core/arrays.ts";
import type { BitWriter } from "../core/bit-stream.ts";
import { TokenBucket } from "../core/token-bucket.ts";
import { LANE_WINDOW_BYTES, type LaneSender } from "../link/reliable-lane.ts";
import { beginMessage, LARGE_ENTITY } from "../protocol/messages.ts";
import { ENTER, type NoticeKind, writeNotice } from "../protocol/state.ts";
import type { Holdings } from "./holdings.ts";
import type { StatePackets } from "./state-packets.ts";

/** The rank of what a client cannot start without. Other entities rank by their squared distance. */
export const ESSENTIAL = -1;
/** The pace at which entities come into view. */
const ENTER_BYTES_PER_SECOND = 128 * 1024;

/** An entity's entering or leaving, until the client is known to have heard of it. */
export class Transition {
  readonly slot: number;
  readonly kind: NoticeKind;
  readonly rank: number;
  /** False once it is confirmed or replaced. Lists drop it when they next meet it, and its acks are ignored. */
  isCurrent = true;
  /** Whether the client may have an entity in this slot. */
  isAnnounced = false;
  /** Whether it must be sent. */
  isDue = true;
  /** Too large for a packet, so it takes the bulk lane. */
  isLarge = false;
  sentAt = -1;
  /** Nothing is said of the slot until the bulk lane has delivered this much, or the two could arrive out of order. */
  blockedUntil = 0;

  constructor(slot: number, kind: NoticeKind, rank: number) {
    this.slot = slot;
    this.kind = kind;
    this.rank = rank;
  }
}

/** The entities that `Presence` tells of. */
export interface EntitySource {
  writeWhole(writer: BitWriter, slot: number): void;
  changedAt(slot: number): number;
}

const isCurrent = (transition: Transition): boolean => transition.isCurrent;
const nearestLast = (a: Transition, b: Transition): number => b.rank - a.rank;

/** Tells one client which entities enter and leave its view. Leaves go at once; enters are paced, nearest first. */
export class Presence {
  private readonly transitions = new Map<number, Transition>();
  /** Enters that have never been sent. */
  private readonly waiting: Transition[] = [];
  private isSorted = true;
  /** All the others. */
  private readonly active: Transition[] = [];
  private readonly allowance: TokenBucket;
  private readonly holdings: Holdings;
  private readonly source: EntitySource;
  private readonly bulk: LaneSender;

  constructor(holdings: Holdings, source: EntitySource, bulk: LaneSender, tickRate: number) {
    this.holdings = holdings;
    this.source = source;
    this.bulk = bulk;
    this.allowance = new TokenBucket(ENTER_BYTES_PER_SECOND, (2 * ENTER_BYTES_PER_SECOND) / tickRate);
  }

  get isIdle(): boolean {
    return this.transitions.size === 0;
  }

  /** Whether the client is not yet known to have the slot right. */
  isUnsettled(slot: number): boolean {
    return this.transitions.has(slot);
  }

  essentialSlots(): number[] {
    return [...this.transitions.values()].filter(({ rank }) => rank === ESSENTIAL).map(({ slot }) => slot);
  }

  enter(slot: number, rank: number): void {
    this.replace(new Transition(slot, ENTER, rank), false);
  }

  /** Sends the whole of an entity that is already in view. */
  resend(slot: number, rank: number): void {
    this.replace(new Transition(slot, ENTER, rank), true);
  }

  leave(slot: number, kind: NoticeKind): void {
    this.replace(new Transition(slot, kind, 0), true);
  }

  write(packets: StatePackets, nowMs: number): void {
    if (this.transitions.size === 0) return;
    const { active, waiting } = this;
    let kept = 0;
    for (let i = 0; i < active.length; i++) {
      const transition = active[i];
      if (transition.isCurrent) this.pursue(transition, packets);
      if (transition.isCurrent) active[kept++] = transition;
    }
    while (active.length > kept) active.pop();

    if (waiting.length === 0) return;
    if (!this.isSorted && waiting.length > 1) waiting.sort(nearestLast);
    this.isSorted = true;
    while (waiting.length > 0 && packets.canContinue && this.allowance.available(nowMs) > 0) {
      const transition = waiting.pop() as Transition;
      if (!transition.isCurrent) continue;
      active.push(transition);
      this.pursue(transition, packets);
    }
  }

  /** Learns the fate of the notices in a packet sent at `tick`, and empties the list. */
  resolve(notices: Transition[], tick: number, delivered: boolean): void {
    for (let transition = notices.pop(); transition !== undefined; transition = notices.pop()) {
      if (!transition.isCurrent) continue;
      if (delivered) this.confirm(transition, tick);
      else if (transition.sentAt === tick) transition.isDue = true;
    }
  }

  private replace(next: Transition, wasInView: boolean): void {
    const previous = this.transitions.get(next.slot);
    if (previous === undefined) {
      next.isAnnounced = wasInView;
      if (wasInView) this.holdings.drop(next.slot);
    } else {
      previous.isCurrent = false;
      next.isAnnounced = previous.isAnnounced;
      next.blockedUntil = previous.blockedUntil;
    }
    if (next.kind !== ENTER && !next.isAnnounced) {
      this.transitions.delete(next.slot);
      return;
    }
    this.transitions.set(next.slot, next);
    // Replaced transitions must not pile up while the client reads slowly, or not at all.
    if (this.waiting.length + this.active.length > 2 * this.transitions.size + 64 && !next.isLarge) {
      retain(this.waiting, isCurrent);
      retain(this.active, isCurrent);
    }
    if (next.isAnnounced || next.isLarge) {
      this.active.push(next);
    } else {
      this.waiting.push(next);
      this.isSorted = false;
    }
  }

  private pursue(transition: Transition, packets: StatePackets): void {
    if (this.bulk.deliveredBytes < transition.blockedUntil) return;
    if (transition.isLarge) {
      if (transition.isDue) this.sendInBulk(transition, packets.sent.tick);
      else this.confirm(transition, transition.sentAt);
      return;
    }
    // An entity that keeps moving is sent whole again until one copy is confirmed, so that it does not freeze meanwhile.
    const isStale = transition.kind === ENTER && this.source.changedAt(transition.slot) > transition.sentAt;
    if ((transition.isDue || isStale) && packets.canContinue) this.sendNotice(transition, packets);
  }

  private sendNotice(transition: Transition, packets: StatePackets): void {
    const start = packets.writer.length;
    packets.writer.writeFlag(true);
    this.writeNotice(packets.writer, transition);
    if (!packets.isOverfull) {
      if (transition.kind === ENTER) this.allowance.spend((packets.writer.length - start) / 8);
      packets.sent.notices.push(transition);
      markSent(transition, packets.sent.tick);
      return;
    }
    const wasAlone = packets.isEmpty;
    packets.retreat(start);
    if (!wasAlone) {
      this.sendNotice(transition, packets);
      return;
    }
    // A new transition, so that the ack of an earlier, smaller copy cannot confirm it.
    const large = new Transition(transition.slot, ENTER, transition.rank);
    large.isLarge = true;
    this.replace(large, true);
  }

  private sendInBulk(transition: Transition, tick: number): void {
    if (this.bulk.queuedBytes >= LANE_WINDOW_BYTES) return;
    const writer = beginMessage(LARGE_ENTITY);
    writer.write(tick & 0xffff, 16);
    this.writeNotice(writer, transition);
    transition.blockedUntil = this.bulk.push(writer.view());
    markSent(transition, tick);
  }

  private writeNotice(writer: BitWriter, { slot, kind }: Transition): void {
    writeNotice(writer, slot, kind);
    if (kind === ENTER) this.source.writeWhole(writer, slot);
  }

  private confirm(transition: Transition, tick: number): void {
    transition.isCurrent = false;
    this.transitions.delete(transition.slot);
    if (transition.kind === ENTER) this.holdings.adopt(transition.slot, tick);
  }
}

function markSent(transition: Transition, tick: number): void {
  transition.isAnnounced = true;
  transition.isDue = false;
  transition.sentAt = tick;
}
