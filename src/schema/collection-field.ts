import { type BitReader, type BitWriter, MAX_SMALL_BITS } from "../core/bit-stream.ts";
import { show } from "../core/errors.ts";
import { NO_ENTITY } from "../core/ids.ts";
import { contentsOf, Snapshot, SnapshotBuilder, sealed } from "./collection.ts";
import { Keys } from "./collection-keys.ts";
import { readChanges, readWhole, writeWhole } from "./collection-wire.ts";
import { defineInner } from "./composite-fields.ts";
import { checkLength } from "./discrete-fields.ts";
import { type ChangeSink, type DefinitionContext, type EntityScope, Field } from "./field.ts";

/** What a collection with any elements weighs, beside a byte for each. It fits in the bits allowed for the count. */
const OWN_WEIGHT = 5;

/** An element that has been checked. */
export interface Entry {
  readonly identity: unknown;
  readonly key: unknown;
  readonly value: unknown;
}

/** A collection in a server's entity, as its field uses it. */
export abstract class LiveContents {
  /** Whether assigning `contents` would change nothing. */
  abstract _holds(contents: Snapshot): boolean;
  abstract _snapshot(): Snapshot;
  /** The collection that takes this one's place when `contents` are assigned. */
  abstract _succeededBy(contents: Snapshot, parent: ChangeSink, tick: number): LiveContents;
  /** Cuts it off from its entity. */
  abstract _release(): void;
  abstract _writeChanges(writer: BitWriter, since: number): void;
}

/** What lists, maps and sets share. A list has no key field, and a set no value field. */
export abstract class CollectionField<Default = unknown> extends Field<Default> {
  /** @internal */
  readonly label: "list" | "map" | "set";
  /** @internal */
  readonly keys: Keys;
  /** @internal */
  readonly valueField: Field | undefined;
  /** @internal */
  readonly maxLength: number;
  /** @internal Shared, so that empty collections take no memory. */
  readonly empty = new Snapshot([], [], []);

  /** @internal */
  constructor(label: "list" | "map" | "set", keyField: unknown, valueField: unknown, maxLength: number) {
    super();
    this.label = label;
    this.keys = new Keys(keyField as Field | undefined);
    this.valueField = valueField as Field | undefined;
    this.maxLength = maxLength;
  }

  /** @internal */
  get isOrdered(): boolean {
    return this.label === "list";
  }

  /** @internal */
  override get holdsEntities(): boolean {
    return this.keys.areEntities || this.valueField?.holdsEntities === true;
  }

  /** @internal */
  override get holdsCollections(): boolean {
    return true;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, `${this.label} (up to ${this.maxLength})`);
    const { keys, valueField } = this;
    const keyBits = keys.field ? defineInner(keys.field, `${path}.keys`, context) : MAX_SMALL_BITS;
    const valueBits = valueField ? defineInner(valueField, `${path}.values`, context) : 0;
    // A key counts as at least the byte that its element weighs.
    return MAX_SMALL_BITS + this.maxLength * (Math.max(8, keyBits) + valueBits);
  }

  /** @internal As in a `Map`, a key that comes twice has its first place and its last value. */
  accept(value: unknown, path: string, scope: EntityScope): Snapshot {
    if (typeof value !== "object" || value === null || !(Symbol.iterator in value)) {
      const wanted = { list: "an array", map: "a Map or [key, value] pairs", set: "a Set or an array" }[this.label];
      throw new TypeError(`${path}: expected ${wanted}, not ${show(value)}`);
    }
    const accepted = new SnapshotBuilder(this.keys.arePlain);
    if (this.isOrdered) {
      if (Array.isArray(value)) this.checkLength(value.length, path);
      for (const item of value as Iterable<unknown>) {
        const index = accepted.length;
        this.checkLength(index + 1, path);
        accepted.add(index, index, this.acceptValue(item, index, path, scope));
      }
      return accepted.finish();
    }
    const entries = new Map<unknown, Entry>();
    for (const item of value as Iterable<unknown>) {
      if (this.valueField !== undefined && !(Array.isArray(item) && item.length === 2))
        throw new TypeError(`${path}: expected [key, value] pairs, not ${show(item)}`);
      const [key, given] = this.valueField === undefined ? [item] : (item as unknown[]);
      const entry = this.acceptEntry(key, given, path, scope);
      if (entry !== undefined) this.checkLength(entries.set(entry.identity, entry).size, path);
    }
    for (const entry of entries.values()) accepted.add(entry.identity, entry.key, entry.value);
    return accepted.finish();
  }

  /** @internal Spelling out an element's path costs more than checking it, so only one that is refused is checked again with it. */
  acceptValue(value: unknown, at: unknown, path: string, scope: EntityScope): unknown {
    try {
      return this.valueField?.accept(value, path, scope);
    } catch (error) {
      this.valueField?.accept(value, `${path}[${show(at)}]`, scope);
      throw error;
    }
  }

  /** @internal An element of a map or a set. There is none if its key has despawned, since it would be gone at once. */
  acceptEntry(key: unknown, value: unknown, path: string, scope: EntityScope): Entry | undefined {
    const { field, areEntities } = this.keys;
    if (areEntities && key === undefined) throw new TypeError(`${path}: a key must be an entity, not undefined`);
    const stored = field?.accept(key, `${path} (a key)`, scope);
    const accepted = this.acceptValue(value, key, path, scope);
    if (areEntities && stored === NO_ENTITY) return undefined;
    return { identity: this.keys.identityOf(stored), key: stored, value: accepted };
  }

  /** @internal */
  checkLength(length: number, path: string): void {
    checkLength(length, this.maxLength, path);
  }

  /** @internal */
  sameValue(a: unknown, b: unknown): boolean {
    return a === b || this.valueField?.equals(a, b) !== false;
  }

  /** @internal A live list matches any snapshot of the same values, since assigning one ignores its keys. */
  override equals(a: unknown, b: unknown): boolean {
    if (a === b) return true;
    if (a instanceof LiveContents) return a._holds(b as Snapshot);
    const ours = contentsOf(a);
    const theirs = contentsOf(b);
    const { identities, values } = ours;
    if (values.length !== theirs.length) return false;
    for (let i = 0; identities !== theirs.identities && i < values.length; i++)
      if (identities[i] !== theirs.identities[i]) return false;
    for (let i = 0; i < values.length; i++) if (!this.sameValue(values[i], theirs.values[i])) return false;
    return true;
  }

  /** @internal */
  override expose(stored: unknown, scope: EntityScope): object {
    if (!(stored instanceof Snapshot)) return stored as LiveContents;
    if (stored.exposed !== undefined) return stored.exposed;
    const { holdsEntities, valueField } = this;
    const contents = holdsEntities || valueField?.holdsCollections ? this.exposeEach(stored, scope) : stored;
    const exposed = sealed(this.gather(contents, scope), contents);
    if (!holdsEntities || stored.length === 0) stored.exposed = exposed;
    return exposed;
  }

  /** @internal */
  override snapshot(stored: unknown): Snapshot {
    return stored instanceof LiveContents ? stored._snapshot() : (stored as Snapshot);
  }

  /** @internal */
  override weigh({ values }: Snapshot): number {
    if (values.length === 0) return 0;
    return values.reduce<number>((sum, value) => sum + 1 + (this.valueField?.weigh(value) ?? 0), OWN_WEIGHT);
  }

  /** @internal */
  write(writer: BitWriter, stored: unknown): void {
    writeWhole(writer, this, this.snapshot(stored));
  }

  /** @internal */
  read(reader: BitReader): Snapshot {
    return readWhole(reader, this);
  }

  /** @internal */
  override readChanges(reader: BitReader, previous: Snapshot | undefined): Snapshot {
    return readChanges(reader, this, previous);
  }

  /** @internal */
  protected zero(): Snapshot {
    return this.empty;
  }

  /** @internal What games see. */
  protected abstract gather(contents: Snapshot, scope: EntityScope): object;

  private exposeEach({ identities, keys, values }: Snapshot, scope: EntityScope): Snapshot {
    const { areEntities, arePlain } = this.keys;
    const exposed = new SnapshotBuilder(arePlain && !areEntities);
    for (let i = 0; i < keys.length; i++) {
      const key = this.keys.expose(keys[i], scope);
      if (key !== undefined || !areEntities) exposed.add(identities[i], key, this.valueField?.expose(values[i], scope));
    }
    return exposed.finish();
  }
}
