import { show } from "../core/errors.ts";
import type { Entry } from "./collection.ts";
import type { CollectionField } from "./collection-field.ts";
import type { ChangeSink, Field } from "./field.ts";
import { type Element, LiveCollection } from "./live-collection.ts";

/** A map in a server's entity. Every write to it replicates. */
export interface KeyedMap<Key, Value, KeyInput = Key, Input = Value> extends Iterable<[Key, Value]> {
  readonly size: number;
  get(key: KeyInput): Value | undefined;
  has(key: KeyInput): boolean;
  set(key: KeyInput, value: Input): this;
  /** Replaces some members of the struct under `key`. */
  update(key: KeyInput, members: Partial<Input>): void;
  delete(key: KeyInput): boolean;
  clear(): void;
  /** Makes it hold these. Elements that stay the same are not sent. */
  replaceAll(entries: Iterable<readonly [KeyInput, Input]>): void;
  keys(): IterableIterator<Key>;
  values(): IterableIterator<Value>;
  entries(): IterableIterator<[Key, Value]>;
}

/** A set in a server's entity. Every write to it replicates. */
export interface KeyedSet<Key, KeyInput = Key> extends Iterable<Key> {
  readonly size: number;
  has(key: KeyInput): boolean;
  add(key: KeyInput): this;
  delete(key: KeyInput): boolean;
  clear(): void;
  /** Makes it hold these. Elements that stay the same are not sent. */
  replaceAll(keys: Iterable<KeyInput>): void;
  values(): IterableIterator<Key>;
}

/** What maps and sets share. A key that is an entity counts as gone once that has despawned. */
abstract class LiveKeyed extends LiveCollection {
  readonly #elements = new Map<unknown, Element>();
  readonly #keyField: Field;

  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number, entries: readonly Entry[]) {
    super(field, path, parent, tick);
    this.#keyField = field.keyField as Field;
    for (const { identity, key, value } of entries)
      this.#elements.set(identity, this.create(identity, key, value, tick));
  }

  get _entries(): Element[] {
    return [...this.#elements.values()];
  }

  get size(): number {
    return this.#keyField.holdsEntities ? [...this.pairs()].length : this.#elements.size;
  }

  has(key: unknown): boolean {
    return this.find(key) !== undefined;
  }

  delete(key: unknown): boolean {
    const element = this.find(key);
    if (element !== undefined) this.remove(element);
    return element !== undefined;
  }

  clear(): void {
    this._assign([]);
  }

  *keys(): IterableIterator<unknown> {
    for (const [key] of this.pairs()) yield key;
  }

  toJSON(): unknown[] {
    return [...(this as unknown as Iterable<unknown>)];
  }

  _assign(entries: readonly Entry[]): void {
    const wanted = new Set(entries.map(({ identity }) => identity));
    for (const element of this.#elements.values()) if (!wanted.has(element.identity)) this.remove(element);
    for (const entry of entries) this.store(entry);
  }

  /** A key that the field would refuse is simply not there. */
  protected find(key: unknown): Element | undefined {
    let stored: unknown;
    try {
      stored = this.#keyField.accept(key, this.path, this._scope);
    } catch {
      return undefined;
    }
    return this.#elements.get(this.field.identityOf(stored));
  }

  protected put(key: unknown, value: unknown): void {
    const entry = this.field.acceptEntry(key, value, this.path, this._scope);
    if (!this.#elements.has(entry.identity) && this.#elements.size >= this.field.maxLength) {
      for (const element of this.#elements.values())
        if (this.field.isAbsent(element.key, this._scope)) this.remove(element);
      this.field.checkLength(this.#elements.size + 1, this.path);
    }
    this.store(entry);
  }

  protected *pairs(): IterableIterator<[unknown, unknown]> {
    for (const element of this.#elements.values()) {
      if (!this.field.isAbsent(element.key, this._scope)) {
        yield [this.#keyField.expose(element.key, this._scope), this.exposeValue(element)];
      }
    }
  }

  private store({ identity, key, value }: Entry): void {
    const element = this.#elements.get(identity);
    if (element === undefined) this.#elements.set(identity, this.create(identity, key, value, this._stamp()));
    else this.replace(element, value);
  }

  private remove(element: Element): void {
    this.discard(element, this._stamp());
    this.#elements.delete(element.identity);
  }
}

export class LiveMap extends LiveKeyed {
  get(key: unknown): unknown {
    return this.exposeValue(this.find(key));
  }

  set(key: unknown, value: unknown): this {
    this.put(key, value);
    return this;
  }

  update(key: unknown, members: object): void {
    if (!this.has(key)) throw new RangeError(`${this.path}: there is no key ${show(key)}`);
    this.put(key, this.field.updated(this.get(key), members, this.path));
  }

  *values(): IterableIterator<unknown> {
    for (const [, value] of this.pairs()) yield value;
  }

  entries(): IterableIterator<[unknown, unknown]> {
    return this.pairs();
  }

  [Symbol.iterator](): IterableIterator<[unknown, unknown]> {
    return this.pairs();
  }
}

export class LiveSet extends LiveKeyed {
  add(key: unknown): this {
    this.put(key, undefined);
    return this;
  }

  values(): IterableIterator<unknown> {
    return this.keys();
  }

  [Symbol.iterator](): IterableIterator<unknown> {
    return this.keys();
  }
}
