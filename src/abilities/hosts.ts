import type { Server } from "../index.ts";
import type { Player } from "./run.ts";
import type { Runner } from "./runner.ts";

/** A server's abilities, as a client in the same process uses them. */
export interface Host {
  /** Lets `player` play an actor directly, if that peer owns it. `undefined` ends that. */
  seat(actorId: number, peerId: number, player: Player | undefined): Runner | undefined;
}

/** Kept apart from the server's code, so that a client's bundle has none of that. */
export const hosts = new WeakMap<Server, Host>();
