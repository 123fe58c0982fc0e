import { type ErrorHandler, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Keeper } from "./keeper.ts";

/** A server's close hooks, and the wait for what they begin, such as the last save. */
export class Closing {
  readonly finished: Promise<boolean>;
  /** Whether the last save succeeded. It does not wait for the game's hooks, so they can wait for it. */
  readonly saved: Promise<boolean>;
  /** Lets a platform mark the code that the hooks run. */
  around = (callHooks: () => void): void => callHooks();
  private resolveSaved!: (hasSucceeded: Promise<boolean>) => void;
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
    this.saved = new Promise((resolve) => {
      this.resolveSaved = resolve;
    });
  }

  add(handler: () => unknown): Unsubscribe {
    return this.hooks.add(() => {
      const result = handler();
      this.work.push(result);
      return result;
    });
  }

  run(keeper: Keeper | undefined): void {
    let lastSave: Promise<void> | undefined;
    this.add(() => {
      lastSave = keeper?.close();
      return lastSave;
    });
    this.around(() => this.hooks.call());
    this.resolveSaved(Promise.allSettled([lastSave]).then(([{ status }]) => status === "fulfilled"));
    void Promise.allSettled(this.work).then(() => this.resolve(!this.hasFailed));
  }
}
