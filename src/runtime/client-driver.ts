import type { Client, ClientHost } from "../client/client.ts";

/** Keeps a client to about a quarter of the packets a second that a server allows. */
const SHORTEST_GAP_MS = 4;
const LONGEST_GAP_MS = 100;

/** Calls a client's `update` in real time, from `start` until the client closes. */
export class ClientDriver implements ClientHost {
  private client: Client | undefined = undefined;
  private updatedAtMs = -Infinity;
  private isQueued = false;
  private gapTimer: ReturnType<typeof setTimeout> | undefined = undefined;

  start(client: Client): void {
    const heartbeat = setInterval(this.update, LONGEST_GAP_MS);
    this.client = client;
    client.onDisconnect(() => {
      this.client = undefined;
      clearInterval(heartbeat);
      clearTimeout(this.gapTimer);
    });
    this.wake();
  }

  now(): number {
    return performance.now();
  }

  wake(): void {
    if (this.client === undefined || this.isQueued) return;
    const waitMs = this.updatedAtMs + SHORTEST_GAP_MS - this.now();
    if (waitMs > 0) {
      this.gapTimer ??= setTimeout(this.update, Math.ceil(waitMs));
      return;
    }
    // Even if the timer is set: a hidden tab holds timers back for up to a minute, and acks cannot wait for them.
    this.isQueued = true;
    queueMicrotask(this.update);
  }

  private readonly update = (): void => {
    clearTimeout(this.gapTimer);
    this.gapTimer = undefined;
    this.isQueued = false;
    this.updatedAtMs = this.now();
    this.client?.update();
  };
}
