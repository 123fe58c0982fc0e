import type { Socket as NetSocket } from "node:net";
import type { WebSocket } from "ws";
import type { ErrorHandler } from "../core/hooks.ts";
import { TokenBucket } from "../core/token-bucket.ts";
import { CloseReason } from "../link/goodbye.ts";
import { WINDOW_BYTES } from "../link/link.ts";
import type { Endpoint } from "../link/transport.ts";
import { plainAddress } from "./addresses.ts";
import { WsSocket } from "./ws-socket.ts";

const PINGS_PER_SECOND = 10;
const PING_BURST = 50;
/** `ws` goes on parsing frames while it waits for a close to be answered, and the link no longer limits them. */
const MAX_BYTES_AFTER_CLOSING = 64 * 1024;
/** The status with which a browser closes the sockets of a page that is closed or reloaded. */
const GOING_AWAY = 1001;

// A server's frame (RFC 6455, section 5.2): a byte of flags, then the length in one byte, or a mark and two bytes.
const WHOLE_BINARY_MESSAGE = 0x82;
const LONG_LENGTH_MARK = 126;

/** The server's end of one client's WebSocket. */
export class ServerSocket extends WsSocket {
  /** The IP address whose limits it counts towards. */
  readonly address: string;
  private readonly stream: NetSocket;
  private readonly report: ErrorHandler;

  /** `stream` is the connection under `webSocket`. */
  constructor(webSocket: WebSocket, stream: NetSocket, address: string, report: ErrorHandler) {
    super(webSocket);
    this.stream = stream;
    this.address = address;
    this.report = report;
    // The link limits packets, but it never sees these frames.
    const allowance = new TokenBucket(PINGS_PER_SECOND, PING_BURST);
    const countPing = (): void => {
      if (this.isClosed || allowance.trySpend(1, performance.now())) return;
      this.end(new CloseReason("limit", `The client sent over ${PINGS_PER_SECOND} pings a second`));
    };
    webSocket.on("ping", countPing).on("pong", countPing);
    webSocket.on("ping", (data) => this.isBeingRead && webSocket.pong(data));
  }

  /** The address at which the client reached this machine. */
  get localAddress(): string {
    return plainAddress(this.stream.localAddress);
  }

  /**
   * The packet has to be copied anyway, so it is copied behind its frame's header and written once; `ws` would write
   * the two separately. Without compression `ws` queues nothing itself, so its own frames stay in order with these.
   */
  send(packet: Uint8Array): void {
    if (!this.isOpen) return;
    const { length } = packet;
    const headerBytes = length < LONG_LENGTH_MARK ? 2 : 4;
    // A pooled buffer that waits for a slow reader would keep its whole pool alive.
    const frame = (this.stream.writableLength === 0 ? Buffer.allocUnsafe : Buffer.allocUnsafeSlow)(
      headerBytes + length,
    );
    frame[0] = WHOLE_BINARY_MESSAGE;
    frame[1] = Math.min(length, LONG_LENGTH_MARK);
    if (headerBytes === 4) frame.writeUInt16BE(length, 2);
    frame.set(packet, headerBytes);
    this.stream.write(frame);
  }

  ping(): void {
    if (this.isBeingRead) this.webSocket.ping();
  }

  /** Makes a fault in reading the client's datagrams end only this connection, as one in reading its socket does. */
  guard(endpoint: Endpoint): Endpoint {
    return {
      receive: (packet, nowMs) => {
        try {
          endpoint.receive(packet, nowMs);
        } catch (error) {
          this.fail(error, "a client's datagram");
        }
      },
      disconnect: (reason) => endpoint.disconnect(reason),
    };
  }

  /** Ends the connection over a fault of the server's own. The client learns nothing of what it was. */
  fail(error: unknown, source: string): void {
    this.report(error, source);
    this.end(new CloseReason("error", "The server failed while handling this client"));
  }

  /** A client that plays over UDP is not timed out for leaving its socket unread, so nothing may pile up there. */
  private get isBeingRead(): boolean {
    return this.isOpen && this.bufferedBytes < WINDOW_BYTES;
  }

  protected override hangUp(): void {
    super.hangUp();
    let bytes = 0;
    this.stream.on("data", ({ length }) => {
      bytes += length;
      if (bytes > MAX_BYTES_AFTER_CLOSING) this.webSocket.pause();
    });
  }

  protected override reasonForStatus(status: number): CloseReason {
    return status === GOING_AWAY
      ? new CloseReason("left", "The client's page was closed")
      : super.reasonForStatus(status);
  }

  protected override deliver(message: string | Uint8Array): void {
    try {
      super.deliver(message);
    } catch (error) {
      this.fail(error, "a client's message");
    }
  }
}
