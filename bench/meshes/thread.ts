// A browser's Worker, on a Node thread, so that the benchmark runs the real worker's code without a browser.

import { isMainThread, parentPort, Worker as Thread, type Transferable, workerData } from "node:worker_threads";

export class ThreadWorker {
  onmessage: ((event: { data: unknown }) => void) | undefined;
  /** How long the main thread has spent on the worker's answers. */
  static receivingMs = 0;
  private readonly thread: Thread;

  constructor(url: URL) {
    this.thread = new Thread(new URL(import.meta.url), { workerData: url.href.replace(/\.js$/, ".ts") });
    this.thread.on("message", (data) => {
      const startMs = performance.now();
      this.onmessage?.({ data });
      ThreadWorker.receivingMs += performance.now() - startMs;
    });
  }

  postMessage(message: unknown): void {
    this.thread.postMessage(message);
  }

  terminate(): void {
    this.thread.terminate();
  }
}

if (!isMainThread) {
  const self = {
    onmessage: (_event: { data: unknown }): void => {},
    postMessage: (message: unknown, { transfer }: { transfer: Transferable[] }) =>
      parentPort?.postMessage(message, transfer),
  };
  Object.assign(globalThis, { self });
  await import(workerData);
  parentPort?.on("message", (data) => self.onmessage({ data }));
}
