import type { Vec2, Vec3 } from "../core/vectors.ts";
import { StructField } from "./composite-fields.ts";
import type { DefinitionContext } from "./field.ts";
import type { ReplyType } from "./message-type.ts";
import type { ReplicationOptions, SlowerRate } from "./replication-options.ts";

type Offset = Readonly<Vec2 | Vec3>;

/** A sphere or a capsule, in metres from an entity's position along axes that turn with its facing. */
export type HitShape =
  | { readonly radius: number; readonly at?: Offset; readonly from?: never; readonly to?: never }
  | { readonly radius: number; readonly from: Offset; readonly to: Offset; readonly at?: never };

export interface PersistenceOptions {
  /** `true` saves every field but those marked `.transient()`, and `false` none. By default, those marked `.persistent()`. */
  readonly persistent?: boolean;
}

export interface EntityOptions extends ReplicationOptions, PersistenceOptions {
  /** Lower rates for viewers that are further away, such as `[{ beyond: 50, updatesPerSecond: 10 }]`. */
  readonly slowerWithDistance?: readonly SlowerRate[];
  /** A move of more than this many metres in one tick is a teleport, which clients do not interpolate (default 25). */
  readonly teleportDistance?: number;
  /** What `server.rewind` can hit, by name, such as `{ head: { radius: 0.2, at: { x: 0, y: 1.6, z: 0 } } }`. */
  readonly hitShapes?: Readonly<Record<string, HitShape>>;
}

/** How far `server.emit` sends an event, in metres. */
export interface Reach {
  /** Peers this near get it reliably (default 150). */
  readonly reliableWithin?: number;
  /** Other peers this near get it unreliably, and the rest not at all (default 300). */
  readonly within?: number;
}

export interface MessageOptions {
  /** `false` lets the message be lost, or dropped for a newer one, instead of being sent again (default `true`). */
  readonly reliable?: boolean;
}

export interface EventOptions extends MessageOptions, Reach {
  /** `true` holds it on each client until `interpolate` shows the tick that sent it (default `false`). */
  readonly interpolated?: boolean;
}

export interface CommandOptions extends MessageOptions {
  /** How many of these one client may have handled in a second (default 250). */
  readonly maxPerSecond?: number;
  /** `false` has the sender's zone handle it even if it names another zone's entity (default `true`). */
  readonly forward?: boolean;
}

export interface RequestOptions<Reply = unknown, ErrorName extends string = string>
  extends Pick<CommandOptions, "maxPerSecond" | "forward"> {
  /** The fields of the reply (default none). */
  readonly reply?: Reply;
  /** The reasons for which the server may refuse. */
  readonly errors?: readonly ErrorName[];
  /** How long the client waits for the reply (default 10). */
  readonly timeoutSeconds?: number;
}

export interface EntityDefinition<Fields = unknown> {
  readonly kind: "entity";
  readonly fields: Fields;
  readonly options: EntityOptions;
}

export interface SingletonDefinition<Fields = unknown> {
  readonly kind: "singleton";
  readonly fields: Fields;
  readonly options: PersistenceOptions;
}

export interface CommandDefinition<Fields = unknown> {
  readonly kind: "command";
  readonly fields: Fields;
  readonly options: CommandOptions;
}

export interface RequestDefinition<Fields = unknown, Reply = unknown, ErrorName extends string = string> {
  readonly kind: "request";
  readonly fields: Fields;
  readonly options: RequestOptions<Reply, ErrorName>;
  /** @internal Checks and describes its reply. */
  defineReply(name: string, context: DefinitionContext): ReplyType;
}

export interface EventDefinition<Fields = unknown> {
  readonly kind: "event";
  readonly fields: Fields;
  readonly options: EventOptions;
}

/** A stream or a mirrored set. */
export interface BulkDefinition {
  readonly kind: "stream" | "mirroredSet";
  /** @internal Checks the definition, describes it, and returns the most bits that one record can take. */
  define(name: string, context: DefinitionContext): number;
}

/** A definition whose values replicate. */
export type StateDefinition<Fields = unknown> = EntityDefinition<Fields> | SingletonDefinition<Fields>;

// `Fields` is only required to be an object: checking each member here would keep a getter from naming its own entity.

/** A kind of thing that the server spawns and clients mirror. */
export function entity<Fields extends object>(fields: Fields, options: EntityOptions = {}): EntityDefinition<Fields> {
  return { kind: "entity", fields, options };
}

/** State that exists once and that every client sees, such as the score. */
export function singleton<Fields extends object>(
  fields: Fields,
  options: PersistenceOptions = {},
): SingletonDefinition<Fields> {
  return { kind: "singleton", fields, options };
}

/** A group of fields that is used as one field. */
export function struct<Fields extends object>(fields: Fields): StructField<Fields> {
  return new StructField(fields);
}

/** A message from a client to the server. */
export function command<Fields extends object>(
  fields: Fields,
  options: CommandOptions = {},
): CommandDefinition<Fields> {
  return { kind: "command", fields, options };
}

/** A message from the server to clients. */
export function event<Fields extends object>(fields: Fields, options: EventOptions = {}): EventDefinition<Fields> {
  return { kind: "event", fields, options };
}
