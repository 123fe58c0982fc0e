import { StructField } from "./composite-fields.ts";
import type {
  CommandDefinition,
  CommandOptions,
  EventDefinition,
  EventOptions,
  RequestDefinition,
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
  readonly maxBits: number;
  /** The class that keeps a client's requests. It comes this way so that a game with none has none of that code. */
  readonly OpenRequests: unknown;
}

export function messageType(
  name: string,
  index: number,
  definition: MessageDefinition,
  context: DefinitionContext,
): MessageType {
  const options: CommandOptions & EventOptions = definition.options;
  const payload = new (definition.kind === "event" ? StructField : PaddedField)(definition.fields);
  const interpolated = definition.kind === "event" && options.interpolated === true;
  const ownBits = defineAs(payload, name, context, () => (interpolated ? "interpolated event" : definition.kind));
  const reply = definition.kind === "request" ? definition.defineReply(name, context) : undefined;
  return {
    name,
    index,
    payload,
    reliable: reply !== undefined || (options.reliable ?? true),
    interpolated,
    isRepeatable: "isRepeatable" in definition,
    isForwarded: options.forward !== false,
    maxPerSecond: options.maxPerSecond ?? 250,
    maxBits: Math.max(ownBits, reply?.maxBits ?? 0),
    reliableWithin: options.reliableWithin ?? 150,
    within: options.within ?? 300,
    reply,
  };
}
