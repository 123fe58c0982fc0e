import type { NoticeKind } from "../../protocol/state.ts";

/** A slot's entering or leaving, until the client is known to have heard of it. */
export class Transition {
  readonly slot: number;
  readonly kind: NoticeKind;
  readonly rank: number;
  /** False once it is confirmed or replaced. Lists drop it when they next meet it, and its acks are ignored. */
  isCurrent = true;
  /** Whether the client may have an entity in this slot. */
  isAnnounced = false;
  /** Whether the client is known to have this very entity, which is only being sent again. */
  isResend = false;
  /** Whether it must be sent. */
  isDue = true;
  /** Too large for a packet or a tick, so it takes the bulk lane. */
  isLarge = false;
  sentAt = -1;
  /** For an enter: teleports after this tick are news to the client. */
  knownUntil = 0;
  /** For an enter: the client may still have the entity from before it left, and must not slide from there. */
  isReturn = false;
  /** Nothing is said of the slot until the bulk lane has delivered this much, or the two could arrive out of order. */
  blockedUntil = 0;
  /** For a follower's leave, which nothing may replace: its leader, and the slot's next enter. */
  leader = -1;
  next: Transition | undefined = undefined;

  constructor(slot: number, kind: NoticeKind, rank: number) {
    this.slot = slot;
    this.kind = kind;
    this.rank = rank;
  }

  markSent(tick: number): void {
    this.isAnnounced = true;
    this.isDue = false;
    this.sentAt = tick;
  }
}
