/**
 * A list, map or set at one moment, which is its stored form everywhere but in a server's entities. It never changes.
 * Three arrays, instead of an object for each element, keep copies cheap and a hostile command small.
 */
export class Snapshot {
  /** Each tells an element from the others, and stays the same while that changes or moves. */
  readonly identities: readonly unknown[];
  /** A list's keys are numbers that only serve as identities. */
  readonly keys: readonly unknown[];
  /** A set's are all `undefined`. */
  readonly values: readonly unknown[];
  /** What games see, once it has been asked for, if that does not depend on which entities are there. */
  exposed: object | undefined = undefined;

  constructor(identities: readonly unknown[], keys: readonly unknown[], values: readonly unknown[]) {
    this.identities = identities;
    this.keys = keys;
    this.values = values;
  }

  get length(): number {
    return this.keys.length;
  }
}

export class SnapshotBuilder {
  readonly #identities: unknown[] = [];
  readonly #keys: unknown[];
  readonly #values: unknown[] = [];

  constructor(keysAreIdentities: boolean) {
    this.#keys = keysAreIdentities ? this.#identities : [];
  }

  get length(): number {
    return this.#values.length;
  }

  add(identity: unknown, key: unknown, value: unknown): void {
    this.#identities.push(identity);
    if (this.#keys !== this.#identities) this.#keys.push(key);
    this.#values.push(value);
  }

  finish(): Snapshot {
    return new Snapshot(this.#identities, this.#keys, this.#values);
  }
}

const NOTHING = new Snapshot([], [], []);

/** A weak map would keep each replaced collection until a full collection of garbage, which costs more than copying it. */
const CONTENTS = Symbol();

/** Freezes an array, Map or Set for a game, and hides in it its elements, with keys and values as the game sees them. */
export function sealed<View extends object>(view: View, contents: Snapshot): View {
  return Object.freeze(Object.defineProperty(view, CONTENTS, { value: contents }));
}

/** The elements of a snapshot, or of what a game was given for one. An absent collection has none. */
export function contentsOf(collection: unknown): Snapshot {
  if (collection instanceof Snapshot) return collection;
  return (collection as { [CONTENTS]?: Snapshot } | undefined)?.[CONTENTS] ?? NOTHING;
}

/** Scanning for this many elements is still quicker than indexing them all. */
const MOST_SCANS = 16;

/** Returns a function that gives an identity's index, or -1, and is cheap whether it is called a few times or many. */
export function indexFinder(identities: readonly unknown[]): (identity: unknown) => number {
  let scans = 0;
  let indexes: Map<unknown, number> | undefined;
  return (identity) => {
    if (++scans <= MOST_SCANS) return identities.indexOf(identity);
    indexes ??= new Map();
    for (let i = indexes.size; i < identities.length; i++) indexes.set(identities[i], i);
    return indexes.get(identity) ?? -1;
  };
}
