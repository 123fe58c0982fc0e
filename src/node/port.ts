import { once } from "node:events";
import { createServer } from "node:http";
import type { Socket as NetSocket } from "node:net";
import { AddressCounts } from "./address-limits.ts";
import { plainAddress } from "./addresses.ts";
import { bind } from "./bind.ts";
import { answerHealth, type Health } from "./health.ts";
import type { ListenSettings } from "./settings.ts";

/** An HTTP server that exists only to be upgraded from, and to say how it is. */
export class Port {
  readonly httpServer = createServer((request, response) => {
    if (answerHealth(this.health(), request, response)) return;
    response.writeHead(426, { "Content-Type": "text/plain", Upgrade: "websocket", Connection: "close" });
    response.end("This is a Wildwire game server. Join it with connect().");
  });
  /** The connections that are not WebSockets yet, which Node would keep in any number for a minute, and how to forget each. */
  private readonly waiting = new Map<NetSocket, () => void>();
  private readonly counts: AddressCounts;
  private readonly settings: ListenSettings;
  private readonly health: () => Health;

  constructor(settings: ListenSettings, health: () => Health) {
    this.health = health;
    this.settings = settings;
    this.counts = new AddressCounts(settings.maxPerAddress);
    this.httpServer.on("connection", (stream) => this.watch(stream));
  }

  async open(): Promise<void> {
    const { port, host, report } = this.settings;
    await bind(this.httpServer, port, host);
    this.httpServer.on("error", (error) => report(error, "accepting a connection"));
  }

  /** Leaves a connection to whoever upgraded it. */
  release(stream: NetSocket): void {
    this.waiting.get(stream)?.();
    this.waiting.delete(stream);
  }

  /** Resolves once the released connections have closed too. */
  async close(): Promise<void> {
    this.httpServer.close();
    for (const stream of this.waiting.keys()) stream.destroy();
    await once(this.httpServer, "close");
  }

  private watch(stream: NetSocket): void {
    const { maxHandshakes, greetingSeconds, proxies } = this.settings;
    const address = plainAddress(stream.remoteAddress);
    // A proxy's connections are many clients', which are told apart only once their requests have come.
    const uncount = proxies.includes(address) ? () => {} : this.counts.add(address);
    if (uncount === undefined || this.waiting.size >= maxHandshakes) {
      uncount?.();
      stream.destroy();
      return;
    }
    const deadline = setTimeout(() => stream.destroy(), 1000 * greetingSeconds);
    this.waiting.set(stream, () => {
      clearTimeout(deadline);
      uncount();
    });
    stream.once("close", () => this.release(stream));
  }
}
