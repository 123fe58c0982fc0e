import { type BitReader, type BitWriter, MAX_BYTES_PER_UNIT, MAX_SMALL_BITS } from "../core/bit-stream.ts";
import { bitLength } from "../core/bits.ts";
import { MalformedError, show } from "../core/errors.ts";
import { type DefinitionContext, Field } from "./field.ts";
import { fitRange } from "./range.ts";

/** Bytes that cannot be edited in place, since such a write would not replicate. `slice()` gives a copy that can. */
export interface ReadonlyBytes extends Iterable<number> {
  readonly [index: number]: number;
  readonly length: number;
  slice(start?: number, end?: number): Uint8Array<ArrayBuffer>;
}

export class BoolField extends Field<boolean> {
  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, "bool");
    return 1;
  }

  /** @internal */
  accept(value: unknown, path: string): boolean {
    if (typeof value !== "boolean") throw new TypeError(`${path}: ${show(value)} is not true or false`);
    return value;
  }

  /** @internal */
  write(writer: BitWriter, stored: boolean): void {
    writer.writeFlag(stored);
  }

  /** @internal */
  read(reader: BitReader): boolean {
    return reader.readFlag();
  }

  /** @internal */
  protected zero(): boolean {
    return false;
  }
}

export class IntField extends Field<number> {
  /** @internal */
  readonly min: number;
  /** @internal */
  readonly max: number;
  private readonly clamp: boolean;
  private readonly bits: number;

  /** @internal */
  constructor(min: number, max: number, clamp: boolean) {
    super();
    this.min = min;
    this.max = max;
    this.clamp = clamp;
    this.bits = bitLength(max - min);
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, `int (${this.min} to ${this.max})`);
    return this.bits;
  }

  /** @internal */
  accept(value: unknown, path: string): number {
    if (typeof value !== "number" || !(value >= this.min && value <= this.max)) {
      return fitRange(value, this.min, this.max, this.clamp, path);
    }
    if (!Number.isInteger(value)) throw new RangeError(`${path}: ${value} is not a whole number`);
    // Adding zero turns -0 into 0.
    return value + 0;
  }

  /** @internal */
  write(writer: BitWriter, stored: number): void {
    writer.write(stored - this.min, this.bits);
  }

  /** @internal */
  read(reader: BitReader): number {
    const value = (reader.read(this.bits) >>> 0) + this.min;
    if (value > this.max) throw new MalformedError(`${value} is above its max of ${this.max}`);
    return value;
  }

  /** @internal */
  protected zero(): number {
    return Math.min(Math.max(0, this.min), this.max);
  }
}

export class Float64Field extends Field<number> {
  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, "float64");
    return 64;
  }

  /** @internal */
  accept(value: unknown, path: string): number {
    if (typeof value === "number" && Number.isFinite(value)) return value;
    return fitRange(value, -Number.MAX_VALUE, Number.MAX_VALUE, false, path);
  }

  /** @internal */
  write(writer: BitWriter, stored: number): void {
    writer.writeFloat64(stored);
  }

  /** @internal */
  read(reader: BitReader): number {
    const value = reader.readFloat64();
    if (!Number.isFinite(value)) throw new MalformedError(`${value} is not a finite number`);
    return value;
  }

  /** @internal */
  protected zero(): number {
    return 0;
  }
}

export class EnumField<Name extends string> extends Field<Name> {
  /** The names, in the order given. */
  readonly names: readonly Name[];
  // The wire uses name order, so that listing the names differently changes nothing.
  private readonly sorted: readonly Name[];
  private readonly indexes: ReadonlyMap<unknown, number>;
  private readonly bits: number;

  /** @internal */
  constructor(names: readonly Name[]) {
    super();
    this.names = [...names];
    this.sorted = this.names.toSorted();
    this.indexes = new Map(this.sorted.map((name, index) => [name, index]));
    this.bits = bitLength(names.length - 1);
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, `enum ${JSON.stringify(this.sorted)}`);
    return this.bits;
  }

  /** @internal */
  accept(value: unknown, path: string): unknown {
    if (this.indexes.has(value)) return value;
    throw new RangeError(`${path}: ${show(value)} is not one of ${this.names.map(show).join(", ")}`);
  }

  /** @internal */
  write(writer: BitWriter, stored: Name): void {
    writer.write(this.indexes.get(stored) as number, this.bits);
  }

  /** @internal */
  read(reader: BitReader): Name {
    const index = reader.read(this.bits);
    if (index >= this.sorted.length) throw new MalformedError(`the enum has no name number ${index}`);
    return this.sorted[index];
  }

  /** @internal */
  protected zero(): Name {
    return this.names[0];
  }
}

export function checkLength(length: number, maxLength: number, path: string): void {
  if (length > maxLength) throw new RangeError(`${path}: a length of ${length} is above its maxLength of ${maxLength}`);
}

export class StringField extends Field<string> {
  /** @internal */
  readonly maxLength: number;

  /** @internal */
  constructor(maxLength: number) {
    super();
    this.maxLength = maxLength;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, `string (up to ${this.maxLength})`);
    return MAX_SMALL_BITS + 8 * MAX_BYTES_PER_UNIT * this.maxLength;
  }

  /** @internal */
  accept(value: unknown, path: string): string {
    if (typeof value !== "string") throw new TypeError(`${path}: ${show(value)} is not a string`);
    checkLength(value.length, this.maxLength, path);
    // Half of a surrogate pair cannot be sent; replacing it here keeps both sides equal.
    return value.toWellFormed();
  }

  /** @internal */
  write(writer: BitWriter, stored: string): void {
    writer.writeText(stored);
  }

  /** @internal */
  read(reader: BitReader): string {
    const text = reader.readText(MAX_BYTES_PER_UNIT * this.maxLength);
    if (text.length > this.maxLength) throw new MalformedError(`a string is over its maxLength of ${this.maxLength}`);
    return text;
  }

  /** @internal */
  protected zero(): string {
    return "";
  }
}

export class BytesField extends Field<ReadonlyBytes> {
  /** @internal */
  readonly maxLength: number;

  /** @internal */
  constructor(maxLength: number) {
    super();
    this.maxLength = maxLength;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    context.describe(path, `bytes (up to ${this.maxLength})`);
    return MAX_SMALL_BITS + 8 * this.maxLength;
  }

  /** @internal */
  accept(value: unknown, path: string): Uint8Array {
    if (!(value instanceof Uint8Array)) throw new TypeError(`${path}: ${show(value)} is not a Uint8Array`);
    checkLength(value.length, this.maxLength, path);
    return new Uint8Array(value);
  }

  /** @internal */
  override equals(a: Uint8Array, b: Uint8Array): boolean {
    return a.length === b.length && a.every((byte, i) => byte === b[i]);
  }

  /** @internal */
  write(writer: BitWriter, stored: Uint8Array): void {
    writer.writePacked(stored);
  }

  /** @internal */
  read(reader: BitReader): Uint8Array {
    return reader.readPacked(this.maxLength);
  }

  /** @internal */
  protected zero(): Uint8Array {
    return new Uint8Array(0);
  }
}

/** @internal A count that is usually low, and then takes a bit or three. */
export class TallyField extends IntField {
  constructor() {
    super(0, 2 ** 30, false);
  }

  override write(writer: BitWriter, stored: number): void {
    writer.writeSmall(stored);
  }

  override read(reader: BitReader): number {
    return reader.readSmall();
  }
}
