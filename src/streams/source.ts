import type { BitWriter } from "../core/bit-stream.ts";
import { show } from "../core/errors.ts";
import type { StructField } from "../schema/composite-fields.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import { CHUNK_BYTES } from "./wire.ts";

/** Where an outgoing stream gets its contents. */
export interface Source {
  /** Writes one record, or gives the next piece of a blob. After "later" it calls `resume` when it has more. */
  pull(writer: BitWriter, resume: () => void): Uint8Array | "record" | "later" | "end";
  /** The stream has ended, perhaps early. */
  close(): unknown;
  /** The receiver asks for a section of a mirrored set again. */
  repair?(section: number): void;
}

type Items = Iterable<unknown> | AsyncIterable<unknown>;

/** A game's array, iterator or bytes. */
export class IteratorSource implements Source {
  private iterator: Iterator<unknown> | AsyncIterator<unknown> | undefined = undefined;
  /** Gives what an async iterator has answered, or throws what it threw. */
  private answer: (() => IteratorResult<unknown>) | "awaited" | undefined = undefined;
  private rest: Uint8Array = new Uint8Array(0);
  private isSpent = false;
  private readonly items: Items;
  private readonly record: StructField | undefined;
  private readonly name: string;

  constructor(items: unknown, record: StructField | undefined, name: string) {
    if (typeof items !== "object" || items === null || !(Symbol.iterator in items || Symbol.asyncIterator in items))
      throw new TypeError(`${name}: expected ${record ? "an array" : "bytes"} or an iterator, not ${show(items)}`);
    this.items = items instanceof Uint8Array ? [items] : (items as Items);
    this.record = record;
    this.name = name;
  }

  pull(writer: BitWriter, resume: () => void): ReturnType<Source["pull"]> {
    const { record, name } = this;
    if (this.rest.length === 0) {
      const next = this.next(resume);
      if (next === undefined) return "later";
      this.isSpent = next.done === true;
      if (next.done) return "end";
      if (record !== undefined) {
        record.write(writer, record.accept(next.value, name, NO_ENTITIES));
        return "record";
      }
      if (!(next.value instanceof Uint8Array)) throw new TypeError(`${name}: expected bytes, not ${show(next.value)}`);
      this.rest = next.value;
    }
    // A copy, since an iterator may fill the same buffer again.
    const piece = new Uint8Array(this.rest.subarray(0, CHUNK_BYTES));
    this.rest = this.rest.subarray(CHUNK_BYTES);
    return piece;
  }

  close(): unknown {
    return this.isSpent ? undefined : this.iterator?.return?.();
  }

  private next(resume: () => void): IteratorResult<unknown> | undefined {
    const { items, answer } = this;
    if (!(Symbol.asyncIterator in items)) {
      this.iterator ??= items[Symbol.iterator]();
      return this.iterator.next() as IteratorResult<unknown>;
    }
    if (answer === "awaited") return undefined;
    this.answer = undefined;
    if (answer !== undefined) return answer();
    this.iterator ??= items[Symbol.asyncIterator]();
    const give = (given: () => IteratorResult<unknown>): void => {
      this.answer = given;
      resume();
    };
    this.answer = "awaited";
    Promise.resolve(this.iterator.next()).then(
      (result) => give(() => result),
      (error: unknown) =>
        give(() => {
          throw error;
        }),
    );
    return undefined;
  }
}
