import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { MalformedError, show } from "../core/errors.ts";
import type { Quat } from "../core/vectors.ts";
import { Axis } from "./axis.ts";
import { parts as blended, normaliseParts } from "./blend.ts";
import { type DefinitionContext, Field } from "./field.ts";

export const AXIS_NAMES = ["x", "y", "z", "w"] as const;

/** A vector of any size, as the code that serves them all sees it. */
export type Parts = Record<(typeof AXIS_NAMES)[number], number>;

/** A field that changes gradually. On an entity it is sent as a difference from its recent motion, and interpolated. */
export abstract class SmoothField<Value = unknown> extends Field<Value> {
  readonly smooth = true;
  /** @internal */
  readonly axes: readonly Axis[];
  /** @internal */
  readonly label: string;

  /** @internal */
  constructor(label: string, axes: readonly Axis[]) {
    super();
    this.label = label;
    this.axes = axes;
  }

  /** @internal */
  define(path: string, context: DefinitionContext): number {
    const descriptions = this.axes.map((axis) => axis.describe());
    const same = descriptions.every((description) => description === descriptions[0]);
    context.describe(path, `${this.label} (${same ? descriptions[0] : descriptions.join(", ")})`);
    return this.axes.reduce((bits, axis) => bits + axis.bits, 0);
  }

  /** @internal For `blendParts`. As a function with one caller, minifiers would make it a closure for each call. */
  blendByShareInParts(codes: ArrayLike<number>, from: number, to: number): void {
    const { axes } = this;
    const share = blended[0];
    if (axes.length < 4) {
      for (let i = 0; i < axes.length; i++) blended[i] = axes[i].blend(codes[from + i], codes[to + i], share);
      return;
    }
    let dot = 0;
    for (let i = 0; i < 4; i++) dot += codes[from + i] * codes[to + i];
    // q and -q are the same rotation; blending towards the nearer one takes the short way.
    const toward = dot < 0 ? -share : share;
    for (let i = 0; i < 4; i++) blended[i] = codes[from + i] * (1 - share) + codes[to + i] * toward;
    normaliseParts();
  }
}

export class ScalarField extends SmoothField<number> {
  /** @internal */
  accept(value: unknown, path: string): number {
    return this.axes[0].accept(value, path);
  }

  /** @internal */
  write(writer: BitWriter, stored: number): void {
    this.axes[0].write(writer, this.axes[0].quantise(stored));
  }

  /** @internal */
  read(reader: BitReader): number {
    return this.axes[0].restore(this.axes[0].read(reader));
  }

  /** @internal */
  protected zero(): number {
    return this.axes[0].zero();
  }
}

export class VectorField<Value = unknown> extends SmoothField<Value> {
  /** @internal */
  get isPosition(): boolean {
    return this.label.startsWith("position");
  }

  /** @internal Throws unless `value` is an object that parts can be read from. */
  partsOf(value: unknown, path: string): Parts {
    if (typeof value === "object" && value !== null && !Array.isArray(value)) return value as Parts;
    throw new TypeError(
      `${path}: expected { ${AXIS_NAMES.slice(0, this.axes.length).join(", ")} }, not ${show(value)}`,
    );
  }

  /** @internal */
  accept(value: unknown, path: string): Parts {
    const parts = this.partsOf(value, path);
    return this.build((axis, i) => axis.accept(parts[AXIS_NAMES[i]], `${path}.${AXIS_NAMES[i]}`));
  }

  /** @internal */
  write(writer: BitWriter, stored: Parts): void {
    const { axes } = this;
    for (let i = 0; i < axes.length; i++) axes[i].write(writer, axes[i].quantise(stored[AXIS_NAMES[i]]));
  }

  /** @internal */
  read(reader: BitReader): Parts {
    return this.build((axis) => axis.restore(axis.read(reader)));
  }

  /** @internal */
  override equals(a: Parts, b: Parts): boolean {
    return a.x === b.x && a.y === b.y && a.z === b.z && a.w === b.w;
  }

  /** @internal */
  protected zero(): Parts {
    return this.build((axis) => axis.zero());
  }

  /** @internal */
  protected build(part: (axis: Axis, index: number) => number): Parts {
    const { axes } = this;
    const parts = { x: part(axes[0], 0), y: part(axes[1], 1) } as Parts;
    if (axes.length > 2) parts.z = part(axes[2], 2);
    if (axes.length > 3) parts.w = part(axes[3], 3);
    return Object.freeze(parts);
  }
}

const ANY_FINITE = Axis.float();

/**
 * A rotation, as all four parts. Leaving out the largest would save bits in a first send, but which part that is keeps
 * changing, and each change would break the straight-line guess.
 */
export class QuaternionField extends VectorField<Readonly<Quat>> {
  /** @internal */
  constructor(precision: number) {
    super("quaternion", Array(4).fill(Axis.stepped(-1, 1, precision, true)));
  }

  /** @internal */
  override accept(value: unknown, path: string): Parts {
    const parts = this.partsOf(value, path);
    const x = ANY_FINITE.accept(parts.x, `${path}.x`);
    const y = ANY_FINITE.accept(parts.y, `${path}.y`);
    const z = ANY_FINITE.accept(parts.z, `${path}.z`);
    const w = ANY_FINITE.accept(parts.w, `${path}.w`);
    const largest = Math.max(Math.abs(x), Math.abs(y), Math.abs(z), Math.abs(w));
    if (largest === 0) throw new RangeError(`${path}: a quaternion of length 0 is no rotation`);
    // Scaled first, since the squares of tiny parts would round to nothing.
    return normalised(x / largest, y / largest, z / largest, w / largest);
  }

  /** @internal */
  override read(reader: BitReader): Parts {
    const { x, y, z, w } = super.read(reader);
    if (x === 0 && y === 0 && z === 0 && w === 0) throw new MalformedError("a quaternion has length 0");
    return normalised(x, y, z, w);
  }

  /** @internal */
  protected override zero(): Parts {
    return Object.freeze({ x: 0, y: 0, z: 0, w: 1 });
  }
}

function normalised(x: number, y: number, z: number, w: number): Parts {
  const length = Math.sqrt(x * x + y * y + z * z + w * w);
  return Object.freeze({ x: x / length, y: y / length, z: z / length, w: w / length });
}
