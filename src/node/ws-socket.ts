import { WebSocket } from "ws";
import { CloseReason } from "../link/goodbye.ts";
import { Socket, socketClosed } from "../runtime/socket.ts";

/** For both ends. The defaults of `ws` suit file transfers, and let a closed socket linger for 30 s. */
export const WS_LIMITS = { perMessageDeflate: false, closeTimeout: 1000, maxFragments: 64 };

/** What a client's and a server's end have in common, on the `ws` library. */
export abstract class WsSocket extends Socket {
  protected readonly webSocket: WebSocket;

  constructor(webSocket: WebSocket) {
    super();
    this.webSocket = webSocket;
    webSocket.on("message", (data: Buffer, isBinary) => this.deliver(isBinary ? data : data.toString()));
    webSocket.on("error", (error) => this.end(this.reasonFor(error)));
    webSocket.on("close", (status) => this.end(this.reasonForStatus(status)));
  }

  get bufferedBytes(): number {
    return this.webSocket.bufferedAmount;
  }

  sendText(text: string): void {
    if (this.isOpen) this.webSocket.send(text);
  }

  protected get isOpen(): boolean {
    return this.webSocket.readyState === WebSocket.OPEN;
  }

  protected hangUp(): void {
    this.webSocket.close();
  }

  protected reasonForStatus(status: number): CloseReason {
    return socketClosed(status);
  }

  /** On an open socket `ws` raises errors only for bad frames. A failure of the network just closes it. */
  protected reasonFor(error: Error): CloseReason {
    return new CloseReason("malformed", `Bad WebSocket message: ${error.message}`);
  }
}
