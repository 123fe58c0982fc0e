import type { BitWriter } from "../../core/bit-stream.ts";
import { LANE_WINDOW_BYTES, type LaneSender } from "../../link/reliable-lane.ts";
import { beginMessage, LARGE_ENTITY } from "../../protocol/messages.ts";
import { ENTER, writeNotice } from "../../protocol/state.ts";
import { teleportMark } from "../../store/changes.ts";
import { PAGE_ROWS } from "../../store/page.ts";
import type { Store } from "../../store/store.ts";
import { leaderOf, pushDependants } from "../visibility/relevancy.ts";
import type { Followers } from "./followers.ts";
import type { StatePackets } from "./state-packets.ts";
import type { Transition } from "./transition.ts";
import type { Viewer } from "./viewer.ts";

const bundle: Transition[] = [];
const toBundle: number[] = [];

/** Writes one client's enters and leaves, each in the same packet as those that must arrive with it. */
export class NoticeWriter {
  private readonly store: Store;
  private readonly viewer: Viewer;
  private readonly bulk: LaneSender;
  private readonly transitions: ReadonlyMap<number, Transition>;
  private readonly followers: Followers;

  constructor(
    store: Store,
    viewer: Viewer,
    bulk: LaneSender,
    transitions: ReadonlyMap<number, Transition>,
    followers: Followers,
  ) {
    this.store = store;
    this.viewer = viewer;
    this.bulk = bulk;
    this.transitions = transitions;
    this.followers = followers;
  }

  isBlocked({ blockedUntil }: Transition): boolean {
    return blockedUntil > 0 && this.bulk.deliveredBytes < blockedUntil;
  }

  /** An enter removes the slot's last entity, whose followers must have gone by then. */
  awaitsLeaves({ slot, isResend }: Transition): boolean {
    return !isResend && this.followers.leavesBefore(slot).length > 0;
  }

  /** Returns false if it is too large for a packet, and must go in bulk. */
  send(transition: Transition, packets: StatePackets): boolean {
    const { writer, largestBits } = packets;
    const start = writer.length;
    writer.writeFlag(true);
    this.writeNotice(writer, transition);
    if (writer.length - start > largestBits) {
      writer.rewind(start);
      return false;
    }
    bundle.push(transition);
    if (transition.kind === ENTER) {
      this.writeFollowers(writer, transition.slot, start + largestBits);
    } else if (!this.writeLeavesBefore(writer, transition, start + largestBits)) {
      bundle.length = 0;
      writer.rewind(start);
      return true;
    }
    if (packets.isOverfull) {
      bundle.length = 0;
      packets.retreat(start);
      return this.send(transition, packets);
    }
    for (let sent = bundle.pop(); sent !== undefined; sent = bundle.pop()) {
      packets.sent.notices.push(sent);
      sent.markSent(packets.sent.tick);
    }
    return true;
  }

  /** Adds to the bundle the leaves that may not arrive after this one, and returns whether all could go below bit `limit`. */
  private writeLeavesBefore(writer: BitWriter, leave: Transition, limit: number): boolean {
    const earlier = this.followers.leavesBefore(leave.slot);
    for (let i = 0; i < earlier.length; i++) {
      if (earlier[i] === leave) continue;
      writer.writeFlag(true);
      this.writeNotice(writer, earlier[i]);
      if (writer.length > limit || this.isBlocked(earlier[i])) return false;
      bundle.push(earlier[i]);
    }
    return true;
  }

  /** Adds to the bundle the enters that depend on a slot, as far as they fit below bit `limit`. */
  private writeFollowers(writer: BitWriter, firstSlot: number, limit: number): void {
    this.pushFollowers(firstSlot);
    for (let slot = toBundle.pop(); slot !== undefined; slot = toBundle.pop()) {
      const follower = this.transitions.get(slot);
      if (follower?.kind !== ENTER || follower.isLarge || this.isBlocked(follower) || this.awaitsLeaves(follower))
        continue;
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
    for (const other of dependants ?? []) if (leaderOf(pages[other >>> 5], other & 31) === slot) toBundle.push(other);
    for (let part = 1; part < page.parts.length; part++) toBundle.push(slot + part * PAGE_ROWS);
  }

  sendInBulk(transition: Transition, tick: number): void {
    if (this.bulk.unsentBytes >= LANE_WINDOW_BYTES) return;
    const writer = beginMessage(LARGE_ENTITY);
    writer.write(tick & 0xffff, 16);
    this.writeNotice(writer, transition);
    transition.blockedUntil = this.bulk.push(writer.view());
    transition.markSent(tick);
  }

  private writeNotice(writer: BitWriter, { slot, kind, knownUntil, isReturn }: Transition): void {
    writeNotice(writer, slot, kind, kind === ENTER ? this.store.tagAt?.(slot) : 0);
    if (kind !== ENTER) return;
    const teleportedAt = this.store.pages[slot >>> 5].teleportedAt(slot & 31);
    const mustSnap = isReturn || teleportedAt > knownUntil;
    this.viewer.writeWhole(writer, slot, mustSnap ? teleportMark(Math.max(teleportedAt, knownUntil)) : 0);
  }
}
