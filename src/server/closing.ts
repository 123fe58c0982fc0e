import { type ErrorHandler, Hooks, type Unsubscribe } from "../core/hooks.ts";

let runningCount = 0;

/** Code that a close hook calls must not wait for `finished`, which may be waiting for it. */
export function isInCloseHook(): boolean {
  return runningCount > 0;
}

/** A server's close hooks, and the wait for what they begin, such as the last save. */
export class Closing {
  readonly finished: Promise<boolean>;
  private resolve!: (hasSucceeded: boolean) => void;
  private hasFailed = false;
  private readonly work: unknown[] = [];
  private readonly hooks: Hooks<[]>;

  constructor(report: ErrorHandler) {
    this.hooks = new Hooks("onClose", (error, source) => {
      this.hasFailed = true;
      report(error, source);
    });
    this.finished = new Promise((resolve) => {
      this.resolve = resolve;
    });
  }

  add(handler: () => unknown): Unsubscribe {
    return this.hooks.add(() => {
      const result = handler();
      this.work.push(result);
      return result;
    });
  }

  run(): void {
    runningCount++;
    this.hooks.call();
    runningCount--;
    void Promise.allSettled(this.work).then(() => this.resolve(!this.hasFailed));
  }
}
