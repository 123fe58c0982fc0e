import type { Client, Server } from "../index.ts";
import { ClientDestruction, type ClientDestructionOptions } from "./client-destruction.ts";
import type { DestructibleTypes } from "./definitions.ts";
import { ServerDestruction, type ServerDestructionOptions } from "./server-destruction.ts";

/**
 * Starts destruction on a server or a client, for the types that were given to `destructibles`. If that side has physics,
 * make it first: the cells then collide, and large debris are bodies.
 */
export function createDestruction<Side extends Server | Client>(
  side: Side,
  types: DestructibleTypes,
  options?: Side extends Client ? ClientDestructionOptions : ServerDestructionOptions,
): Side extends Client ? ClientDestruction : ServerDestruction {
  const host: Server | Client = side;
  return (
    "peers" in host
      ? new ServerDestruction(host, types, options ?? {})
      : new ClientDestruction(host, types, options ?? {})
  ) as never;
}
