// One save on its way from the tick to storage. Entities travel as copied columns, and become text only in `rowsOf`.

import type { Header, Row } from "./format.ts";

/** How one saved field lies in `Columns`: as this many `numbers`, or as one of `values`, which may be JSON already. */
export interface FieldLayout {
  readonly name: string;
  readonly form: number | "plain" | "json";
}

/** What only some entities have. The texts are members of a JSON object, without its braces. */
export interface Details {
  readonly account: string | null;
  readonly unknownFields: string;
  readonly rest: string;
}

/** Entities of one type. */
export interface Columns {
  readonly type: string;
  readonly layout: readonly FieldLayout[];
  /** Joined by `ID_SEPARATOR`, since one long string crosses to a thread much faster than many short ones. */
  readonly ids: string;
  readonly numbers: Float64Array;
  readonly values: readonly unknown[];
  /** By an entity's place among the ids. */
  readonly details: ReadonlyMap<number, Details>;
}

export interface Batch extends Header {
  readonly columns: readonly Columns[];
  readonly rows: readonly Row[];
  readonly deleted: readonly string[];
}

export const ID_SEPARATOR = "\0";
const AXIS_OPENINGS = ['{"x":', ',"y":', ',"z":', ',"w":'];

/** All that a batch writes. */
export function rowsOf({ columns, rows, version }: Batch): Row[] {
  return [...rows, ...columns.flatMap((ofType) => encodeColumns(ofType, version))];
}

export function encodeColumns({ type, layout, ids, numbers, values, details }: Columns, version: number): Row[] {
  const openings = layout.map(({ name }, i) => `${i === 0 ? "" : ","}${JSON.stringify(name)}:`);
  let nextNumber = 0;
  let nextValue = 0;
  const encodeField = ({ form }: FieldLayout): string => {
    if (form === "json") return values[nextValue++] as string;
    if (form === "plain") return JSON.stringify(values[nextValue++]);
    if (form === 1) return `${numbers[nextNumber++]}`;
    let text = "";
    for (let axis = 0; axis < form; axis++) text += AXIS_OPENINGS[axis] + numbers[nextNumber++];
    return `${text}}`;
  };
  return ids.split(ID_SEPARATOR).map((id, index) => {
    const { account = null, unknownFields = "", rest = "" } = details.get(index) ?? {};
    let fields = "";
    for (let i = 0; i < layout.length; i++) fields += openings[i] + encodeField(layout[i]);
    if (unknownFields !== "") fields += `${fields && ","}${unknownFields}`;
    return { id, account, type, version, data: `{"fields":{${fields}}${rest && ","}${rest}}` };
  });
}
