/** One element of a list, map or set. */
export interface Entry {
  /** Tells it from the others, and stays the same while it changes or moves. */
  readonly identity: unknown;
  /** A map's or set's key. In a list, a number that only serves as its identity. */
  readonly key: unknown;
  readonly value: unknown;
}

/** What the forms of a collection have in common. */
export abstract class Collection {
  abstract readonly _entries: readonly Entry[];
}

/** The stored form of a collection everywhere but in a server's entities. It never changes. */
export class Snapshot extends Collection {
  readonly _entries: readonly Entry[];
  /** What games see, once it has been asked for, if that does not depend on which entities are there. */
  exposed: object | undefined = undefined;

  constructor(entries: readonly Entry[]) {
    super();
    this._entries = entries;
  }
}

/** For each array, Map or Set that a game has been given: its elements, with keys and values as the game sees them. */
export const exposedEntries = new WeakMap<object, readonly Entry[]>();

export function entriesOf(collection: unknown): readonly Entry[] {
  return collection instanceof Collection ? collection._entries : (exposedEntries.get(collection as object) ?? []);
}
