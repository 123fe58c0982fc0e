import { connectionLost } from "../link/goodbye.ts";
import type { Endpoint, Transport } from "../link/transport.ts";

/** One direction of a connection within a process. It delivers in a microtask, so never in the middle of a tick. */
export class LocalTransport implements Transport {
  readonly kind = "local";
  readonly ordered = true;
  bufferedBytes = 0;
  receiver: Endpoint | undefined = undefined;
  private isClosed = false;

  send(packet: Uint8Array): void {
    if (this.isClosed) return;
    const copy = packet.slice();
    this.bufferedBytes += copy.length;
    queueMicrotask(() => {
      this.bufferedBytes -= copy.length;
      this.receiver?.receive(copy, performance.now());
    });
  }

  close(): void {
    if (this.isClosed) return;
    this.isClosed = true;
    queueMicrotask(() => this.receiver?.disconnect(connectionLost()));
  }
}
