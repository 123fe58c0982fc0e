import type { Client } from "../client/client.ts";
import type { ClientHost } from "../client/lifecycle.ts";

const LONGEST_GAP_MS = 100;

/** @internal How a client gets further connections, if it can. */
export type Dialling = Pick<ClientHost, "redial" | "dialAhead">;

/** Calls a client's `update` in real time, from `start` until the client closes. */
export class ClientDriver implements ClientHost {
  /** @internal */
  readonly redial: ClientHost["redial"];
  /** @internal */
  readonly dialAhead: ClientHost["dialAhead"];
  #client: Client | undefined = undefined;
  #isQueued = false;

  /** @internal */
  constructor({ redial, dialAhead }: Dialling) {
    this.dialAhead = dialAhead;
    this.redial = redial;
  }

  start(client: Client): void {
    const heartbeat = setInterval(this.#update, LONGEST_GAP_MS);
    this.#client = client;
    client.onDisconnect(() => {
      this.#client = undefined;
      clearInterval(heartbeat);
    });
    this.wake();
  }

  now(): number {
    return performance.now();
  }

  /** It sets no timer: a hidden tab holds timers back for up to a minute, and acks cannot wait for them. */
  wake(): void {
    if (this.#client === undefined || this.#isQueued) return;
    this.#isQueued = true;
    queueMicrotask(this.#update);
  }

  readonly #update = (): void => {
    this.#isQueued = false;
    this.#client?.update();
  };
}
