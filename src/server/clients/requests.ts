import type { ErrorHandler, Unsubscribe } from "../../core/hooks.ts";
import { slotOf } from "../../core/ids.ts";
import { encodeReply, FAILED } from "../../protocol/replies.ts";
import type { MessageType, ReplyType } from "../../schema/message-type.ts";
import type { Inputs } from "../../schema/values.ts";
import type { Handle } from "../../store/handle.ts";
import type { Page } from "../../store/page.ts";
import type { Store, WriteReader } from "../../store/store.ts";
import type { ServerSide } from "../entity.ts";
import type { Peer } from "../peer.ts";
import { AwaitedWrites } from "./awaited-writes.ts";
import { compose } from "./events.ts";

/** A reply's fields, which can be left out if each of them can, or the name of an error. */
export type Answer<Reply, ErrorName extends string> =
  | NoInfer<ErrorName>
  | (Inputs<NoInfer<Reply>, ServerSide> & object)
  // biome-ignore lint/suspicious/noConfusingVoidType: a handler that returns nothing must fit too.
  | (Record<never, never> extends Inputs<Reply, ServerSide> ? void : never);

type RequestHandler = (peer: Peer, payload: unknown) => unknown;

type Forward = (answer: (answer: unknown) => void) => void;

/** How many of one client's requests may be waiting for their handlers' promises. */
const MOST_OPEN_PER_PEER = 64;

interface OpenRequest {
  readonly peer: Peer;
  readonly type: MessageType;
  readonly id: number;
  readonly expiresAtMs: number;
  /** By the index of a main part's page: the rows written since the handler began. */
  readonly written: Map<number, number>;
}

/** Runs the handlers of requests, and notes what they write, which must reach the client before the reply does. */
export class Requests implements WriteReader {
  private readonly handlers = new Map<MessageType, RequestHandler>();
  private readonly open = new Set<OpenRequest>();
  private readonly openByPeer = new Map<Peer, number>();
  private readonly store: Store;
  private readonly report: ErrorHandler;

  constructor(store: Store, report: ErrorHandler) {
    this.store = store;
    this.report = report;
  }

  on(type: MessageType, handler: RequestHandler): Unsubscribe {
    if (this.handlers.has(type)) throw new Error(`${type.name}: a request can have only one handler`);
    if (!this.store.readers.includes(this)) this.store.readers.push(this);
    this.handlers.set(type, handler);
    return () => {
      if (this.handlers.get(type) === handler) this.handlers.delete(type);
    };
  }

  /** With `forward`, another zone answers. */
  handle(peer: Peer, type: MessageType, id: number, payload: unknown, nowMs: number, forward?: Forward): void {
    const alreadyOpen = this.openByPeer.get(peer) ?? 0;
    const request = {
      peer,
      type,
      id,
      expiresAtMs: nowMs + 1000 * (type.reply as ReplyType).timeoutSeconds,
      written: new Map(),
    };
    this.store.settle();
    this.open.add(request);
    this.openByPeer.set(peer, alreadyOpen + 1);
    if (alreadyOpen >= MOST_OPEN_PER_PEER) {
      this.finish(request, FAILED);
      return;
    }
    const finish = (answer: unknown): void => this.finish(request, answer);
    if (forward !== undefined) forward(finish);
    else this.ask(peer, type, payload, finish, (error) => this.fail(request, error));
  }

  /** Runs a request's handler. `fail` is also given what `finish` throws. */
  ask(
    peer: Peer,
    type: MessageType,
    payload: unknown,
    finish: (answer: unknown) => void,
    fail: (error: unknown) => void,
  ): void {
    try {
      const handler = this.handlers.get(type);
      if (handler === undefined) throw new Error("There is no handler for this request");
      const answer = handler(peer, payload);
      if (answer instanceof Promise) answer.then(finish).catch(fail);
      else finish(answer);
    } catch (error) {
      fail(error);
    }
  }

  hasOpen(peer: Peer): boolean {
    return this.openByPeer.has(peer);
  }

  /** Lets go of requests whose handlers have outlasted the client, or its patience. */
  expire(nowMs: number): void {
    if (this.open.size === 0) return;
    for (const request of this.open) if (nowMs > request.expiresAtMs || !request.peer.connected) this.close(request);
  }

  written(page: Page, rows: number): void {
    if (this.open.size > 0) for (const request of this.open) note(request, page.main.index, rows);
  }

  despawned({ id }: Handle): void {
    for (const request of this.open) note(request, slotOf(id) >>> 5, 1 << slotOf(id));
  }

  private fail(request: OpenRequest, error: unknown): void {
    this.report(error, `onRequest(${request.type.name})`);
    this.finish(request, FAILED);
  }

  /** Throws if the answer does not fit the request's definition. */
  private finish(request: OpenRequest, answer: unknown): void {
    if (!this.open.has(request)) return;
    const { store } = this;
    const { peer, type, id, written } = request;
    const { bytes, named } = compose(store, (scope) => encodeReply(type, id, answer, scope));
    const reply = { bytes: bytes.slice(), named };
    store.settle();
    for (const entity of [...store.reconfigured, ...store.ownership.transferred.keys()])
      note(request, entity._page.index, 1 << entity._row);
    this.close(request);
    const writes = new AwaitedWrites(store.capturedTick + 1);
    for (const [index, rows] of written) for (const page of store.pages[index].parts) writes.add(page.index, rows);
    peer.connection.outbox.post({ ...reply, writes }, true);
  }

  private close(request: OpenRequest): void {
    const left = (this.openByPeer.get(request.peer) as number) - 1;
    this.open.delete(request);
    if (left > 0) this.openByPeer.set(request.peer, left);
    else this.openByPeer.delete(request.peer);
  }
}

function note({ written }: OpenRequest, page: number, rows: number): void {
  written.set(page, (written.get(page) ?? 0) | rows);
}
