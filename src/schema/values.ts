// The types that games see, inferred from their definitions.

import type { EntityDefinition, StateDefinition } from "./definitions.ts";
import type { ReadonlyBytes } from "./discrete-fields.ts";
import type { Omittable } from "./field.ts";

/** How one side sees entities: `entity` is its handle type for `definition`. References are read as these. */
export interface Side {
  readonly definition: unknown;
  readonly entity: unknown;
}

declare const DEFINITION: unique symbol;

/**
 * Marks an entity's type with its definition; nothing is there at run time. The names of the fields keep an entity from
 * passing for one of a type that has fewer.
 */
export interface DefinedBy<Definition extends StateDefinition, Names = FieldNames<Definition["fields"]>> {
  readonly [DEFINITION]: [Definition, Names];
}

type FieldNames<Fields> = unknown extends Fields ? PropertyKey : keyof Fields;

type Referenced<Target, S extends Side> = (S & {
  readonly definition: Target extends StateDefinition ? Target : EntityDefinition;
})["entity"];

type Frozen<Value> = Value extends ReadonlyBytes | string | number | boolean ? Value : Readonly<Value>;

/** A field's value as it is read. */
export type ValueOf<F, S extends Side> = F extends { readonly target: infer Target }
  ? Referenced<Target, S> | undefined
  : F extends { readonly inner: infer Inner }
    ? ValueOf<Inner, S> | undefined
    : F extends { readonly fields: infer Fields }
      ? Values<Fields, S>
      : F extends { readonly listOf: infer Item }
        ? readonly ValueOf<Item, S>[]
        : F extends { readonly mapOf: [infer Key, infer Item] }
          ? ReadonlyMap<KeyOf<Key, S>, ValueOf<Item, S>>
          : F extends { readonly setOf: infer Key }
            ? ReadonlySet<KeyOf<Key, S>>
            : F extends { readonly value: infer Value }
              ? Frozen<Value>
              : never;

/** A map or set leaves out keys that are absent entities. */
export type KeyOf<F, S extends Side> = F extends { readonly target: infer Target }
  ? Referenced<Target, S>
  : ValueOf<F, S>;

export type KeyInputOf<F, S extends Side> = F extends { readonly target: unknown } ? KeyOf<F, S> : InputOf<F, S>;

/** The names of the fields that are lists, maps or sets. */
export type CollectionName<Fields> = {
  [Name in keyof Fields]: [ElementOf<Fields[Name], Side>] extends [never] ? never : Name;
}[keyof Fields] &
  string;

/** The value of a collection's elements, and what they are found by. */
export type ElementOf<F, S extends Side> = F extends { readonly inner: infer Inner }
  ? ElementOf<Inner, S>
  : F extends { readonly listOf: infer Item }
    ? { value: ValueOf<Item, S>; at: number }
    : F extends { readonly mapOf: [infer Key, infer Item] }
      ? { value: ValueOf<Item, S>; at: KeyOf<Key, S> }
      : F extends { readonly setOf: infer Key }
        ? { value: KeyOf<Key, S>; at: KeyOf<Key, S> }
        : never;

export type Values<Fields, S extends Side> = { readonly [Name in keyof Fields]: ValueOf<Fields[Name], S> };

/** A field's value as it is given: members of structs that have a default may be left out. */
export type InputOf<F, S extends Side> = F extends { readonly inner: infer Inner }
  ? InputOf<Inner, S> | undefined
  : F extends { readonly fields: infer Fields }
    ? Inputs<Fields, S>
    : F extends { readonly listOf: infer Item }
      ? Iterable<InputOf<Item, S>> & object
      : F extends { readonly setOf: infer Key }
        ? Iterable<KeyInputOf<Key, S>> & object
        : F extends { readonly mapOf: [infer Key, infer Item] }
          ? Iterable<readonly [KeyInputOf<Key, S>, InputOf<Item, S>]>
          : ValueOf<F, S>;

export type Inputs<Fields, S extends Side> = {
  readonly [Name in keyof Fields as Fields[Name] extends Omittable ? never : Name]: InputOf<Fields[Name], S>;
} & {
  readonly [Name in keyof Fields as Fields[Name] extends Omittable ? Name : never]?: InputOf<Fields[Name], S>;
};

/** The payload argument of a send, which can be left out if every field can. */
export type PayloadArgument<Fields, S extends Side> =
  Record<never, never> extends Inputs<Fields, S> ? [payload?: Inputs<Fields, S>] : [payload: Inputs<Fields, S>];
