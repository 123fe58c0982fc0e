import { extname } from "node:path";
import { Worker } from "node:worker_threads";
import { SaveError, type SaveErrorCode } from "../errors.ts";
import type { Ledger } from "./ledger.ts";

export interface Address {
  readonly kind: "sqlite" | "postgres";
  /** An absolute path, or a URL. */
  readonly location: string;
}

export interface Call {
  readonly method: keyof Ledger;
  readonly parameters: readonly unknown[];
}

export type Reply = { readonly result: unknown } | { readonly error: { code: SaveErrorCode; message: string } };

/** Calls a `Ledger` on a thread of its own. It keeps the process alive only while a call is open. */
export class Thread {
  private worker: Worker | undefined = undefined;
  /** Oldest first, which is the order of the replies. */
  private readonly open: ((reply: Reply) => void)[] = [];
  private readonly address: Address;

  constructor(address: Address) {
    this.address = address;
  }

  call<Method extends keyof Ledger>(
    method: Method,
    ...parameters: Parameters<Ledger[Method]>
  ): ReturnType<Ledger[Method]> {
    return new Promise((resolve, reject) => {
      const worker = this.worker ?? this.start();
      worker.postMessage({ method, parameters } satisfies Call);
      worker.ref();
      this.open.push((reply) =>
        "error" in reply ? reject(new SaveError(reply.error.code, reply.error.message)) : resolve(reply.result),
      );
    }) as never;
  }

  async end(): Promise<void> {
    await this.worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(new URL(`./worker${extname(import.meta.url)}`, import.meta.url), {
      workerData: this.address,
      // The process's own flags may not suit a thread, and Node warns of its own SQLite.
      execArgv: ["--no-warnings"],
    });
    let cause = "it was ended";
    worker.on("message", (reply: Reply) => {
      this.open.shift()?.(reply);
      if (this.open.length === 0) worker.unref();
    });
    worker.on("error", (error: Error) => {
      cause = error.message;
    });
    // The next call starts another.
    worker.on("exit", () => {
      this.worker = undefined;
      for (const settle of this.open.splice(0))
        settle({ error: { code: "unavailable", message: `the saving thread stopped: ${cause}` } });
    });
    this.worker = worker;
    return worker;
  }
}
