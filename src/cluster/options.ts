import type { ZoneMap } from "../borders/zone-map.ts";
import type { ListenOptions } from "../node/settings.ts";
import type { Save } from "../saves/save.ts";
import type { SaveOptions } from "../saves/settings.ts";
import type { Server } from "../server/server.ts";
import type { ServerOptions } from "../server/settings.ts";

/** How to reach NATS. These are options of its own client. */
export interface NatsOptions {
  readonly servers: string | string[];
  readonly user?: string;
  readonly pass?: string;
  readonly token?: string;
  /** With it, a server that does not encrypt is refused. */
  readonly tls?: { readonly caFile?: string; readonly certFile?: string; readonly keyFile?: string };
  /** For NKeys and JWTs: what the client's `credsAuthenticator` or `nkeyAuthenticator` returns. */
  readonly authenticator?: (nonce?: string) => unknown;
}

/** What a zone is, whether it is real or simulated. */
export interface ZoneSettings {
  /** Which tiles make up each zone. Every process needs the same. */
  readonly map: ZoneMap;
  /** How far beyond its zone's edge something goes before it is handed over (default 4). */
  readonly hysteresisMetres?: number;
  /** How near another zone a player's client connects to it. Allow for two seconds at top speed (default 24). */
  readonly aheadMetres?: number;
  /** Links zones this near each other, beside those within an entity type's cull distance (default 0). */
  readonly reachMetres?: number;
  /** As for `createServer`. */
  readonly server?: Omit<ServerOptions, "startTick">;
  /** As for `openSave`. */
  readonly save?: SaveOptions & { readonly name?: string };
}

export interface ClusterOptions<Data = unknown> extends ZoneSettings {
  /** A `postgres://` URL, with any credentials and TLS settings in it. */
  readonly postgres: string;
  /** A `nats://` or `tls://` URL, with any credentials in it, or options. */
  readonly nats: string | NatsOptions;
  /** As for `listen`. */
  readonly listen: ListenOptions<NoInfer<Data>>;
  /** Where clients reach this process and no other. It is needed unless the process listens on loopback. */
  readonly url?: string;
  /** Sets the game up, as on a single server after `openSave`. It runs each time that the process takes a zone. */
  setUp(server: Server<Data>, save: Save): unknown;
  /** How long a zone lasts without PostgreSQL, and how long a dead process's zone waits for a spare (default 10). */
  readonly leaseSeconds?: number;
  /** The zones that this process may take, in order of preference (default: all). With none, it only sends players on. */
  readonly zones?: readonly string[];
}
