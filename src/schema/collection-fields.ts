import type { Snapshot } from "./collection.ts";
import { CollectionField } from "./collection-field.ts";
import { listView, mapView, setView } from "./collection-views.ts";
import type { DefaultOf } from "./composite-fields.ts";
import type { EntityScope } from "./field.ts";

export class ListField<Item = unknown> extends CollectionField<Iterable<DefaultOf<Item>> & object> {
  /** Carries the type of the items; never set. */
  declare readonly listOf: Item;

  /** @internal */
  constructor(item: Item, maxLength: number) {
    super("list", undefined, item, maxLength);
  }

  /** @internal */
  protected gather(contents: Snapshot): object {
    return listView(contents);
  }
}

export class MapField<Key = unknown, Value = unknown> extends CollectionField<
  Iterable<readonly [DefaultOf<Key>, DefaultOf<Value>]>
> {
  /** Carries the types of the keys and the values; never set. */
  declare readonly mapOf: [Key, Value];

  /** @internal */
  constructor(key: Key, value: Value, maxLength: number) {
    super("map", key, value, maxLength);
  }

  /** @internal */
  protected gather(contents: Snapshot, scope: EntityScope): object {
    return mapView(contents, this.keys, scope);
  }
}

export class SetField<Key = unknown> extends CollectionField<Iterable<DefaultOf<Key>> & object> {
  /** Carries the type of the members; never set. */
  declare readonly setOf: Key;

  /** @internal */
  constructor(key: Key, maxLength: number) {
    super("set", key, undefined, maxLength);
  }

  /** @internal */
  protected gather(contents: Snapshot, scope: EntityScope): object {
    return setView(contents, this.keys, scope);
  }
}
