import type { ClientOptions } from "../client/client.ts";
import type { Identity, OptionsWithData, WithData } from "../server/identity.ts";
import type { Server } from "../server/server.ts";
import type { DeadlineOptions } from "./deadline.ts";
import { destinationOf } from "./destination.ts";
import type { RoomRequest } from "./greeting.ts";
import { guestName } from "./guest-name.ts";
import { LocalTransport } from "./local-transport.ts";
import { RoomClient } from "./room-client.ts";
import type { Rooms } from "./rooms.ts";
import { run } from "./run.ts";

export interface LocalOptions
  extends ClientOptions,
    RoomRequest,
    DeadlineOptions,
    Partial<Pick<Identity, "name" | "account">> {}

/**
 * Joins a server in the same process or page, and keeps it ticking while the client is attached. There is no socket
 * and no auth: the client is who its options say.
 */
export async function connectLocal<Data>(
  target: Server<Data> | Rooms<Data>,
  ...[options]: OptionsWithData<LocalOptions, NoInfer<Data>>
): Promise<RoomClient>;
export async function connectLocal(
  target: Server | Rooms,
  options: LocalOptions & WithData<unknown> = {},
): Promise<RoomClient> {
  const { server, room } = destinationOf(target, options);
  const up = new LocalTransport();
  const down = new LocalTransport();
  const client = new RoomClient(server.game, up, options);
  down.receiver = client;
  up.receiver = server.accept(down, { name: guestName(options.name), account: options.account, data: options.data });
  const stop = run(server);
  // The server needs one more tick to run its leave hooks.
  client.onDisconnect(() => server.after(0, stop));
  client.admittedTo = room;
  client.localServer = server;
  return client.whenConnected(options);
}
