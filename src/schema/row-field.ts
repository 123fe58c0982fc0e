import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { bitLength } from "../core/bits.ts";
import { MalformedError } from "../core/errors.ts";
import { type DefinitionContext, Field } from "./field.ts";
import type { RowKey } from "./table.ts";
import type { TableContents } from "./table-contents.ts";

/** A row of a table. The handshake shows that both sides have the same rows, so the wire needs only its number. */
export class RowField<R = RowKey> extends Field<R> {
  /** @internal */
  readonly contents: TableContents;
  private readonly bits: number;

  /** @internal */
  constructor(contents: TableContents) {
    super();
    this.contents = contents;
    this.bits = bitLength(this.contents.rows.length - 1);
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    if (this.contents.rows.length === 0) throw new RangeError(`${path}: its table needs at least one row`);
    context.describe(path, `row of ${this.contents.define(`${path}.table`, context)}`);
    return this.bits;
  }

  /** @internal */
  accept(value: unknown, path: string): unknown {
    return this.contents.accept(value, path);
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
