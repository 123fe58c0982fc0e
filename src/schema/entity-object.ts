import type { EntityType } from "./entity-type.ts";
import type { Column } from "./part.ts";
import { VectorView } from "./vector-view.ts";

/** What an entity has on both sides, apart from its fields. */
export class EntityObject {
  /** Set on the prototype of each type's class. */
  declare readonly _type: EntityType;
  readonly id: number;

  constructor(id: number) {
    this.id = id;
  }

  is(definition: object): boolean {
    return this._type.definition === definition;
  }

  /** A copy of the present values. References appear as ids, so that entities which refer to each other can be shown. */
  toJSON(): Record<string, unknown> {
    const values: Record<string, unknown> = { id: this.id };
    for (const name of this._type.columns.keys()) values[name] = plain(Reflect.get(this, name));
    return values;
  }

  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return { [this._type.name]: this.toJSON() };
  }
}

function plain(value: unknown): unknown {
  if (value instanceof EntityObject) return value.id;
  if (value instanceof VectorView) return { ...value };
  if (typeof value !== "object" || value === null || value instanceof Uint8Array) return value;
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, plain);
  return Object.fromEntries(Object.entries(value).map(([name, member]) => [name, plain(member)]));
}

/** Gives each entity type, once, a subclass of `Base` that has an accessor for each of its fields. */
// biome-ignore lint/suspicious/noExplicitAny: TypeScript only lets a generic class be extended if it takes any[].
export function classPerType<Base extends new (...args: any[]) => EntityObject>(
  Base: Base,
  accessorFor: (column: Column, type: EntityType) => PropertyDescriptor,
): (type: EntityType) => Base {
  const classes = new WeakMap<EntityType, Base>();
  return (type) => {
    let Typed = classes.get(type);
    if (Typed === undefined) {
      Typed = class extends Base {};
      Object.defineProperty(Typed, "name", { value: type.name });
      Object.defineProperty(Typed.prototype, "_type", { value: type });
      for (const [name, column] of type.columns)
        Object.defineProperty(Typed.prototype, name, accessorFor(column, type));
      classes.set(type, Typed);
    }
    return Typed;
  };
}
