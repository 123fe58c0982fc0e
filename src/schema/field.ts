import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import type { Snapshot } from "./collection.ts";
import { type Audience, type Condition, type Conditional, UNCONDITIONAL } from "./conditions.ts";
import type { DefinitionChecks } from "./definition-checks.ts";
import type { TableContents } from "./table-contents.ts";

/** The most that one entity, command or event can take on the wire. */
export const MAX_VALUE_BYTES = 256 * 1024;

/** Turns entities into ids and back, for one side of one game. */
export interface EntityScope {
  /** The id of `entity`; throws unless it is an entity of this scope, and of `definition` if one is given. */
  idOf(entity: unknown, definition: object | undefined, path: string): number;
  /** The entity with `id`, if it is there, may be seen, and is of `definition` if one is given. */
  find(id: number, definition: object | undefined): object | undefined;
}

/** For values that hold no references, and so never ask for an entity. */
export const NO_ENTITIES: EntityScope = { idOf: () => 0, find: () => undefined };

/** What a field can ask while its game is being defined. */
export interface DefinitionContext extends EntityScope {
  /** @internal */
  readonly checks: DefinitionChecks | undefined;
  /** @internal The tables that have been described, with the names that the game knows them by. */
  readonly tables: Map<TableContents, string>;
  /** The name of an entity definition; throws if the game does not list it. */
  entityName(definition: object, path: string): string;
  /** Records a line that client and server must agree on. */
  describe(path: string, description: string): void;
}

/** A server's entities. It makes their collections, so that clients need not load that code. */
export interface LiveScope extends EntityScope {
  enliven(field: Field, stored: Snapshot, path: string, parent: ChangeSink, tick: number): unknown;
}

/** What a collection in a server's entity reports its changes to. */
export interface ChangeSink {
  readonly scope: LiveScope;
  /** Notes a change, and returns the tick that will carry it. Throws if the entity has despawned. */
  stamp(): number;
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
  /** @internal */
  condition: Condition = UNCONDITIONAL;
  /** @internal Whether it is saved, if it does not leave that to its type. */
  isPersistent: boolean | undefined = undefined;

  /** The value this field starts with, and has when it is left out. */
  default(value: Value): this & Omittable {
    return this.copyWith({ givenDefault: { value } });
  }

  /** Saves the field, and so its entity or singleton, even if that is not defined with `persistent: true`. */
  persistent(): this {
    return this.copyWith({ isPersistent: true });
  }

  /** Leaves the field out of saves, so that it has its default after a load. */
  transient(): this {
    return this.copyWith({ isPersistent: false });
  }

  /** Clients get the value that the field has when the entity comes into view, and no changes. */
  initialOnly(): this {
    return this.onlyFor("initial only");
  }

  /** As `initialOnly`, but the owner gets changes too. */
  initialOrOwner(): this {
    return this.onlyFor("initial or owner");
  }

  ownerOnly(): this & Conditional {
    return this.onlyFor("owner only");
  }

  skipOwner(): this & Conditional {
    return this.onlyFor("skip owner");
  }

  /** Only the client that controls the entity gets the field. */
  predictingOnly(): this & Conditional {
    return this.onlyFor("predicting only");
  }

  /** Every client but the one that controls the entity gets the field. */
  othersOnly(): this & Conditional {
    return this.onlyFor("others only");
  }

  /** Only members of the entity's group get the field. */
  groupOnly(): this & Conditional {
    return this.onlyFor("group only");
  }

  serverOnly(): this & Conditional {
    return this.onlyFor("server only");
  }

  /** Only clients whose view is within this many metres get the field, until it is 10% further away. */
  within(metres: number): this & Conditional {
    return this.copyWith({ condition: { ...this.condition, withinMetres: metres } });
  }

  /** Only clients that `server.setFieldRule` allows get the field; none do until that is called. */
  byRule(): this & Conditional {
    return this.copyWith({ condition: { ...this.condition, byRule: true } });
  }

  /** @internal Whether a struct, command or event may leave this field out. */
  get mayBeOmitted(): boolean {
    return this.givenDefault !== undefined;
  }

  /** @internal Whether stored values can hold entity ids. */
  get holdsEntities(): boolean {
    return false;
  }

  /** @internal */
  get holdsCollections(): boolean {
    return false;
  }

  /** @internal The stored form of a value that a server's entity keeps, as a copy. */
  snapshot(live: unknown): unknown {
    return live;
  }

  /** @internal The fewest bytes that a client must spend to send a stored value, for the collections in it. */
  weigh(_stored: unknown): number {
    return 0;
  }

  /** @internal */
  readChanges(reader: BitReader, _previous: unknown): unknown {
    return this.read(reader);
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

  /** @internal Describes it, and returns the most bits a value can take. Call it through `defineField`. */
  abstract define(path: string, context: DefinitionContext): number;
  /** @internal The stored form of a game's value; throws, naming `path`, if it does not fit. */
  abstract accept(value: unknown, path: string, scope: EntityScope): unknown;
  /** @internal */
  abstract write(writer: BitWriter, stored: unknown): void;
  /** @internal Throws `MalformedError` for a value that `accept` would not give. */
  abstract read(reader: BitReader): unknown;
  /** @internal */
  protected abstract zero(path: string, scope: EntityScope): unknown;

  private onlyFor<Marked>(audience: Audience): this & Marked {
    if (this.condition.audience !== "all") {
      throw new TypeError(
        `A field cannot be both ${this.condition.audience} and ${audience}; use byRule() to combine them`,
      );
    }
    return this.copyWith({ condition: { ...this.condition, audience } });
  }

  private copyWith<Marked>(changes: object): this & Marked {
    return Object.assign(Object.create(Object.getPrototypeOf(this)), this, changes);
  }
}

/** @internal Checks a field, describes it, and returns the most bits that a value can take. */
export function defineField(field: Field, path: string, context: DefinitionContext): number {
  return context.checks?.define(field, path, context) ?? field.define(path, context);
}

/** @internal As `defineField`, with the field's own line of the description reworded. */
export function defineAs(
  field: Field,
  path: string,
  context: DefinitionContext,
  reword: (description: string) => string,
): number {
  return defineField(field, path, {
    ...context,
    describe: (at, description) => context.describe(at, at === path ? reword(description) : description),
  });
}
