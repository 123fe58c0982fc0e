import type { Handle } from "../store/handle.ts";
import type { Peer } from "./peer.ts";

/** What keeps a server's world and its players' entities beyond the life of the process: a save. */
export interface Keeper {
  /** Asked each tick while a client waits to join, once its account's last peer has left. */
  isReadyFor(peer: Peer): boolean;
  /** Before the game's join hooks. */
  bringBack(peer: Peer): void;
  /** After the game's leave hooks, and before what the peer owns despawns. */
  putAway(peer: Peer): void;
  afterTick(): void;
  /** Resolves once all that has happened so far is saved. */
  flush(): Promise<void>;
  /** In a cluster: calls `run` once none of the entities is a copy, or else `fail`. */
  gather?(entities: readonly Handle[], run: () => void, fail: (error: Error) => void): void;
  /** After the game's close hooks. */
  close(): Promise<void>;
}
