import { CHECKS } from "#definition-checks";
import { show } from "../core/errors.ts";
import { checkMembers, StructField } from "./composite-fields.ts";
import { type DefinitionContext, defineField, type EntityScope, type Field } from "./field.ts";
import { RowField } from "./row-field.ts";
import type { RowKey } from "./table.ts";
import { countRows, describeRows, type Line } from "./table-manifest.ts";

/** A row before it is checked. */
export interface GivenRow {
  readonly name: string;
  readonly cells: unknown;
  /** Where its file has it, such as "line 3". */
  readonly place?: string;
}

/** How errors name a row. */
export function rowPath({ name, place }: Omit<GivenRow, "cells">): string {
  return `Row ${show(name)}${place === undefined ? "" : ` (${place})`}`;
}

export function cellPath(rowPath: string, column: string): string {
  return `${rowPath}, column ${column}`;
}

function refuseEntities(path: string): never {
  throw new TypeError(`${path}: a table cannot refer to entities, since it exists before any game does`);
}

/** A table belongs to no game. */
const NO_GAME: EntityScope = {
  idOf: (_entity, _definition, path) => refuseEntities(path),
  find: () => undefined,
};

/** A table's checked columns. */
export class TableColumns {
  readonly struct: StructField<object>;
  readonly fields: ReadonlyMap<string, Field>;

  constructor(columns: object) {
    this.struct = new StructField(columns);
    defineField(this.struct, "table", {
      ...NO_GAME,
      checks: CHECKS,
      tables: new Map(),
      describe: () => undefined,
      entityName: (_definition, path) => refuseEntities(path),
    });
    this.fields = new Map(this.struct.members);
    for (const [name, field] of this.fields) {
      if (field.holdsEntities) refuseEntities(`table.${name}`);
      if (name === "name" || name === "id") {
        throw new RangeError(`table.${name}: every row has its own name and id; call the column something else`);
      }
    }
  }

  createRow(given: GivenRow): RowKey {
    const { name, cells } = given;
    const path = rowPath(given);
    if (name === "") throw new RangeError(`${path}: a row needs a name`);
    checkMembers(cells, this.struct.fields, path);
    const row: RowKey & Record<string, unknown> = { name, id: idOfName(name) };
    for (const [column, field] of this.fields) {
      const at = cellPath(path, column);
      const isGiven = field.isGivenIn(cells, column);
      if (!isGiven && !field.mayBeOmitted) {
        throw new TypeError(`${at}: a value is needed, since the column has no default`);
      }
      const stored = isGiven ? field.accept(cells[column], at, NO_GAME) : field.initial(at, NO_GAME);
      row[column] = field.expose(stored, NO_GAME);
    }
    return Object.freeze(row);
  }
}

/** The low 53 bits of 64-bit FNV-1a, which are all that a number holds. Saved games have these, so it can never change. */
function idOfName(name: string): number {
  let hash = 0xcbf29ce484222325n;
  for (let i = 0; i < name.length; i++) hash = BigInt.asUintN(64, (hash ^ BigInt(name.charCodeAt(i))) * 0x100000001b3n);
  return Number(BigInt.asUintN(53, hash));
}

/** What stands behind a table, out of the way of its rows' names. */
export class TableContents {
  readonly columns: TableColumns;
  readonly rows: readonly RowKey[];
  /** The wire uses name order, so that listing the rows differently changes nothing. */
  readonly sorted: readonly RowKey[];
  readonly indexes: ReadonlyMap<unknown, number>;
  private readonly byNameAndId = new Map<string | number, RowKey>();
  private lines: readonly Line[] | undefined;

  constructor(columns: TableColumns, givenRows: readonly GivenRow[]) {
    this.columns = columns;
    const rows = givenRows.map((given) => {
      const row = columns.createRow(given);
      if (this.byNameAndId.has(row.id)) refuseSameId(givenRows, given, row.id);
      this.byNameAndId.set(row.id, row).set(row.name, row);
      return row;
    });
    this.rows = Object.freeze(rows);
    this.sorted = this.rows.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    this.indexes = new Map(this.sorted.map((row, index) => [row, index]));
  }

  // A game reaches these through its tables, so that one with no table has none of this code in its bundle.

  createField<R>(): RowField<R> {
    return new RowField(this);
  }

  /** The name that a game knows it by. If it has none yet, it is described now, as `name`. */
  define(name: string, context: DefinitionContext): string {
    const known = context.tables.get(this);
    if (known !== undefined) return known;
    context.tables.set(this, name);
    this.describe(name, context);
    return name;
  }

  describe(name: string, context: DefinitionContext): void {
    context.describe(name, `a table of ${countRows(this.rows)}`);
    defineField(this.columns.struct, `${name}.columns`, context);
    this.lines ??= describeRows(this.sorted, isRow);
    for (const [path, description] of this.lines) context.describe(`${name}.${path}`, description);
  }

  /** Throws unless `value` is one of its rows. */
  accept(value: unknown, path: string): unknown {
    if (this.indexes.has(value)) return value;
    const fault = isRow(value) ? `${show(value.name)} is a row of another table` : `${show(value)} is not a row`;
    throw new TypeError(`${path}: ${fault}; take one from the table that has ${this.someNames}`);
  }

  find(nameOrId: string | number): RowKey | undefined {
    return this.byNameAndId.get(nameOrId);
  }

  get(nameOrId: string | number, path: string): RowKey {
    const row = this.find(nameOrId);
    if (row !== undefined) return row;
    const wanted = `${typeof nameOrId === "string" ? "called" : "with the id"} ${show(nameOrId)}`;
    throw new RangeError(`${path}: the table has no row ${wanted}; it has ${this.someNames}`);
  }

  /** Enough for a reader of an error to tell which table this is. */
  private get someNames(): string {
    const names = this.rows.slice(0, 3).map((row) => show(row.name));
    const others = this.rows.length - names.length;
    return `${names.join(", ") || "no rows"}${others > 0 ? ` and ${others} more` : ""}`;
  }
}

function refuseSameId(rows: readonly GivenRow[], second: GivenRow, id: number): never {
  const first = rows.find(({ name }) => idOfName(name) === id) as GivenRow;
  const clash = first.name === second.name ? "name" : `id, ${id}, which is a hash of the name`;
  throw new RangeError(`${rowPath(first)} and ${rowPath(second)} have the same ${clash}; rename one`);
}

const contentsByTable = new WeakMap<object, TableContents>();
const allRows = new WeakSet<object>();

/** The caller states the table's type, which follows from the columns and names that are checked here. */
export function createTable<T>(columns: TableColumns, rows: readonly GivenRow[]): T {
  const contents = new TableContents(columns, rows);
  // Without a prototype, "constructor" and "__proto__" are names like any other.
  const table = Object.create(null, { [Symbol.iterator]: { value: () => contents.rows.values() } });
  for (const row of contents.rows) {
    table[row.name] = row;
    allRows.add(row);
  }
  contentsByTable.set(table, contents);
  return Object.freeze(table);
}

export function contentsOf(table: object, path: string): TableContents {
  const contents = contentsByTable.get(table);
  if (contents === undefined) throw new TypeError(`${path}: ${show(table)} is not a table; make one with table()`);
  return contents;
}

/** Whether `value` is a row of any table. */
export function isRow(value: unknown): value is RowKey {
  return allRows.has(value as object);
}
