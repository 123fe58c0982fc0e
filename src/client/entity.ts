// The types of a client's entities, inferred from their definitions.

import type { Conditional } from "../schema/conditions.ts";
import type { EntityDefinition, StateDefinition } from "../schema/definitions.ts";
import type { DefinedBy, Side, ValueOf } from "../schema/values.ts";

export interface ClientSide extends Side {
  readonly entity: ClientEntity<Extract<this["definition"], StateDefinition>>;
}

/** The fields of a singleton or an entity on a client: the newest values that have arrived, of those it may see. */
export type ClientState<Definition extends StateDefinition> = {
  readonly [Name in keyof Definition["fields"]]:
    | ValueOf<Definition["fields"][Name], ClientSide>
    | (Definition["fields"][Name] extends Conditional ? undefined : never);
};

export interface ClientEntityBasics {
  /** The same as on the server. */
  readonly id: number;
  /** False once it has left. Its fields then keep their last values; if it comes back, it does so as a new object. */
  readonly alive: boolean;
  /** Whether its chain of owners ends in this client. */
  readonly owned: boolean;
  is<Definition extends EntityDefinition>(definition: Definition): this is ClientEntity<Definition>;
  /** A copy of the id and the present values, with references as ids. */
  toJSON(): Record<string, unknown>;
}

/** A client's read-only mirror of an entity. */
export type ClientEntity<Definition extends StateDefinition = EntityDefinition> = ClientEntityBasics &
  ClientState<Definition> &
  DefinedBy<Definition>;

export type LeaveReason = "destroyed" | "out-of-range";
