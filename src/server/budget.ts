import { setting } from "../core/errors.ts";
import type { Link } from "../link/link.ts";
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
  readonly congestion = new Congestion();
  /** One tick's share of the present rate. */
  shareBytes = 0;
  private balance = 0;
  /** Bytes that the link has sent and that have not been paid for. */
  private owed = 0;
  private bytesSent = 0;
  private readonly tickRate: number;

  constructor(tickRate: number) {
    this.tickRate = tickRate;
  }

  /** Starts a tick, and returns what its state may take. */
  open(link: Link, limitBytesPerSecond: number, nowMs: number): number {
    const rate = this.congestion.update(link, limitBytesPerSecond, nowMs);
    this.shareBytes = rate / this.tickRate;
    this.owed = Math.max(-rate, Math.min(rate, this.owed + link.bytesSent - this.bytesSent));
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

  /** How much of what waits on the bulk lane may go in this tick. */
  grantBulk(waitingBytes: number): number {
    const granted = Math.floor(
      Math.min(
        waitingBytes,
        Math.max(
          this.balance - Math.max(0, this.owed),
          this.owed > this.shareBytes ? 0 : LEAST_FOR_BULK * this.shareBytes,
        ),
      ),
    );
    this.spend(granted);
    return granted;
  }
}
