import { show } from "../core/errors.ts";
import type { Entry } from "./collection.ts";
import { entriesOf } from "./collection.ts";
import { CollectionField } from "./collection-field.ts";
import type { DefaultOf } from "./composite-fields.ts";
import type { ChangeSink, EntityScope, Field } from "./field.ts";
import { LiveList } from "./live-list.ts";
import { LiveMap, LiveSet } from "./live-map.ts";

export class ListField<Item = unknown> extends CollectionField<Iterable<DefaultOf<Item>>> {
  /** Carries the type of the items; never set. */
  declare readonly listOf: Item;

  /** @internal */
  constructor(item: Item, maxLength: number) {
    super("list", undefined, item, maxLength);
  }

  /** @internal */
  enliven(stored: unknown, path: string, parent: ChangeSink, tick: number): LiveList {
    return new LiveList(this, path, parent, tick, entriesOf(stored));
  }

  /** @internal */
  protected acceptItem(item: unknown, index: number, path: string, scope: EntityScope): Entry {
    return { identity: index, key: index, value: (this.valueField as Field).accept(item, `${path}[${index}]`, scope) };
  }

  /** @internal */
  protected gather(entries: readonly Entry[]): object {
    return Object.freeze(entries.map(({ value }) => value));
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
  enliven(stored: unknown, path: string, parent: ChangeSink, tick: number): LiveMap {
    return new LiveMap(this, path, parent, tick, entriesOf(stored));
  }

  /** @internal */
  protected acceptItem(item: unknown, _index: number, path: string, scope: EntityScope): Entry {
    if (!Array.isArray(item)) throw new TypeError(`${path}: expected [key, value] pairs, not ${show(item)}`);
    return this.acceptEntry(item[0], item[1], path, scope);
  }

  /** @internal */
  protected gather(entries: readonly Entry[]): object {
    return new Map(entries.map(({ key, value }) => [key, value]));
  }
}

export class SetField<Key = unknown> extends CollectionField<Iterable<DefaultOf<Key>>> {
  /** Carries the type of the members; never set. */
  declare readonly setOf: Key;

  /** @internal */
  constructor(key: Key, maxLength: number) {
    super("set", key, undefined, maxLength);
  }

  /** @internal */
  enliven(stored: unknown, path: string, parent: ChangeSink, tick: number): LiveSet {
    return new LiveSet(this, path, parent, tick, entriesOf(stored));
  }

  /** @internal */
  protected acceptItem(item: unknown, _index: number, path: string, scope: EntityScope): Entry {
    return this.acceptEntry(item, undefined, path, scope);
  }

  /** @internal */
  protected gather(entries: readonly Entry[]): object {
    return new Set(entries.map(({ key }) => key));
  }
}
