import { within } from "../../core/errors.ts";

/** Counts something that happens. It only goes up. */
export class Counter {
  private count = 0;

  get value(): number {
    return this.count;
  }

  add(amount = 1): void {
    this.count += within("A counter's amount", amount, 0, Number.MAX_SAFE_INTEGER);
  }
}

/** Collects how long something takes. */
export class Timing {
  /** @internal */
  count = 0;
  /** @internal */
  lastSeconds = 0;
  private readonly announce: (seconds: number) => void;

  /** @internal */
  constructor(announce: (seconds: number) => void) {
    this.announce = announce;
  }

  observe(seconds: number): void {
    this.lastSeconds = within("A timing's seconds", seconds, 0, Number.MAX_SAFE_INTEGER);
    this.count++;
    this.announce(seconds);
  }
}

interface Named {
  readonly name: string;
  readonly help: string;
}

export interface CounterMeasure extends Named {
  readonly kind: "counter";
  readonly label: string | undefined;
  /** By the label's value, which is empty if there is no label. */
  readonly counters: Map<string, Counter>;
}

export interface GaugeMeasure extends Named {
  readonly kind: "gauge";
  readonly readers: Set<() => number>;
}

export interface TimingMeasure extends Named {
  readonly kind: "timing";
  readonly timing: Timing;
}

export type Measure = CounterMeasure | GaugeMeasure | TimingMeasure;
