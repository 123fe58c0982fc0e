// What a save holds, in any storage. docs/saves.md describes it, and a change to it needs a new version.

export const FORMAT_VERSION = 1;

/** A field's value as it is stored. */
export type SavedValue = null | boolean | number | string | SavedValue[] | { [name: string]: SavedValue };

/** What is known of a world as a whole. */
export interface Header {
  /** The game's clock in seconds. */
  readonly time: number;
  /** How many migrations the game had. */
  readonly version: number;
  /** A hash of the definitions, which every record is known to fit. */
  readonly definitions: string;
}

/** One entity, singleton or entry of a set. */
export interface Row {
  readonly id: string;
  /** The player whose chain of owners it is in; `null` for the world's. */
  readonly account: string | null;
  readonly type: string;
  /** How many migrations `data` has been through. */
  readonly version: number;
  /** `EntityData` or `EntryData` as JSON. */
  readonly data: string;
}

/** What no longer fits a field because a table's row or a struct's member has gone. */
export type Aside = { field: string; value: SavedValue } | { field: string; element: SavedValue };

export interface NetData {
  hidden?: true;
  relevancy?: string;
  /** `"Infinity"` has no JSON number. */
  cullDistance?: number | string;
  priority?: number;
  updatesPerSecond?: number | string;
  dormancy?: string;
  instigator?: string;
  attached?: { to: string; offset: { x: number; y: number; z: number }; turns: boolean };
}

export interface EntityData {
  fields: Record<string, SavedValue>;
  /** The entity that owns it. */
  owner?: string;
  /** Which of the level's entities of its type it is. */
  placed?: string;
  /** That entity of the level is no longer in the world. */
  gone?: true;
  net?: NetData;
  aside?: Aside[];
  /** For what a peer owns directly: the game time at which it was written, when that peer was there. */
  seen?: number;
}

export interface EntryData {
  section: number;
  key: SavedValue;
  value: SavedValue;
  /** Rises in the order that keys were added. */
  order: number;
  aside?: Aside[];
}
