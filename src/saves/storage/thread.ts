import { extname } from "node:path";
import { type MessagePort, parentPort, Worker, workerData } from "node:worker_threads";
import { messageOf, SaveError, type SaveErrorCode } from "../errors.ts";

export interface Address {
  readonly kind: "sqlite" | "postgres";
  /** An absolute path, or a URL. */
  readonly location: string;
}

interface Call {
  readonly method: PropertyKey;
  readonly parameters: readonly unknown[];
}

type Methods<Target> = { [Name in keyof Target]: (...parameters: never[]) => Promise<unknown> };
type Reply = { readonly result: unknown } | { readonly error: { code: SaveErrorCode; message: string } };

/** Calls an object's methods on a thread of its own. It keeps the process alive only while a call is open. */
export class Thread<Target extends Methods<Target>> {
  private worker: Worker | undefined = undefined;
  /** Oldest first, which is the order of the replies. */
  private readonly open: ((reply: Reply) => void)[] = [];
  private readonly script: URL;
  private readonly given: unknown;

  /** `beside` is the URL of a module in the same folder as the `worker` that calls `answerCalls`, which gets `given`. */
  constructor(beside: string, given: unknown) {
    this.script = new URL(`./worker${extname(beside)}`, beside);
    this.given = given;
  }

  call<Method extends keyof Target>(
    method: Method,
    ...parameters: Parameters<Target[Method]>
  ): ReturnType<Target[Method]> {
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
    const worker = new Worker(this.script, {
      workerData: this.given,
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

/** The thread's own side. It takes calls in order, one at a time. */
export function answerCalls<Given>(open: (given: Given) => Promise<object>): void {
  const port = parentPort as MessagePort;
  let target: object | undefined;
  let queue = Promise.resolve();

  async function answer({ method, parameters }: Call): Promise<Reply> {
    try {
      target ??= await open(workerData);
      return { result: await Reflect.apply(Reflect.get(target, method), target, parameters) };
    } catch (error) {
      return { error: { code: error instanceof SaveError ? error.code : "unavailable", message: messageOf(error) } };
    }
  }

  port.on("message", (call: Call) => {
    queue = queue.then(async () => port.postMessage(await answer(call)));
  });
}
