import { show } from "../core/errors.ts";
import type { Server } from "../server/server.ts";
import { Planner } from "./planner.ts";
import { needsChecking, refusal, Save } from "./save.ts";
import { checkFresh, checkUntouched, type SaveOptions, saveSettings } from "./settings.ts";
import { DatabaseStorage } from "./storage/database-storage.ts";
import { isStorableKey, visitPlayers } from "./storage/storage.ts";
import { SavedWorld } from "./world.ts";

export interface OpenOptions extends SaveOptions {
  /** Which of the database's saves, such as a room's name. Any text is safe here (default `"world"`). */
  readonly name?: string;
}

/**
 * Loads a save into a server that has just been created, and keeps it saved from then on. `location` is the path of a
 * SQLite file, or a `postgres://` URL. Rejects with a `SaveError` if the save cannot be used, and leaves that as it was.
 */
export async function openSave(server: Server, location: string | URL, options: OpenOptions = {}): Promise<Save> {
  const { name = "world" } = options;
  if (typeof name !== "string" || !isStorableKey(name))
    throw new RangeError(`name: ${show(name)} is not well-formed text of up to 512 bytes, with no NUL`);
  const settings = saveSettings(server, options);
  checkFresh(server);
  const planner = new Planner(server.game, settings.migrations);
  const storage = new DatabaseStorage(location, name);
  try {
    const header = await storage.open(server);
    if (needsChecking(header, settings))
      await visitPlayers(
        (id) => storage.readPlayers(id),
        (rows) => planner.plan(rows),
      );
    checkFresh(server);
    const world = new SavedWorld(server, settings, planner, header);
    const { tick } = server;
    if (header !== undefined) await storage.visitWorld((rows) => world.add(rows));
    checkUntouched(server, tick);
    return new Save(server, storage, settings, planner, { header, rows: [] }, world);
  } catch (error) {
    await storage.release();
    throw refusal(storage.label, error);
  }
}
