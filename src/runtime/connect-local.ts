import type { Server } from "../server/server.ts";
import type { ConnectOptions } from "./connect.ts";
import { destinationOf } from "./destination.ts";
import { guestName } from "./guest-name.ts";
import { LocalTransport } from "./local-transport.ts";
import { RoomClient } from "./room-client.ts";
import type { Rooms } from "./rooms.ts";
import { run } from "./run.ts";

/**
 * Joins a server in the same process or page, and keeps it ticking while the client is attached. There is no socket
 * and no auth: the client joins under `name`, as a guest would.
 */
export async function connectLocal(target: Server | Rooms, options: ConnectOptions = {}): Promise<RoomClient> {
  const { server, room } = destinationOf(target, options);
  const up = new LocalTransport();
  const down = new LocalTransport();
  const client = new RoomClient(server.game, up, options);
  down.receiver = client;
  up.receiver = server.accept(down, { name: guestName(options.name) });
  const stop = run(server);
  // The server needs one more tick to run its leave hooks.
  client.onDisconnect(() => server.after(0, stop));
  client.admit(room);
  try {
    return await client.whenConnected(options);
  } catch (error) {
    client.close();
    throw error;
  }
}
