import type { Socket as NetSocket } from "node:net";
import { TokenBucket } from "../core/token-bucket.ts";
import { isLocal, subscriberOf } from "./addresses.ts";

/** The most addresses whose rate is remembered. */
const MAX_REMEMBERED = 16_384;

/** Counts things by the address that they came from. Loopback is never limited, so that bots and tools work. */
export class AddressCounts {
  private readonly counts = new Map<string, number>();
  private readonly most: number;

  constructor(most: number) {
    this.most = most;
  }

  /** Returns a function that takes the one off again, or `undefined` if the address has all that it may. */
  add(address: string): (() => void) | undefined {
    const key = subscriberOf(address);
    const count = this.counts.get(key) ?? 0;
    if (count >= this.most && !isLocal(address)) return undefined;
    this.counts.set(key, count + 1);
    let isCounted = true;
    return () => {
      if (!isCounted) return;
      isCounted = false;
      const left = (this.counts.get(key) as number) - 1;
      if (left === 0) this.counts.delete(key);
      else this.counts.set(key, left);
    };
  }
}

/** How many sockets an address may have, and how fast it may open them. */
export class AddressLimits {
  private readonly sockets: AddressCounts;
  /** The longest unused comes first. */
  private readonly allowances = new Map<string, TokenBucket>();
  private readonly most: number;
  private readonly perSecond: number;

  constructor(most: number, perSecond: number) {
    this.sockets = new AddressCounts(most);
    this.most = most;
    this.perSecond = perSecond;
  }

  /** Counts a socket until it closes, or says why it may not connect. */
  refusalOf(address: string, stream: NetSocket, nowMs: number): string | undefined {
    if (isLocal(address)) return undefined;
    if (!this.allowanceOf(subscriberOf(address)).trySpend(1, nowMs)) return "This address is connecting too often";
    const release = this.sockets.add(address);
    if (release === undefined) return "This address has too many connections";
    stream.once("close", release);
    return undefined;
  }

  private allowanceOf(key: string): TokenBucket {
    const { allowances } = this;
    // The burst lets everyone behind one address come back at once.
    const allowance = allowances.get(key) ?? new TokenBucket(this.perSecond, this.most);
    allowances.delete(key);
    allowances.set(key, allowance);
    if (allowances.size > MAX_REMEMBERED) allowances.delete(allowances.keys().next().value as string);
    return allowance;
  }
}
