import { grown } from "../core/arrays.ts";
import { countBits, lowestBit, withoutLowestBit } from "../core/bits.ts";
import { BoolField, EnumField, Float64Field, IntField, StringField } from "../schema/discrete-fields.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Field } from "../schema/field.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import { PAGE_ROWS, type Page } from "../store/page.ts";
import { type Columns, type Details, type FieldLayout, ID_SEPARATOR, packDetails } from "./batch.ts";
import type { Identities } from "./identities.ts";
import { writeValue } from "./values.ts";

/** Copies the saved fields of one type's entities out of their pages. This is a save's work in the tick. */
export class Copier {
  private ids: string[] = [];
  private numbers = new Float64Array(0);
  private values: unknown[] = [];
  private detailed: number[] = [];
  private details: string[] = [];
  private readonly columns: readonly Column[];
  private readonly layout: readonly FieldLayout[];
  private readonly numberStride: number;
  private readonly valueStride: number;
  /** By column. Stored values never change, so a bag is not encoded again because its owner has moved. */
  private readonly texts: readonly WeakMap<object, string>[];
  private readonly type: EntityType;
  private readonly identities: Identities;

  constructor(type: EntityType, identities: Identities) {
    this.type = type;
    this.identities = identities;
    this.columns = type.saved ?? [];
    this.layout = this.columns.map(({ name, field }) => ({ name, form: formOf(field) }));
    this.numberStride = this.layout.reduce((sum, { form }) => sum + (typeof form === "number" ? form : 0), 0);
    this.valueStride = this.layout.filter(({ form }) => typeof form !== "number").length;
    this.texts = this.columns.map(() => new WeakMap());
  }

  addWithDetails(main: Page, row: number, details: Details): void {
    this.detailed.push(this.ids.length);
    this.details.push(packDetails(details));
    this.add(main, 1 << row);
  }

  add(main: Page, rows: number): void {
    const { ids, layout } = this;
    let firstNumber = ids.length * this.numberStride;
    let firstValue = this.values.length;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      ids.push(this.identities.nameAt(main.index * PAGE_ROWS + lowestBit(rest)));
    this.numbers = grown(this.numbers, ids.length * this.numberStride);
    for (let left = countBits(rows) * this.valueStride; left > 0; left--) this.values.push(undefined);
    for (let i = 0; i < layout.length; i++) {
      const { form } = layout[i];
      const page = main.parts[this.columns[i].part.position];
      if (typeof form !== "number") {
        this.copyValues(page, rows, i, firstValue++);
      } else {
        if (this.columns[i].field instanceof SmoothField)
          this.copyAxes(page, rows, this.columns[i].at, form, firstNumber);
        else this.copyNumbers(page, rows, this.columns[i].at, firstNumber);
        firstNumber += form;
      }
    }
  }

  /** All that has been added since the last time, if anything has. */
  take(): Columns[] {
    const { type, layout, ids, numbers, values } = this;
    if (ids.length === 0) return [];
    const used = numbers.subarray(0, ids.length * this.numberStride);
    const detailed = Int32Array.from(this.detailed);
    const details = this.details.join(ID_SEPARATOR);
    this.ids = [];
    this.values = [];
    this.detailed = [];
    this.details = [];
    // The next save is likely to be as large, and a much larger buffer is let go.
    if (numbers.length > 4 * used.length) this.numbers = new Float64Array(used.length);
    return [{ type: type.name, layout, ids: ids.join(ID_SEPARATOR), numbers: used.slice(), values, detailed, details }];
  }

  private copyAxes({ exact, part }: Page, rows: number, at: number, axes: number, first: number): void {
    const { numbers, numberStride } = this;
    for (let rest = rows, to = first; rest !== 0; rest = withoutLowestBit(rest), to += numberStride) {
      const from = lowestBit(rest) * part.axes.length + at;
      for (let axis = 0; axis < axes; axis++) numbers[to + axis] = exact[from + axis];
    }
  }

  private copyNumbers({ values, part }: Page, rows: number, at: number, first: number): void {
    for (let rest = rows, to = first; rest !== 0; rest = withoutLowestBit(rest), to += this.numberStride)
      this.numbers[to] = values[lowestBit(rest) * part.discrete.length + at] as number;
  }

  private copyValues({ values, part }: Page, rows: number, index: number, first: number): void {
    const { at } = this.columns[index];
    const isPlain = this.layout[index].form === "plain";
    for (let rest = rows, to = first; rest !== 0; rest = withoutLowestBit(rest), to += this.valueStride) {
      const value = values[lowestBit(rest) * part.discrete.length + at];
      this.values[to] = isPlain ? value : this.textOf(index, value);
    }
  }

  private textOf(index: number, live: unknown): string {
    const { field } = this.columns[index];
    const stored = field.snapshot(live);
    const known = this.texts[index].get(stored as object);
    if (known !== undefined) return known;
    const text = JSON.stringify(writeValue(field, stored, this.identities));
    if (typeof stored === "object") this.texts[index].set(stored as object, text);
    return text;
  }
}

function formOf(field: Field): FieldLayout["form"] {
  if (field instanceof SmoothField) return field.axes.length;
  if (field instanceof IntField || field instanceof Float64Field) return 1;
  return field instanceof BoolField || field instanceof EnumField || field instanceof StringField ? "plain" : "json";
}
