import type { Zone, ZoneMap } from "../borders/index.ts";
import type { Save } from "../saves/save.ts";
import type { Server } from "../server/server.ts";
import type { Crossings } from "../zones/crossing/crossings.ts";
import type { Notes } from "./notes.ts";
import type { Post } from "./post.ts";
import type { Registry } from "./registry.ts";

/** What the parts of one running zone share. */
export interface ZoneContext {
  readonly server: Server;
  readonly map: ZoneMap;
  readonly zone: Zone;
  readonly registry: Registry;
  readonly notes: Notes;
  readonly post: Post;
  readonly save: Save;
  readonly crossings: Crossings;
  readonly definitions: string;
  /** How far beyond the zone's edge something goes before it is handed over. */
  readonly hysteresisMetres: number;
  /** How near another zone a client connects to it. */
  readonly aheadMetres: number;
  /** Has a save taken as soon as one can be. A failure is reported, and tried again. */
  commit(): void;
}
