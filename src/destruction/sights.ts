// What a renderer draws from.

import type { Client, ClientEntity, EntityDefinition, Quat, Unsubscribe, Vec3 } from "../index.ts";
import type { CellGrid } from "./grid.ts";
import type { CellBits, CellRange } from "./rows.ts";

/** One collider of a destructible, or a chunk that waits for a new one. */
export interface ChunkState {
  /** One chunk, or several undamaged ones that still share a collider. */
  readonly range: CellRange;
  /** What collides there now. A rebuild gives a new array. */
  readonly boxes: readonly CellRange[];
  readonly isDirty: boolean;
}

/** A destructible in view, or debris from one. */
export interface Sight {
  /** A `"piece"` is a body on the server. A `"crumb"` is too small for that, and only this client has it. */
  readonly role: "standing" | "piece" | "crumb";
  /** The destructible type that it is, or broke off from. */
  readonly type: EntityDefinition;
  /** Absent for a crumb. */
  readonly entity: ClientEntity | undefined;
  /** The type's undamaged cells. */
  readonly grid: CellGrid;
  /** Its own, in the grid's coordinates. Until something standing is damaged, this is `grid` itself, so read it anew. */
  readonly cells: CellBits;
  /** Where to draw the type's mesh in this frame. For debris too, it places the whole mesh, of which `cells` are left. */
  pose(): { readonly position: Readonly<Vec3>; readonly rotation: Readonly<Quat> };
  /** For a debug view. It is empty where no colliders are loaded. */
  chunks(): ChunkState[];
}

export interface SightHandlers {
  /** Called once its cells are known, so a late joiner never sees it undamaged. */
  add?(sight: Sight): unknown;
  /** Cells within a range have gone, or after a repair have come back. Debris never changes. */
  change?(sight: Sight, range: CellRange): unknown;
  remove?(sight: Sight): unknown;
}

/** A client's destruction, as a renderer needs it. */
export interface Sights {
  readonly client: Client;
  /** Starts with what is there. */
  watch(handlers: SightHandlers): Unsubscribe;
}
