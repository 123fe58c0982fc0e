import { widen16 } from "../core/bits.ts";
import { type ErrorHandler, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Received } from "../protocol/messages.ts";
import type { OpenRequests } from "../protocol/open-requests.ts";
import type { MessageType } from "../schema/message-type.ts";
import type { Mirror } from "./mirror.ts";

/** How many reliable events of one type are kept for a handler that has not been added yet. */
const MOST_HELD = 256;
/** Beyond this many interpolated events, the oldest is handled early. */
const MOST_WAITING = 1024;

interface Waiting {
  readonly event: Received;
  readonly tick: number;
  /** Made on arrival, so that it still names an entity that is gone by the time it is shown. */
  readonly payload: unknown;
}

/** Events and replies, from their arrival to the game's handlers. */
export class EventInbox {
  /** From the first request on. */
  requests: OpenRequests | undefined;
  readonly #arrived: Received[] = [];
  readonly #waiting: Waiting[] = [];
  readonly #hooks: readonly Hooks<[never]>[];
  /** By type, until it gets its first handler: a join hook's events arrive before `connect` has even returned. */
  readonly #held: (Received[] | undefined)[];
  readonly #mirror: Mirror;

  constructor(types: readonly MessageType[], mirror: Mirror, report: ErrorHandler) {
    this.#hooks = types.map(({ name }) => new Hooks(`onEvent(${name})`, report));
    this.#held = types.map(({ reliable }) => (reliable ? [] : undefined));
    this.#mirror = mirror;
  }

  get isHolding(): boolean {
    return this.#waiting.length > 0;
  }

  push(event: Received): void {
    this.#arrived.push(event);
  }

  on(type: MessageType, handler: (payload: never) => unknown): Unsubscribe {
    const unsubscribe = this.#hooks[type.index].add(handler);
    const held = this.#held[type.index] ?? [];
    this.#held[type.index] = undefined;
    for (const event of held) this.#handle(event);
    return unsubscribe;
  }

  fire(): void {
    if (this.#arrived.length > 0) for (const event of this.#arrived.splice(0)) this.#admit(event);
    this.requests?.fire();
  }

  /** Handles the interpolated events of ticks up to `shownTick`, in the order of their arrival. */
  release(shownTick: number): void {
    while (this.isHolding && this.#waiting[0].tick <= shownTick) this.#handleOldest();
  }

  /** The connection has ended, so nothing is waited for any longer. */
  abandon(): void {
    this.requests?.abandon();
    this.release(Infinity);
  }

  #admit(event: Received): void {
    if (event.tick === undefined) {
      this.#handle(event);
      return;
    }
    this.#waiting.push({ event, tick: widen16(event.tick, this.#mirror.tick), payload: this.#expose(event) });
    if (this.#waiting.length > MOST_WAITING) this.#handleOldest();
  }

  #handleOldest(): void {
    const { event, payload } = this.#waiting.shift() as Waiting;
    this.#handle(event, payload);
  }

  #expose({ type, stored }: Received): unknown {
    return type.payload.expose(stored as never, this.#mirror);
  }

  #handle(event: Received, payload?: unknown): void {
    const { type } = event;
    const held = this.#held[type.index];
    if (held === undefined) this.#hooks[type.index].call((payload ?? this.#expose(event)) as never);
    else if (held.push(event) > MOST_HELD) held.shift();
  }
}
