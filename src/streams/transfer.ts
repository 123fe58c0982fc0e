export type StreamOutcome = "done" | "cancelled" | "disconnected" | "failed";

/** One stream on its way, as either end sees it. */
export interface Transfer {
  /** The records, or bytes of a blob, that the receiver has handled. */
  readonly handled: number;
  /** How many there are in all, if the sender knows. */
  readonly total: number | undefined;
  /** From 0 to 1. Without a total it is 0 until the stream is done. */
  readonly progress: number;
  /** `undefined` until it has ended. */
  readonly outcome: StreamOutcome | undefined;
  /** Resolves when it ends, however it does. It never rejects. */
  readonly finished: Promise<StreamOutcome>;
  /** Stops it at both ends. Does nothing once it has ended. */
  cancel(): void;
}

export interface SendOptions {
  readonly signal?: AbortSignal;
  /** For progress, when the source is not an array or bytes. */
  readonly total?: number;
  /** Called when the receiver has handled more. */
  readonly onProgress?: (transfer: Transfer) => unknown;
}

/** What the two ends have in common. */
export abstract class StreamEnd implements Transfer {
  handled = 0;
  total: number | undefined = undefined;
  outcome: StreamOutcome | undefined = undefined;
  readonly finished: Promise<StreamOutcome>;
  private resolve!: (outcome: StreamOutcome) => void;

  constructor() {
    this.finished = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  get progress(): number {
    return this.outcome === "done" ? 1 : Math.min(1, this.handled / (this.total || Infinity));
  }

  cancel(): void {
    this.stop("cancelled");
  }

  /** Ends it early. This runs none of the game's code, so it is safe at any time. */
  abstract stop(outcome: StreamOutcome): void;

  protected settle(outcome: StreamOutcome): void {
    this.outcome = outcome;
    this.resolve(outcome);
  }
}
