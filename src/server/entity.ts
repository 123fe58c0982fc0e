// The types of the server's entities, inferred from their definitions.

import type { CommandDefinition, EntityDefinition, StateDefinition } from "../schema/definitions.ts";
import type { DefinedBy, InputOf, KeyInputOf, KeyOf, Side, ValueOf, Values } from "../schema/values.ts";
import type { List } from "../store/collections/live-list.ts";
import type { KeyedMap, KeyedSet } from "../store/collections/live-map.ts";
import type { Net } from "./net.ts";
import type { Peer } from "./peer.ts";

export interface ServerSide extends Side {
  readonly entity: Entity<Extract<this["definition"], StateDefinition>>;
}

/** A value with the collections in it open to writes. */
type Live<F> = F extends { readonly inner: infer Inner }
  ? Live<Inner> | undefined
  : F extends { readonly fields: infer Fields }
    ? { readonly [Name in keyof Fields]: Live<Fields[Name]> }
    : F extends { readonly listOf: infer Item }
      ? List<Live<Item>, InputOf<Item, ServerSide>>
      : F extends { readonly mapOf: [infer Key, infer Item] }
        ? KeyedMap<KeyOf<Key, ServerSide>, Live<Item>, KeyInputOf<Key, ServerSide>, InputOf<Item, ServerSide>>
        : F extends { readonly setOf: infer Key }
          ? KeyedSet<KeyOf<Key, ServerSide>, KeyInputOf<Key, ServerSide>>
          : ValueOf<F, ServerSide>;

/** Smooth fields are live, so `entity.position.x += 1` replicates. A struct is replaced whole. */
type Writable<F> = F extends { readonly smooth: true; readonly value: infer Value } ? Value : Live<F>;

/** The fields of a singleton or an entity on the server. Assigning to one replicates it. */
export type State<Definition extends StateDefinition> = {
  -readonly [Name in keyof Definition["fields"]]: Writable<Definition["fields"][Name]>;
};

export interface EntityBasics {
  /** The same on every client, and never given to another entity of this server. */
  readonly id: number;
  /** False once despawned. Its fields then keep their last values, and assigning to one throws. */
  readonly alive: boolean;
  /** Whether another zone owns it, so that writing to it throws. It is never true on a single server. */
  readonly isCopy: boolean;
  /** A peer always sees what it owns, directly or through other entities. An entity despawns with its owner. */
  owner: Peer | Entity | undefined;
  /** Whether it is saved. Set it to `false` to leave out one entity of a persistent type, with all that it owns. */
  persistent: boolean;
  /** Its own settings for who gets it, and when. */
  readonly net: Net;
  is<Definition extends EntityDefinition>(definition: Definition): this is Entity<Definition>;
  /** A copy of the id and the present values, with references as ids. */
  toJSON(): Record<string, unknown>;
}

/** An entity on the server. */
export type Entity<Definition extends StateDefinition = EntityDefinition> = EntityBasics &
  State<Definition> &
  DefinedBy<Definition>;

/** A command's payload, as its handler gets it. */
export type Payload<Command extends CommandDefinition> = Values<Command["fields"], ServerSide>;

/** The values to spawn with. Fields that are left out take their defaults. */
export type SpawnValues<Definition extends StateDefinition> = {
  readonly [Name in keyof Definition["fields"]]?: InputOf<Definition["fields"][Name], ServerSide>;
};
