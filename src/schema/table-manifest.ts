// A table's lines in the manifest, once for each game however many fields use it:
//
//   Items                           a table of 3 rows
//   Items.columns.weight            float (32 bits)
//   Items.rows."wood"               #1k3f9az                        a hash of the row
//   Items.runsOf16.from "wood"      12 rows up to "yew" #1k3f9az    instead, in a table with many rows

import { show } from "../core/errors.ts";
import { hashText } from "../core/hash.ts";
import type { DefinitionContext } from "./field.ts";
import type { RowKey, Table } from "./table.ts";
import { contentsOf, isRow, type TableContents } from "./table-contents.ts";

/** About the most lines that a table's rows take. */
const MOST_LINES = 640;
/** A large step, since two sides can compare rows only while their runs are equally long. */
const RUN_GROWTH = 16;

type Line = readonly [path: string, description: string];

const linesByTable = new WeakMap<TableContents, readonly Line[]>();
/** Fields pass on copies of their game's context, but the copies share its `entityName`, which so stands for the game. */
const namesByGame = new WeakMap<DefinitionContext["entityName"], Map<TableContents, string>>();

/** Describes the tables that a game lists. Call it before defining any field, so that they go by these names. */
export function defineTables(
  parts: readonly { readonly tables?: Readonly<Record<string, Table>> }[],
  context: DefinitionContext,
): void {
  const listed = new Map<string, TableContents>();
  for (const [name, table] of parts.flatMap((part) => Object.entries(part.tables ?? {}))) {
    const contents = contentsOf(table, name);
    if ((listed.get(name) ?? contents) !== contents) throw new RangeError(`${name}: two tables have this name`);
    listed.set(name, contents);
  }
  const sorted = [...listed].sort(([a], [b]) => (a < b ? -1 : 1));
  // All are named before any is described, since one's columns can hold another's rows.
  const names = namesIn(context);
  for (const [name, contents] of sorted) {
    if (names.has(contents)) throw new RangeError(`${name}: this table is also listed as ${names.get(contents)}`);
    names.set(contents, name);
  }
  for (const [name, contents] of sorted) describeTable(contents, name, context);
}

/** The name that this game knows a table by. One that it does not know yet is described now, as `name`. */
export function defineTable(contents: TableContents, name: string, context: DefinitionContext): string {
  const known = namesIn(context).get(contents);
  if (known !== undefined) return known;
  namesIn(context).set(contents, name);
  describeTable(contents, name, context);
  return name;
}

function namesIn({ entityName }: DefinitionContext): Map<TableContents, string> {
  const names = namesByGame.get(entityName) ?? new Map();
  namesByGame.set(entityName, names);
  return names;
}

function describeTable(contents: TableContents, name: string, context: DefinitionContext): void {
  context.describe(name, `a table of ${countRows(contents.rows)}`);
  contents.columns.struct.define(`${name}.columns`, context);
  const lines = linesByTable.get(contents) ?? describeRows(contents.sorted);
  linesByTable.set(contents, lines);
  for (const [path, description] of lines) context.describe(`${name}.${path}`, description);
}

function describeRows(rows: readonly RowKey[]): Line[] {
  if (rows.length <= MOST_LINES) {
    return [["rows", "single"], ...rows.map((row): Line => [`rows.${JSON.stringify(row.name)}`, digest([row])])];
  }
  let length = RUN_GROWTH;
  while (rows.length > MOST_LINES * length) length *= RUN_GROWTH;
  // Ids decide where runs start, not positions, so that a new row shifts no other run.
  const runs: RowKey[][] = [[]];
  for (const [index, row] of rows.entries()) {
    if (index > 0 && startsRun(row, length)) runs.push([]);
    runs[runs.length - 1].push(row);
  }
  return [
    [`runsOf${length}`, "runs"],
    ...runs.map(
      (run, index): Line => [
        `runsOf${length}.from ${index === 0 ? "the first" : JSON.stringify(run[0].name)}`,
        `${countRows(run)} up to ${show(run[run.length - 1].name)} ${digest(run)}`,
      ],
    ),
  ];
}

/** True of one row in `length`. Multiplying spreads the ids of names that differ only in a digit. */
function startsRun({ id }: RowKey, length: number): boolean {
  return Math.imul(id, 0x9e3779b1) >>> 0 < 2 ** 32 / length;
}

function countRows({ length }: readonly RowKey[]): string {
  return `${length} ${length === 1 ? "row" : "rows"}`;
}

/** Hashes cells at full precision: games read them from the table, never from the wire. */
function digest(rows: readonly RowKey[]): string {
  const text = JSON.stringify(rows.map(Object.values), (_key, value: unknown) => {
    // Another table's row is checked with that table.
    if (isRow(value)) return value.name;
    const isCollection = typeof value === "object" && value !== null && Symbol.iterator in value;
    return isCollection ? Array.from(value as Iterable<unknown>) : value;
  });
  return `#${(hashText(text) >>> 0).toString(36)}`;
}
