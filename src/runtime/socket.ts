import { CloseReason, connectionLost } from "../link/goodbye.ts";
import type { Endpoint, Transport } from "../link/transport.ts";

/** Either end of a WebSocket, on any platform. Each way it carries a greeting or its answer, packets, and at most one signal. */
export abstract class Socket implements Transport {
  readonly kind = "websocket";
  readonly ordered = true;
  /** Told of packets, and of the end of the connection. */
  endpoint: Endpoint | undefined = undefined;
  /** Given the next text message, and then unset. It may throw a `CloseReason` to end the connection. */
  readText: ((text: string) => void) | undefined = undefined;
  /** Closes what depends on the socket. */
  onClose: (() => void) | undefined = undefined;
  isClosed = false;

  abstract get bufferedBytes(): number;
  abstract send(packet: Uint8Array): void;
  abstract sendText(text: string): void;
  protected abstract hangUp(): void;

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    this.hangUp();
    this.onClose?.();
  }

  protected deliver(message: string | Uint8Array): void {
    if (this.isClosed) return;
    if (typeof message === "string") this.#deliverText(message);
    else this.endpoint?.receive(message, performance.now());
  }

  protected end(reason: CloseReason): void {
    if (!this.isClosed) this.endpoint?.disconnect(reason);
  }

  #deliverText(text: string): void {
    const { readText } = this;
    this.readText = undefined;
    try {
      if (readText === undefined) throw new CloseReason("malformed", "A text message came out of turn");
      readText(text);
    } catch (error) {
      if (!(error instanceof CloseReason)) throw error;
      this.end(error);
    }
  }
}

export function socketClosed(status: number): CloseReason {
  return connectionLost(`WebSocket status ${status}`);
}

/** The message leaves out the URL's query and credentials, since messages get logged. */
export function unreachable(url: URL, why: string): CloseReason {
  return new CloseReason("lost", `Could not connect to ${url.origin}${url.pathname}: ${why}`);
}
