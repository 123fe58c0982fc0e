import { setTimeout as delay } from "node:timers/promises";
import { setting } from "../core/errors.ts";
import { Hooks } from "../core/hooks.ts";
import { shutdownReason } from "../link/goodbye.ts";
import { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";
import type { Admissions } from "./admissions.ts";
import { followCloseHandlers, isInCloseHandler } from "./close-handlers.ts";

const EMPTINESS_CHECK_MS = 100;

export interface DrainOptions {
  /** How long those who are playing may go on. It ends early once all have left (default 0). */
  readonly graceSeconds?: number;
  /** What clients are told. */
  readonly message?: string;
  /** Tells clients `"restart"`, so that they keep trying to join again, and not `"shutdown"` (default true). */
  readonly restart?: boolean;
}

export function graceSecondsOf({ graceSeconds }: DrainOptions): number {
  return setting("graceSeconds", graceSeconds, 0, 0, 86_400);
}

/** @internal Takes a server or rooms out of service: refuses joins, waits out the grace, closes, and awaits close hooks. */
export class Drain {
  readonly hooks: Hooks<[graceSeconds: number]>;
  private closed: Promise<void> = Promise.resolve();
  private outcome: Promise<boolean> | undefined = undefined;
  private readonly admissions: Admissions;

  constructor(admissions: Admissions) {
    this.admissions = admissions;
    this.hooks = new Hooks("onDrain", admissions.target.errors.report);
    followCloseHandlers(admissions.target);
  }

  get hasBegun(): boolean {
    return this.admissions.refusal !== undefined;
  }

  /** The first call's options count. An `onClose` handler is given only the wait for the last save, not for itself. */
  async run(options: DrainOptions): Promise<boolean> {
    const { target } = this.admissions;
    if (!this.hasBegun) this.begin(graceSecondsOf(options), options);
    if (isInCloseHandler()) return this.closed.then(() => target.saved);
    this.outcome ??= this.finish();
    return this.outcome;
  }

  private begin(graceSeconds: number, { message, restart = true }: DrainOptions): void {
    const { target } = this.admissions;
    this.admissions.refusal = shutdownReason(message, { restart });
    target.logger.info({ clients: clientCountOf(target), graceSeconds }, "draining");
    this.closed = emptiness(target, graceSeconds).then(() => target.close(message, { restart }));
    this.hooks.call(graceSeconds);
  }

  private async finish(): Promise<boolean> {
    const { target } = this.admissions;
    await this.closed;
    const hasSucceeded = await target.finished;
    if (hasSucceeded) target.logger.info({}, "drained");
    else target.logger.error({}, "drained, but an onClose handler failed");
    return hasSucceeded;
  }
}

/** Resolves once every client has left, or after `seconds`. */
async function emptiness(target: Server | Rooms, seconds: number): Promise<void> {
  const endMs = performance.now() + 1000 * seconds;
  while (performance.now() < endMs && clientCountOf(target) > 0) await delay(EMPTINESS_CHECK_MS);
}

function clientCountOf(target: Server | Rooms): number {
  if (!(target instanceof Rooms)) return target.clientCount;
  return target.all().reduce((sum, { server }) => sum + server.clientCount, 0);
}
