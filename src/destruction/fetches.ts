import type { Client, ClientEntity, Unsubscribe } from "../index.ts";
import { CellSnapshot, CellsComing, FetchCells, MAX_OPEN_FETCHES, TICKETS } from "./definitions.ts";

export interface Receiver {
  /** Changes that arrive from now on are not in the snapshot. */
  marked?(): void;
  part(brick: number, bytes: ArrayLike<number>): void;
  done(): void;
}

interface Fetch {
  readonly entity: ClientEntity;
  readonly receiver: Receiver;
  refusals: number;
  dueTime: number;
  /** The count that the server has announced, and the count that has come. The two travel apart. */
  parts?: number;
  arrived: number;
}

/** Half of what the server allows, which leaves room for those that it has not yet heard the end of. */
const AT_ONCE = MAX_OPEN_FETCHES / 2;
const LONGEST_RETRY_SECONDS = 8;

/** A client's requests for the cells of what it sees. */
export class Fetches {
  readonly subscriptions: Unsubscribe[];
  private readonly client: Client;
  private readonly queued = new Map<ClientEntity, Fetch>();
  private readonly open = new Map<number, Fetch>();
  private readonly wanted = new Map<ClientEntity, Fetch>();
  private lastTicket = 0;

  constructor(client: Client) {
    this.client = client;
    this.subscriptions = [
      client.onEvent(CellsComing, ({ ticket, parts }) => this.hear(ticket, parts)),
      client.onStream(CellSnapshot, {
        record: ({ ticket, brick, bytes }) => {
          const fetch = this.open.get(ticket);
          if (fetch === undefined) return;
          fetch.arrived++;
          if (this.isWanted(fetch)) fetch.receiver.part(brick, bytes);
          this.endIfWhole(ticket, fetch);
        },
      }),
      client.onBack((how) => how === "rejoined" && this.restart()),
      client.onCross(({ revise }) => {
        revise(FetchCells, () => undefined);
        this.restart();
      }),
    ];
  }

  get isIdle(): boolean {
    return this.wanted.size === 0;
  }

  /** Replaces any that is under way for the entity. */
  start(entity: ClientEntity, receiver: Receiver, afterSeconds = 0): void {
    const dueTime = afterSeconds > 0 ? this.client.serverTime + afterSeconds : -Infinity;
    const fetch = { entity, receiver, refusals: 0, dueTime, arrived: 0 };
    this.wanted.set(entity, fetch);
    this.queued.set(entity, fetch);
  }

  cancel(entity: ClientEntity): void {
    this.wanted.delete(entity);
    this.queued.delete(entity);
  }

  /** In the order in which they came into view, which is nearest first. */
  sendDue(): void {
    for (const fetch of this.queued.values()) {
      if (this.open.size >= AT_ONCE) return;
      if (fetch.dueTime > this.client.serverTime) continue;
      this.queued.delete(fetch.entity);
      do this.lastTicket = (this.lastTicket + 1) % TICKETS;
      while (this.open.has(this.lastTicket));
      this.open.set(this.lastTicket, fetch);
      this.client.send(FetchCells, { target: fetch.entity, ticket: this.lastTicket });
    }
  }

  /** A new server knows nothing of what the last was asked. */
  private restart(): void {
    for (const fetch of this.open.values()) if (this.isWanted(fetch)) this.start(fetch.entity, fetch.receiver);
    this.open.clear();
  }

  private isWanted(fetch: Fetch): boolean {
    return this.wanted.get(fetch.entity) === fetch;
  }

  private hear(ticket: number, parts: number | undefined): void {
    const fetch = this.open.get(ticket);
    if (fetch === undefined) return;
    fetch.parts = parts;
    if (parts !== undefined) {
      if (this.isWanted(fetch)) fetch.receiver.marked?.();
      this.endIfWhole(ticket, fetch);
      return;
    }
    this.open.delete(ticket);
    fetch.dueTime = this.client.serverTime + Math.min(LONGEST_RETRY_SECONDS, 0.5 * 2 ** fetch.refusals++);
    if (this.isWanted(fetch)) this.queued.set(fetch.entity, fetch);
  }

  private endIfWhole(ticket: number, fetch: Fetch): void {
    if (fetch.parts === undefined || fetch.arrived < fetch.parts) return;
    this.open.delete(ticket);
    if (!this.isWanted(fetch)) return;
    this.wanted.delete(fetch.entity);
    fetch.receiver.done();
  }
}
