import type { Row } from "../format.ts";

/** The world's rows as one list of their columns, which crosses between threads several times faster than objects. */
export type FlatRows = readonly (string | number)[];

export function flattened(rows: readonly Row[]): FlatRows {
  const flat: (string | number)[] = [];
  for (const { id, type, version, data } of rows) flat.push(id, type, version, data);
  return flat;
}

export function unflattened(flat: FlatRows): Row[] {
  const rows: Row[] = [];
  for (let at = 0; at < flat.length; at += 4)
    rows.push({ id: flat[at], account: null, type: flat[at + 1], version: flat[at + 2], data: flat[at + 3] } as Row);
  return rows;
}
