import { TokenBucket } from "../../core/token-bucket.ts";
import { CloseReason } from "../../link/goodbye.ts";
import type { Received } from "../../protocol/messages.ts";
import type { MessageType } from "../../schema/message-type.ts";

const MAX_WAITING_COMMANDS = 1024;
/** A client that resumes delivers at once all that it sent while it was away. */
const MAX_WAITING_AFTER_RESUMING = 16_384;
const MAX_WAITING_BYTES = 1024 * 1024;
/** Two seconds of input. */
const MAX_KEPT_FOR_ARRIVAL = 64;

interface Waiting extends Received {
  readonly bytes: number;
}

/**
 * One client's commands, from their arrival until a tick handles them. Past its `maxPerSecond`, a reliable command waits,
 * and holds up those after it so that their order is kept; an unreliable one is dropped.
 */
export class CommandQueue {
  /** How many reliable ones have been taken. */
  reliableCount = 0;
  private readonly waiting: Waiting[] = [];
  private waitingBytes = 0;
  private maxWaiting = MAX_WAITING_COMMANDS;
  /** How many more commands may be of a backlog. The higher limit lasts until those have been handled. */
  private backlog = 0;
  private readonly allowances = new Map<MessageType, TokenBucket>();

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  expectBacklog(): void {
    this.maxWaiting = this.backlog = MAX_WAITING_AFTER_RESUMING;
  }

  /** Throws a `CloseReason` if too much is waiting. */
  push({ type, stored }: Received, bytes: number, nowMs: number): void {
    if (this.backlog > 0) this.backlog--;
    else if (this.isEmpty) this.maxWaiting = MAX_WAITING_COMMANDS;
    const isFull = this.waiting.length >= this.maxWaiting || this.waitingBytes + bytes > MAX_WAITING_BYTES;
    if (!type.reliable && (isFull || !this.allowanceOf(type).trySpend(1, nowMs))) return;
    if (isFull) {
      const { name, maxPerSecond } = this.waiting[0].type;
      throw new CloseReason("limit", `Too many commands are waiting; ${name} is limited to ${maxPerSecond} a second`);
    }
    this.waiting.push({ type, stored, bytes });
    this.waitingBytes += bytes;
  }

  /** For a client that is crossing to this server, and has no other commands here. */
  keepForArrival({ type, stored }: Received): void {
    if (this.waiting.push({ type, stored, bytes: 0 }) > MAX_KEPT_FOR_ARRIVAL) this.waiting.shift();
  }

  /** The next command that may be handled now. */
  take(nowMs: number): Received | undefined {
    const next = this.waiting[0];
    if (next === undefined || (next.type.reliable && !this.allowanceOf(next.type).trySpend(1, nowMs))) return undefined;
    this.waitingBytes -= next.bytes;
    if (next.type.reliable) this.reliableCount++;
    return this.waiting.shift();
  }

  private allowanceOf(type: MessageType): TokenBucket {
    let allowance = this.allowances.get(type);
    if (allowance === undefined) {
      allowance = new TokenBucket(type.maxPerSecond, Math.max(1, type.maxPerSecond));
      this.allowances.set(type, allowance);
    }
    return allowance;
  }
}
