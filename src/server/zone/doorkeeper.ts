import type { Connection } from "../clients/connection.ts";
import type { Identity } from "../identity.ts";

/** Who a client is, and what to do with its connection once the server has taken that on. */
export interface Pass {
  readonly identity: Identity;
  onAdmitted?(connection: Connection): void;
}

/** Decides at the door of one zone's server who belongs there. Either method can throw a `CloseReason` to refuse. */
export interface Doorkeeper {
  /** The URLs of other servers of the same world, for a client to try when this one is gone. */
  readonly entrances: readonly string[];
  /** For a client that has passed auth: its pass, or the URL of the server that it belongs on. */
  route(identity: Identity): Pass | string | Promise<Pass | string>;
  /** For a client that connects ahead of a crossing. */
  redeem(ticket: string): Pass | Promise<Pass>;
}
