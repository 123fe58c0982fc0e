import type { BitReader, BitWriter } from "../core/bit-stream.ts";
import { bitLength } from "../core/bits.ts";
import { MalformedError } from "../core/errors.ts";
import { fitRange } from "./range.ts";

export const LARGEST_FLOAT32 = 3.4028234663852886e38;
const TURN = 2 * Math.PI;

const float32 = new Float32Array(1);
const float32Bits = new Int32Array(float32.buffer);

/** The code of a value on an axis with this `scale` and `wrap`. */
export function quantise(value: number, scale: number, wrap: number): number {
  if (scale !== 0) return (Math.floor(value * scale + 0.5) << wrap) >> wrap;
  float32[0] = value;
  return float32Bits[0];
}

/** One number of a smooth field, and how it becomes the 32-bit integer, its code, that both sides compute with. */
export class Axis {
  readonly kind: "stepped" | "float" | "angle";
  readonly min: number = 0;
  readonly max: number = 0;
  /** Codes per unit, or 0 where the code is the bit pattern of a 32-bit float. */
  readonly scale: number = 0;
  readonly bits: number = 0;
  /** `(code << wrap) >> wrap` brings a sum or difference of codes back into range, the short way round for angles. */
  readonly wrap: number = 0;
  private readonly clamp: boolean;
  private readonly lowestCode: number = 0;

  private constructor(kind: Axis["kind"], min: number, max: number, scale: number, clamp: boolean, bits: number) {
    this.kind = kind;
    this.min = min;
    this.max = max;
    this.scale = scale;
    this.clamp = clamp;
    this.lowestCode = kind === "stepped" ? this.quantise(min) : 0;
    this.bits = kind === "stepped" ? bitLength(this.quantise(max) - this.lowestCode) : bits;
    this.wrap = kind === "angle" ? 32 - bits : 0;
  }

  static stepped(min: number, max: number, precision: number, clamp: boolean): Axis {
    return new Axis("stepped", min, max, 1 / precision, clamp, 0);
  }

  static float(min = -LARGEST_FLOAT32, max = LARGEST_FLOAT32, clamp = false): Axis {
    return new Axis("float", min, max, 0, clamp, 32);
  }

  static angle(bits: number): Axis {
    return new Axis("angle", -LARGEST_FLOAT32, LARGEST_FLOAT32, 2 ** bits / TURN, false, bits);
  }

  describe(): string {
    const { kind, min, max, bits } = this;
    if (kind === "stepped") return `${min} to ${max} by ${1 / this.scale}`;
    return max === LARGEST_FLOAT32 && min === -max ? `${bits} bits` : `${min} to ${max} in ${bits} bits`;
  }

  accept(value: unknown, path: string): number {
    if (typeof value === "number" && value >= this.min && value <= this.max) return value;
    return fitRange(value, this.min, this.max, this.clamp, path);
  }

  /** The value nearest to zero. */
  zero(): number {
    return this.limit(0);
  }

  quantise(value: number): number {
    return quantise(value, this.scale, this.wrap);
  }

  restore(code: number): number {
    if (this.scale !== 0) return this.limit(code / this.scale);
    float32Bits[0] = code;
    return this.limit(float32[0]);
  }

  /** The value `share` of the way from one code to another. A share above 1 carries on past it. */
  blend(from: number, to: number, share: number): number {
    const { scale, wrap } = this;
    if (scale === 0) return this.limit(this.restore(from) + (this.restore(to) - this.restore(from)) * share);
    if (wrap === 0) return this.limit((from + (to - from) * share) / scale);
    return this.shortest((from + (((to - from) << wrap) >> wrap) * share) / scale);
  }

  /** A difference between two values, the short way round for angles. */
  shortest(difference: number): number {
    return this.wrap !== 0 ? difference - TURN * Math.floor(difference / TURN + 0.5) : difference;
  }

  /** Brings a value back into range. */
  fit(value: number): number {
    return this.limit(this.shortest(value));
  }

  write(writer: BitWriter, code: number): void {
    writer.write(((code - this.lowestCode) << this.wrap) >>> this.wrap, this.bits);
  }

  read(reader: BitReader): number {
    const code = ((reader.read(this.bits) + this.lowestCode) << this.wrap) >> this.wrap;
    // Quantising and restoring changes no honest code; NaN fails the comparison too.
    const value = this.restore(code);
    if (!(value >= this.min) || this.quantise(value) !== code) throw new MalformedError("a number is out of range");
    return code;
  }

  /** Forged residuals can add up to the code of NaN, which gives `min`. */
  limit(value: number): number {
    return value >= this.min ? Math.min(value, this.max) : this.min;
  }
}
