import { BitReader, BitWriter } from "../core/bit-stream.ts";
import { StructField } from "../schema/composite-fields.ts";
import type { Field } from "../schema/field.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import { AXIS_NAMES, type Parts, SmoothField } from "../schema/smooth-fields.ts";
import type { FieldValues } from "./exact-fields.ts";

/** What both sides need to know about the inputs of one control. */
export class InputFormat {
  /** Every field at its default. */
  readonly neutral: FieldValues;
  private readonly struct: StructField;
  private readonly fields: [name: string, field: Field][];
  private readonly path: string;
  private readonly writer = new BitWriter();
  private readonly reader = new BitReader();

  constructor(fields: unknown, entityName: string) {
    this.struct = new StructField(fields);
    this.fields = Object.entries(fields as object);
    this.path = `${entityName}'s input`;
    this.neutral = this.struct.initial(this.path, NO_ENTITIES) as FieldValues;
  }

  /** A checked copy, with defaults filled in. */
  accept(given: unknown): FieldValues {
    return this.struct.accept(given, this.path, NO_ENTITIES);
  }

  /** A checked input as the server reads it off the wire. */
  decode(input: FieldValues): FieldValues {
    return this.fromBytes(this.toBytes(input));
  }

  /** They are valid until the next call. */
  toBytes(input: FieldValues): Uint8Array {
    this.writer.rewind(0);
    this.struct.write(this.writer, input);
    return this.writer.view();
  }

  fromBytes(bytes: Uint8Array): FieldValues {
    return this.struct.read(this.reader.load(bytes));
  }

  /** The input of a player who has let go of everything, but still looks the same way. */
  released(last: FieldValues): FieldValues {
    return Object.fromEntries(this.fields.map(([name, field]) => [name, (isAim(field) ? last : this.neutral)[name]]));
  }

  /** Whether something was pressed or let go. Aiming and easing a stick do not count, since they never stop. */
  isPress(before: FieldValues, after: FieldValues): boolean {
    return this.fields.some(([name, field]) => {
      const [a, b] = [before[name], after[name]];
      if (!(field instanceof SmoothField)) return !field.equals(a, b);
      if (isAim(field)) return false;
      if (typeof a === "number") return Math.sign(a) !== Math.sign(b as number);
      return field.axes.some(
        (_, i) => Math.sign((a as Parts)[AXIS_NAMES[i]]) !== Math.sign((b as Parts)[AXIS_NAMES[i]]),
      );
    });
  }

  /** `sample`, with the buttons still down that went down in `unused` since `last`, so that no tap is lost. */
  keepTaps(last: FieldValues, unused: FieldValues, sample: FieldValues): FieldValues {
    const taps = this.fields.filter(([name]) => unused[name] === true && last[name] === false);
    return taps.length === 0 ? sample : { ...sample, ...Object.fromEntries(taps.map(([name]) => [name, true])) };
  }
}

function isAim(field: Field): boolean {
  return field instanceof SmoothField && (field.label === "angle" || field.label === "quaternion");
}
