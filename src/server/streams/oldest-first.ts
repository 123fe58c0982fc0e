/**
 * Takes the keys of a Map or Set, oldest first. A new iterator would step over every key that has been deleted, which
 * makes emptying a large one quadratic, so this keeps its place.
 */
export class OldestFirst<Key> {
  private place: Iterator<Key, undefined> | undefined = undefined;
  private readonly keyed: Map<Key, unknown> | Set<Key>;

  constructor(keyed: Map<Key, unknown> | Set<Key>) {
    this.keyed = keyed;
  }

  /** Deletes the oldest key and returns it, or `undefined` if there is none. */
  take(): Key | undefined {
    if (this.keyed.size === 0) return undefined;
    this.place ??= this.keyed.keys();
    const key = this.place.next().value as Key;
    this.keyed.delete(key);
    if (this.keyed.size === 0) this.place = undefined;
    return key;
  }
}
