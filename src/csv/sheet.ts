import Papa from "papaparse";
import type { TableColumns } from "../schema/table-contents.ts";
import { findColumn, indexOfName } from "../schema/table-import.ts";

/** A row of the file, without the spaces around its cells. */
export interface SheetRow {
  /** The line that it starts on. */
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Sheet {
  readonly delimiter: string;
  readonly header: SheetRow;
  /** The rows below the header that are not blank. */
  readonly rows: readonly SheetRow[];
}

const DELIMITERS = [",", ";", "\t", "|"];
const MOST_ROWS_TO_HEADER = 100;

/** Splits CSV text into cells. */
export function readSheet(csv: string, columns: TableColumns): Sheet {
  // Within cells too, or a checkout on Windows would fail the handshake with one on Linux.
  const text = csv.replace(/\r\n?/g, "\n");
  const { delimiter, index } = findHeader(text, columns);
  const { data, errors } = parse(text, delimiter);
  const rows: SheetRow[] = [];
  let line = 1;
  for (const [i, cells] of data.entries()) {
    if (i === errors[0]?.row) {
      throw new SyntaxError(`Line ${line}: a quoted cell must end with a quote; write a quote inside it as two`);
    }
    const row = { line, cells: trimmed(cells) };
    if (i >= index && row.cells.some((cell) => cell !== "")) rows.push(row);
    line += cells.join("").split("\n").length;
  }
  return { delimiter, header: rows[0], rows: rows.slice(1) };
}

/** Of the rows with a heading for names, under any delimiter, the header is the one that names most columns. */
function findHeader(text: string, columns: TableColumns): { delimiter: string; index: number } {
  const stated = /^\W*sep=(.)/i.exec(text)?.[1];
  let best = { delimiter: "", index: -1, score: -1 };
  for (const delimiter of stated === undefined ? DELIMITERS : [stated, ...DELIMITERS]) {
    const { data } = parse(text, delimiter, MOST_ROWS_TO_HEADER);
    for (const [index, cells] of data.map(trimmed).entries()) {
      const score = cells.filter((cell) => findColumn(columns, cell) !== undefined).length;
      if (score > best.score && indexOfName(cells) >= 0) best = { delimiter, index, score };
    }
  }
  if (best.index >= 0) return best;
  throw new SyntaxError(
    `The first ${MOST_ROWS_TO_HEADER} rows have no header; put "Name" or "---" above the column of row names`,
  );
}

function parse(text: string, delimiter: string, mostRows?: number): Papa.ParseResult<string[]> {
  // Papa sees a quote only right after the delimiter, and people type a space there.
  const escaped = `\\u${delimiter.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const quotedCell = new RegExp(`(^|${escaped}) *("[^"]*(?:""[^"]*)*")`, "gm");
  return Papa.parse(text.replace(quotedCell, "$1$2"), { delimiter, newline: "\n", preview: mostRows });
}

function trimmed(cells: readonly string[]): string[] {
  return cells.map((cell) => cell.trim());
}
