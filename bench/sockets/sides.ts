import type { Seen } from "../replication/contender.ts";
import type { Population, Scene } from "../replication/scene.ts";

/** Wildwire on either transport, or the baseline. */
export type Side = "websocket" | "webrtc" | "colyseus";

export interface Setup {
  readonly side: Side;
  /** Its `clients` is the most that will ever join. */
  readonly scene: Scene;
}

/** What bots need to know of a running server. */
export interface Venue {
  readonly url: string;
  /** The library's id for each entity, if it is not the entity's number. */
  readonly ids?: readonly number[];
}

/** Starts a server on loopback, which calls `onTick` first in every tick and then replicates the population. */
export type Serve = (setup: Setup, population: Population, onTick: () => void) => Promise<Venue>;

export interface Bot {
  /** Counts only what came on the transport under test. */
  readonly bytesReceived: number;
  /** Only for a bot that decodes. */
  seen(entity: number): Seen | undefined;
  leave(): void;
}

/** Connects the bot that views from mover `index`. Losing its connection ends the process. */
export type Join = (setup: Setup, venue: Venue, index: number, decodes: boolean) => Promise<Bot>;

/** A process loads only the library that it measures. */
export function loadSide(side: Side): Promise<{ serve: Serve; join: Join }> {
  return side === "colyseus" ? import("./colyseus.ts") : import("./wildwire.ts");
}
