/** A smoothed round-trip time and its variation, with the gains of RFC 6298. */
export class RoundTrip {
  /** 0 until the first sample. */
  smoothedMs = 0;
  latestMs = 0;
  /** The quickest sample since whoever watches for congestion last reset this. */
  quickestMs = Infinity;
  #variationMs = 0;
  #sampled = false;

  add(sampleMs: number): void {
    this.latestMs = sampleMs;
    if (sampleMs < this.quickestMs) this.quickestMs = sampleMs;
    if (this.#sampled) {
      this.#variationMs += (Math.abs(this.smoothedMs - sampleMs) - this.#variationMs) / 4;
      this.smoothedMs += (sampleMs - this.smoothedMs) / 8;
    } else {
      this.#sampled = true;
      this.smoothedMs = sampleMs;
      this.#variationMs = sampleMs / 2;
    }
  }

  /** How long an answer can take before it is probably lost. */
  get patienceMs(): number {
    return this.#sampled ? this.smoothedMs + 4 * this.#variationMs : Infinity;
  }
}
