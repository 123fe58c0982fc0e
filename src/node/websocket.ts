import { WebSocket } from "ws";
import type { CloseReason } from "../link/goodbye.ts";
import { type Socket, unreachable } from "../runtime/socket.ts";
import { WS_LIMITS, WsSocket } from "./ws-socket.ts";

/** Enough for the longest list of rooms. */
const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

class ClientSocket extends WsSocket {
  private hasOpened = false;
  private readonly url: URL;

  constructor(url: URL, greeting: string) {
    super(new WebSocket(url, { ...WS_LIMITS, maxPayload: MAX_MESSAGE_BYTES }));
    this.url = url;
    this.webSocket.once("open", () => {
      this.hasOpened = true;
      this.webSocket.send(greeting);
    });
  }

  send(packet: Uint8Array): void {
    // `ws` may hold on to the bytes that it is given.
    if (this.isOpen) this.webSocket.send(Buffer.from(packet));
  }

  protected override reasonFor(error: NodeJS.ErrnoException): CloseReason {
    // When every address of a name fails, Node's error has a code but no message.
    return this.hasOpened ? super.reasonFor(error) : unreachable(this.url, error.message || String(error.code));
  }
}

export function openSocket(url: URL, greeting: string): Socket {
  return new ClientSocket(url, greeting);
}
