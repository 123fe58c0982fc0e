// Values by name: between the stored form that a server holds and the JSON that a save does.

import { show } from "../core/errors.ts";
import { NO_ENTITY } from "../core/ids.ts";
import { type Snapshot, SnapshotBuilder } from "../schema/collection.ts";
import { CollectionField } from "../schema/collection-field.ts";
import { OptionalField, RefField, StructField } from "../schema/composite-fields.ts";
import { BytesField } from "../schema/discrete-fields.ts";
import type { Field } from "../schema/field.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import { RowField } from "../schema/row-field.ts";
import { AXIS_NAMES, type Parts, QuaternionField, VectorField } from "../schema/smooth-fields.ts";
import type { RowKey } from "../schema/table.ts";
import type { SavedValue } from "./format.ts";

type Members = Record<string, SavedValue>;

/** Turns a server's ids into durable ones and back. */
export interface Naming {
  nameOfId(id: number): string | undefined;
  idOfName(name: string): number;
}

/** What a value reads as if it needs a row that its table no longer has. */
export const MISSING_ROW = Symbol("missing row");
/** Normalising a quaternion again may move it by this much. */
const ROTATION_ROUNDING = 1e-12;

export function isObject(value: unknown): value is Members {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** `stored` holds no live collections. */
export function writeValue(field: Field, stored: unknown, naming: Naming): SavedValue {
  // Most values are these, and asking what kind of field they are in takes longer than all else.
  if (typeof stored === "string" || typeof stored === "boolean") return stored;
  if (typeof stored === "number" && !field.holdsEntities) return stored;
  if (field instanceof OptionalField) return stored === undefined ? null : writeValue(field.inner, stored, naming);
  if (field instanceof RowField) return (stored as RowKey).name;
  if (field instanceof BytesField) return { base64: Buffer.from(stored as Uint8Array).toString("base64") };
  if (field instanceof CollectionField) return writeElements(field, stored as Snapshot, naming);
  if (field instanceof RefField) {
    const ref = naming.nameOfId(stored as number);
    return ref === undefined ? null : { ref };
  }
  if (!(field instanceof StructField)) return stored as SavedValue;
  const members: Members = {};
  for (const [name, member] of field.members) members[name] = writeValue(member, (stored as Members)[name], naming);
  return members;
}

function writeElements(field: CollectionField, { keys, values }: Snapshot, naming: Naming): SavedValue[] {
  const { keys: keyType, valueField } = field;
  const elements: SavedValue[] = [];
  for (let i = 0; i < keys.length; i++) {
    const key = keyType.field && writeValue(keyType.field, keys[i], naming);
    const value = valueField && writeValue(valueField, values[i], naming);
    if (key === null && keyType.areEntities) continue;
    elements.push((key === undefined ? value : value === undefined ? key : [key, value]) as SavedValue);
  }
  return elements;
}

/** Reads saved values for today's definitions. What does not fit throws, unless it is only that something was removed. */
export class ValueReader {
  /** What has been left out, each as a sentence. */
  readonly losses: string[] = [];
  private readonly naming: Naming;

  constructor(naming: Naming) {
    this.naming = naming;
  }

  /** The stored form, or `MISSING_ROW`. */
  read(field: Field, saved: SavedValue, path: string): unknown {
    const stored = this.readByKind(field, saved, path);
    return stored === MISSING_ROW && field.mayBeOmitted ? field.initial(path, NO_ENTITIES) : stored;
  }

  /** An element that needs a missing row is left out, and given to `setAside`. */
  readElements(
    field: CollectionField,
    saved: SavedValue,
    path: string,
    setAside?: (element: SavedValue) => void,
  ): Snapshot {
    if (!Array.isArray(saved)) throw new TypeError(`${path}: ${show(saved)} is not a ${field.label}`);
    const { keys, valueField, label } = field;
    const contents = new SnapshotBuilder(keys.arePlain);
    const identities = new Set<unknown>();
    for (const element of saved) {
      if (label === "map" && !(Array.isArray(element) && element.length === 2))
        throw new TypeError(`${path}: ${show(element)} is not a key and a value`);
      const [savedKey, savedValue] = label === "map" ? (element as SavedValue[]) : [element, element];
      const lossCount = this.losses.length;
      const key = keys.field ? this.readByKind(keys.field, savedKey, `${path} (a key)`) : contents.length;
      const value = valueField && this.readByKind(valueField, savedValue, `${path}[]`);
      if (key === MISSING_ROW || value === MISSING_ROW) {
        setAside?.(element);
      } else if (!(keys.areEntities && key === NO_ENTITY)) {
        const identity = keys.identityOf(key);
        if (identities.has(identity)) {
          const cause = this.losses.length > lossCount ? `, since ${this.losses[lossCount]}` : "";
          throw new RangeError(`${path}: two of its keys are now the same${cause}`);
        }
        identities.add(identity);
        contents.add(identity, key, value);
      }
    }
    field.checkLength(contents.length, path);
    return contents.finish();
  }

  private readByKind(field: Field, saved: SavedValue, path: string): unknown {
    if (field instanceof OptionalField) {
      const stored = saved === null ? undefined : this.readByKind(field.inner, saved, path);
      return stored === MISSING_ROW ? undefined : stored;
    }
    if (field instanceof StructField) return this.readStruct(field, saved, path);
    if (field instanceof CollectionField) return this.readElements(field, saved, path);
    if (field instanceof RowField) return this.readRow(field, saved, path);
    if (field instanceof RefField)
      return saved === null ? NO_ENTITY : this.naming.idOfName(textIn(saved, "ref", "a reference", path));
    if (field instanceof BytesField)
      return field.accept(Buffer.from(textIn(saved, "base64", "bytes", path), "base64"), path);
    if (field instanceof VectorField) return readVector(field, saved, path);
    const stored = field.accept(saved, path, NO_ENTITIES);
    if (stored !== saved) throw new RangeError(`${path}: ${show(saved)} would have to become ${show(stored)}`);
    return stored;
  }

  private readStruct(field: StructField, saved: SavedValue, path: string): unknown {
    if (!isObject(saved)) throw new TypeError(`${path}: ${show(saved)} is not a struct`);
    for (const name in saved)
      if (!Object.hasOwn(field.fields as object, name)) this.losses.push(`${path}.${name} is no longer a member`);
    const members: Record<string, unknown> = {};
    for (const [name, member] of field.members) {
      const at = `${path}.${name}`;
      members[name] = Object.hasOwn(saved, name) ? this.read(member, saved[name], at) : member.initial(at, NO_ENTITIES);
      if (members[name] === MISSING_ROW) return MISSING_ROW;
    }
    return Object.freeze(members);
  }

  private readRow(field: RowField, saved: SavedValue, path: string): unknown {
    if (typeof saved !== "string") throw new TypeError(`${path}: ${show(saved)} is not the name of a row`);
    const row = field.contents.find(saved);
    if (row === undefined) this.losses.push(`${path} has the row ${show(saved)}, which is no longer in its table`);
    return row ?? MISSING_ROW;
  }
}

function textIn(saved: SavedValue, key: string, what: string, path: string): string {
  if (isObject(saved) && typeof saved[key] === "string") return saved[key];
  throw new TypeError(`${path}: ${show(saved)} is not ${what}`);
}

/** A field that clamps must not do so here, where nobody would hear of it. */
function readVector(field: VectorField, saved: SavedValue, path: string): unknown {
  const stored = field.accept(saved, path);
  const parts = saved as Parts;
  const slack = field instanceof QuaternionField ? ROTATION_ROUNDING : 0;
  const isKept = (name: keyof Parts): boolean => Math.abs((stored[name] ?? 0) - (parts[name] ?? 0)) <= slack;
  if (AXIS_NAMES.every(isKept))
    return slack === 0 ? stored : Object.freeze({ x: parts.x, y: parts.y, z: parts.z, w: parts.w });
  // A migration need not normalise a rotation.
  if (slack > 0) return stored;
  throw new RangeError(`${path}: ${JSON.stringify(saved)} would have to become ${JSON.stringify(stored)}`);
}
