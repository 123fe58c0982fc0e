import { retain } from "../core/arrays.ts";
import type { BitWriter } from "../core/bit-stream.ts";
import { LANE_WINDOW_BYTES, type LaneSender } from "../link/reliable-lane.ts";
import { beginMessage, LARGE_ENTITY } from "../protocol/messages.ts";
import { ENTER, type NoticeKind, writeNotice } from "../protocol/state.ts";
import { PAGE_ROWS } from "../store/page.ts";
import type { Store } from "../store/store.ts";
import type { Budget } from "./budget.ts";
import { leaderOf, pushDependants } from "./relevancy.ts";
import type { StatePackets } from "./state-packets.ts";
import { Transition } from "./transition.ts";
import type { Viewer } from "./viewer.ts";

/** The rank of what a client cannot start without. Other entities rank by their squared distance. */
export const ESSENTIAL = -1;
const USUAL_NOTICE_BITS = 128;

const isCurrent = (transition: Transition): boolean => transition.isCurrent;
// Ties go by slot. The order in which things were found would tell a client about entities that it may not see.
const nearestLast = (a: Transition, b: Transition): number => b.rank - a.rank || b.slot - a.slot;
const leavesFirst = (a: Transition, b: Transition): number =>
  Math.sign(b.kind) - Math.sign(a.kind) || -nearestLast(a, b);
const bundle: Transition[] = [];
const followers: number[] = [];

/** Tells one client which entities enter and leave its view. Leaves go at once; enters are paced, nearest first. */
export class Presence {
  private readonly transitions = new Map<number, Transition>();
  /** Enters that have not had their turn. */
  private readonly waiting: Transition[] = [];
  /** All the others. */
  private readonly active: Transition[] = [];
  private isWaitingSorted = true;
  private isActiveSorted = true;
  private usesBulk = false;
  private readonly store: Store;
  private readonly viewer: Viewer;
  private readonly bulk: LaneSender;

  constructor(store: Store, viewer: Viewer, bulk: LaneSender) {
    this.store = store;
    this.viewer = viewer;
    this.bulk = bulk;
  }

  get isIdle(): boolean {
    return this.transitions.size === 0;
  }

  /** Whether the client is not yet known to have the slot right. */
  isUnsettled(slot: number): boolean {
    return this.transitions.has(slot);
  }

  transitionOf(slot: number): Transition | undefined {
    return this.transitions.get(slot);
  }

  essentialSlots(): number[] {
    return [...this.transitions.values()].filter(({ rank }) => rank === ESSENTIAL).map(({ slot }) => slot);
  }

  /** Roughly what `write` will take. */
  expectedBits(enterBits: number): number {
    return Math.min(enterBits, (this.viewer.isPaused ? this.active.length : this.transitions.size) * USUAL_NOTICE_BITS);
  }

  enter(slot: number, rank: number): void {
    this.replace(new Transition(slot, ENTER, rank), false);
  }

  /** Sends the whole of an entity that is already in view. */
  resend(slot: number, rank: number): void {
    this.replace(new Transition(slot, ENTER, rank), true);
  }

  leave(slot: number, kind: NoticeKind, rank: number): void {
    this.replace(new Transition(slot, kind, rank), true);
  }

  /** Writes every leave, and enters until the tick has taken `enterBits`. */
  write(packets: StatePackets, enterBits: number): void {
    if (this.transitions.size === 0) return;
    const { active, waiting } = this;
    if (!this.isActiveSorted && active.length > 1) active.sort(leavesFirst);
    if (!this.isWaitingSorted && waiting.length > 1) waiting.sort(nearestLast);
    this.isActiveSorted = true;
    this.isWaitingSorted = true;
    // Headers are not held against it, so that even the smallest budget lets something in.
    const limit = enterBits > 0 ? packets.spentBits + enterBits : 0;
    let kept = 0;
    for (let i = 0; i < active.length; i++) {
      const transition = active[i];
      if (transition.isCurrent) this.pursue(transition, packets, limit);
      if (transition.isCurrent) active[kept++] = transition;
    }
    while (active.length > kept) active.pop();

    while (waiting.length > 0 && packets.canContinue && packets.spentBits < limit) {
      const transition = waiting[waiting.length - 1];
      if (transition.isCurrent && this.viewer.isPaused && transition.rank !== ESSENTIAL) return;
      waiting.pop();
      if (!transition.isCurrent) continue;
      active.push(transition);
      this.pursue(transition, packets, limit);
    }
  }

  /** Lets the bulk lane have what the tick has left over. */
  paceBulk(budget: Budget): void {
    if (!this.usesBulk) return;
    this.usesBulk = this.bulk.unsentBytes > 0;
    this.bulk.quotaBytes = budget.grantBulk(this.bulk.unsentBytes);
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
      if (wasInView) this.viewer.holdings.drop(next.slot);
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
      this.isActiveSorted = false;
    } else {
      this.waiting.push(next);
      this.isWaitingSorted = false;
    }
  }

  private pursue(transition: Transition, packets: StatePackets, limit: number): void {
    const { slot, kind, isLarge, isDue, sentAt } = transition;
    if (transition.blockedUntil > 0 && this.bulk.deliveredBytes < transition.blockedUntil) return;
    if (isLarge && !isDue) {
      this.confirm(transition, sentAt);
    } else if (kind !== ENTER) {
      if (isDue && packets.canContinue) this.sendNotice(transition, packets);
    } else if (isDue || this.store.pages[slot >>> 5].changedAt[slot & 31] > sentAt) {
      // An entity that keeps moving is sent whole again until one copy is confirmed, so that it does not freeze meanwhile.
      if (this.awaitsLeader(transition)) return;
      if (isLarge) this.sendInBulk(transition, packets.sent.tick);
      else if (packets.canContinue && packets.spentBits < limit) this.sendNotice(transition, packets);
    }
  }

  /** What depends on another slot enters in the same packet as that does, or once that is known to have. */
  private awaitsLeader({ slot, rank }: Transition): boolean {
    const leader = leaderOf(this.store.pages[slot >>> 5], slot & 31);
    const entering = leader < 0 ? undefined : this.transitions.get(leader);
    return entering?.kind === ENTER && (rank !== ESSENTIAL || entering.rank === ESSENTIAL);
  }

  private sendNotice(transition: Transition, packets: StatePackets): void {
    const { writer, largestBits } = packets;
    const start = writer.length;
    writer.writeFlag(true);
    this.writeNotice(writer, transition);
    if (writer.length - start > largestBits) {
      writer.rewind(start);
      // A new transition, so that the ack of an earlier, smaller copy cannot confirm it.
      const large = new Transition(transition.slot, ENTER, transition.rank);
      large.isLarge = true;
      this.replace(large, true);
      return;
    }
    bundle.push(transition);
    if (transition.kind === ENTER) this.writeFollowers(writer, transition.slot, start + largestBits);
    if (packets.isOverfull) {
      bundle.length = 0;
      packets.retreat(start);
      this.sendNotice(transition, packets);
      return;
    }
    for (let sent = bundle.pop(); sent !== undefined; sent = bundle.pop()) {
      packets.sent.notices.push(sent);
      sent.markSent(packets.sent.tick);
    }
  }

  /** Adds to the bundle the enters that depend on a slot, as far as they fit below bit `limit`. */
  private writeFollowers(writer: BitWriter, firstSlot: number, limit: number): void {
    this.pushFollowers(firstSlot);
    for (let slot = followers.pop(); slot !== undefined; slot = followers.pop()) {
      const follower = this.transitions.get(slot);
      if (follower?.kind !== ENTER || follower.isLarge || this.bulk.deliveredBytes < follower.blockedUntil) continue;
      const start = writer.length;
      writer.writeFlag(true);
      this.writeNotice(writer, follower);
      if (writer.length > limit) {
        writer.rewind(start);
      } else {
        bundle.push(follower);
        this.pushFollowers(slot);
      }
    }
  }

  private pushFollowers(slot: number): void {
    const { pages } = this.store;
    const page = pages[slot >>> 5];
    if (page.main !== page) return;
    const dependants: number[] | undefined = page.leading & (1 << slot) ? [] : undefined;
    if (dependants) pushDependants(page, slot & 31, dependants);
    for (const other of dependants ?? []) if (leaderOf(pages[other >>> 5], other & 31) === slot) followers.push(other);
    for (let part = 1; part < page.parts.length; part++) followers.push(slot + part * PAGE_ROWS);
  }

  private sendInBulk(transition: Transition, tick: number): void {
    if (this.bulk.queuedBytes >= LANE_WINDOW_BYTES) return;
    const writer = beginMessage(LARGE_ENTITY);
    writer.write(tick & 0xffff, 16);
    this.writeNotice(writer, transition);
    transition.blockedUntil = this.bulk.push(writer.view());
    transition.markSent(tick);
    this.bulk.quotaBytes = 0;
    this.usesBulk = true;
  }

  private writeNotice(writer: BitWriter, { slot, kind }: Transition): void {
    writeNotice(writer, slot, kind);
    if (kind === ENTER) this.viewer.writeWhole(writer, slot);
  }

  private confirm(transition: Transition, tick: number): void {
    transition.isCurrent = false;
    this.transitions.delete(transition.slot);
    if (transition.kind !== ENTER) return;
    this.viewer.holdings.adopt(transition.slot, tick);
    this.viewer.sendLog.add(transition.slot, transition.sentAt);
  }
}
