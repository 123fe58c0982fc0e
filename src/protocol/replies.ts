// A REPLY message goes on with:
//
//   small    which of the client's requests it answers, counted from 0 on each connection
//   small    0 done, and the reply's fields follow; 1 the handler failed; 2 + the index of one of the request's errors

import type { BitReader } from "../core/bit-stream.ts";
import { show } from "../core/errors.ts";
import type { EntityScope } from "../schema/field.ts";
import type { MessageType, ReplyType } from "../schema/message-type.ts";
import { beginMessage, REPLY } from "./messages.ts";

const DONE = 0;
const FIRST_ERROR = 2;
/** Stands for the answer of a handler that threw. */
export const FAILED = Symbol("failed");

/** `answer` is the reply's fields, the name of one of the request's errors, or `FAILED`. */
export function encodeReply(type: MessageType, id: number, answer: unknown, scope: EntityScope): Uint8Array {
  const { payload, errors } = type.reply as ReplyType;
  const isDone = answer !== FAILED && typeof answer !== "string";
  const stored = isDone ? payload.accept(answer ?? {}, `${type.name}.reply`, scope) : undefined;
  if (typeof answer === "string" && !errors.includes(answer))
    throw new RangeError(`${type.name}: ${show(answer)} is not one of its errors`);
  const writer = beginMessage(REPLY);
  writer.writeSmall(id);
  writer.writeSmall(isDone ? DONE : FIRST_ERROR + errors.indexOf(answer as string));
  if (stored !== undefined) payload.write(writer, stored);
  return writer.view();
}

/** Reads what follows the number of the request: the reply's stored fields, or the name of an error. */
export function readReply(reader: BitReader, { payload, errors }: ReplyType): object | string {
  const outcome = reader.readCount(FIRST_ERROR + errors.length - 1, "a reply's outcome");
  return outcome === DONE ? payload.read(reader) : (errors[outcome - FIRST_ERROR] ?? "failed");
}
