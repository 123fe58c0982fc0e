import { HISTORY_TICKS } from "../core/history.ts";
import type { Axis } from "../schema/axis.ts";
import { normaliseParts, parts } from "../schema/blend.ts";

/** What was shown of one field while its next state was late, and how far off that turned out to be. Values are in `parts`. */
export class Guess {
  /** True from a guess until it is known how wrong that was. */
  isOpen = false;
  /** The moment that was guessed last, and the tick of the state that it was guessed from. */
  tick = 0;
  sampledAt = 0;
  readonly #shown: number[];
  readonly #errors: number[];
  #blendFromTick = -Infinity;
  readonly #axes: readonly Axis[];

  constructor(axes: readonly Axis[]) {
    this.#axes = axes;
    this.#shown = axes.map(() => 0.5);
    this.#errors = axes.map(() => 0.5);
  }

  open(tick: number, sampledAt: number): void {
    this.isOpen = true;
    this.tick = tick;
    this.sampledAt = sampledAt;
    for (let i = 0; i < this.#axes.length; i++) this.#shown[i] = parts[i];
  }

  /** Takes what should have been shown at `tick`, or else `snaps`. */
  close(sampledAt: number, snaps: boolean): void {
    const axes = this.#axes;
    this.isOpen = false;
    // After a gap longer than the history the truth stands still until the new state, and blending would run backwards.
    const wasLong = sampledAt - this.sampledAt >= HISTORY_TICKS;
    this.#blendFromTick = snaps ? -Infinity : wasLong ? Math.max(this.tick, sampledAt) : this.tick;
    let dot = 0;
    for (let i = 0; i < axes.length; i++) dot += parts[i] * this.#shown[i];
    // q and -q are the same rotation.
    const sign = axes.length === 4 && dot < 0 ? -1 : 1;
    for (let i = 0; i < axes.length; i++) this.#errors[i] = axes[i].shortest(sign * this.#shown[i] - parts[i]);
  }

  /** Adds what is left of the error. */
  blend(tick: number, blendTicks: number): void {
    const axes = this.#axes;
    const left = Math.min(1, 1 - (tick - this.#blendFromTick) / blendTicks);
    if (left <= 0) return;
    for (let i = 0; i < axes.length; i++) parts[i] = axes[i].fit(parts[i] + left * this.#errors[i]);
    if (axes.length === 4) normaliseParts();
  }
}
