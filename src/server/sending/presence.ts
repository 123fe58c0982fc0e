import { retain } from "../../core/arrays.ts";
import type { LaneSender } from "../../link/reliable-lane.ts";
import { ENTER, type NoticeKind, OUT_OF_RANGE } from "../../protocol/state.ts";
import type { Store } from "../../store/store.ts";
import { leaderOf } from "../visibility/relevancy.ts";
import { Followers } from "./followers.ts";
import { NoticeWriter } from "./notice-writer.ts";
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

/** Follows which entities are entering and leaving one client's view, and says when. Leaves go at once; enters are paced, nearest first. */
export class Presence {
  private readonly transitions = new Map<number, Transition>();
  /** Enters that have not had their turn. */
  private readonly waiting: Transition[] = [];
  /** All the others. */
  private readonly active: Transition[] = [];
  private readonly followers = new Followers();
  private isWaitingSorted = true;
  private isActiveSorted = true;
  private readonly store: Store;
  private readonly viewer: Viewer;
  private readonly notices: NoticeWriter;

  constructor(store: Store, viewer: Viewer, bulk: LaneSender) {
    this.store = store;
    this.viewer = viewer;
    this.notices = new NoticeWriter(store, viewer, bulk, this.transitions, this.followers);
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

  /** Whether the client cannot start before it has heard of the slot. */
  isEssential(slot: number): boolean {
    return this.transitions.get(slot)?.rank === ESSENTIAL;
  }

  essentialSlots(): number[] {
    return [...this.transitions.keys()].filter((slot) => this.isEssential(slot));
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
    const leave = new Transition(slot, kind, rank);
    leave.leader = this.followers.leaderOf(slot);
    this.followers.setLeader(slot, -1);
    this.replace(leave, true);
  }

  /**
   * Says which entity the client has a slot through, or with -1 that it has it in its own right. If the client may have the
   * slot but not yet that leader, the slot leaves and enters again behind it, and this returns true.
   */
  follow(slot: number, leader: number, rank: number): boolean {
    const transition = this.transitions.get(slot);
    const mayBeThere = transition === undefined || (transition.kind === ENTER && transition.isAnnounced);
    const mustWait = mayBeThere && leader >= 0 && this.isArriving(leader);
    if (mustWait) {
      if (this.followers.leaderOf(slot) < 0) this.followers.setLeader(slot, leader);
      this.leave(slot, OUT_OF_RANGE, 0);
      this.enter(slot, rank);
    }
    this.followers.setLeader(slot, leader);
    return mustWait;
  }

  /** The entity that the client has a slot through, or -1. */
  leaderOf(slot: number): number {
    return this.followers.leaderOf(slot);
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
      next.isResend = wasInView && next.kind === ENTER;
      next.knownUntil = next.isResend ? this.viewer.holdings.heldTick(next.slot) : this.store.capturedTick;
      if (wasInView) this.viewer.holdings.drop(next.slot);
    } else if (previous.leader >= 0) {
      previous.next = next.kind === ENTER ? next : undefined;
      return;
    } else {
      previous.isCurrent = false;
      next.isAnnounced = previous.isAnnounced;
      next.isResend = previous.isResend && next.kind === ENTER;
      next.blockedUntil = previous.blockedUntil;
      next.knownUntil = previous.kind === ENTER ? previous.knownUntil : this.store.capturedTick;
      next.isReturn = previous.kind !== ENTER || previous.isReturn;
    }
    if (next.kind !== ENTER && !next.isAnnounced) {
      this.transitions.delete(next.slot);
      return;
    }
    this.transitions.set(next.slot, next);
    if (next.leader >= 0) this.followers.addLeave(next);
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
    if (this.notices.isBlocked(transition)) return;
    if (isLarge && !isDue) {
      this.confirm(transition, sentAt);
    } else if (kind !== ENTER) {
      if (isDue && packets.canContinue) this.sendNotice(transition, packets);
    } else if (isDue || this.store.pages[slot >>> 5].changedAt[slot & 31] > sentAt) {
      // An entity that keeps moving is sent whole again until one copy is confirmed, so that it does not freeze meanwhile.
      if (this.awaitsLeader(slot) || this.notices.awaitsLeaves(transition)) return;
      if (isLarge) this.notices.sendInBulk(transition, packets.sent.tick);
      else if (packets.canContinue && packets.spentBits < limit) this.sendNotice(transition, packets);
    }
  }

  /** Whether a slot is in view, but the client is not known to have its entity. */
  private isArriving(slot: number): boolean {
    return this.transitions.get(slot)?.isResend === false;
  }

  /** A follower, or a part, enters in the same packet as what it depends on, or once that is known to have. */
  private awaitsLeader(slot: number): boolean {
    const page = this.store.pages[slot >>> 5];
    const leader = page.main === page ? this.followers.leaderOf(slot) : leaderOf(page, slot & 31);
    return leader >= 0 && this.isArriving(leader);
  }

  private sendNotice(transition: Transition, packets: StatePackets): void {
    if (this.notices.send(transition, packets)) return;
    // A new transition, so that the ack of an earlier, smaller copy cannot confirm it.
    const large = new Transition(transition.slot, ENTER, transition.rank);
    large.isLarge = true;
    this.replace(large, true);
  }

  private confirm(transition: Transition, tick: number): void {
    transition.isCurrent = false;
    this.transitions.delete(transition.slot);
    if (transition.leader >= 0) this.followers.deleteLeave(transition);
    if (transition.next !== undefined) this.replace(transition.next, false);
    if (transition.kind !== ENTER) return;
    this.viewer.holdings.adopt(transition.slot, tick);
    this.viewer.sendLog.add(transition.slot, transition.sentAt);
  }
}
