import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { bitLength } from "../core/bits.ts";
import { MalformedError, show } from "../core/errors.ts";
import { type DefinitionContext, Field } from "./field.ts";
import type { RowKey, Table } from "./table.ts";
import { contentsOf, isRow, type TableContents } from "./table-contents.ts";
import { defineTable } from "./table-manifest.ts";

/** A row of a table. The handshake shows that both sides have the same rows, so the wire needs only its number. */
export class RowField<R = RowKey> extends Field<R> {
  /** @internal */
  readonly contents: TableContents;
  private readonly bits: number;

  /** @internal */
  constructor(table: Table<R>) {
    super();
    this.contents = contentsOf(table, "t.row");
    this.bits = bitLength(this.contents.rows.length - 1);
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    if (this.contents.rows.length === 0) throw new RangeError(`${path}: its table needs at least one row`);
    context.describe(path, `row of ${defineTable(this.contents, `${path}.table`, context)}`);
    return this.bits;
  }

  /** @internal */
  accept(value: unknown, path: string): unknown {
    if (this.contents.indexes.has(value)) return value;
    const fault = isRow(value) ? `${show(value.name)} is a row of another table` : `${show(value)} is not a row`;
    throw new TypeError(`${path}: ${fault}; take one from the table that has ${this.contents.someNames}`);
  }

  /** @internal */
  write(writer: BitWriter, stored: RowKey): void {
    writer.write(this.contents.indexes.get(stored) as number, this.bits);
  }

  /** @internal */
  read(reader: BitReader): RowKey {
    const index = reader.read(this.bits);
    if (index >= this.contents.sorted.length) throw new MalformedError(`the table has no row number ${index}`);
    return this.contents.sorted[index];
  }

  /** @internal */
  protected zero(): RowKey {
    return this.contents.rows[0];
  }
}
