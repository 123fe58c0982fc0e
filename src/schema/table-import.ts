// Turns what a file says into what a field accepts. What fits no rule here passes through, for the field to refuse.

import { show } from "../core/errors.ts";
import { ListField, MapField, SetField } from "./collection-fields.ts";
import { StructField, unwrapped } from "./composite-fields.ts";
import { EnumField, IntField, StringField } from "./discrete-fields.ts";
import type { Field } from "./field.ts";
import { RowField } from "./row-field.ts";
import { AXIS_NAMES, ScalarField, VectorField } from "./smooth-fields.ts";
import { isRow, type TableColumns } from "./table-contents.ts";
import { fold, spellingsOf } from "./table-spellings.ts";

export interface ImportOptions {
  /** Skip columns that the table does not define, instead of throwing. */
  readonly ignoreExtraColumns?: boolean;
}

/** How a format whose values are all text writes them. */
export interface Notation {
  /** The number, flag, array or object that `text` stands for. Members and elements stay text, for `inner` to read. */
  read(field: Field, text: string, path: string): unknown;
  readonly inner: Notation;
}

const JSON_NOTATION: Notation = {
  read: (_field, text) => text,
  get inner() {
    return this;
  },
};

/** Unreal's text for translation: `NSLOCTEXT("namespace", "key", "Source")` or `INVTEXT("Source")`. */
const UNREAL_TEXT = /^(?:NSLOCTEXT\((?:"(?:[^"\\]|\\.)*",\s*){2}|INVTEXT\()"((?:[^"\\]|\\.)*)"\)$/s;
const ESCAPES: Readonly<Record<string, string>> = { n: "\n", r: "\r", t: "\t" };

/** What Unreal has written between quotes, without its backslashes. */
export function unescaped(text: string): string {
  return text.replace(/\\(.)/gs, (_, letter: string) => ESCAPES[letter] ?? letter);
}

/** Where the rows' names are among `headings`, or -1. Beside `---`, a `Name` is an ordinary column. */
export function indexOfName(headings: readonly string[]): number {
  const dashes = headings.indexOf("---");
  return dashes >= 0 ? dashes : headings.findIndex((heading) => fold(heading) === "name");
}

/** The column that a heading names, if any. */
export function findColumn(columns: TableColumns, heading: string): string | undefined {
  return spellingsOf(columns, () => columns.fields.keys()).find(heading);
}

export interface MatchedColumn {
  readonly name: string;
  readonly field: Field;
}

/** The column under each heading, or `undefined` for one to skip. */
export function matchColumns(
  columns: TableColumns,
  headings: readonly (string | undefined)[],
  path: string,
  { ignoreExtraColumns = false }: ImportOptions,
): (MatchedColumn | undefined)[] {
  const taken = new Set<string>();
  return headings.map((heading) => {
    if (heading === undefined) return undefined;
    const column = findColumn(columns, heading);
    if (column === undefined) {
      if (ignoreExtraColumns) return undefined;
      const names = [...columns.fields.keys()].join(", ") || "none";
      throw new TypeError(
        `${path}: the table has no column ${show(heading)}; it has ${names}. To skip others, pass { ignoreExtraColumns: true }`,
      );
    }
    if (taken.has(column)) throw new RangeError(`${path}: the column ${column} is there twice; remove one`);
    taken.add(column);
    return { name: column, field: columns.fields.get(column) as Field };
  });
}

/** The field of a list's or a set's elements. */
export function elementOf(field: Field): Field | undefined {
  if (field instanceof SetField) return field.keys.field;
  return field instanceof ListField ? field.valueField : undefined;
}

/** Sets `into[name]` to a file's value, unless the file leaves it to the field's default. */
export function importMember(
  into: Record<string, unknown>,
  name: string,
  field: Field,
  given: unknown,
  path: string,
  notation = JSON_NOTATION,
): void {
  const isEmptyCell = given === "" && notation !== JSON_NOTATION;
  if (given === undefined || (isEmptyCell && field.mayBeOmitted)) return;
  into[name] = importValue(field, given, path, notation);
}

function importValue(outer: Field, given: unknown, path: string, notation: Notation): unknown {
  if (given === null) return undefined;
  const field = unwrapped(outer);
  const value = typeof given === "string" ? notation.read(field, given, path) : given;
  if (field instanceof RowField) return importRow(field, value, path, field !== outer);
  if (typeof value === "string") return importText(field, value);
  if (field instanceof MapField && isObject(value)) return importPairs(field, value, path, notation.inner);
  if (Array.isArray(value)) {
    const element = elementOf(field);
    return element ? value.map((item, i) => importValue(element, item, `${path}[${i}]`, notation.inner)) : value;
  }
  const members = membersOf(field);
  return members && isObject(value) ? importMembers(field, members, value, path, notation.inner) : value;
}

/** A map is given as pairs, or as an object, whose keys are text even where they stand for numbers. */
function importPairs({ keys, valueField }: MapField, given: object, path: string, notation: Notation): unknown[] {
  const keyField = keys.field as Field;
  const keyOf = (text: string): unknown => (keyField instanceof IntField && /^-?\d+$/.test(text) ? Number(text) : text);
  const pairs = Array.isArray(given) ? given : Object.entries(given).map(([key, value]) => [keyOf(key), value]);
  return pairs.map((pair) => {
    if (!Array.isArray(pair) || pair.length !== 2) return pair;
    const key = importValue(keyField, pair[0], `${path} (a key)`, notation);
    return [key, importValue(valueField as Field, pair[1], `${path}[${show(pair[0])}]`, notation)];
  });
}

function importText(field: Field, text: string): string {
  if (field instanceof EnumField) {
    const names = spellingsOf(field, () => field.names);
    // Unreal may put the enum's own name in front, as in EKind::Tool.
    return names.find(text) ?? names.find(text.replace(/^\w+::/, "")) ?? text;
  }
  const source = field instanceof StringField ? UNREAL_TEXT.exec(text)?.[1] : undefined;
  return source === undefined ? text : unescaped(source);
}

/** A row is given by name, or as Unreal's row handle, whose `RowName` is "None" when it is empty. */
function importRow({ contents }: RowField, value: unknown, path: string, isOptional: boolean): unknown {
  if (value === undefined || isRow(value)) return value;
  const given = isObject(value) && "RowName" in value ? value.RowName : value;
  if (typeof given !== "string" && typeof given !== "number") return value;
  const name = spellingsOf(contents, () => contents.rows.map((row) => row.name)).find(String(given));
  return name === undefined && isOptional && given === "None" ? undefined : contents.get(name ?? String(given), path);
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}

function membersOf(field: Field): Readonly<Record<string, Field>> | undefined {
  if (field instanceof StructField) return field.fields;
  if (!(field instanceof VectorField)) return undefined;
  return Object.fromEntries(field.axes.map((axis, i) => [AXIS_NAMES[i], new ScalarField("float", [axis])]));
}

function importMembers(
  field: Field,
  members: Readonly<Record<string, Field>>,
  given: object,
  path: string,
  notation: Notation,
): object {
  const names = spellingsOf(field, () => Object.keys(members));
  const imported: Record<string, unknown> = {};
  const taken = new Set<string>();
  for (const [key, value] of Object.entries(given)) {
    const name = names.find(key);
    if (name === undefined) {
      throw new TypeError(`${path}: it has no member ${show(key)}; it has ${Object.keys(members).join(", ")}`);
    }
    if (taken.has(name)) throw new RangeError(`${path}: ${name} is there twice; remove one`);
    taken.add(name);
    importMember(imported, name, members[name], value, `${path}.${name}`, notation);
  }
  return imported;
}
