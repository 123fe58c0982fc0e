import { loadWebRtc } from "#webrtc";
import type { Game } from "../schema/game.ts";
import { socketUrl } from "./dial.ts";
import { type ConnectOptions, Dialler } from "./dialler.ts";
import type { RoomClient } from "./room-client.ts";

/**
 * Joins a server. Resolves once the client is connected, and otherwise rejects with a `CloseReason`. From then on the
 * client reconnects by itself.
 */
export async function connect(game: Game, url: string | URL, options: ConnectOptions = {}): Promise<RoomClient> {
  return new Dialler(game, socketUrl(url), options, await loadWebRtc(options.udp)).connect();
}
