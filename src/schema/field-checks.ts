// Finds the mistakes in one field's definition. `definition-checks.ts` runs these.

import { show } from "../core/errors.ts";
import { type Axis, LARGEST_FLOAT32 } from "./axis.ts";
import { CollectionField } from "./collection-field.ts";
import type { Keys } from "./collection-keys.ts";
import { OptionalField, StructField, sortedFields, unwrapped } from "./composite-fields.ts";
import { describeCondition, UNCONDITIONAL } from "./conditions.ts";
import { BytesField, EnumField, IntField, StringField } from "./discrete-fields.ts";
import { type DefinitionContext, Field } from "./field.ts";
import { QuaternionField, SmoothField } from "./smooth-fields.ts";

const MAX_COLLECTION_LENGTH = 65_536;
const COARSEST_ROTATION = 0.1;

/** The fields of the structs that are being defined, one inside another. */
const enclosing = new Set<unknown>();

/** `field.define`, with its checks around it. */
export function defineChecked(field: Field, path: string, context: DefinitionContext): number {
  if (field instanceof StructField) return defineStruct(field, path, context);
  if (field instanceof CollectionField) return defineCollection(field, path, context);
  if (field instanceof OptionalField) checkOptional(field, path);
  if (field instanceof IntField) checkInt(field, path);
  if (field instanceof SmoothField) checkSmooth(field, path);
  if (field instanceof StringField || field instanceof BytesField) checkMaxLength(field.maxLength, path);
  if (field instanceof EnumField && new Set(field.names).size < Math.max(1, field.names.length))
    throw new RangeError(`${path}: an enum needs at least one name, and none twice`);
  return field.define(path, context);
}

export function checkFields(fields: unknown, path: string): void {
  for (const [name, field] of sortedFields(fields)) {
    if (!(field instanceof Field))
      throw new TypeError(
        `${path}.${name}: ${show(field)} is not a field; make one with t.int(), t.string() and so on`,
      );
    if (name === "__proto__") throw new RangeError(`${path}.${name}: this name is reserved; choose another`);
  }
}

/** Throws unless a field can be inside another. */
export function checkInner(field: Field, path: string): void {
  const refusal = `${path}: only a whole field of an entity or singleton can be`;
  if (field.condition !== UNCONDITIONAL) throw new TypeError(`${refusal} ${describeCondition(field.condition)}`);
  if (field.isPersistent !== undefined) throw new TypeError(`${refusal} persistent or transient`);
}

function defineStruct(struct: StructField, path: string, context: DefinitionContext): number {
  if (enclosing.has(struct.fields)) throw new RangeError(`${path}: a struct cannot contain itself; use t.ref()`);
  checkFields(struct.fields, path);
  for (const [name, member] of struct.members) checkInner(member, `${path}.${name}`);
  enclosing.add(struct.fields);
  try {
    return struct.define(path, context);
  } finally {
    enclosing.delete(struct.fields);
  }
}

function defineCollection(collection: CollectionField, path: string, context: DefinitionContext): number {
  const { label, maxLength, keys, valueField } = collection;
  checkMaxLength(maxLength, path);
  if (maxLength > MAX_COLLECTION_LENGTH)
    throw new RangeError(`${path}: maxLength may be at most ${MAX_COLLECTION_LENGTH}`);
  const checkMember = (field: unknown, name: string): void => {
    if (!(field instanceof Field))
      throw new TypeError(`${path}: t.${label}() needs a field for its ${name}, not ${show(field)}`);
    checkInner(field, `${path}.${name}`);
  };
  if (label !== "list") checkMember(keys.field, "keys");
  if (label !== "set") checkMember(valueField, "values");
  const bits = collection.define(path, context);
  checkKeys(keys, path);
  return bits;
}

/** Throws unless keys that differ on the server always differ on a client. */
function checkKeys({ field, areEntities }: Keys, path: string): void {
  if (field === undefined) return;
  if (field.holdsCollections) throw new TypeError(`${path}: a key cannot hold a collection`);
  if (field.holdsEntities && !areEntities)
    throw new TypeError(`${path}: a key can be a t.ref(), but cannot hold one, since that may read as absent`);
  if (holdsRotation(field)) throw new TypeError(`${path}: a key cannot hold a quaternion, which is never exact`);
}

function holdsRotation(field: Field): boolean {
  const inner = unwrapped(field);
  return inner instanceof StructField
    ? inner.members.some(([, member]) => holdsRotation(member))
    : inner instanceof QuaternionField;
}

function checkOptional({ inner }: OptionalField, path: string): void {
  if (!(inner instanceof Field)) throw new TypeError(`${path}: t.optional() needs a field, not ${show(inner)}`);
  checkInner(inner, path);
}

function checkInt({ min, max }: IntField, path: string): void {
  checkBounds(min, max, path);
  if (!Number.isSafeInteger(min) || !Number.isSafeInteger(max))
    throw new RangeError(`${path}: min and max must be whole numbers`);
  if (max - min >= 2 ** 32) throw new RangeError(`${path}: its range is over 32 bits; use t.float64()`);
}

function checkSmooth(field: SmoothField, path: string): void {
  if (field instanceof QuaternionField && 1 / field.axes[0].scale > COARSEST_ROTATION)
    throw new RangeError(`${path}: precision must be ${COARSEST_ROTATION} or finer`);
  for (const axis of field.axes) checkAxis(axis, path);
}

function checkAxis({ kind, bits, min, max, scale }: Axis, path: string): void {
  if (kind === "angle") {
    if (Number.isInteger(bits) && bits >= 2 && bits <= 30) return;
    throw new RangeError(`${path}: bits must be a whole number from 2 to 30, not ${show(bits)}`);
  }
  checkBounds(min, max, path);
  const reach = Math.max(-min, max);
  if (kind === "float") {
    if (reach <= LARGEST_FLOAT32) return;
    throw new RangeError(`${path}: ${reach} is too large for a float; use t.float64()`);
  }
  if (!(scale > 0 && Number.isFinite(scale))) throw new RangeError(`${path}: precision must be above 0`);
  if (reach * scale >= 2 ** 31 - 1)
    throw new RangeError(`${path}: ${reach} is over 2³¹ steps from zero; use a coarser precision or a smaller range`);
}

function checkBounds(min: number, max: number, path: string): void {
  if (!Number.isFinite(min) || !Number.isFinite(max)) {
    throw new RangeError(`${path}: min and max must both be finite numbers, not ${show(min)} and ${show(max)}`);
  }
  if (min > max) throw new RangeError(`${path}: its min of ${min} is above its max of ${max}`);
}

function checkMaxLength(maxLength: number, path: string): void {
  if (!Number.isSafeInteger(maxLength) || maxLength < 0) {
    throw new RangeError(`${path}: maxLength must be a whole number, not ${show(maxLength)}`);
  }
}
