import type { Unsubscribe } from "../index.ts";

const NONE: readonly never[] = [];

/** A game's handlers, by what they are about. */
export class Handlers<Key, Handler> {
  /** Each list is replaced and never edited, so that a handler can remove itself. */
  private readonly byKey = new Map<Key, readonly Handler[]>();

  add(key: Key, handler: Handler): Unsubscribe {
    let isAdded = true;
    this.byKey.set(key, [...this.of(key), handler]);
    return () => {
      if (isAdded) this.byKey.set(key, this.of(key).toSpliced(this.of(key).indexOf(handler), 1));
      isAdded = false;
    };
  }

  keys(): Iterable<Key> {
    return this.byKey.keys();
  }

  of(key: Key): readonly Handler[] {
    return this.byKey.get(key) ?? NONE;
  }
}
