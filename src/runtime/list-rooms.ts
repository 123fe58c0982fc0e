import { BitReader } from "../core/bit-stream.ts";
import { MalformedError } from "../core/errors.ts";
import { CloseReason, GOODBYE, readGoodbye } from "../link/goodbye.ts";
import { beforeDeadline, type DeadlineOptions } from "./deadline.ts";
import { dial } from "./dial.ts";
import { type Credentials, type RoomListing, readAnswer } from "./greeting.ts";

export interface ListRoomsOptions extends Credentials, DeadlineOptions {}

/** The named rooms at a server. It passes the same auth as `connect`, and rejects in the same way. */
export async function listRooms(url: string | URL, options: ListRoomsOptions = {}): Promise<RoomListing[]> {
  const socket = dial(url, { token: options.token, name: options.name, list: true });
  const answered = (): Promise<RoomListing[]> =>
    new Promise((resolve, reject) => {
      socket.readText = (text) => resolve(readAnswer(text).rooms ?? []);
      socket.endpoint = { receive: (packet) => reject(readRefusal(packet)), disconnect: reject };
    });
  try {
    return await beforeDeadline(answered, options, (reason) => socket.endpoint?.disconnect(reason));
  } finally {
    socket.close();
  }
}

function readRefusal(packet: Uint8Array): CloseReason {
  const reader = new BitReader().load(packet);
  try {
    if (reader.read(8) === GOODBYE) return readGoodbye(reader);
  } catch (error) {
    if (!(error instanceof MalformedError)) throw error;
  }
  return new CloseReason("malformed", "The server sent neither a list of rooms nor a refusal");
}
