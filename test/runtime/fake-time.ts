import { afterEach, beforeEach, vi } from "vitest";

export function useFakeTime(): void {
  beforeEach(() => void vi.useFakeTimers());
  afterEach(() => {
    vi.restoreAllMocks();
    vi.useRealTimers();
  });
}

/** Lets fake time pass until `promise` settles. */
export async function awaited<Result>(promise: Promise<Result>): Promise<Result> {
  let isSettled = false;
  const settle = (): void => {
    isSettled = true;
  };
  promise.then(settle, settle);
  for (let ms = 0; !isSettled; ms++) {
    if (ms > 60_000) throw new Error("The promise did not settle in a minute");
    await vi.advanceTimersByTimeAsync(1);
  }
  return promise;
}
