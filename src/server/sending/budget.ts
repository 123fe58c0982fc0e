import { setting } from "../../core/errors.ts";
import type { Link } from "../../link/link.ts";
import { Congestion } from "./congestion.ts";

/** How much of one tick's share may be carried into the next. More would let a second exceed its budget. */
const MOST_SAVED = 0.25;
/** Events, acks and repeats cannot wait, and are paid for afterwards; but state keeps at least the rest of each tick. */
const MOST_FOR_OTHERS = 0.5;
/** A tick that state has filled still gives this share to what is on the bulk lane. */
const LEAST_FOR_BULK = 0.25;

export function checkedBudget(bytesPerSecond: number | undefined): number {
  return setting("budgetBytesPerSecond", bytesPerSecond, 256_000, 1000, 1e9);
}

/** How many bytes one client may be sent in each tick. */
export class Budget {
  readonly congestion: Congestion;
  /** One tick's share of the present rate. */
  shareBytes = 0;
  private balance = 0;
  /** Bytes that the link has sent and that have not been paid for. */
  private owed = 0;
  private bytesSent = 0;
  /** What the last tick granted to the bulk lane, and what it sent besides: state, events, headers and repeats. */
  private bulkBytes = 0;
  private otherBytes = 0;
  private readonly tickRate: number;

  constructor(tickRate: number) {
    this.tickRate = tickRate;
    this.congestion = new Congestion(tickRate);
  }

  /** Starts a tick, and returns what its state may take. */
  open(link: Link, limitBytesPerSecond: number, nowMs: number): number {
    const rate = this.congestion.update(link, limitBytesPerSecond, nowMs);
    this.shareBytes = rate / this.tickRate;
    this.owed = Math.max(-rate, Math.min(rate, this.owed + link.bytesSent - this.bytesSent));
    this.otherBytes = Math.max(0, link.bytesSent - this.bytesSent - this.bulkBytes);
    this.bulkBytes = 0;
    this.bytesSent = link.bytesSent;
    const paid = Math.max(0, Math.min(this.owed, MOST_FOR_OTHERS * this.shareBytes));
    this.owed -= paid;
    this.balance = Math.min(this.balance, MOST_SAVED * this.shareBytes) + this.shareBytes - paid;
    return this.balance;
  }

  /** Pays at once for bytes that the link has sent, or is about to. */
  spend(bytes: number): void {
    this.balance -= bytes;
    this.owed -= bytes;
  }

  /** How much may go on the bulk lane in this tick: what is left of both the budget and the link. */
  roomForBulk(): number {
    const { owed, shareBytes } = this;
    const ofBudget = Math.max(this.balance - Math.max(0, owed), owed > shareBytes ? 0 : LEAST_FOR_BULK * shareBytes);
    return Math.floor(Math.min(ofBudget, this.linkRoomBytes));
  }

  /** Pays for bytes of the bulk lane, and returns them. */
  grantBulk(bytes: number): number {
    const { bulkPace } = this.congestion;
    bulkPace.wasUsed = true;
    bulkPace.wasLimiting ||= bytes >= Math.floor(this.linkRoomBytes);
    this.spend(bytes);
    this.bulkBytes = bytes;
    return bytes;
  }

  /** One tick's share of the bulk pace, less what else was sent in the last tick. */
  private get linkRoomBytes(): number {
    const share = this.congestion.bulkPace.bytesPerSecond / this.tickRate;
    return Math.max(share - this.otherBytes, LEAST_FOR_BULK * share);
  }
}
