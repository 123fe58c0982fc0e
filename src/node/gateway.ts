import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import type { Server as NetServer, Socket as NetSocket } from "node:net";
import { type WebSocket, WebSocketServer } from "ws";
import { TokenBucket } from "../core/token-bucket.ts";
import type { CloseReason } from "../link/goodbye.ts";
import { MAX_PACKET_BYTES } from "../link/transport.ts";
import { AddressLimits } from "./address-limits.ts";
import type { Admissions } from "./admissions.ts";
import { Handshake } from "./handshake.ts";
import { originRefusal } from "./origins.ts";
import { ServerSocket } from "./server-socket.ts";
import type { ListenSettings } from "./settings.ts";
import { refuseUpgrade } from "./upgrades.ts";
import { WS_LIMITS } from "./ws-socket.ts";

/** How many reads one frame may arrive in. Each costs memory far beyond its bytes. */
const MAX_FRAME_PIECES = 256;
/** Anyone can cause a refusal, so they must not be able to fill the log. */
const ORIGIN_REPORTS_PER_SECOND = 0.1;
const ORIGIN_REPORT_BURST = 10;

/** Turns an HTTP server's upgrade requests into clients of a server or of its rooms. */
export class Gateway {
  /** An entry stays until its client is let in or its socket has closed, so refused sockets count too. */
  private readonly handshakes = new Set<Handshake>();
  private readonly originReports = new TokenBucket(ORIGIN_REPORTS_PER_SECOND, ORIGIN_REPORT_BURST);
  private readonly webSockets = new WebSocketServer({
    ...WS_LIMITS,
    noServer: true,
    autoPong: false,
    maxPayload: MAX_PACKET_BYTES,
    maxBufferedChunks: MAX_FRAME_PIECES,
  });
  private readonly httpServer: NetServer;
  private readonly admissions: Admissions;
  private readonly limits: AddressLimits;
  private readonly settings: ListenSettings;

  constructor(httpServer: NetServer, admissions: Admissions, settings: ListenSettings) {
    this.httpServer = httpServer;
    this.admissions = admissions;
    this.limits = new AddressLimits(settings.maxPerAddress, settings.handshakesPerSecond);
    this.settings = settings;
  }

  /** Refuses the sockets in the handshake. Resolves once the rest have closed too. */
  async close(reason: CloseReason): Promise<void> {
    for (const handshake of this.handshakes) handshake.disconnect(reason);
    this.webSockets.close();
    await once(this.webSockets, "close");
  }

  upgrade(request: IncomingMessage, stream: NetSocket, head: Buffer): void {
    const { origins, maxHandshakes, proxies, report } = this.settings;
    const address = proxies.limitedAddressOf(request);
    const excess = this.limits.refusalOf(address, stream, performance.now());
    const refusal = originRefusal(request.headers, this.httpServer, origins);
    if (excess !== undefined) {
      refuseUpgrade(stream, 429, excess);
    } else if (refusal !== undefined) {
      refuseUpgrade(stream, 403, refusal);
      if (this.originReports.trySpend(1, performance.now())) report(new Error(refusal), "the origin check");
    } else if (this.handshakes.size >= maxHandshakes) {
      refuseUpgrade(stream, 503, "Too many clients are connecting; try again shortly");
    } else {
      // This also turns Nagle's algorithm off.
      this.webSockets.handleUpgrade(request, stream, head, (webSocket) =>
        this.greet(webSocket, request, stream, address),
      );
    }
  }

  private greet(webSocket: WebSocket, request: IncomingMessage, stream: NetSocket, address: string): void {
    const socket = new ServerSocket(webSocket, stream, address, this.settings.report);
    const forget = (): void => {
      this.handshakes.delete(handshake);
      webSocket.off("close", forget);
    };
    const handshake = new Handshake(socket, request, this.admissions, this.settings, forget);
    this.handshakes.add(handshake);
    webSocket.on("close", forget);
  }
}
