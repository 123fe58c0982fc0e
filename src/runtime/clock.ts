export interface Clock {
  readonly nowMs: number;
  /** Runs `action` at that time, or soon if it has passed, but never from inside this call. */
  at(atMs: number, action: () => void): void;
}

export const REAL_TIME: Clock = {
  get nowMs() {
    return performance.now();
  },
  at(atMs, action) {
    const waitMs = atMs - performance.now();
    // A hidden tab holds timers back, which must not delay what is already due.
    if (waitMs > 0) setTimeout(action, waitMs);
    else queueMicrotask(action);
  },
};
