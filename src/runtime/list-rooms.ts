import { beforeDeadline, type DeadlineOptions } from "./deadline.ts";
import { dial, socketUrl } from "./dial.ts";
import { type Credentials, type RoomListing, readRooms, tokenOf } from "./greeting.ts";
import type { Socket } from "./socket.ts";

export interface ListRoomsOptions extends Credentials, DeadlineOptions {}

/** The named rooms at a server. It passes the same auth as `connect`, and rejects in the same way. */
export async function listRooms(url: string | URL, options: ListRoomsOptions = {}): Promise<RoomListing[]> {
  const greeting = { token: await tokenOf(options), name: options.name, list: true };
  let socket: Socket | undefined;
  const answered = (): Promise<RoomListing[]> =>
    new Promise((resolve, reject) => {
      socket = dial(socketUrl(url), greeting, (answer) => resolve(readRooms(answer)), reject);
    });
  try {
    return await beforeDeadline(answered, options, (reason) => socket?.endpoint?.disconnect(reason));
  } finally {
    socket?.close();
  }
}
