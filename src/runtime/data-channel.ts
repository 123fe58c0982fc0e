import { CloseReason, connectionLost } from "../link/goodbye.ts";
import type { Attach, Endpoint, Transport } from "../link/transport.ts";
import type { Keys } from "./signals.ts";

/** A channel that has not opened by then is blocked, and is given up. */
const OPEN_WITHIN_MS = 15_000;

/** Either end of a WebRTC connection with one unordered, unreliable channel, on any platform. */
export abstract class DataChannel implements Transport {
  readonly kind = "udp";
  readonly ordered = false;
  #endpoint: Endpoint | undefined = undefined;
  #isClosed = false;
  readonly #deadline = setTimeout(() => this.close(), OPEN_WITHIN_MS);
  readonly #attach: Attach;

  /** `attach` is called once the channel has opened. */
  constructor(attach: Attach) {
    this.#attach = attach;
  }

  abstract get bufferedBytes(): number;
  abstract send(packet: Uint8Array): void;
  /** On the client: gives its session description. */
  abstract offer(): Promise<string>;
  /** On the client: reads the server's signal, with the checks that this platform's parser needs. */
  abstract readKeys(signal: string): Keys;
  /** On the client: takes the server's session description. */
  abstract accept(answer: string): Promise<void>;
  protected abstract hangUp(): void;

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearTimeout(this.#deadline);
    this.hangUp();
    this.#endpoint?.disconnect(connectionLost());
  }

  protected opened(): void {
    clearTimeout(this.#deadline);
    if (!this.#isClosed) this.#endpoint ??= this.#attach(this);
  }

  protected deliver(message: string | Uint8Array): void {
    if (this.#isClosed) return;
    if (typeof message === "string") this.reject("Text came on the data channel");
    else this.#endpoint?.receive(message, performance.now());
  }

  /** The other side did what no honest one does. */
  protected reject(message: string): void {
    this.#endpoint?.disconnect(new CloseReason("malformed", message));
    this.close();
  }
}

/** Starts a client's end of a channel to a server at this IP address. */
export type OpenChannel = (attach: Attach, serverAddress: string) => DataChannel;
