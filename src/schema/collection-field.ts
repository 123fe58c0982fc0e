// A collection, whole:
//
//   small     how many elements
//   each      in a list, a small: its key less the previous key, less one; else its key. Then its value, if it has one
//
// Its changes since a tick. They can be applied to any state that the collection has had since then:
//
//   flag      whether there are any; if not, that is all
//   flag      whether it goes whole; if so, that follows
//   small     how many elements were removed, then their keys. A list's keys are smalls
//   each after a set flag, then a clear one:
//             a key; in a list a small, 0 if it has kept its place or else its index + 1; its value's changes

import { type BitReader, BitWriter, MAX_SMALL_BITS } from "../core/bit-stream.ts";
import { MalformedError, show } from "../core/errors.ts";
import { type Entry, entriesOf, exposedEntries, Snapshot } from "./collection.ts";
import { defineInner, RefField } from "./composite-fields.ts";
import { checkLength, checkMaxLength, EnumField, IntField, StringField } from "./discrete-fields.ts";
import { type ChangeSink, type DefinitionContext, type EntityScope, Field } from "./field.ts";
import { LiveCollection } from "./live-collection.ts";

const MAX_LENGTH = 65_536;
const keyWriter = new BitWriter();

/** What lists, maps and sets share. A list has no key field, and a set no value field. */
export abstract class CollectionField<Default = unknown> extends Field<Default> {
  /** @internal */
  readonly keyField: Field | undefined;
  /** @internal */
  readonly valueField: Field | undefined;
  /** @internal */
  readonly maxLength: number;
  private readonly label: string;

  /** @internal */
  constructor(label: string, keyField: unknown, valueField: unknown, maxLength: number) {
    super();
    this.label = label;
    this.keyField = keyField as Field | undefined;
    this.valueField = valueField as Field | undefined;
    this.maxLength = maxLength;
  }

  /** @internal */
  get isOrdered(): boolean {
    return this.label === "list";
  }

  /** @internal */
  override get holdsEntities(): boolean {
    return this.keyField?.holdsEntities === true || this.valueField?.holdsEntities === true;
  }

  /** @internal */
  override get holdsCollections(): boolean {
    return true;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    checkMaxLength(this.maxLength, path);
    if (this.maxLength > MAX_LENGTH) throw new RangeError(`${path}: maxLength may be at most ${MAX_LENGTH}`);
    context.describe(path, `${this.label} (up to ${this.maxLength})`);
    const defineMember = (field: unknown, name: string): number => {
      if (field instanceof Field) return defineInner(field, `${path}.${name}`, context);
      throw new TypeError(`${path}: t.${this.label}() needs a field for its ${name}, not ${show(field)}`);
    };
    const keyBits = this.isOrdered ? MAX_SMALL_BITS : defineMember(this.keyField, "keys");
    if (this.keyField?.holdsCollections) throw new TypeError(`${path}: a key cannot hold a collection`);
    return (
      MAX_SMALL_BITS + this.maxLength * (keyBits + (this.label === "set" ? 0 : defineMember(this.valueField, "values")))
    );
  }

  /** @internal */
  accept(value: unknown, path: string, scope: EntityScope): Snapshot {
    const entries = new Map<unknown, Entry>();
    for (const item of this.itemsOf(value, path)) {
      const entry = this.acceptItem(item, entries.size, path, scope);
      this.checkLength(entries.set(entry.identity, entry).size, path);
    }
    return new Snapshot([...entries.values()]);
  }

  /** @internal An element of a map or a set. */
  acceptEntry(key: unknown, value: unknown, path: string, scope: EntityScope): Entry {
    const stored = (this.keyField as Field).accept(key, `${path}.key`, scope);
    if (this.isAbsent(stored, scope) && key === undefined) throw new TypeError(`${path}: a key cannot be undefined`);
    const at = `${path}[${show(key)}]`;
    return { identity: this.identityOf(stored), key: stored, value: this.valueField?.accept(value, at, scope) };
  }

  /** @internal Keys are the same if they are on the wire. */
  identityOf(key: unknown): unknown {
    const { keyField } = this;
    const isPlain = [IntField, StringField, EnumField, RefField].some((kind) => keyField instanceof kind);
    if (keyField === undefined || isPlain) return key;
    keyWriter.rewind(0);
    keyField.write(keyWriter, key);
    return keyWriter.view().join();
  }

  /** @internal Whether a key is an entity that is not there. */
  isAbsent(key: unknown, scope: EntityScope): boolean {
    return this.keyField instanceof RefField && this.keyField.expose(key as number, scope) === undefined;
  }

  /** @internal */
  checkLength(length: number, path: string): void {
    checkLength(length, this.maxLength, path);
  }

  /** @internal A struct with some of its members replaced. */
  updated(value: unknown, members: object, path: string): object {
    if (typeof value === "object" && value !== null && typeof members === "object") return { ...value, ...members };
    throw new TypeError(`${path}: update() replaces members of a struct; use set() for other values`);
  }

  /** @internal */
  sameValue(a: Entry, b: Entry): boolean {
    return a.value === b.value || this.valueField?.equals(a.value, b.value) !== false;
  }

  /** @internal A live list matches any snapshot of the same values, since assigning one ignores its keys. */
  override equals(a: unknown, b: unknown): boolean {
    if (a === b) return true;
    const ours = entriesOf(a);
    const theirs = entriesOf(b);
    const comparesKeys = !(this.isOrdered && a instanceof LiveCollection);
    const matches = (entry: Entry, i: number): boolean =>
      (!comparesKeys || entry.identity === theirs[i].identity) && this.sameValue(entry, theirs[i]);
    return ours.length === theirs.length && ours.every(matches);
  }

  /** @internal */
  override expose(stored: unknown, scope: EntityScope): object {
    if (!(stored instanceof Snapshot)) return stored as LiveCollection;
    if (stored.exposed !== undefined) return stored.exposed;
    const { keyField, valueField, holdsEntities } = this;
    const exposeEntry = ({ identity, key, value }: Entry): Entry => ({
      identity,
      key: keyField?.expose(key, scope),
      value: valueField?.expose(value, scope),
    });
    const entries =
      holdsEntities || valueField?.holdsCollections
        ? stored._entries.filter(({ key }) => !this.isAbsent(key, scope)).map(exposeEntry)
        : stored._entries;
    const exposed = this.gather(entries);
    exposedEntries.set(exposed, entries);
    if (!holdsEntities) stored.exposed = exposed;
    return exposed;
  }

  /** @internal */
  override snapshot(stored: unknown): Snapshot {
    const copy = ({ identity, key, value }: Entry): Entry => ({
      identity,
      key,
      value: this.valueField?.snapshot(value),
    });
    return stored instanceof Snapshot ? stored : new Snapshot(entriesOf(stored).map(copy));
  }

  /** @internal */
  abstract override enliven(stored: unknown, path: string, parent: ChangeSink, tick: number): LiveCollection;

  /** @internal */
  override release(live: unknown): void {
    (live as LiveCollection)._release();
  }

  /** @internal */
  writeKey(writer: BitWriter, key: unknown): void {
    if (this.keyField === undefined) writer.writeSmall(key as number);
    else this.keyField.write(writer, key);
  }

  /** @internal */
  write(writer: BitWriter, stored: unknown): void {
    const entries = entriesOf(stored);
    writer.writeSmall(entries.length);
    let previous = -1;
    for (const { key, value } of entries) {
      this.writeKey(writer, this.isOrdered ? ((key as number) - previous - 1) | 0 : key);
      this.valueField?.write(writer, value);
      previous = key as number;
    }
  }

  /** @internal */
  read(reader: BitReader): Snapshot {
    const entries = new Map<unknown, Entry>();
    let key: unknown = -1;
    for (let left = reader.readCount(this.maxLength, `a ${this.label}'s length`); left > 0; left--) {
      key = this.isOrdered ? ((key as number) + 1 + reader.readSmall()) | 0 : this.readKey(reader);
      const identity = this.identityOf(key);
      if (entries.has(identity)) throw new MalformedError(`a ${this.label} has a key twice`);
      entries.set(identity, { identity, key, value: this.valueField?.read(reader) });
    }
    return new Snapshot([...entries.values()]);
  }

  /** @internal */
  override writeChanges(writer: BitWriter, live: unknown, since: number): void {
    (live as LiveCollection)._writeChanges(writer, since);
  }

  /** @internal */
  override readChanges(reader: BitReader, previous: unknown): unknown {
    if (!reader.readFlag()) return previous;
    if (reader.readFlag()) return this.read(reader);
    const kept = new Map(entriesOf(previous).map((entry) => [entry.identity, entry]));
    for (let left = reader.readCount(4 * MAX_LENGTH, "a count of removals"); left > 0; left--) {
      kept.delete(this.identityOf(this.readKey(reader)));
    }
    const placed = new Map<number, Entry>();
    while (reader.readFlag()) {
      const key = this.readKey(reader);
      const identity = this.identityOf(key);
      const index = this.isOrdered ? reader.readCount(this.maxLength, "an index") - 1 : -1;
      const entry = { identity, key, value: this.valueField?.readChanges(reader, kept.get(identity)?.value) };
      if (index < 0) {
        kept.set(identity, entry);
      } else {
        kept.delete(identity);
        placed.set(index, entry);
      }
    }
    const rest = kept.values();
    const entries = Array.from(
      { length: kept.size + placed.size },
      (_, index) => placed.get(index) ?? rest.next().value,
    );
    if (entries.includes(undefined)) throw new MalformedError("a list has a gap");
    return new Snapshot(entries as Entry[]);
  }

  /** @internal */
  protected zero(): Snapshot {
    return new Snapshot([]);
  }

  /** @internal The items of a game's value. */
  protected itemsOf(value: unknown, path: string): Iterable<unknown> {
    if (typeof value === "object" && value !== null && Symbol.iterator in value) return value as Iterable<unknown>;
    throw new TypeError(`${path}: expected a ${this.label}, not ${show(value)}`);
  }

  /** @internal */
  protected abstract acceptItem(item: unknown, index: number, path: string, scope: EntityScope): Entry;
  /** @internal What games see. */
  protected abstract gather(entries: readonly Entry[]): object;

  private readKey(reader: BitReader): unknown {
    return this.keyField === undefined ? reader.readSmall() : this.keyField.read(reader);
  }
}
