import { normaliseParts, parts, valueOfParts } from "../schema/blend.ts";
import { AXIS_NAMES, type Parts, type SmoothField } from "../schema/smooth-fields.ts";
import { wrapAngle } from "./exact-fields.ts";

/** A predicted field as it is drawn: its newest value, less the part of its steps and corrections not yet shown. */
export class ShownField {
  private readonly label: string;
  private readonly newest: number[];
  private readonly unplayed: number[];
  private readonly error: number[];

  constructor(field: SmoothField, value: unknown) {
    this.label = field.label;
    this.newest = field.axes.map((_, i) => partOf(value, i));
    this.unplayed = field.axes.map(() => 0);
    this.error = field.axes.map(() => 0);
  }

  /** Takes a new value. What is drawn stays as it is, unless this is a snap. */
  moveTo(value: unknown, how: "step" | "correction" | "snap"): void {
    const { newest, unplayed, error, label } = this;
    // q and -q are the same rotation; going on from the nearer one takes the short way.
    if (label === "quaternion" && newest.reduce((dot, part, i) => dot + part * partOf(value, i), 0) < 0) {
      for (const numbers of [newest, unplayed, error]) scale(numbers, -1);
    }
    const offsets = how === "step" ? unplayed : error;
    for (let i = 0; i < newest.length; i++) {
      const back = newest[i] - partOf(value, i);
      offsets[i] += label === "angle" ? wrapAngle(back) : back;
      newest[i] = partOf(value, i);
    }
    if (how === "snap") this.fade(0, 0);
  }

  /** Keeps these shares of what is not yet shown. */
  fade(unplayedShare: number, errorShare: number): void {
    scale(this.unplayed, unplayedShare);
    scale(this.error, errorShare);
  }

  read(into: object | undefined): number | Parts {
    const { newest, unplayed, error, label } = this;
    for (let i = 0; i < newest.length; i++) parts[i] = newest[i] + unplayed[i] + error[i];
    if (label === "angle") parts[0] = wrapAngle(parts[0]);
    if (label === "quaternion") normaliseParts();
    return valueOfParts(newest.length, into);
  }
}

function partOf(value: unknown, index: number): number {
  return typeof value === "number" ? value : (value as Parts)[AXIS_NAMES[index]];
}

function scale(numbers: number[], factor: number): void {
  for (let i = 0; i < numbers.length; i++) numbers[i] *= factor;
}
