import type { Snapshot } from "../../schema/collection.ts";
import type { CollectionField } from "../../schema/collection-field.ts";
import type { ChangeSink } from "../../schema/field.ts";
import type { Element } from "./element-log.ts";
import { LiveCollection, type Located } from "./live-collection.ts";

/** A map in a server's entity. Every write to it replicates, and a `Map` can be assigned in its place. */
export interface KeyedMap<Key, Value, KeyInput = Key, Input = Value> extends Iterable<[Key, Value]> {
  readonly size: number;
  get(key: KeyInput): Value | undefined;
  has(key: KeyInput): boolean;
  set(key: KeyInput, value: Input): this;
  delete(key: KeyInput): boolean;
  clear(): void;
  forEach(visit: (value: Value, key: Key) => void): void;
  keys(): IterableIterator<Key>;
  values(): IterableIterator<Value>;
  entries(): IterableIterator<[Key, Value]>;
}

/** A set in a server's entity. Every write to it replicates, and a `Set` can be assigned in its place. */
export interface KeyedSet<Key, KeyInput = Key> extends Iterable<Key> {
  readonly size: number;
  has(key: KeyInput): boolean;
  add(key: KeyInput): this;
  delete(key: KeyInput): boolean;
  clear(): void;
  forEach(visit: (key: Key) => void): void;
  keys(): IterableIterator<Key>;
  values(): IterableIterator<Key>;
}

/** What maps and sets share. A key that is an entity counts as gone once that has despawned. */
abstract class LiveKeyed extends LiveCollection<Map<unknown, Element>> {
  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number, contents: Snapshot) {
    super(field, path, parent, tick, new Map());
    const { identities, keys, values } = contents;
    for (let i = 0; i < identities.length; i++)
      this._elements.set(identities[i], this._create(identities[i], keys[i], values[i], tick));
    // A stray property would be a write that never replicates.
    Object.preventExtensions(this);
  }

  get _face(): this {
    return this;
  }

  abstract [Symbol.iterator](): IterableIterator<unknown>;

  get size(): number {
    let { size } = this._elements;
    if (this._field.keys.areEntities) for (const element of this._elements.values()) if (this._isGone(element)) size--;
    return size;
  }

  has(key: unknown): boolean {
    return this._find(key) !== undefined;
  }

  delete(key: unknown): boolean {
    const element = this._find(key);
    if (element !== undefined) this._remove(element);
    return element !== undefined;
  }

  clear(): void {
    for (const element of this._elements.values()) this._remove(element);
  }

  *keys(): IterableIterator<unknown> {
    for (const [key] of this._pairs()) yield key;
  }

  toJSON(): unknown[] {
    return [...this];
  }

  _locate(placed: Element[]): Located {
    return { elements: placed.sort((a, b) => a.serial - b.serial), indexes: [] };
  }

  /** Keys that stay keep their places, so that a new one at the front does not make all the others go again. */
  protected _assign({ identities, keys, values }: Snapshot): void {
    const wanted = new Set(identities);
    for (const element of this._elements.values()) if (!wanted.has(element.identity)) this._remove(element);
    for (const [i, identity] of identities.entries()) this._store(identity, keys[i], values[i]);
  }

  protected _find(key: unknown): Element | undefined {
    return this._elements.get(this._field.keys.identify(key, this._log.scope));
  }

  protected _put(givenKey: unknown, givenValue: unknown): this {
    const { _field: field, _elements: elements } = this;
    const { path, scope } = this._log;
    const entry = field.acceptEntry(givenKey, givenValue, path, scope);
    if (entry === undefined) return this;
    if (elements.size >= field.maxLength && !elements.has(entry.identity)) {
      field.checkLength(this.size + 1, path);
      for (const element of elements.values()) if (this._isGone(element)) this._remove(element);
    }
    this._store(entry.identity, entry.key, entry.value);
    return this;
  }

  protected *_pairs(): IterableIterator<[unknown, unknown]> {
    for (const element of this._elements.values())
      if (!this._isGone(element)) yield [this._field.keys.expose(element.key, this._log.scope), this._expose(element)];
  }

  private _isGone({ key }: Element): boolean {
    return this._field.keys.isAbsent(key, this._log.scope);
  }

  private _store(identity: unknown, key: unknown, value: unknown): void {
    const element = this._elements.get(identity);
    if (element === undefined) this._elements.set(identity, this._create(identity, key, value, this._log.stamp()));
    else this._replace(element, value);
  }

  private _remove(element: Element): void {
    this._discard(element);
    this._elements.delete(element.identity);
  }
}

export class LiveMap extends LiveKeyed {
  get(key: unknown): unknown {
    return this._expose(this._find(key));
  }

  set(key: unknown, value: unknown): this {
    return this._put(key, value);
  }

  forEach(visit: (value: unknown, key: unknown) => void): void {
    for (const [key, value] of this._pairs()) visit(value, key);
  }

  *values(): IterableIterator<unknown> {
    for (const [, value] of this._pairs()) yield value;
  }

  entries(): IterableIterator<[unknown, unknown]> {
    return this._pairs();
  }

  [Symbol.iterator](): IterableIterator<[unknown, unknown]> {
    return this._pairs();
  }
}

export class LiveSet extends LiveKeyed {
  add(key: unknown): this {
    return this._put(key, undefined);
  }

  forEach(visit: (key: unknown) => void): void {
    for (const key of this.keys()) visit(key);
  }

  values(): IterableIterator<unknown> {
    return this.keys();
  }

  [Symbol.iterator](): IterableIterator<unknown> {
    return this.keys();
  }
}
