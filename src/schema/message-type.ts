import { StructField } from "./composite-fields.ts";
import type {
  CommandDefinition,
  CommandOptions,
  EventDefinition,
  EventOptions,
  RequestDefinition,
  RequestOptions,
} from "./definitions.ts";
import { type DefinitionContext, defineAs } from "./field.ts";
import { PaddedField } from "./padded-field.ts";

export type MessageDefinition = CommandDefinition | RequestDefinition | EventDefinition;

/** A command, request or event definition laid out for the wire. */
export interface MessageType {
  readonly name: string;
  readonly index: number;
  readonly payload: StructField;
  readonly reliable: boolean;
  /** Whether it carries its tick, and waits on the client until that is shown. */
  readonly interpolated: boolean;
  /** Whether handling it twice does no harm, so that two zones can be sent the same one. */
  readonly isRepeatable: boolean;
  /** Whether it goes to the zone that owns a copy which it names. */
  readonly isForwarded: boolean;
  readonly maxPerSecond: number;
  readonly maxBits: number;
  readonly reliableWithin: number;
  readonly within: number;
  /** Only a request has one. */
  readonly reply: ReplyType | undefined;
}

export interface ReplyType {
  readonly payload: StructField;
  /** In name order. */
  readonly errors: readonly string[];
  readonly timeoutSeconds: number;
}

export function messageType(
  name: string,
  index: number,
  definition: MessageDefinition,
  context: DefinitionContext,
): MessageType {
  const options: CommandOptions & EventOptions & RequestOptions = definition.options;
  const payload = new (definition.kind === "event" ? StructField : PaddedField)(definition.fields);
  const interpolated = definition.kind === "event" && options.interpolated === true;
  let maxBits = defineAs(payload, name, context, () => (interpolated ? "interpolated event" : definition.kind));
  let reply: ReplyType | undefined;
  if (definition.kind === "request") {
    reply = {
      payload: new StructField(options.reply ?? {}),
      errors: (options.errors ?? []).toSorted(),
      timeoutSeconds: options.timeoutSeconds ?? 10,
    };
    const description = `a reply, or one of ${JSON.stringify(reply.errors)}`;
    maxBits = Math.max(
      maxBits,
      defineAs(reply.payload, `${name}'s reply`, context, () => description),
    );
  }
  return {
    name,
    index,
    payload,
    reliable: reply !== undefined || (options.reliable ?? true),
    interpolated,
    isRepeatable: "isRepeatable" in definition,
    isForwarded: options.forward !== false,
    maxPerSecond: options.maxPerSecond ?? 250,
    maxBits,
    reliableWithin: options.reliableWithin ?? 150,
    within: options.within ?? 300,
    reply,
  };
}
