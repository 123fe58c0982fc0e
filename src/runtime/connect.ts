import type { ClientOptions } from "../client/client.ts";
import type { Game } from "../schema/game.ts";
import type { DeadlineOptions } from "./deadline.ts";
import { dial } from "./dial.ts";
import { type Credentials, type RoomRequest, readAnswer } from "./greeting.ts";
import { RoomClient } from "./room-client.ts";

export interface ConnectOptions extends ClientOptions, Credentials, RoomRequest, DeadlineOptions {}

/** Joins a server over WebSocket. Resolves once the client is connected, and otherwise rejects with a `CloseReason`. */
export async function connect(game: Game, url: string | URL, options: ConnectOptions = {}): Promise<RoomClient> {
  const socket = dial(url, options);
  try {
    const client = new RoomClient(game, socket, options);
    socket.endpoint = client;
    socket.readText = (text) => client.admit(readAnswer(text).room);
    return await client.whenConnected(options);
  } catch (error) {
    socket.close();
    throw error;
  }
}
