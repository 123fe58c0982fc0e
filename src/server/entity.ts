// The types of the server's entities, inferred from their definitions.

import type { CommandDefinition, EntityDefinition, StateDefinition } from "../schema/definitions.ts";
import type { DefinedBy, InputOf, Side, ValueOf, Values } from "../schema/values.ts";
import type { Peer } from "./peer.ts";

export interface ServerSide extends Side {
  readonly entity: Entity<Extract<this["definition"], StateDefinition>>;
}

/** Smooth fields are live, so `entity.position.x += 1` replicates. Every other value is replaced whole. */
type Writable<F> = F extends { readonly smooth: true; readonly value: infer Value } ? Value : ValueOf<F, ServerSide>;

/** The fields of a singleton or an entity on the server. Assigning to one replicates it. */
export type State<Definition extends StateDefinition> = {
  -readonly [Name in keyof Definition["fields"]]: Writable<Definition["fields"][Name]>;
};

export interface EntityBasics {
  /** The same on every client, and never given to another entity of this server. */
  readonly id: number;
  /** False once despawned. Its fields then keep their last values, and assigning to one throws. */
  readonly alive: boolean;
  /** A peer always sees what it owns, directly or through other entities. An entity despawns with its owner. */
  owner: Peer | Entity | undefined;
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
