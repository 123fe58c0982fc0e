import { MapField } from "../schema/collection-fields.ts";
import { StructField } from "../schema/composite-fields.ts";
import { BoolField, Float64Field, IntField, StringField } from "../schema/discrete-fields.ts";
import type { Field } from "../schema/field.ts";
import { RowField } from "../schema/row-field.ts";
import { ScalarField, VectorField } from "../schema/smooth-fields.ts";
import { elementOf, type Notation } from "../schema/table-import.ts";
import { NumberReader } from "./numbers.ts";
import { readItems, readMembers } from "./parentheses.ts";

const FLAGS = new Map(Object.entries({ true: true, yes: true, 1: true, false: false, no: false, 0: false }));

export function holdsNumber(field: Field): boolean {
  return field instanceof IntField || field instanceof ScalarField || field instanceof Float64Field;
}

/** How a CSV file's cells are written. */
export class CellNotation implements Notation {
  private readonly numbers: NumberReader;

  constructor(numbers: NumberReader) {
    this.numbers = numbers;
  }

  get inner(): Notation {
    return IN_PARENTHESES;
  }

  read(field: Field, text: string, path: string): unknown {
    if (field instanceof StringField) return text;
    if (field instanceof MapField) return text === "" ? [] : readItems(text, path).map((pair) => readItems(pair, path));
    if (text === "") return elementOf(field) ? [] : undefined;
    if (holdsNumber(field)) return this.numbers.read(text, field instanceof IntField, path);
    if (field instanceof BoolField) return FLAGS.get(text.toLowerCase()) ?? text;
    const isRowHandle = field instanceof RowField && /^\(.*RowName\s*=/s.test(text);
    if (isRowHandle || field instanceof StructField || field instanceof VectorField) return readMembers(text, path);
    return elementOf(field) ? readItems(text, path) : text;
  }
}

/** Commas part the items here, and a spreadsheet leaves the text alone, so the decimal mark is always a point. */
const IN_PARENTHESES = new CellNotation(new NumberReader("."));
