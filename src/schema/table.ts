import { show } from "../core/errors.ts";
import { contentsOf, createTable, type GivenRow, TableColumns } from "./table-contents.ts";
import type { Inputs, Side, Values } from "./values.ts";

declare const TABLE: unique symbol;

/** What every row has besides its cells. */
export interface RowKey<Name extends string = string> {
  readonly name: Name;
  /** A hash of the name, of 53 bits. A field that holds one is a `t.float64()`. */
  readonly id: number;
}

export type Row<Columns, Name extends string = string> = {
  readonly [Key in keyof (RowKey<Name> & Values<Columns, Side>)]: (RowKey<Name> & Values<Columns, Side>)[Key];
};

/** Data that both sides load. Its only named properties are its rows, so a row can have any name. */
export interface Table<R = RowKey> extends Iterable<R> {
  /** Keeps other iterables from passing for a table; nothing is there at run time. */
  readonly [TABLE]: R;
}

/** A table with its rows as properties. Where the names are only known at run time, any may be missing. */
export type NamedTable<Columns, Name extends string = string> = Table<Row<Columns, Name>> & {
  readonly [Key in Name]: string extends Name ? Row<Columns, Name> | undefined : Row<Columns, Name>;
};

/** The type of a table's rows: `RowOf<typeof Items>`. */
export type RowOf<T extends Table> = T[typeof TABLE];

/** A table of `rows` by name. A row may leave out optionals and columns with a default. */
export function table<Columns extends object, Name extends string | number>(
  columns: Columns,
  rows: { readonly [Key in Name]: NoInfer<Inputs<Columns, Side>> },
): NamedTable<Columns, `${Name}`> {
  return createTable(new TableColumns(columns), rowsByName(rows));
}

/** The rows in the order given. */
export function rowsOf<R>(table: Table<R>): readonly R[] {
  return contentsOf(table, "rowsOf").rows as readonly R[];
}

/** The row with this name or id, if there is one. */
export function findRow<R>(table: Table<R>, nameOrId: string | number): R | undefined {
  return contentsOf(table, "findRow").find(nameOrId) as R | undefined;
}

/** The row with this name or id; throws if there is none. */
export function getRow<R>(table: Table<R>, nameOrId: string | number): R {
  return contentsOf(table, "getRow").get(nameOrId, "getRow") as R;
}

/** @internal */
export function rowsByName(rows: unknown): GivenRow[] {
  if (typeof rows !== "object" || rows === null || Array.isArray(rows)) {
    throw new TypeError(`A table needs an object of rows by name, not ${show(rows)}; tableFromJson() takes arrays too`);
  }
  // In a literal, `__proto__: { ... }` sets the prototype, and the row would be lost without a word.
  const prototype = Object.getPrototypeOf(rows);
  if (prototype !== null && Object.getPrototypeOf(prototype) !== null) {
    throw new TypeError(`A table needs a plain object of rows by name; write a row called __proto__ as ["__proto__"]`);
  }
  return Object.entries(rows).map(([name, cells]) => ({ name, cells }));
}
