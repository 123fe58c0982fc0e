// How code that only some games need, such as crossing between zones, gets at a client without being in every bundle.

import type { CloseReason } from "../link/goodbye.ts";
import type { Endpoint, Transport } from "../link/transport.ts";
import type { MessageType } from "../schema/message-type.ts";
import type { Client } from "./client.ts";

export interface ClientExtension {
  /** Told of each command that is sent. It only borrows `message`. */
  posted(type: MessageType, message: Uint8Array): void;
}

/** It is made before the client can draw frames. */
export type ClientExtensionClass = new (client: Client) => ClientExtension;

/** The client's end of a connection that it does not use yet. */
export interface Standby {
  /** The server has let it in. Calling `adopt` makes this the connection that is resumed when it breaks. */
  open(transport: Transport, adopt: () => void): Endpoint;
  addDatagrams(transport: Transport): Endpoint;
  disconnect(reason: CloseReason): void;
}
