import { type BitReader, type BitWriter, MAX_SMALL_BITS } from "../core/bit-stream.ts";
import { MalformedError, show } from "../core/errors.ts";
import { generationOf, idOf, MAX_GENERATION, MAX_SLOTS, NO_ENTITY, slotOf } from "../core/ids.ts";
import { describeCondition, UNCONDITIONAL } from "./conditions.ts";
import { type ChangeSink, type DefinitionContext, type EntityScope, Field } from "./field.ts";

type Members = Record<string, unknown>;

/** The fields of a definition in name order, which is their order on the wire. */
export function sortedFields(fields: object, path: string): [name: string, field: Field][] {
  const entries = Object.entries(fields).sort(([a], [b]) => (a < b ? -1 : 1));
  for (const [name, field] of entries) {
    if (!(field instanceof Field)) {
      throw new TypeError(
        `${path}.${name}: ${show(field)} is not a field; make one with t.int(), t.string() and so on`,
      );
    }
    if (name === "__proto__") throw new RangeError(`${path}.${name}: this name is reserved; choose another`);
  }
  return entries;
}

/** Throws unless `values` is an object whose keys all name `fields`, so that a misspelt one is not lost. */
export function checkMembers(values: unknown, fields: object, path: string): asserts values is Members {
  if (typeof values !== "object" || values === null || Array.isArray(values)) {
    throw new TypeError(`${path}: expected an object, not ${show(values)}`);
  }
  for (const name in values) {
    if (!Object.hasOwn(fields, name)) {
      throw new TypeError(
        `${path}.${name}: there is no such field; there are ${Object.keys(fields).join(", ") || "none"}`,
      );
    }
  }
}

/** Defines a field inside another. Building its first value checks its default now, instead of when it is first needed. */
export function defineInner(field: Field, path: string, context: DefinitionContext): number {
  if (field.condition !== UNCONDITIONAL) {
    throw new TypeError(
      `${path}: only a whole field of an entity or singleton can be ${describeCondition(field.condition)}`,
    );
  }
  if (field.isPersistent !== undefined)
    throw new TypeError(`${path}: only a whole field of an entity or singleton can be persistent or transient`);
  const bits = field.define(path, context);
  field.initial(path, context);
  return bits;
}

/** The fields of the structs that are being defined, one inside another. */
const enclosing = new Set<unknown>();

/** A fixed set of named fields. Its values are frozen: assign a new one to change a member. */
export class StructField<Fields = unknown> extends Field<StructDefault<Fields>> {
  readonly fields: Fields;
  private hasEntities: boolean | undefined;
  private hasCollections: boolean | undefined;
  private sorted: [name: string, field: Field][] | undefined;

  /** @internal */
  constructor(fields: Fields) {
    super();
    this.fields = fields;
  }

  /** @internal */
  override get holdsEntities(): boolean {
    this.hasEntities ??= this.members.some(([, field]) => field.holdsEntities);
    return this.hasEntities;
  }

  /** @internal */
  override get holdsCollections(): boolean {
    this.hasCollections ??= this.members.some(([, field]) => field.holdsCollections);
    return this.hasCollections;
  }

  /** @internal Read on first use, so that a getter among the fields can name a definition that comes later. */
  get members(): [name: string, field: Field][] {
    this.sorted ??= sortedFields(this.fields as object, "struct");
    return this.sorted;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    if (enclosing.has(this.fields)) throw new RangeError(`${path}: a struct cannot contain itself; use t.ref()`);
    this.sorted = sortedFields(this.fields as object, path);
    context.describe(path, "struct");
    enclosing.add(this.fields);
    try {
      return this.sorted.reduce((bits, [name, field]) => bits + defineInner(field, `${path}.${name}`, context), 0);
    } finally {
      enclosing.delete(this.fields);
    }
  }

  /** @internal */
  accept(value: unknown, path: string, scope: EntityScope): Members {
    checkMembers(value, this.fields as object, path);
    return this.build((name, field) => {
      if (field.isGivenIn(value, name)) return field.accept(value[name], `${path}.${name}`, scope);
      if (field.mayBeOmitted) return field.initial(`${path}.${name}`, scope);
      throw new TypeError(`${path}.${name}: a value is needed, since the field has no default`);
    });
  }

  /** @internal */
  override expose(stored: Members, scope: EntityScope): Members {
    if (!this.holdsEntities && !this.holdsCollections) return stored;
    return this.build((name, field) => field.expose(stored[name], scope));
  }

  /** @internal */
  override enliven(stored: Members, path: string, parent: ChangeSink, tick: number): Members {
    if (!this.holdsCollections) return stored;
    return this.build((name, field) => field.enliven(stored[name], `${path}.${name}`, parent, tick));
  }

  /** @internal */
  override reassign(live: Members, stored: Members, path: string, parent: ChangeSink, tick: number): Members {
    if (!this.holdsCollections) return stored;
    return this.build((name, field) =>
      field.equals(live[name], stored[name])
        ? live[name]
        : field.reassign(live[name], stored[name], `${path}.${name}`, parent, tick),
    );
  }

  /** @internal */
  override snapshot(live: Members): Members {
    return this.holdsCollections ? this.build((name, field) => field.snapshot(live[name])) : live;
  }

  /** @internal */
  override release(live: Members): void {
    if (this.holdsCollections) for (const [name, field] of this.members) field.release(live[name]);
  }

  /** @internal */
  override weigh(stored: Members): number {
    return this.holdsCollections ? this.members.reduce((sum, [name, field]) => sum + field.weigh(stored[name]), 0) : 0;
  }

  /** @internal */
  override writeChanges(writer: BitWriter, live: Members, since: number): void {
    for (const [name, field] of this.members) field.writeChanges(writer, live[name], since);
  }

  /** @internal */
  override readChanges(reader: BitReader, previous: Members | undefined): Members {
    return this.build((name, field) => field.readChanges(reader, previous?.[name]));
  }

  /** @internal */
  override equals(a: Members, b: Members): boolean {
    return this.members.every(([name, field]) => field.equals(a[name], b[name]));
  }

  /** @internal */
  write(writer: BitWriter, stored: Members): void {
    for (const [name, field] of this.members) field.write(writer, stored[name]);
  }

  /** @internal */
  read(reader: BitReader): Members {
    return this.build((name, field) => {
      try {
        return field.read(reader);
      } catch (error) {
        throw error instanceof MalformedError ? new MalformedError(`${name}: ${error.message}`) : error;
      }
    });
  }

  /** @internal */
  protected zero(path: string, scope: EntityScope): Members {
    return this.build((name, field) => field.initial(`${path}.${name}`, scope));
  }

  private build(member: (name: string, field: Field) => unknown): Members {
    const members: Members = {};
    for (const [name, field] of this.members) members[name] = member(name, field);
    return Object.freeze(members);
  }
}

export type DefaultOf<F> = F extends { readonly value: infer Value } ? Value : never;
type StructDefault<Fields> = { readonly [Name in keyof Fields]?: DefaultOf<Fields[Name]> };

export class OptionalField<Inner = unknown> extends Field<DefaultOf<Inner> | undefined> {
  readonly omittable = true;
  readonly inner: Inner;
  private readonly field: Field;

  /** @internal */
  constructor(inner: Inner) {
    super();
    this.inner = inner;
    this.field = inner as Field;
  }

  /** @internal */
  override get mayBeOmitted(): boolean {
    return true;
  }

  /** @internal */
  override get holdsEntities(): boolean {
    return this.field.holdsEntities;
  }

  /** @internal */
  override get holdsCollections(): boolean {
    return this.field.holdsCollections;
  }

  /** @internal */
  override enliven(stored: unknown, path: string, parent: ChangeSink, tick: number): unknown {
    return stored === undefined ? undefined : this.field.enliven(stored, path, parent, tick);
  }

  /** @internal */
  override reassign(live: unknown, stored: unknown, path: string, parent: ChangeSink, tick: number): unknown {
    if (live !== undefined && stored !== undefined) return this.field.reassign(live, stored, path, parent, tick);
    this.release(live);
    return this.enliven(stored, path, parent, tick);
  }

  /** @internal */
  override snapshot(live: unknown): unknown {
    return live === undefined ? undefined : this.field.snapshot(live);
  }

  /** @internal */
  override release(live: unknown): void {
    if (live !== undefined) this.field.release(live);
  }

  /** @internal */
  override weigh(stored: unknown): number {
    return stored === undefined ? 0 : this.field.weigh(stored);
  }

  /** @internal */
  override writeChanges(writer: BitWriter, live: unknown, since: number): void {
    writer.writeFlag(live !== undefined);
    if (live !== undefined) this.field.writeChanges(writer, live, since);
  }

  /** @internal */
  override readChanges(reader: BitReader, previous: unknown): unknown {
    return reader.readFlag() ? this.field.readChanges(reader, previous) : undefined;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    if (!(this.field instanceof Field))
      throw new TypeError(`${path}: t.optional() needs a field, not ${show(this.field)}`);
    const describe: DefinitionContext["describe"] = (at, description) =>
      context.describe(at, at === path ? `optional ${description}` : description);
    return 1 + defineInner(this.field, path, { ...context, describe });
  }

  /** @internal Here `undefined` is a value, which overrides a default. */
  override isGivenIn(values: Members, name: string): boolean {
    return Object.hasOwn(values, name) || super.isGivenIn(values, name);
  }

  /** @internal */
  accept(value: unknown, path: string, scope: EntityScope): unknown {
    return value === undefined ? undefined : this.field.accept(value, path, scope);
  }

  /** @internal */
  override expose(stored: unknown, scope: EntityScope): unknown {
    return stored === undefined ? undefined : this.field.expose(stored, scope);
  }

  /** @internal */
  override equals(a: unknown, b: unknown): boolean {
    return a === undefined || b === undefined ? a === b : this.field.equals(a, b);
  }

  /** @internal */
  write(writer: BitWriter, stored: unknown): void {
    writer.writeFlag(stored !== undefined);
    if (stored !== undefined) this.field.write(writer, stored);
  }

  /** @internal */
  read(reader: BitReader): unknown {
    return reader.readFlag() ? this.field.read(reader) : undefined;
  }

  /** @internal */
  protected zero(): undefined {
    return undefined;
  }
}

/** `field` without any `t.optional()` around it. */
export function unwrapped(field: Field): Field {
  return field instanceof OptionalField ? unwrapped(field.inner) : field;
}

/** A reference to an entity. It reads as `undefined` wherever that entity is not. */
export class RefField<Target = unknown> extends Field<undefined> {
  readonly omittable = true;
  readonly target: Target;

  /** @internal */
  constructor(target: Target) {
    super();
    this.target = target;
  }

  /** @internal */
  override get mayBeOmitted(): boolean {
    return true;
  }

  /** @internal */
  override get holdsEntities(): boolean {
    return true;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    const name = this.target === undefined ? "any entity" : context.entityName(this.target as object, path);
    context.describe(path, `reference to ${name}`);
    return 2 * MAX_SMALL_BITS;
  }

  /** @internal */
  accept(value: unknown, path: string, scope: EntityScope): number {
    return value === undefined ? NO_ENTITY : scope.idOf(value, this.target as object | undefined, path);
  }

  /** @internal */
  override expose(stored: number, scope: EntityScope): object | undefined {
    return stored === NO_ENTITY ? undefined : scope.find(stored, this.target as object | undefined);
  }

  /** @internal */
  write(writer: BitWriter, stored: number): void {
    writer.writeSmall(generationOf(stored));
    if (stored !== NO_ENTITY) writer.writeSized(slotOf(stored));
  }

  /** @internal */
  read(reader: BitReader): number {
    const generation = reader.readCount(MAX_GENERATION, "an entity's generation");
    if (generation === 0) return NO_ENTITY;
    const slot = reader.readSized() >>> 0;
    if (slot >= MAX_SLOTS) throw new MalformedError("an entity's slot is out of range");
    return idOf(slot, generation);
  }

  /** @internal */
  protected zero(): number {
    return NO_ENTITY;
  }
}
