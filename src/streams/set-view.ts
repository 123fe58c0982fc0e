import { show } from "../core/errors.ts";
import type { Field } from "../schema/field.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import type { BulkType } from "../schema/game.ts";
import type { Given, MirroredSetDefinition, Read } from "./definitions.ts";

export type SetType = BulkType<MirroredSetDefinition>;
export type Entries = ReadonlyMap<unknown, { readonly value?: unknown }>;

/** A stored key or value as games see it. */
export function exposed(field: unknown, stored: unknown): never {
  return (field as Field).expose(stored, NO_ENTITIES) as never;
}

/** Reads one section of a mirrored set. It is live, and holds nothing itself. */
export abstract class SetView<Key, Value> {
  readonly section: number;
  /** @internal */
  protected readonly type: SetType;

  /** @internal */
  constructor(type: SetType, section: number) {
    if (section !== section >>> 0)
      throw new RangeError(`${type.name}: a section is a whole number from 0 to 4294967295, not ${show(section)}`);
    this.type = type;
    this.section = section;
  }

  get size(): number {
    return this.stored?.size ?? 0;
  }

  has(key: Given<Key>): boolean {
    return this.stored?.has(this.storedKey(key)) ?? false;
  }

  get(key: Given<Key>): Read<Value> | undefined {
    const entry = this.stored?.get(this.storedKey(key));
    return entry && exposed(this.type.definition.value, entry.value);
  }

  *[Symbol.iterator](): IterableIterator<[Read<Key>, Read<Value>]> {
    const { definition } = this.type;
    for (const [key, { value }] of this.stored ?? [])
      yield [exposed(definition.key, key), exposed(definition.value, value)];
  }

  /** @internal */
  protected abstract get stored(): Entries | undefined;

  /** @internal */
  protected storedKey(key: unknown): unknown {
    return (this.type.definition.key as Field).accept(key, `${this.type.name}.key`, NO_ENTITIES);
  }
}
