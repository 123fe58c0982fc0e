import { CloseReason } from "../link/goodbye.ts";
import type { Server } from "../server/server.ts";
import type { RoomRequest } from "./greeting.ts";
import { Rooms } from "./rooms.ts";

export interface Destination {
  readonly server: Server;
  readonly room: string | undefined;
}

/** The server that a client's request leads to. Throws a `CloseReason` if there is none. */
export function destinationOf(target: Server | Rooms, request: RoomRequest): Destination {
  if (target instanceof Rooms) {
    const { server, name } = target.roomFor(request);
    return { server, room: name };
  }
  if (request.room === undefined && request.create !== true) return { server: target, room: undefined };
  throw new CloseReason("no-such-room", "This server has no rooms; connect without room or create");
}
