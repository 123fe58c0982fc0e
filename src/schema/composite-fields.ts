import { type BitReader, type BitWriter, MAX_SMALL_BITS } from "../core/bit-stream.ts";
import { MalformedError, show } from "../core/errors.ts";
import { generationOf, idOf, MAX_GENERATION, MAX_SLOTS, NO_ENTITY, slotOf } from "../core/ids.ts";
import { type DefinitionContext, defineAs, defineField, type EntityScope, Field } from "./field.ts";

type Members = Record<string, unknown>;

/** The fields of a definition in name order, which is their order on the wire. */
export function sortedFields(fields: unknown): [name: string, field: Field][] {
  return Object.entries(fields as object).sort(([a], [b]) => (a < b ? -1 : 1));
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
  const bits = defineField(field, path, context);
  field.initial(path, context);
  return bits;
}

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
    this.sorted ??= sortedFields(this.fields);
    return this.sorted;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, "struct");
    return this.members.reduce((bits, [name, field]) => bits + defineInner(field, `${path}.${name}`, context), 0);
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
  override snapshot(live: Members): Members {
    return this.holdsCollections ? this.build((name, field) => field.snapshot(live[name])) : live;
  }

  /** @internal */
  override weigh(stored: Members): number {
    return this.holdsCollections ? this.members.reduce((sum, [name, field]) => sum + field.weigh(stored[name]), 0) : 0;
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

  /** @internal */
  build(member: (name: string, field: Field) => unknown): Members {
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
  /** @internal */
  readonly field: Field;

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
  override snapshot(live: unknown): unknown {
    return live === undefined ? undefined : this.field.snapshot(live);
  }

  /** @internal */
  override weigh(stored: unknown): number {
    return stored === undefined ? 0 : this.field.weigh(stored);
  }

  /** @internal */
  override readChanges(reader: BitReader, previous: unknown): unknown {
    return reader.readFlag() ? this.field.readChanges(reader, previous) : undefined;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    const bits = defineAs(this.field, path, context, (description) => `optional ${description}`);
    this.field.initial(path, context);
    return 1 + bits;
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
