import type { CommandDefinition } from "../schema/definitions.ts";
import type { Values } from "../schema/values.ts";
import type { ClientSide } from "./entity.ts";

/** A client's move to another zone's server. It keeps its entity objects, but their ids and `peerId` change. */
export interface Crossing {
  /** The id that an entity now has, or 0 if it is no longer in view. */
  idNow(formerId: number): number;
  /**
   * Rewrites or drops the commands of a type that the last server had not handled, before the next is sent them. Only plain
   * ids need this: references follow by themselves.
   */
  revise<Fields>(
    command: CommandDefinition<Fields>,
    revise: (payload: Values<Fields, ClientSide>) => Values<Fields, ClientSide> | undefined,
  ): void;
}
