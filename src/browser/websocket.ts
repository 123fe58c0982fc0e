import { Socket, socketClosed, unreachable } from "../runtime/socket.ts";

/** A browser keeps the cause from the page. */
const LIKELY_CAUSES = "the server is not running there, or it refused this page's origin (its log says so)";

class BrowserSocket extends Socket {
  readonly #webSocket: WebSocket;

  constructor(url: URL, greeting: string) {
    super();
    const webSocket = new WebSocket(url);
    this.#webSocket = webSocket;
    webSocket.binaryType = "arraybuffer";
    webSocket.onclose = () => this.end(unreachable(url, LIKELY_CAUSES));
    webSocket.onopen = () => {
      webSocket.onclose = ({ code }) => this.end(socketClosed(code));
      webSocket.send(greeting);
    };
    webSocket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) =>
      this.deliver(typeof data === "string" ? data : new Uint8Array(data));
  }

  get bufferedBytes(): number {
    return this.#webSocket.bufferedAmount;
  }

  send(packet: Uint8Array<ArrayBuffer>): void {
    // The platform copies the bytes before `send` returns.
    if (this.#webSocket.readyState === WebSocket.OPEN) this.#webSocket.send(packet);
  }

  sendText(text: string): void {
    if (this.#webSocket.readyState === WebSocket.OPEN) this.#webSocket.send(text);
  }

  protected hangUp(): void {
    this.#webSocket.close();
  }
}

export function openSocket(url: URL, greeting: string): Socket {
  return new BrowserSocket(url, greeting);
}
