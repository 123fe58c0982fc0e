import type { EntityType } from "../schema/entity-type.ts";
import { type Parts, SmoothField } from "../schema/smooth-fields.ts";
import * as t from "../schema/t.ts";
import type { FieldValues } from "./exact-fields.ts";
import { ShownField } from "./shown-field.ts";

/** Turns a forecast's steps and corrections into even motion, whenever the frames come. */
export class Playback {
  /** The steps that have been taken but not yet shown. */
  leadTicks = 0;
  private readonly fields = new Map<string, ShownField>();
  private readonly clock: ShownField;
  private readonly placeName: string | undefined;
  private state: FieldValues;

  constructor(type: EntityType, state: FieldValues, time: number) {
    for (const [name, { field }] of type.columns) {
      if (name in state && field instanceof SmoothField) this.fields.set(name, new ShownField(field, state[name]));
    }
    this.clock = new ShownField(t.float(), time);
    this.placeName = type.place && type.place.name in state ? type.place.name : undefined;
    this.state = state;
  }

  get time(): number {
    return this.clock.read(undefined) as number;
  }

  read(name: string, into: object | undefined): unknown {
    return this.fields.get(name)?.read(into);
  }

  /** How far the position in `state` is from the newest one here, in metres. */
  distanceTo(state: FieldValues): number {
    if (this.placeName === undefined) return 0;
    const [from, to] = [this.state[this.placeName], state[this.placeName]] as Parts[];
    return Math.hypot(to.x - from.x, to.y - from.y, (to.z ?? 0) - (from.z ?? 0));
  }

  moveTo(state: FieldValues, time: number, how: "step" | "correction", snaps: boolean): void {
    for (const [name, field] of this.fields) field.moveTo(state[name], snaps ? "snap" : how);
    this.clock.moveTo(time, how);
    this.state = state;
    if (how === "step") this.leadTicks++;
  }

  /** Shows `ticks` more of the steps, and keeps `errorShare` of the corrections. */
  play(ticks: number, errorShare: number): void {
    const leftTicks = Math.max(0, this.leadTicks - ticks);
    const unplayedShare = leftTicks && leftTicks / this.leadTicks;
    this.leadTicks = leftTicks;
    for (const field of this.fields.values()) field.fade(unplayedShare, errorShare);
    this.clock.fade(unplayedShare, errorShare);
  }
}
