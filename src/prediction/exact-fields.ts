import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { OptionalField, StructField } from "../schema/composite-fields.ts";
import { UNCONDITIONAL } from "../schema/conditions.ts";
import { Float64Field } from "../schema/discrete-fields.ts";
import type { DefinitionContext, Field } from "../schema/field.ts";
import { AXIS_NAMES, ScalarField, VectorField } from "../schema/smooth-fields.ts";

export type FieldValues = Readonly<Record<string, unknown>>;

const TURN = 2 * Math.PI;

const LARGEST_SHORT = 2 ** 30;

/** Any finite number, exactly. A whole one takes only as many bits as its size needs, and 0 takes two. */
export class ExactNumberField extends Float64Field {
  /** @internal */
  override define(path: string, context: DefinitionContext): number {
    context.describe(path, "exact number");
    return 65;
  }

  /** @internal */
  override write(writer: BitWriter, stored: number): void {
    // A step can tell -0 from 0, as by atan2.
    const isShort = Object.is(stored, stored | 0) && Math.abs(stored) < LARGEST_SHORT;
    writer.writeFlag(isShort);
    if (isShort) writer.writeSmall((stored << 1) ^ (stored >> 31));
    else super.write(writer, stored);
  }

  /** @internal */
  override read(reader: BitReader): number {
    if (!reader.readFlag()) return super.read(reader);
    const folded = reader.readSmall();
    return (folded >>> 1) ^ -(folded & 1);
  }
}

/** A field for the same values that does not quantise them: a replay must start from just what the server had. */
export function exactField(field: Field): Field {
  if (field instanceof ScalarField || field instanceof Float64Field) return new ExactNumberField();
  if (field instanceof OptionalField) return new OptionalField(exactField(field.inner));
  const members = membersOf(field);
  if (members) return new StructField(Object.fromEntries(members.map(([name, member]) => [name, exactField(member)])));
  return Object.assign(Object.create(Object.getPrototypeOf(field)), field, {
    condition: UNCONDITIONAL,
    isPersistent: undefined,
  });
}

/** Whether two values of a field are the same, but for up to `tolerance` in each float. */
export function agree(field: Field, a: unknown, b: unknown, tolerance: number): boolean {
  if (a === undefined || b === undefined) return a === b;
  if (field instanceof OptionalField) return agree(field.inner, a, b, tolerance);
  if (field instanceof ScalarField || field instanceof Float64Field) {
    return Math.abs((a as number) - (b as number)) <= tolerance;
  }
  return (
    membersOf(field)?.every(([name, member]) =>
      agree(member, (a as FieldValues)[name], (b as FieldValues)[name], tolerance),
    ) ?? field.equals(a, b)
  );
}

/** The same direction, from -π up to π. */
export function wrapAngle(radians: number): number {
  return radians - TURN * Math.floor(radians / TURN + 0.5);
}

function membersOf(field: Field): [name: string, field: Field][] | undefined {
  if (field instanceof VectorField) return field.axes.map((_, i) => [AXIS_NAMES[i], new Float64Field()]);
  return field instanceof StructField ? Object.entries(field.fields) : undefined;
}
