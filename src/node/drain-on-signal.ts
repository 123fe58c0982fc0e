import { setting } from "../core/errors.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import type { Logger } from "../core/logger.ts";
import { type DrainOptions, graceSecondsOf } from "./drain.ts";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;

/** A listener, or a process of a cluster. */
export interface Drainable {
  /** @internal */
  readonly logger: Logger;
  drain(options?: DrainOptions): Promise<boolean>;
}

export interface SignalOptions extends DrainOptions {
  /** From the signal until the process exits whatever is unfinished (default: `graceSeconds` and 25 more). */
  readonly deadlineSeconds?: number;
}

/**
 * Drains on SIGTERM, or without grace on Ctrl-C, and ends the process: with status 0, or 1 if an `onClose` handler
 * failed or the deadline passed. Returns a function that gives the signals back.
 */
export function drainOnSignal(listeners: Drainable | readonly Drainable[], options: SignalOptions = {}): Unsubscribe {
  const all = [listeners].flat();
  const graceSeconds = graceSecondsOf(options);
  const deadlineSeconds = setting("deadlineSeconds", options.deadlineSeconds, graceSeconds + 25, 0.1, 172_800);
  if (deadlineSeconds <= graceSeconds)
    throw new RangeError(`deadlineSeconds: ${deadlineSeconds} leaves no time to save after graceSeconds`);

  function giveUp(): void {
    all[0].logger.error({ deadlineSeconds }, "the deadline passed before draining had finished");
    process.exit(1);
  }

  // A repeat changes nothing: under npm, one Ctrl-C arrives twice, and must not cut the save short.
  async function drain(signal: NodeJS.Signals): Promise<void> {
    setTimeout(giveUp, 1000 * deadlineSeconds);
    const given = signal === "SIGINT" ? { ...options, graceSeconds: 0 } : options;
    const outcomes = await Promise.all(all.map((listener) => listener.drain(given)));
    process.exit(outcomes.includes(false) ? 1 : 0);
  }

  for (const signal of SIGNALS) process.on(signal, drain);
  return () => {
    for (const signal of SIGNALS) process.off(signal, drain);
  };
}
