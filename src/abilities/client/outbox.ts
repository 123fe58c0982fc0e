import type { Client } from "../../index.ts";
import { MAX_REPEATS, type Messages, type Order } from "../messages.ts";

/** An order is repeated in this many later ticks, unless it is acknowledged. If all of those are lost too, the reliable copy still comes. */
const REPEATED_TICKS = 6;

/** Numbers and sends a client's orders. */
export class Outbox {
  private readonly client: Client;
  private readonly messages: Messages;
  private recent: { readonly order: Order; repeatsLeft: number }[] = [];
  private count = 0;
  private newestTick = -Infinity;
  private repeatedTick = -Infinity;

  constructor(client: Client, messages: Messages) {
    this.client = client;
    this.messages = messages;
  }

  /** The tick for an order that should be dated `tick`. The server lets none be dated before an earlier one. */
  date(tick: number): number {
    return Math.max(tick, this.newestTick);
  }

  /** Returns the order's number. */
  send(unnumbered: Omit<Order, "number">): number {
    const order = { ...unnumbered, number: ++this.count };
    this.newestTick = order.tick;
    this.client.send(this.messages.AbilityOrder, { order });
    this.recent.push({ order, repeatsLeft: REPEATED_TICKS });
    return order.number;
  }

  /** Call it after the frame's movement, so that each packet of input also has the orders that came before that. */
  repeat(tick: number): void {
    if (this.recent.length === 0 || tick === this.repeatedTick) return;
    const { transport, away } = this.client;
    this.repeatedTick = tick;
    const orders = this.recent.slice(0, MAX_REPEATS).map(({ order }) => order);
    if (!away && transport !== "websocket" && transport !== "local")
      this.client.send(this.messages.AbilityRepeats, { orders });
    this.recent = this.recent.filter((entry) => --entry.repeatsLeft > 0);
  }

  /** Repeats nothing that was sent so far. */
  forgetRecent(): void {
    this.recent = [];
  }

  acknowledge(number: number): void {
    this.recent = this.recent.filter(({ order }) => order.number > number);
  }

  /** For a new server, whose clock may be another. */
  restart(): void {
    this.forgetRecent();
    this.newestTick = -Infinity;
  }
}
