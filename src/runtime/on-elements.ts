import type { Client } from "../client/client.ts";
import type { Watched as ClientWatched } from "../client/client-world.ts";
import { followElements } from "../client/element-callbacks.ts";
import type { ClientSide } from "../client/entity.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import type { StateDefinition } from "../schema/definitions.ts";
import type { ElementHandlers } from "../schema/element-changes.ts";
import type { CollectionName, ElementOf, Side } from "../schema/values.ts";
import type { ServerSide } from "../server/entity.ts";
import type { Server } from "../server/server.ts";
import type { Watched } from "../server/server-world.ts";
import type { CopyOptions } from "../server/zone/borders.ts";

type Handlers<Entity, F, S extends Side> = ElementHandlers<Entity, ElementOf<F, S>["value"], ElementOf<F, S>["at"]>;

/** Calls the handlers for each element of a list, map or set that is added, changed or removed, starting with those there. */
export function onElements<D extends StateDefinition, Name extends CollectionName<D["fields"]>>(
  client: Client,
  definition: D,
  field: Name,
  handlers: Handlers<ClientWatched<D>, D["fields"][Name], ClientSide>,
): Unsubscribe;
/** On a server, they are called at the end of the tick. */
export function onElements<D extends StateDefinition, Name extends CollectionName<D["fields"]>, Data>(
  server: Server<Data>,
  definition: D,
  field: Name,
  handlers: Handlers<Watched<D>, D["fields"][Name], ServerSide>,
  options?: CopyOptions,
): Unsubscribe;
export function onElements(
  side: Client | Server,
  definition: StateDefinition,
  field: string,
  handlers: object,
  options: CopyOptions = {},
): Unsubscribe {
  const column = side.game.typeOf(definition).column(field);
  if ("peers" in side) return side.changeCallbacks.onElements(column, handlers, options);
  return followElements(side.mirror, column, handlers, side.lifecycle.report);
}
