export type { NamedTable, Row, RowKey, RowOf, Table } from "./table.ts";
export { findRow, getRow, rowsOf, table } from "./table.ts";
export type { ImportOptions } from "./table-import.ts";
export { tableFromJson } from "./table-json.ts";
