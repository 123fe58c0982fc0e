import { Client, type Endpoint, type Random, type Server, type Transport } from "wildwire";
import { Acknowledger } from "./acknowledger.ts";

const LOSS = 0.05;

/** Where a tick's packets are copied to, as a socket would copy them. */
export class Outbox {
  bytes = new Uint8Array(1 << 16);
  length = 0;

  append(packet: Uint8Array): void {
    if (this.length + packet.length > this.bytes.length) {
      const larger = new Uint8Array(2 * this.bytes.length);
      larger.set(this.bytes);
      this.bytes = larger;
    }
    this.bytes.set(packet, this.length);
    this.length += packet.length;
  }
}

/** The far end of one connection: a real client, or only its link, which acknowledges just as a real one does. */
export class Remote implements Transport {
  readonly ordered: boolean;
  readonly bufferedBytes = 0;
  client: Client | undefined = undefined;
  private link: Acknowledger | undefined = undefined;
  private readonly serverEnd: Endpoint;
  /** Where each of this tick's packets starts and ends in the outbox. */
  private readonly ranges: number[] = [];
  private rangeCount = 0;
  private readonly replies: { readonly atMs: number; readonly bytes: Uint8Array }[] = [];
  private nowMs = 0;
  private readonly oneWayMs: number;
  private readonly outbox: Outbox;
  private readonly lossRandom: Random | undefined;

  /** With `lossRandom`, the link is a lossy one. */
  constructor(server: Server, name: string, decodes: boolean, outbox: Outbox, lossRandom: Random | undefined) {
    this.ordered = lossRandom === undefined;
    this.oneWayMs = lossRandom === undefined ? 0 : lossRandom.between(50, 150) / 2;
    this.outbox = outbox;
    this.lossRandom = lossRandom;
    this.serverEnd = server.accept(this, { name });
    const up: Transport = {
      ordered: this.ordered,
      bufferedBytes: 0,
      send: (packet) => {
        if (!lossRandom?.chance(LOSS)) this.replies.push({ atMs: this.nowMs + this.oneWayMs, bytes: packet.slice() });
      },
      close: () => this.close(),
    };
    if (decodes) this.client = new Client(server.game, up, { now: () => this.nowMs, wake: () => {} });
    else this.link = new Acknowledger(server.game, up);
  }

  private get isDropped(): boolean {
    return this.client === undefined && this.link === undefined;
  }

  send(packet: Uint8Array): void {
    if (this.isDropped) return;
    this.ranges[this.rangeCount++] = this.outbox.length;
    this.outbox.append(packet);
    this.ranges[this.rangeCount++] = this.outbox.length;
  }

  close(): void {
    if (!this.isDropped) throw new Error("A connection closed during the benchmark");
  }

  /** Gives the server the replies that have reached it. */
  reply(nowMs: number): void {
    for (let next = this.replies[0]; next !== undefined && next.atMs <= nowMs; next = this.replies[0]) {
      this.serverEnd.receive(next.bytes, next.atMs);
      this.replies.shift();
    }
  }

  /** Takes the packets sent at `sentAtMs`, and answers them. */
  receive(sentAtMs: number): void {
    this.nowMs = sentAtMs + this.oneWayMs;
    for (let i = 0; i < this.rangeCount; i += 2) {
      if (this.lossRandom?.chance(LOSS)) continue;
      const packet = this.outbox.bytes.subarray(this.ranges[i], this.ranges[i + 1]);
      this.client?.receive(packet, this.nowMs);
      this.link?.receive(packet, this.nowMs);
    }
    this.rangeCount = 0;
    this.client?.update();
    this.link?.flush(this.nowMs);
  }

  drop(): void {
    this.client = undefined;
    this.link = undefined;
  }
}
