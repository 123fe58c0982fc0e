import type { BitReader, BitWriter } from "../core/bit-stream.ts";

/** Turns entities into ids and back, for one side of one game. */
export interface EntityScope {
  /** The id of `entity`; throws unless it is an entity of this scope, and of `definition` if one is given. */
  idOf(entity: unknown, definition: object | undefined, path: string): number;
  /** The entity with `id`, if it is there, may be seen, and is of `definition` if one is given. */
  find(id: number, definition: object | undefined): object | undefined;
}

/** What a field can ask while its game is being defined. */
export interface DefinitionContext extends EntityScope {
  /** The name of an entity definition; throws if the game does not list it. */
  entityName(definition: object, path: string): string;
  /** Records a line that client and server must agree on. */
  describe(path: string, description: string): void;
}

/** Marks a field that may be left out. */
export interface Omittable {
  readonly omittable: true;
}

/**
 * A field's type. Values have two forms: the one games see, and the stored one, which is checked, immutable, and holds
 * ids in place of entities.
 */
export abstract class Field<Value = unknown> {
  /** Carries the value's type; never set. */
  declare readonly value: Value;
  /** @internal */
  givenDefault: { readonly value: unknown } | undefined = undefined;

  /** The value this field starts with, and has when it is left out. */
  default(value: Value): this & Omittable {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, { givenDefault: { value } });
  }

  /** @internal Whether a struct, command or event may leave this field out. */
  get mayBeOmitted(): boolean {
    return this.givenDefault !== undefined;
  }

  /** @internal Whether stored values can hold entity ids. */
  get holdsEntities(): boolean {
    return false;
  }

  /** @internal Whether `values` gives this field, under `name`. What every object inherits does not count. */
  isGivenIn(values: Record<string, unknown>, name: string): boolean {
    const value = values[name];
    return value !== undefined && (typeof value !== "function" || Object.hasOwn(values, name));
  }

  /** @internal The stored value when none is given. */
  initial(path: string, scope: EntityScope): unknown {
    return this.givenDefault === undefined ? this.zero(path, scope) : this.accept(this.givenDefault.value, path, scope);
  }

  /** @internal The value games see. */
  expose(stored: unknown, _scope: EntityScope): unknown {
    return stored;
  }

  /** @internal Compares two values of the same form. */
  equals(a: unknown, b: unknown): boolean {
    return a === b;
  }

  /** @internal Checks the definition, describes it, and returns the most bits a value can take. */
  abstract define(path: string, context: DefinitionContext): number;
  /** @internal The stored form of a game's value; throws, naming `path`, if it does not fit. */
  abstract accept(value: unknown, path: string, scope: EntityScope): unknown;
  /** @internal */
  abstract write(writer: BitWriter, stored: unknown): void;
  /** @internal Throws `MalformedError` for a value that `accept` would not give. */
  abstract read(reader: BitReader): unknown;
  /** @internal */
  protected abstract zero(path: string, scope: EntityScope): unknown;
}
