// The field types, which games know as `t`. As a module, it lets bundlers leave out those that a game does not use.

import type { Vec2, Vec3 } from "../core/vectors.ts";
import { Axis } from "./axis.ts";
import { ListField, MapField, SetField } from "./collection-fields.ts";
import { OptionalField, RefField } from "./composite-fields.ts";
import type { EntityDefinition } from "./definitions.ts";
import { BoolField, BytesField, EnumField, Float64Field, IntField, StringField } from "./discrete-fields.ts";
import type { Field } from "./field.ts";
import type { RowField } from "./row-field.ts";
import { AXIS_NAMES, type Parts, QuaternionField, ScalarField, VectorField } from "./smooth-fields.ts";
import type { Table } from "./table.ts";
import { contentsOf } from "./table-contents.ts";

export interface RangeOptions<Bound = number> {
  readonly min?: Bound;
  readonly max?: Bound;
  /** Store the nearest bound for a value outside the range, instead of throwing. NaN still throws. */
  readonly clamp?: boolean;
}

export interface FloatOptions<Bound = number> extends RangeOptions<Bound> {
  /** The step that clients see, such as 0.01. It needs `min` and `max`. Without it, clients get a 32-bit float. */
  readonly precision?: number;
}

export interface CollectionOptions {
  readonly maxLength?: number;
}

/** Bounds may be one number for every axis, or one for each. */
export type VectorOptions<Vector> = FloatOptions<number | Readonly<Vector>>;

const WORLD_REACH = 10_000;
const CENTIMETRE = 0.01;

function floatAxis({ min, max, precision, clamp = false }: FloatOptions): Axis {
  if (precision === undefined) return Axis.float(min, max, clamp);
  return Axis.stepped(min ?? Number.NaN, max ?? Number.NaN, precision, clamp);
}

function vectorField<Vector>(label: string, size: number, options: VectorOptions<Vector>): VectorField<Vector> {
  const axes = AXIS_NAMES.slice(0, size).map((name) => {
    const along = (bound: unknown): number | undefined =>
      typeof bound === "object" ? ((bound as Parts)[name] ?? Number.NaN) : (bound as number | undefined);
    return floatAxis({ ...options, min: along(options.min), max: along(options.max) });
  });
  return new VectorField(label, axes);
}

function positionField<Vector>(label: string, size: number, options: VectorOptions<Vector>): VectorField<Vector> {
  const { min = -WORLD_REACH, max = WORLD_REACH, precision = CENTIMETRE, clamp } = options;
  return vectorField(label, size, { min, max, precision, clamp });
}

export function bool(): BoolField {
  return new BoolField();
}

/** A whole number, sent in as few bits as its range needs. The range defaults to that of a signed 32-bit integer. */
export function int({ min = -(2 ** 31), max = 2 ** 31 - 1, clamp = false }: RangeOptions = {}): IntField {
  return new IntField(min, max, clamp);
}

/** A number that clients can interpolate. The server keeps full precision. */
export function float(options: FloatOptions = {}): ScalarField {
  return new ScalarField("float", [floatAxis(options)]);
}

/** Any finite number, sent exactly and not interpolated. */
export function float64(): Float64Field {
  return new Float64Field();
}

/** Where an entity is, which decides who sees it. The world reaches ±10,000 m in steps of 1 cm by default. */
export function position(options: VectorOptions<Vec3> = {}): VectorField<Vec3> {
  return positionField("position", 3, options);
}

/** `position` for a 2D world. */
export function position2d(options: VectorOptions<Vec2> = {}): VectorField<Vec2> {
  return positionField("position2d", 2, options);
}

/** Three floats, such as a velocity. */
export function vector(options: VectorOptions<Vec3> = {}): VectorField<Vec3> {
  return vectorField("vector", 3, options);
}

export function vector2d(options: VectorOptions<Vec2> = {}): VectorField<Vec2> {
  return vectorField("vector2d", 2, options);
}

/** Radians. Any finite value can be assigned; clients read it from -π up to π, in 2^`bits` steps (default 10 bits). */
export function angle({ bits = 10 }: { readonly bits?: number } = {}): ScalarField {
  return new ScalarField("angle", [Axis.angle(bits)]);
}

/** A rotation, normalised when assigned. `precision` is the step of each part (default 0.001, about 0.1°). */
export function quaternion({ precision = 0.001 }: { readonly precision?: number } = {}): QuaternionField {
  return new QuaternionField(precision);
}

/** One of the given names. The first is the default. */
function enumeration<const Name extends string>(names: readonly Name[]): EnumField<Name> {
  return new EnumField(names);
}

export { enumeration as enum };

/** Text whose `length` is at most `maxLength` (default 256). */
export function string({ maxLength = 256 }: { readonly maxLength?: number } = {}): StringField {
  return new StringField(maxLength);
}

/** Up to `maxLength` bytes (default 1,024), copied when assigned. */
export function bytes({ maxLength = 1024 }: { readonly maxLength?: number } = {}): BytesField {
  return new BytesField(maxLength);
}

/** `field`, or `undefined`. */
export function optional<Inner extends Field>(field: Inner): OptionalField<Inner> {
  return new OptionalField(field);
}

/** Up to `maxLength` values in order (default 256). Only the elements that change are sent. */
export function list<Item extends Field>(item: Item, { maxLength = 256 }: CollectionOptions = {}): ListField<Item> {
  return new ListField(item, maxLength);
}

/** Up to `maxLength` values by key (default 256). */
export function map<Key extends Field, Value extends Field>(
  key: Key,
  value: Value,
  { maxLength = 256 }: CollectionOptions = {},
): MapField<Key, Value> {
  return new MapField(key, value, maxLength);
}

/** Up to `maxLength` different values (default 256). */
export function set<Key extends Field>(key: Key, { maxLength = 256 }: CollectionOptions = {}): SetField<Key> {
  return new SetField(key, maxLength);
}

/** A row of `table`, sent in as few bits as its number of rows needs. The first row is the default. */
export function row<R>(table: Table<R>): RowField<R> {
  return contentsOf(table, "t.row").createField();
}

/** An entity of the given type, or of any type. It reads as `undefined` wherever that entity is not. */
export function ref(): RefField<undefined>;
export function ref<Target extends EntityDefinition>(target: Target): RefField<Target>;
export function ref(target?: EntityDefinition): RefField {
  return new RefField(target);
}
