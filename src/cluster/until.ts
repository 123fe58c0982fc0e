import { setTimeout as delay } from "node:timers/promises";

const CHECK_MS = 20;

/** Whether `isMet` came true in time. */
export async function until(isMet: () => boolean, longestMs: number): Promise<boolean> {
  const endMs = performance.now() + longestMs;
  while (!isMet() && performance.now() < endMs) await delay(CHECK_MS);
  return isMet();
}
