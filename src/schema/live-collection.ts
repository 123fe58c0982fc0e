import type { BitWriter } from "../core/bit-stream.ts";
import { Collection, type Entry } from "./collection.ts";
import type { CollectionField } from "./collection-field.ts";
import type { ChangeSink, EntityScope } from "./field.ts";

/** A removal is remembered for at least this long. A client further behind is sent the whole collection. */
const REMOVAL_TICKS = 1024;

/** An element of a collection in a server's entity. Collections inside its value report their changes to it. */
export class Element implements Entry, ChangeSink {
  readonly identity: unknown;
  readonly key: unknown;
  value: unknown = undefined;
  changedAt: number;
  /** When it was added, or last moved past other elements. */
  placedAt: number;
  private readonly collection: LiveCollection;

  constructor(collection: LiveCollection, identity: unknown, key: unknown, tick: number) {
    this.collection = collection;
    this.identity = identity;
    this.key = key;
    this.changedAt = tick;
    this.placedAt = tick;
  }

  get scope(): EntityScope {
    return this.collection._scope;
  }

  stamp(): number {
    this.changedAt = this.collection._stamp();
    return this.changedAt;
  }
}

/** A collection in a server's entity. It knows when each element changed, so that a client is sent only what it lacks. */
export abstract class LiveCollection extends Collection {
  /** @internal */
  abstract override readonly _entries: readonly Element[];
  /** @internal */
  readonly _scope: EntityScope;
  /** @internal */
  protected readonly field: CollectionField;
  /** @internal */
  protected readonly path: string;
  #parent: ChangeSink | undefined;
  #changedAt: number;
  /** Changes are known from this tick on. */
  #knownSince: number;
  /** By identity, oldest first. */
  #removals: Map<unknown, Element> | undefined = undefined;

  /** @internal */
  constructor(field: CollectionField, path: string, parent: ChangeSink, tick: number) {
    super();
    this.field = field;
    this.path = path;
    this._scope = parent.scope;
    this.#parent = parent;
    this.#changedAt = tick;
    this.#knownSince = tick;
  }

  replaceAll(contents: unknown): void {
    this._assign(this.field.accept(contents, this.path, this._scope)._entries);
  }

  /** @internal Replaces the contents, changing as few elements as it can. */
  abstract _assign(entries: readonly Entry[]): void;

  /** @internal Called before each change. Returns the tick that will carry it; throws if nothing would. */
  _stamp(): number {
    if (this.#parent === undefined)
      throw new Error(`${this.path}: this collection has been replaced or removed; read it again`);
    this.#changedAt = this.#parent.stamp();
    return this.#changedAt;
  }

  /** @internal */
  _release(): void {
    this.#parent = undefined;
  }

  /** @internal See `CollectionField` for the layout. */
  _writeChanges(writer: BitWriter, since: number): void {
    const { field } = this;
    writer.writeFlag(this.#changedAt > since);
    if (this.#changedAt <= since) return;
    writer.writeFlag(this.#knownSince > since);
    if (this.#knownSince > since) {
      field.write(writer, this);
      return;
    }
    const removed = [...(this.#removals?.values() ?? [])].filter(({ changedAt }) => changedAt > since);
    writer.writeSmall(removed.length);
    for (const { key } of removed) field.writeKey(writer, key);
    const elements = this._entries;
    for (let index = 0; index < elements.length; index++) {
      const { key, value, changedAt, placedAt } = elements[index];
      if (changedAt <= since) continue;
      writer.writeFlag(true);
      field.writeKey(writer, key);
      if (field.isOrdered) writer.writeSmall(placedAt > since ? index + 1 : 0);
      field.valueField?.writeChanges(writer, value, since);
    }
    writer.writeFlag(false);
  }

  [Symbol.for("nodejs.util.inspect.custom")](): unknown {
    return this.field.expose(this.field.snapshot(this), this._scope);
  }

  /** @internal A new element with a value that has been checked. */
  protected create(identity: unknown, key: unknown, stored: unknown, tick: number): Element {
    const element = new Element(this, identity, key, tick);
    element.value = this.field.valueField?.enliven(stored, this.path, element, tick);
    this.#removals?.delete(identity);
    return element;
  }

  /** @internal */
  protected replace(element: Element, stored: unknown): void {
    const { valueField } = this.field;
    if (valueField === undefined || valueField.equals(element.value, stored)) return;
    const tick = element.stamp();
    valueField.release(element.value);
    element.value = valueField.enliven(stored, this.path, element, tick);
  }

  /** @internal Remembers that an element has gone. */
  protected discard(element: Element, tick: number): void {
    this.field.valueField?.release(element.value);
    this.#removals ??= new Map();
    this.#removals.set(element.identity, new Element(this, element.identity, element.key, tick));
    // Pruning in batches keeps each removal cheap.
    if (this.#removals.size % 64 !== 0) return;
    const most = Math.max(this.field.maxLength, 64);
    if (this.#removals.size < 2 * most && tick - this.#knownSince < 2 * REMOVAL_TICKS) return;
    for (const [identity, { changedAt }] of this.#removals) {
      if (this.#removals.size <= most && tick - changedAt < REMOVAL_TICKS) break;
      this.#removals.delete(identity);
      this.#knownSince = changedAt;
    }
    this.#knownSince = Math.max(this.#knownSince, tick - REMOVAL_TICKS);
  }

  /** @internal */
  protected acceptValue(value: unknown, path: string): unknown {
    return this.field.valueField?.accept(value, path, this._scope);
  }

  /** @internal */
  protected exposeValue(element: Element | undefined): unknown {
    return element && this.field.valueField?.expose(element.value, this._scope);
  }
}
