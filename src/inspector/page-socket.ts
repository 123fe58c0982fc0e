import type { WebSocket } from "ws";
import type { Logger } from "../core/logger.ts";
import type { Secret } from "../node/secret.ts";
import type { Inspection, Reader } from "./inspection.ts";
import { TOO_MANY_PAGES, type Wish, WRONG_TOKEN } from "./page/messages.ts";
import { readWish } from "./wish.ts";

const MAX_PAGES = 8;
/** A page has this long to give the token, and then to answer each ping. So one that vanishes lets go within twice that. */
const PATIENCE_MS = 5000;

const isImpairing = ({ delayMs, loss }: Wish): boolean => delayMs > 0 || loss > 0;

/** One page's socket. It is sent nothing, and can do nothing, until it has given the token. */
export class PageSocket implements Reader {
  wish = readWish("{}");
  private hasAnswered = false;
  private readonly socket: WebSocket;
  private readonly inspection: Inspection;
  private readonly logger: Logger;

  constructor(socket: WebSocket, secret: Secret, inspection: Inspection, logger: Logger) {
    this.socket = socket;
    this.inspection = inspection;
    this.logger = logger;
    const heartbeat = setInterval(() => this.checkPulse(), PATIENCE_MS);
    socket.on("error", () => socket.terminate());
    socket.once("message", (token) => {
      if (!secret.matches(String(token))) socket.close(WRONG_TOKEN);
      else if (inspection.readers.size >= MAX_PAGES) socket.close(TOO_MANY_PAGES);
      else this.admit();
    });
    socket.on("close", () => {
      clearInterval(heartbeat);
      if (!inspection.readers.delete(this)) return;
      inspection.update();
      logger.info({}, "inspector closed");
    });
  }

  get isBehind(): boolean {
    return this.socket.bufferedAmount > 0;
  }

  send(text: string): void {
    this.socket.send(text);
  }

  private admit(): void {
    this.hasAnswered = true;
    this.socket.on("message", (text) => this.read(String(text)));
    this.socket.on("pong", () => {
      this.hasAnswered = true;
    });
    this.inspection.readers.add(this);
    this.inspection.update();
    this.logger.info({}, "inspector opened");
  }

  private read(text: string): void {
    const before = this.wish;
    try {
      this.wish = readWish(text);
    } catch {
      this.socket.terminate();
    }
    const { player, impairsAll } = this.wish;
    if (isImpairing(this.wish) && !isImpairing(before))
      this.logger.warn({ peer: impairsAll ? "all" : player }, "the inspector is adding delay or loss");
    this.inspection.update();
  }

  private checkPulse(): void {
    if (this.hasAnswered) this.socket.ping();
    else this.socket.terminate();
    this.hasAnswered = false;
  }
}
