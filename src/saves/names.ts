import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { WriteReader } from "../store/store.ts";
import { Identities } from "./identities.ts";
import { Level, levelName } from "./level.ts";
import { References } from "./references.ts";

const byServer = new WeakMap<Server, Names>();

/** What a server's entities are called outside it. Its save and its zone share one of these. */
export class Names implements WriteReader {
  readonly level: Level;
  readonly identities: Identities;
  readonly references: References;
  /** Told of each despawned entity, with its name if it had been given one. */
  readonly onRelease: ((entity: Handle, name: string | undefined) => void)[] = [];

  constructor({ game, replication: { store } }: Server) {
    this.level = new Level(game, store);
    this.identities = new Identities(store);
    this.references = new References(game, store, this.identities);
    for (const [entity, place] of this.level.places) this.identities.adopt(entity, levelName(entity._type.name, place));
    for (const type of game.entityTypes)
      if (type.definition.kind === "singleton") this.identities.adopt(store.all(type)[0], type.name);
    store.readers.push(this);
  }

  /** Between zones every entity has a name and every reference is kept, saved or not. */
  coverAll(): void {
    this.identities.namesAll = true;
    this.references.coverAll();
  }

  written(page: Page, rows: number): void {
    this.references.written(page, rows);
  }

  edited(entity: Handle, property: string): void {
    if (property === "net.instigator") this.references.absentInstigators.delete(entity);
  }

  despawned(entity: Handle): void {
    const name = this.identities.release(entity);
    this.references.despawned(entity);
    for (const listener of this.onRelease) listener(entity, name);
  }
}

export function namesOf(server: Server): Names {
  const names = byServer.get(server) ?? new Names(server);
  byServer.set(server, names);
  return names;
}
