import { setTimeout as delay } from "node:timers/promises";
import { setting } from "../core/errors.ts";
import { Hooks } from "../core/hooks.ts";
import { shutdownReason } from "../link/goodbye.ts";
import { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";
import type { Admissions } from "./admissions.ts";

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
  private outcome: Promise<boolean> | undefined = undefined;
  private readonly admissions: Admissions;

  constructor(admissions: Admissions) {
    this.admissions = admissions;
    this.hooks = new Hooks("onDrain", admissions.target.errors.report);
  }

  get hasBegun(): boolean {
    return this.admissions.refusal !== undefined;
  }

  run(options: DrainOptions): Promise<boolean> {
    this.outcome ??= this.drain(graceSecondsOf(options), options);
    return this.outcome;
  }

  private async drain(graceSeconds: number, { message, restart = true }: DrainOptions): Promise<boolean> {
    const { target } = this.admissions;
    this.admissions.refusal = shutdownReason(message, { restart });
    target.logger.info({ clients: clientCountOf(target), graceSeconds }, "draining");
    this.hooks.call(graceSeconds);
    const endMs = performance.now() + 1000 * graceSeconds;
    while (performance.now() < endMs && clientCountOf(target) > 0) await delay(EMPTINESS_CHECK_MS);
    target.close(message, { restart });
    const hasSucceeded = await target.finished;
    if (hasSucceeded) target.logger.info({}, "drained");
    else target.logger.error({}, "drained, but an onClose handler failed");
    return hasSucceeded;
  }
}

function clientCountOf(target: Server | Rooms): number {
  if (!(target instanceof Rooms)) return target.clientCount;
  return target.all().reduce((sum, { server }) => sum + server.clientCount, 0);
}
