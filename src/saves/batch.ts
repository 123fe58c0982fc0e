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
  /** The places among the ids of the entities that have details, and those from `packDetails`, joined in the same way. */
  readonly detailed: Int32Array;
  readonly details: string;
}

export interface Batch extends Header {
  readonly columns: readonly Columns[];
  readonly rows: readonly Row[];
  readonly deleted: readonly string[];
}

export const ID_SEPARATOR = "\0";
const AXIS_OPENINGS = ['{"x":', ',"y":', ',"z":', ',"w":'];

/** Neither JSON nor an account has the separator in it. The account gets a mark, since it may be empty. */
export function packDetails({ account, unknownFields, rest }: Details): string {
  return `${account === null ? "" : `@${account}`}${ID_SEPARATOR}${unknownFields}${ID_SEPARATOR}${rest}`;
}

/** All that a batch writes. Each row is made when it is asked for, so a large batch never lies in memory as text. */
export function* rowsOf({ columns, rows, version }: Batch): Generator<Row> {
  yield* rows;
  for (const ofType of columns) yield* encodeColumns(ofType, version);
}

export function* encodeColumns(columns: Columns, version: number): Generator<Row> {
  const { type, layout, ids, numbers, values, detailed } = columns;
  const details = columns.details.split(ID_SEPARATOR);
  let nextDetailed = 0;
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
  let index = 0;
  for (const id of ids.split(ID_SEPARATOR)) {
    const [marked = "", unknownFields = "", rest = ""] =
      detailed[nextDetailed] === index++ ? details.slice(3 * nextDetailed, 3 * ++nextDetailed) : [];
    const account = marked === "" ? null : marked.slice(1);
    let fields = "";
    for (let i = 0; i < layout.length; i++) fields += openings[i] + encodeField(layout[i]);
    if (unknownFields !== "") fields += `${fields && ","}${unknownFields}`;
    yield { id, account, type, version, data: `{"fields":{${fields}}${rest && ","}${rest}}` };
  }
}
