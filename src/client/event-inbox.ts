import { type ErrorHandler, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Received } from "../protocol/messages.ts";
import type { EntityScope } from "../schema/field.ts";
import type { MessageType } from "../schema/message-type.ts";

import { OpenRequests } from "./open-requests.ts";

/** How many reliable events of one type are kept for a handler that has not been added yet. */
const MOST_HELD = 256;

/** Events and replies, from their arrival to the game's handlers. */
export class EventInbox {
  readonly requests: OpenRequests;
  private readonly arrived: Received[] = [];
  private readonly hooks: readonly Hooks<[never]>[];
  /** By type, until it gets its first handler: a join hook's events arrive before `connect` has even returned. */
  private readonly held: (Received[] | undefined)[];
  private readonly scope: EntityScope;

  constructor(types: readonly MessageType[], scope: EntityScope, report: ErrorHandler) {
    this.hooks = types.map(({ name }) => new Hooks(`onEvent(${name})`, report));
    this.held = types.map(({ reliable }) => (reliable ? [] : undefined));
    this.scope = scope;
    this.requests = new OpenRequests(scope);
  }

  push(event: Received): void {
    this.arrived.push(event);
  }

  on(type: MessageType, handler: (payload: never) => unknown): Unsubscribe {
    const unsubscribe = this.hooks[type.index].add(handler);
    const held = this.held[type.index] ?? [];
    this.held[type.index] = undefined;
    for (const event of held) this.handle(event);
    return unsubscribe;
  }

  fire(): void {
    if (this.arrived.length > 0) for (const event of this.arrived.splice(0)) this.handle(event);
    this.requests.fire();
  }

  private handle(event: Received): void {
    const { type, stored } = event;
    const held = this.held[type.index];
    if (held === undefined) this.hooks[type.index].call(type.payload.expose(stored as never, this.scope) as never);
    else if (held.push(event) > MOST_HELD) held.shift();
  }
}
