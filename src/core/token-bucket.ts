/** An allowance that refills at a steady rate, up to a burst. It starts full and may be overdrawn. */
export class TokenBucket {
  #tokens = 0;
  #refilledAtMs = Number.NEGATIVE_INFINITY;
  readonly #perSecond: number;
  readonly #burst: number;

  constructor(perSecond: number, burst: number) {
    this.#perSecond = perSecond;
    this.#burst = burst;
  }

  available(nowMs: number): number {
    if (nowMs > this.#refilledAtMs) {
      this.#tokens = Math.min(this.#burst, this.#tokens + ((nowMs - this.#refilledAtMs) * this.#perSecond) / 1000);
      this.#refilledAtMs = nowMs;
    }
    return this.#tokens;
  }

  spend(amount: number): void {
    this.#tokens -= amount;
  }

  /** Spends `amount` if that much is there. The margin forgives rounding in refills that add up to exactly enough. */
  trySpend(amount: number, nowMs: number): boolean {
    if (this.available(nowMs) < amount - 1e-9) return false;
    this.spend(amount);
    return true;
  }
}
