import type { BitReader } from "../core/bit-stream.ts";
import type { EntityScope } from "../schema/field.ts";
import type { ReplyType } from "../schema/message-type.ts";
import { readReply } from "./replies.ts";

/**
 * How a request ended. Besides its own errors: `failed` if the handler threw, and `timeout` or `disconnected` if no reply
 * came, in which case the server may still have acted on it.
 */
export type RequestResult<Reply, ErrorName extends string = never> =
  | { readonly ok: true; readonly reply: Reply }
  | { readonly ok: false; readonly error: ErrorName | "failed" | "timeout" | "disconnected" };

interface OpenRequest {
  readonly type: ReplyType;
  readonly expiresAtMs: number;
  readonly resolve: (result: RequestResult<unknown, string>) => void;
}

/** A client's requests, until their replies come. */
export class OpenRequests {
  readonly #open = new Map<number, OpenRequest>();
  readonly #answered: [OpenRequest, object | string][] = [];
  #nextId = 0;
  readonly #scope: EntityScope;

  constructor(scope: EntityScope) {
    this.#scope = scope;
  }

  add(type: ReplyType, nowMs: number): Promise<RequestResult<unknown, string>> {
    return new Promise((resolve) => {
      this.#open.set(this.#nextId++, { type, expiresAtMs: nowMs + 1000 * type.timeoutSeconds, resolve });
    });
  }

  /** A reply that comes after its timeout is ignored. */
  read(reader: BitReader): void {
    const id = reader.readSmall();
    const request = this.#open.get(id);
    if (request === undefined) return;
    this.#answered.push([request, readReply(reader, request.type)]);
    this.#open.delete(id);
  }

  /** Settles those that have been answered, once the packet's state has been applied. */
  fire(): void {
    if (this.#answered.length === 0) return;
    for (const [{ type, resolve }, answer] of this.#answered.splice(0)) {
      resolve(
        typeof answer === "string"
          ? { ok: false, error: answer }
          : { ok: true, reply: type.payload.expose(answer as never, this.#scope) },
      );
    }
  }

  expire(nowMs: number): void {
    for (const [id, { expiresAtMs, resolve }] of this.#open) {
      if (nowMs >= expiresAtMs && this.#open.delete(id)) resolve({ ok: false, error: "timeout" });
    }
  }

  /** The connection that they were sent on has ended. */
  abandon(): void {
    for (const { resolve } of this.#open.values()) resolve({ ok: false, error: "disconnected" });
    this.#open.clear();
    this.#nextId = 0;
  }
}
