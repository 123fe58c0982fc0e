export type { CsvOptions } from "./table-from-csv.ts";
export { tableFromCsv } from "./table-from-csv.ts";
