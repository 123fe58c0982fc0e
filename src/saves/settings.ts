import { createHash } from "node:crypto";
import { setting } from "../core/errors.ts";
import type { Server } from "../server/server.ts";
import { listMigrations, type Migration, type Migrations } from "./migrations.ts";

export interface SaveOptions {
  /** How often what has changed is written, in game time (default 2). `Infinity` leaves it to `flush` and shutdown. */
  readonly autosaveSeconds?: number;
  /** How long the last save is tried again for, once the server has closed (default 8). */
  readonly closeSeconds?: number;
  /** Changes to stored data, by number. */
  readonly migrations?: Migrations;
}

export interface SaveSettings {
  readonly autosaveSeconds: number;
  readonly closeSeconds: number;
  readonly migrations: readonly Migration[];
  /** Changes whenever a stored record might no longer load. */
  readonly definitions: string;
}

export function saveSettings({ game }: Server, options: SaveOptions): SaveSettings {
  const migrations = listMigrations(options.migrations ?? {});
  const saved = game.entityTypes.map((type) => type.saved?.map(({ path }) => path));
  return {
    autosaveSeconds: setting("autosaveSeconds", options.autosaveSeconds, 2, 0, Infinity),
    closeSeconds: setting("closeSeconds", options.closeSeconds, 8, 0, 3600),
    migrations,
    definitions: createHash("sha256")
      .update(JSON.stringify([game.manifest, saved, migrations.length]))
      .digest("base64url"),
  };
}

const TOO_LATE = "Open a save straight after createServer: before spawning, creating kits and listening";

/** Throws unless a save can still be loaded into `server`. */
export function checkFresh(server: Server): void {
  const { game, settings, replication } = server;
  checkUntouched(server, settings.startTick);
  if (settings.secondLogin === "allow")
    throw new Error(
      'A server with a save cannot have secondLogin: "allow", since both clients would need the same items',
    );
  const given = game.level.length + game.entityTypes.filter(({ definition }) => definition.kind === "singleton").length;
  const count = replication.store.shelves.reduce((sum, shelf) => sum + shelf.count + shelf.copyCount, 0);
  if (count !== given) throw new Error(TOO_LATE);
}

/** The part of `checkFresh` that still holds while a save is loading. */
export function checkUntouched(server: Server, startTick: number): void {
  const { closed, clients, streams, tick } = server;
  if (closed) throw new Error("This server has closed");
  if (clients.keeper !== undefined) throw new Error("This server already has a save");
  const hasEntries = [...streams.sets.values()].some(({ sections }) =>
    [...sections.values()].some(({ entries }) => entries.size > 0),
  );
  if (tick !== startTick || hasEntries || streams.haveBeenListed) throw new Error(TOO_LATE);
}
