export type { NamedTable, Row, RowKey, RowOf, Table } from "./table.ts";
export { findRow, getRow, rowsOf, table } from "./table.ts";
