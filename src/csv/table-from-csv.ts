import { show } from "../core/errors.ts";
import { unwrapped } from "../schema/composite-fields.ts";
import type { NamedTable } from "../schema/table.ts";
import { cellPath, createTable, type GivenRow, rowPath, TableColumns } from "../schema/table-contents.ts";
import {
  type ImportOptions,
  importMember,
  indexOfName,
  type MatchedColumn,
  matchColumns,
} from "../schema/table-import.ts";
import { CellNotation, holdsNumber } from "./cell-notation.ts";
import { type DecimalMark, NumberReader } from "./numbers.ts";
import { readSheet, type Sheet, type SheetRow } from "./sheet.ts";

export interface CsvOptions extends ImportOptions {
  /** Needed only when the file's own numbers do not show whether 1,250 is a fraction. */
  readonly decimalMark?: DecimalMark;
}

/** What is under each heading; `undefined` where it is no column of the table. */
type Layout = readonly (MatchedColumn | undefined)[];

/** A table from CSV text, as spreadsheets and Unreal export it. The rows' names are under `Name` or `---`. */
export function tableFromCsv<Columns extends object>(
  columns: Columns,
  text: string,
  options: CsvOptions = {},
): NamedTable<Columns> {
  if (typeof text !== "string") {
    throw new TypeError(`tableFromCsv: expected text, not ${show(text)}; decode bytes with a TextDecoder`);
  }
  if (![undefined, ".", ","].includes(options.decimalMark)) {
    throw new RangeError(`tableFromCsv: decimalMark is "." or ",", not ${show(options.decimalMark)}`);
  }
  const checked = new TableColumns(columns);
  const sheet = readSheet(text, checked);
  const nameAt = indexOfName(sheet.header.cells);
  const layout = readHeader(sheet.header, nameAt, checked, options);
  const notation = new CellNotation(numbersOf(sheet, layout, options));
  const rows = sheet.rows.map(({ line, cells }): GivenRow => {
    const row = { name: cells[nameAt] ?? "", place: `line ${line}`, cells: {} };
    const path = rowPath(row);
    if (row.name === "") throw new RangeError(`Line ${line}: the row has no name; give it one, or empty it`);
    checkHeadings(cells, sheet, path, options);
    for (const [i, column] of layout.entries()) {
      if (column === undefined) continue;
      importMember(row.cells, column.name, column.field, cells[i] ?? "", cellPath(path, column.name), notation);
    }
    return row;
  });
  return createTable(checked, rows);
}

function readHeader({ line, cells }: SheetRow, nameAt: number, columns: TableColumns, options: CsvOptions): Layout {
  const path = `The header (line ${line})`;
  const headings = cells.map((cell, i) => (i === nameAt || cell === "" ? undefined : cell));
  const layout = matchColumns(columns, headings, path, options);
  for (const [name, field] of columns.fields) {
    if (!field.mayBeOmitted && !layout.some((column) => column?.name === name)) {
      throw new TypeError(`${path}: the column ${name} is missing; add it, or give it a default`);
    }
  }
  return layout;
}

function numbersOf({ delimiter, rows }: Sheet, layout: Layout, { decimalMark }: CsvOptions): NumberReader {
  // Where the decimal mark is a comma, spreadsheets part cells with something else.
  const numbers = new NumberReader(decimalMark, delimiter === "," ? "." : undefined);
  for (const [i, column] of layout.entries()) {
    if (column === undefined || !holdsNumber(unwrapped(column.field))) continue;
    for (const { cells } of rows) numbers.learn(cells[i] ?? "");
  }
  return numbers;
}

/** A cell past the header's end is never an extra column: it shows that an earlier one was split in two. */
function checkHeadings(cells: readonly string[], sheet: Sheet, path: string, options: CsvOptions): void {
  for (const [i, cell] of cells.entries()) {
    const heading: string | undefined = sheet.header.cells[i];
    if (cell === "" || heading || (heading === "" && options.ignoreExtraColumns)) continue;
    throw new RangeError(
      `${path}: cell ${i + 1}, ${show(cell)}, has no heading; add one, or quote any cell that holds ${show(sheet.delimiter)}`,
    );
  }
}
