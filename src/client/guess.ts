import { HISTORY_TICKS } from "../core/history.ts";
import { AXIS_NAMES, normalised, type Parts, type SmoothField } from "../schema/smooth-fields.ts";

/** What was shown of one field while its next state was late, and how far off that turned out to be. */
export class Guess {
  /** True from a guess until it is known how wrong that was. */
  isOpen = false;
  /** The moment that was guessed last, and the tick of the state that it was guessed from. */
  tick = 0;
  sampledAt = 0;
  #shown: number[] = [];
  #errors: number[] = [];
  #blendFromTick = -Infinity;
  readonly #field: SmoothField;

  constructor(field: SmoothField) {
    this.#field = field;
  }

  open(value: unknown, tick: number, sampledAt: number): void {
    this.isOpen = true;
    this.tick = tick;
    this.sampledAt = sampledAt;
    this.#shown = this.#partsOf(value);
  }

  /** `truth` is what should have been shown at `tick`. Without it, the value snaps. */
  close(truth: unknown, sampledAt: number): void {
    this.isOpen = false;
    this.#blendFromTick = -Infinity;
    if (truth === undefined) return;
    // After a gap longer than the history the truth stands still until the new state, and blending would run backwards.
    this.#blendFromTick = sampledAt - this.sampledAt >= HISTORY_TICKS ? Math.max(this.tick, sampledAt) : this.tick;
    const parts = this.#partsOf(truth);
    // q and -q are the same rotation.
    const isOpposite = parts.length === 4 && parts.reduce((dot, part, i) => dot + part * this.#shown[i], 0) < 0;
    this.#errors = parts.map((part, i) => this.#field.axes[i].shortest((isOpposite ? -1 : 1) * this.#shown[i] - part));
  }

  /** Adds what is left of the error to `value`, in place if it has parts. */
  blend(value: unknown, tick: number, blendTicks: number): unknown {
    const left = Math.min(1, 1 - (tick - this.#blendFromTick) / blendTicks);
    if (left <= 0) return value;
    const parts = this.#partsOf(value).map((part, i) => this.#field.axes[i].fit(part + left * this.#errors[i]));
    if (parts.length === 1) return parts[0];
    if (parts.length === 4) return normalised(parts[0], parts[1], parts[2], parts[3], value as Parts);
    for (const [i, part] of parts.entries()) (value as Parts)[AXIS_NAMES[i]] = part;
    return value;
  }

  #partsOf(value: unknown): number[] {
    return typeof value === "number" ? [value] : this.#field.axes.map((_, i) => (value as Parts)[AXIS_NAMES[i]]);
  }
}
