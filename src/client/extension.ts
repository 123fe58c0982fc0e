// How code that only some games need, such as crossing between zones, gets at a client without being in every bundle.

import type { CloseReason } from "../link/goodbye.ts";
import type { Endpoint, Transport } from "../link/transport.ts";
import type { MessageType } from "../schema/message-type.ts";
import type { ClientStreams } from "../streams/client-streams.ts";
import type { Client, SessionTap } from "./client.ts";
import type { EventInbox } from "./event-inbox.ts";
import type { ClientHost } from "./lifecycle.ts";
import type { Mirror } from "./mirror.ts";

export interface ClientInsides {
  readonly host: ClientHost;
  readonly mirror: Mirror;
  readonly inbox: EventInbox;
  readonly streams: ClientStreams | undefined;
  readonly recorder: SessionTap | undefined;
  post(type: MessageType, payload: unknown): void;
  /** Runs the game's callbacks for what has changed. */
  announce(): void;
}

export interface ClientExtension {
  /** Told of each command that is sent. It only borrows `message`. */
  posted(type: MessageType, message: Uint8Array): void;
}

export type ClientExtensionClass = new (client: Client, insides: ClientInsides) => ClientExtension;

/** The client's end of a connection that it does not use yet. */
export interface Standby {
  /** The server has let it in. Calling `adopt` makes this the connection that is resumed when it breaks. */
  open(transport: Transport, adopt: () => void): Endpoint;
  addDatagrams(transport: Transport): Endpoint;
  disconnect(reason: CloseReason): void;
}
