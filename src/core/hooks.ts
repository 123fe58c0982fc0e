import { DEFAULT_LOGGER, type Logger } from "./logger.ts";

/** Undoes a registration. */
export type Unsubscribe = () => void;

/** Told of an error that a game's handler threw, and of which handler it was. */
export type ErrorHandler = (error: unknown, source: string) => void;

/** Calls a game's handler. What it throws, or its promise rejects with, is reported and goes no further. */
export function guarded<Args extends unknown[]>(
  report: ErrorHandler,
  source: string,
  handler: (...args: Args) => unknown,
  ...args: Args
): void {
  try {
    const result = handler(...args);
    if (result instanceof Promise) result.catch((error: unknown) => report(error, source));
  } catch (error) {
    report(error, source);
  }
}

/** A list of a game's handlers for one occasion. */
export class Hooks<Args extends unknown[]> {
  // Replaced, never edited, so that a handler may subscribe or unsubscribe during a call.
  #entries: readonly { handler: (...args: Args) => unknown; active: boolean }[] = [];
  readonly #source: string;
  readonly #report: ErrorHandler;

  constructor(source: string, report: ErrorHandler) {
    this.#source = source;
    this.#report = report;
  }

  get isEmpty(): boolean {
    return this.#entries.length === 0;
  }

  add(handler: (...args: Args) => unknown): Unsubscribe {
    const entry = { handler, active: true };
    this.#entries = [...this.#entries, entry];
    return () => {
      entry.active = false;
      this.#entries = this.#entries.filter((other) => other !== entry);
    };
  }

  call(...args: Args): void {
    for (const entry of this.#entries) if (entry.active) guarded(this.#report, this.#source, entry.handler, ...args);
  }
}

/** Hands errors to the game's `onError` handlers, or to the logger while there are none. */
export class ErrorReports {
  logger: Logger = DEFAULT_LOGGER;
  count = 0;
  readonly #log: ErrorHandler = (err, source) => this.logger.error({ err, source }, `error in ${source}`);
  readonly handlers = new Hooks<Parameters<ErrorHandler>>("onError", this.#log);

  readonly report: ErrorHandler = (error, source) => {
    this.count++;
    if (this.handlers.isEmpty) this.#log(error, source);
    else this.handlers.call(error, source);
  };
}
