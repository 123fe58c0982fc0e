// A table's lines in the manifest, once for each game however many fields use it:
//
//   Items                           a table of 3 rows
//   Items.columns.weight            float (32 bits)
//   Items.rows."wood"               #1k3f9az                        a hash of the row
//   Items.runsOf16.from "wood"      12 rows up to "yew" #1k3f9az    instead, in a table with many rows

import { show } from "../core/errors.ts";
import { hashText } from "../core/hash.ts";
import type { RowKey } from "./table.ts";

/** About the most lines that a table's rows take. */
const MOST_LINES = 640;
/** A large step, since two sides can compare rows only while their runs are equally long. */
const RUN_GROWTH = 16;

export type Line = readonly [path: string, description: string];
type IsRow = (value: unknown) => value is RowKey;

export function describeRows(rows: readonly RowKey[], isRow: IsRow): Line[] {
  if (rows.length <= MOST_LINES) {
    return [["rows", "single"], ...rows.map((row): Line => [`rows.${JSON.stringify(row.name)}`, digest([row], isRow)])];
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
        `${countRows(run)} up to ${show(run[run.length - 1].name)} ${digest(run, isRow)}`,
      ],
    ),
  ];
}

/** True of one row in `length`. Multiplying spreads the ids of names that differ only in a digit. */
function startsRun({ id }: RowKey, length: number): boolean {
  return Math.imul(id, 0x9e3779b1) >>> 0 < 2 ** 32 / length;
}

export function countRows({ length }: readonly RowKey[]): string {
  return `${length} ${length === 1 ? "row" : "rows"}`;
}

/** Hashes cells at full precision: games read them from the table, never from the wire. */
function digest(rows: readonly RowKey[], isRow: IsRow): string {
  const text = JSON.stringify(rows.map(Object.values), (_key, value: unknown) => {
    // Another table's row is checked with that table.
    if (isRow(value)) return value.name;
    const isCollection = typeof value === "object" && value !== null && Symbol.iterator in value;
    return isCollection ? Array.from(value as Iterable<unknown>) : value;
  });
  return `#${(hashText(text) >>> 0).toString(36)}`;
}
