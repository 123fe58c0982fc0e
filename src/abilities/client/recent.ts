const MAX_ENTRIES = 1024;

/** A map of only the newest entries, for recognising an answer that comes a round trip later. */
export class Recent<Key, Value> extends Map<Key, Value> {
  override set(key: Key, value: Value): this {
    if (this.size >= MAX_ENTRIES) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }
}
