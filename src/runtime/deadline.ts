import { setting } from "../core/errors.ts";
import { CloseReason } from "../link/goodbye.ts";

export interface DeadlineOptions {
  /** How long to wait for the server before giving up with `"timeout"` (default 20). */
  readonly connectSeconds?: number;
}

export function setDeadline(
  options: DeadlineOptions,
  giveUp: (reason: CloseReason) => void,
): ReturnType<typeof setTimeout> {
  const seconds = setting("connectSeconds", options.connectSeconds, 20, 0.01, 600);
  return setTimeout(
    () => giveUp(new CloseReason("timeout", `Connecting to the server took over ${seconds} s`)),
    1000 * seconds,
  );
}

/** Waits for what `begin` starts. If that is late, `giveUp` is called, and must make it settle. */
export async function beforeDeadline<Result>(
  begin: () => Promise<Result>,
  options: DeadlineOptions,
  giveUp: (reason: CloseReason) => void,
): Promise<Result> {
  const timer = setDeadline(options, giveUp);
  try {
    return await begin();
  } finally {
    clearTimeout(timer);
  }
}
