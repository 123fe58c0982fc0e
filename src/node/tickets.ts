// A resume token is "<id>.<secret>". The id finds the ticket, and the secret is compared in constant time.

import { randomBytes, timingSafeEqual } from "node:crypto";
import type { CloseReason } from "../link/goodbye.ts";
import { barsRejoining, type Connection } from "../server/clients/connection.ts";

/** The most tickets that are kept only to tell their clients why they may not come back. */
const MAX_REMEMBERED = 4096;

const randomText = (bytes: number): string => randomBytes(bytes).toString("base64url");

/** The right to resume one peer. */
export class Ticket {
  readonly id = randomText(12);
  readonly room: string | undefined;
  /** The connection, or why it ended. */
  holds: Connection | CloseReason | undefined = undefined;
  #secret = randomText(32);
  /** The secret that the client last showed. It stays good until the client is known to have the next. */
  #shown: string | undefined = undefined;

  constructor(room: string | undefined) {
    this.room = room;
  }

  get token(): string {
    return `${this.id}.${this.#secret}`;
  }

  /** Whether the secret is good. Showing the newest one replaces it. */
  redeem(secret: string): boolean {
    if (!isSame(secret, this.#secret)) return this.#shown !== undefined && isSame(secret, this.#shown);
    this.#shown = this.#secret;
    this.#secret = randomText(32);
    return true;
  }

  /** The client has read the answer that gave it `token`. */
  confirm(): void {
    this.#shown = undefined;
  }
}

/** One listener's tickets. */
export class Tickets {
  private readonly open = new Map<string, Ticket>();
  /** Oldest first. */
  private readonly ended = new Map<string, Ticket>();

  issue(room: string | undefined): Ticket {
    const ticket = new Ticket(room);
    this.open.set(ticket.id, ticket);
    return ticket;
  }

  redeem(token: string): Ticket | undefined {
    const [id, secret = ""] = token.split(".");
    const ticket = this.open.get(id) ?? this.ended.get(id);
    return ticket?.redeem(secret) ? ticket : undefined;
  }

  end(ticket: Ticket, reason: CloseReason): void {
    this.open.delete(ticket.id);
    ticket.holds = reason;
    if (barsRejoining(reason)) this.ended.set(ticket.id, ticket);
    if (this.ended.size > MAX_REMEMBERED) this.ended.delete(this.ended.keys().next().value as string);
  }
}

function isSame(a: string, b: string): boolean {
  const [left, right] = [Buffer.from(a), Buffer.from(b)];
  return left.length === right.length && timingSafeEqual(left, right);
}
