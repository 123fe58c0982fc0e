import { type BitReader, BitWriter } from "../core/bit-stream.ts";
import { OptionalField, RefField, StructField } from "./composite-fields.ts";
import { BytesField } from "./discrete-fields.ts";
import type { EntityScope, Field } from "./field.ts";
import { SmoothField } from "./smooth-fields.ts";

const COMPARED_ON_THE_WIRE = [StructField, OptionalField, SmoothField, BytesField];
const keyWriter = new BitWriter();

/** How the elements of one collection field are told apart. A list has no key field: it numbers its elements. */
export class Keys {
  readonly field: Field | undefined;
  /** Whether a key is its own identity. Other keys are the same if they are on the wire. */
  readonly arePlain: boolean;
  readonly areEntities: boolean;

  constructor(field: Field | undefined) {
    this.field = field;
    this.arePlain = !COMPARED_ON_THE_WIRE.some((kind) => field instanceof kind);
    this.areEntities = field instanceof RefField;
  }

  identityOf(stored: unknown): unknown {
    if (this.arePlain) return stored;
    keyWriter.rewind(0);
    this.field?.write(keyWriter, stored);
    return keyWriter.view().join();
  }

  /** The identity of a game's key. One that the field would refuse has none, and so is simply not there. */
  identify(key: unknown, scope: EntityScope): unknown {
    try {
      return this.identityOf(this.field?.accept(key, "", scope));
    } catch {
      return undefined;
    }
  }

  /** Whether a key is an entity that is not there. */
  isAbsent(stored: unknown, scope: EntityScope): boolean {
    return this.areEntities && this.expose(stored, scope) === undefined;
  }

  expose(stored: unknown, scope: EntityScope): unknown {
    return this.field === undefined ? stored : this.field.expose(stored, scope);
  }

  /** `previous` is the key before it in the same series, or `BEFORE_FIRST`. */
  write(writer: BitWriter, key: unknown, previous: unknown): void {
    if (this.field !== undefined) {
      this.field.write(writer, key);
    } else {
      const step = ((key as number) - (previous as number) - 1) | 0;
      writer.writeSmall((step << 1) ^ (step >> 31));
    }
  }

  read(reader: BitReader, previous: unknown): unknown {
    if (this.field !== undefined) return this.field.read(reader);
    const code = reader.readSmall();
    return ((previous as number) + 1 + ((code >>> 1) ^ -(code & 1))) | 0;
  }
}

export const BEFORE_FIRST: unknown = -1;
