import { Client, type Endpoint, type Server, type Transport } from "wildwire";

const FRAME_MS = 1000 / 60;

/** One direction of a perfect link. */
class Pipe implements Transport {
  readonly ordered = true;
  readonly bufferedBytes = 0;
  nowMs = 0;
  private readonly packets: { readonly sentAtMs: number; readonly bytes: Uint8Array }[] = [];

  send(packet: Uint8Array): void {
    this.packets.push({ sentAtMs: this.nowMs, bytes: packet.slice() });
  }

  close(): void {
    throw new Error("A connection closed during the benchmark");
  }

  deliver(to: Endpoint, delayMs: number): void {
    while (this.packets[0]?.sentAtMs <= this.nowMs - delayMs) {
      to.receive(this.packets[0].bytes, this.nowMs);
      this.packets.shift();
    }
  }
}

/** A server, and a client that draws 60 frames a second. The two can be timed apart, in Node or in a page. */
export class Screen {
  readonly server: Server;
  readonly client: Client;
  private readonly up = new Pipe();
  private readonly down = new Pipe();
  private readonly serverEnd: Endpoint;
  private readonly oneWayMs: number;
  private readonly errors: unknown[] = [];
  private frames = 0;

  constructor(server: Server, roundTripMs = 0) {
    this.server = server;
    this.oneWayMs = roundTripMs / 2;
    this.serverEnd = server.accept(this.down, { name: "Viewer" });
    this.client = new Client(server.game, this.up, { now: () => this.up.nowMs, wake() {} });
    for (const side of [server, this.client]) side.onError((error) => this.errors.push(error));
  }

  /** The server's part of a frame's time. It ticks in every other one. */
  serve(): void {
    const nowMs = ++this.frames * FRAME_MS;
    this.up.nowMs = this.down.nowMs = nowMs;
    this.up.deliver(this.serverEnd, this.oneWayMs);
    if (this.frames % 2 === 0) this.server.step(nowMs);
    if (this.errors.length > 0) throw this.errors[0];
  }

  serveTick(): void {
    this.serve();
    this.serve();
  }

  /** The client's part: all that its page does for Wildwire between two pictures. */
  frame(): void {
    this.take();
    this.client.frame();
  }

  /** The client takes and answers what has arrived. */
  take(): void {
    this.down.deliver(this.client, this.oneWayMs);
    this.client.update();
  }

  play(frames: number): void {
    for (let i = 0; i < frames; i++) {
      this.serve();
      this.frame();
    }
  }
}
