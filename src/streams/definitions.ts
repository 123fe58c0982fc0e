import { setting } from "../core/errors.ts";
import { defineInner, StructField } from "../schema/composite-fields.ts";
import type { BulkDefinition } from "../schema/definitions.ts";
import { type DefinitionContext, Field } from "../schema/field.ts";
import { PaddedField } from "../schema/padded-field.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import type { InputOf, Inputs, Side, ValueOf, Values } from "../schema/values.ts";
import { ClientStreams } from "./client-streams.ts";
import { SetReplica } from "./set-replica.ts";

export interface StreamOptions<From extends Sender = Sender> {
  /** Which side sends it (default `"server"`). */
  readonly from?: From;
  /** The most that one stream may carry, as encoded (default 1 MiB from a client, and 4 GiB from the server). */
  readonly maxBytes?: number;
  /** How many may be open on one connection; more wait their turn (default 2 from a client, and 16 from the server). */
  readonly maxOpen?: number;
}

export interface MirroredSetOptions {
  /** With `"chosen"`, a peer gets only the sections that it is subscribed to (default `"all"`). */
  readonly subscribers?: "all" | "chosen";
  /** How often a client's copy of a section that has changed is checked (default 5). */
  readonly checkSeconds?: number;
  /** `true` saves the entries of every section (default `false`). */
  readonly persistent?: boolean;
  /** `true` gives each zone a set of its own, which no other zone sees (default `false`). */
  readonly local?: boolean;
  /** Of a saved local set: the field in which an entity names a section as its own, or has 0. A new zone map keeps the two together. */
  readonly sectionField?: string;
}

export type Sender = "server" | "client";

/** What a receiver is given: a record, or the next piece of a blob. */
export type RecordOf<Fields> = Fields extends "blob" ? Uint8Array : Values<Fields, Side>;
export type SourceOf<Fields> = Fields extends "blob"
  ? Uint8Array | Iterable<Uint8Array> | AsyncIterable<Uint8Array>
  : Iterable<Inputs<Fields, Side>> | AsyncIterable<Inputs<Fields, Side>>;
export type Read<F> = ValueOf<F, Side>;
export type Given<F> = InputOf<F, Side>;

/**
 * A definition that travels as a stream. It brings the client's code with it, so that a game with none has none of that
 * code in its bundle.
 */
export abstract class Streamed {
  /** @internal */
  from: Sender = "server";
  /** @internal */
  maxBytes = Infinity;
  /** @internal */
  maxOpen = 1;

  /** @internal */
  get ClientStreams(): typeof ClientStreams {
    return ClientStreams;
  }
}

export class StreamDefinition<Fields = unknown, From extends Sender = Sender>
  extends Streamed
  implements BulkDefinition
{
  readonly kind = "stream";
  readonly fields: Fields;
  readonly options: StreamOptions<From>;
  /** @internal `undefined` for a blob. */
  readonly record: StructField | undefined;

  /** @internal */
  constructor(fields: Fields, options: StreamOptions<From>) {
    super();
    this.fields = fields;
    this.options = options;
    this.record = fields === "blob" ? undefined : new (options.from === "client" ? PaddedField : StructField)(fields);
  }

  /** @internal */
  define(name: string, context: DefinitionContext): number {
    const { from = "server", maxBytes, maxOpen } = this.options;
    if (from !== "server" && from !== "client") throw new RangeError(`${name}: from must be "server" or "client"`);
    this.from = from;
    this.maxBytes = setting(`${name}: maxBytes`, maxBytes, from === "client" ? 2 ** 20 : 2 ** 32, 1, 2 ** 48);
    this.maxOpen = Math.floor(setting(`${name}: maxOpen`, maxOpen, from === "client" ? 2 : 16, 1, 256));
    context.describe(name, `stream from the ${from} (${this.maxOpen} of ${this.maxBytes} bytes)`);
    if (this.record !== undefined) return defineContents(this.record, `${name}.record`, context);
    context.describe(`${name}.record`, "blob");
    return 0;
  }
}

export class MirroredSetDefinition<Key = unknown, Value = unknown> extends Streamed implements BulkDefinition {
  readonly kind = "mirroredSet";
  readonly key: Key;
  readonly value: Value;
  readonly options: MirroredSetOptions;

  /** @internal */
  constructor(key: Key, value: Value, options: MirroredSetOptions) {
    super();
    this.key = key;
    this.value = value;
    this.options = options;
  }

  /** @internal */
  get Replica(): typeof SetReplica {
    return SetReplica;
  }

  /** @internal */
  define(name: string, context: DefinitionContext): number {
    const { key, value } = this;
    const { subscribers = "all", checkSeconds } = this.options;
    if (subscribers !== "all" && subscribers !== "chosen")
      throw new RangeError(`${name}: subscribers must be "all" or "chosen"`);
    setting(`${name}: checkSeconds`, checkSeconds, 1, 0.1, 3600);
    // Keys are looked up by identity, which a field with a comparison of its own does not have.
    if (!(key instanceof Field) || key instanceof SmoothField || key.equals !== Field.prototype.equals)
      throw new TypeError(`${name}.key: a key must be an int, string, enum, bool or row field`);
    if (!(value instanceof Field))
      throw new TypeError(`${name}.value: this is not a field; use t.int(), struct() and so on`);
    context.describe(name, "mirrored set");
    return defineContents(key, `${name}.key`, context) + defineContents(value, `${name}.value`, context);
  }
}

/** Any number of records with these fields, or with `"blob"` any number of bytes, sent behind gameplay. */
export function stream<Fields extends object | "blob", From extends Sender = "server">(
  fields: Fields,
  options: StreamOptions<From> = {},
): StreamDefinition<Fields, NoInfer<From>> {
  return new StreamDefinition(fields, options);
}

/** A keyed collection on the server, of any size, of which clients keep a copy. */
export function mirroredSet<Key extends Field, Value extends Field>(
  key: Key,
  value: Value,
  options: MirroredSetOptions = {},
): MirroredSetDefinition<Key, Value> {
  return new MirroredSetDefinition(key, value, options);
}

function defineContents(field: Field, path: string, context: DefinitionContext): number {
  context.checks?.inner(field, path);
  const bits = defineInner(field, path, context);
  if (field.holdsEntities)
    throw new TypeError(`${path}: it may arrive long after an entity has gone, so it cannot hold t.ref(); send an id`);
  return bits;
}
