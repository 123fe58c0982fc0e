import { show } from "../core/errors.ts";
import { explained } from "./errors.ts";
import type { Aside, SavedValue } from "./format.ts";

/** A stored entity or singleton, for a migration to edit. */
export interface SavedEntity {
  type: string;
  fields: Record<string, SavedValue>;
  /** For an entity of the level: where the level places it, as in `"10,0,4"`. */
  placed?: string;
  /** Values that have been set aside because a row or a member was removed. */
  aside?: Aside[];
}

/** A stored entry of a mirrored set, for a migration to edit. */
export interface SavedEntry {
  /** The name of its set. */
  type: string;
  section: number;
  key: SavedValue;
  value: SavedValue;
  aside?: Aside[];
}

/** Edits each record in place, or returns `"drop"` to delete it with all that it owns. */
export interface Migration {
  entity?(saved: SavedEntity): unknown;
  entry?(saved: SavedEntry): unknown;
}

/** By number, from 1 with no gaps. */
export type Migrations = Readonly<Record<number, Migration>>;

export function listMigrations(migrations: Migrations): Migration[] {
  return Object.entries(migrations).map(([number, migration], index) => {
    if (number !== `${index + 1}`)
      throw new RangeError(`migrations: ${show(number)} should be ${index + 1}; number them from 1, with no gaps`);
    const steps = Object.entries(migration ?? {});
    if (
      typeof migration !== "object" ||
      steps.some(([name, step]) => !["entity", "entry"].includes(name) || typeof step !== "function")
    )
      throw new TypeError(`migrations: number ${number} must be an object with the functions entity, entry or both`);
    return migration;
  });
}

/** Takes a record through the migrations after number `version`. Returns false if one drops it. */
export function migrate(migrations: readonly Migration[], version: number, saved: SavedEntity | SavedEntry): boolean {
  for (let index = version; index < migrations.length; index++) {
    try {
      const migration = migrations[index];
      const result = "fields" in saved ? migration.entity?.(saved) : migration.entry?.(saved);
      if (result instanceof Promise) throw new TypeError("a migration cannot be async");
      if (result === "drop") return false;
    } catch (error) {
      throw explained(`migration ${index + 1} failed`, error, "unmapped");
    }
  }
  return true;
}
