import { show } from "../core/errors.ts";
import { type NamedTable, rowsByName } from "./table.ts";
import { cellPath, createTable, type GivenRow, rowPath, TableColumns } from "./table-contents.ts";
import { type ImportOptions, importMember, indexOfName, matchColumns } from "./table-import.ts";

/** A table from parsed JSON: an object of rows by name, or an array of rows that each have a `Name`. */
export function tableFromJson<Columns extends object>(
  columns: Columns,
  json: unknown,
  options: ImportOptions = {},
): NamedTable<Columns> {
  if (typeof json !== "object" || json === null) {
    throw new TypeError(`tableFromJson: expected an object or an array, as JSON.parse() gives, not ${show(json)}`);
  }
  const checked = new TableColumns(columns);
  const rows = Array.isArray(json) ? json.map(namedItem) : rowsByName(json);
  return createTable(
    checked,
    rows.map((row) => ({ ...row, cells: importCells(checked, row, options) })),
  );
}

function namedItem(item: unknown, index: number): GivenRow {
  const place = `item ${index + 1}`;
  const entries = entriesOf(item, `Item ${index + 1}`);
  const at = indexOfName(entries.map(([key]) => key));
  const name = entries[at]?.[1];
  if (typeof name !== "string" && typeof name !== "number") {
    throw new TypeError(`Item ${index + 1}: a row in an array needs a "Name" that is text`);
  }
  return { name: String(name), cells: Object.fromEntries(entries.toSpliced(at, 1)), place };
}

function importCells(columns: TableColumns, row: GivenRow, options: ImportOptions): object {
  const path = rowPath(row);
  const entries = entriesOf(row.cells, path);
  const headings = entries.map(([key]) => key);
  const cells = {};
  for (const [i, column] of matchColumns(columns, headings, path, options).entries()) {
    if (column !== undefined)
      importMember(cells, column.name, column.field, entries[i][1], cellPath(path, column.name));
  }
  return cells;
}

function entriesOf(row: unknown, path: string): [string, unknown][] {
  if (typeof row === "object" && row !== null && !Array.isArray(row)) return Object.entries(row);
  throw new TypeError(`${path}: expected an object of cells, not ${show(row)}`);
}
