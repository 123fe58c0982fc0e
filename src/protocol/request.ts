import { StructField } from "../schema/composite-fields.ts";
import type { RequestDefinition, RequestOptions } from "../schema/definitions.ts";
import { type DefinitionContext, defineAs } from "../schema/field.ts";
import type { ReplyType } from "../schema/message-type.ts";
import { OpenRequests } from "./open-requests.ts";

/** A command that the server answers. List it among the game's commands. */
export function request<
  Fields extends object,
  Reply extends object = Record<never, never>,
  const ErrorName extends string = never,
>(fields: Fields, options: RequestOptions<Reply, ErrorName> = {}): RequestDefinition<Fields, Reply, ErrorName> {
  return { kind: "request", fields, options, defineReply };
}

function defineReply(this: RequestDefinition, name: string, context: DefinitionContext): ReplyType {
  const { reply = {}, errors: given = [], timeoutSeconds = 10 } = this.options;
  const payload = new StructField(reply);
  const errors = given.toSorted();
  const maxBits = defineAs(payload, `${name}'s reply`, context, () => `a reply, or one of ${JSON.stringify(errors)}`);
  return { payload, errors, timeoutSeconds, maxBits, OpenRequests };
}
