import type { Client, Peer, Server } from "wildwire";
import { Outbox, Remote } from "../replication/remote.ts";

const LONGEST_SETTLE_TICKS = 3000;
const QUIET_TICKS = 35;

/** A server and its clients on perfect links, whose two sides can be timed apart. By default only the first client decodes. */
export class Stage {
  readonly server: Server;
  private readonly remotes: Remote[] = [];
  private readonly outbox = new Outbox();
  private nowMs = 0;

  constructor(server: Server, clients = 0) {
    this.server = server;
    server.onError((error) => {
      console.error(error);
      process.exit(1);
    });
    this.connect(clients);
    this.play(3);
  }

  get client(): Client {
    return this.remotes[0].client as Client;
  }

  /** The peer of `client`. */
  get peer(): Peer {
    return this.server.peers[0];
  }

  /** Adds clients, which join in the next ticks. Each is named by its number. */
  connect(count: number, decodes?: boolean): Client[] {
    const first = this.remotes.length;
    for (let i = first; i < first + count; i++)
      this.remotes.push(new Remote(this.server, String(i), decodes ?? i === 0, this.outbox, undefined));
    return this.remotes.slice(first).flatMap(({ client }) => client ?? []);
  }

  /** The server's side: takes what the clients sent, and runs a tick. */
  tick(): void {
    this.nowMs += 1000 / this.server.settings.tickRate;
    for (const remote of this.remotes) remote.reply(this.nowMs);
    this.server.step(this.nowMs);
  }

  /** The clients' side: they take the last tick's packets and answer. Returns the bytes. */
  deliver(): number {
    const bytes = this.outbox.length;
    for (const remote of this.remotes) remote.receive(this.nowMs);
    this.outbox.length = 0;
    return bytes;
  }

  /** Whole ticks, with both sides. */
  play(ticks: number): void {
    for (let i = 0; i < ticks; i++) {
      this.deliver();
      this.tick();
    }
    this.deliver();
  }

  /** Plays until the server has had nothing to send for over a second. */
  settle(): void {
    for (let [ticks, quiet] = [0, 0]; quiet < QUIET_TICKS; ticks++) {
      if (ticks === LONGEST_SETTLE_TICKS) throw new Error("The world did not come to rest");
      this.play(1);
      quiet = this.server.isIdle ? quiet + 1 : 0;
    }
  }
}
