import type { Pose } from "../../core/geometry.ts";
import { type Quat, toWorldPoint, type Vec2, type Vec3 } from "../../core/vectors.ts";
import type { Column } from "../../schema/part.ts";
import type { SmoothField } from "../../schema/smooth-fields.ts";
import type { Handle } from "../../store/handle.ts";

/** The recent places and facings of one entity that has moved, in the codes that clients got. */
export class Trail {
  /** The last tick in which it changed. */
  newestTick: number;
  private readonly codes: Int32Array;
  private readonly ticks: number;
  private readonly stride: number;
  private readonly entity: Handle;

  /** Starts from where the entity was until `tick`, which has just been captured. */
  constructor(entity: Handle, ticks: number, tick: number) {
    const { place, facing } = entity._type;
    this.entity = entity;
    this.ticks = ticks;
    this.stride = (place?.field.axes.length ?? 0) + (facing?.field.axes.length ?? 0);
    this.codes = new Int32Array(ticks * this.stride);
    this.newestTick = tick - 1;
    for (let frame = 0; frame < ticks; frame++) this.copy(tick - 1, frame * this.stride);
  }

  record(tick: number): void {
    const newest = this.frameOf(this.newestTick);
    for (let still = Math.max(this.newestTick + 1, tick - this.ticks); still < tick; still++)
      this.codes.copyWithin((still % this.ticks) * this.stride, newest, newest + this.stride);
    this.newestTick = tick;
    this.copy(tick, this.frameOf(tick));
  }

  /** `share` of the way from one tick's pose to another's. */
  poseBetween(fromTick: number, toTick: number, share: number): Pose {
    const [from, to] = [this.frameOf(fromTick), this.frameOf(toTick)];
    return poseFrom(this.entity, ({ field }, at) => field.blend(this.codes, from + at, to + at, share, undefined));
  }

  private frameOf(tick: number): number {
    return ((Math.min(tick, this.newestTick) + this.ticks) % this.ticks) * this.stride;
  }

  private copy(tick: number, to: number): void {
    const { place, facing } = this.entity._type;
    const next = this.copyColumn(place as Column<SmoothField>, tick, to);
    if (facing !== undefined) this.copyColumn(facing, tick, next);
  }

  private copyColumn({ part, at, field }: Column<SmoothField>, tick: number, to: number): number {
    const { _page: main, _row: row } = this.entity;
    const { history, tracks, codes } = main.parts[part.position];
    const source = tracks[row] < 0 ? codes : history.codes;
    const from = at + (tracks[row] < 0 ? row * part.axes.length : history.at(tracks[row], tick));
    for (let axis = 0; axis < field.axes.length; axis++) this.codes[to + axis] = source[from + axis];
    return to + field.axes.length;
  }
}

/** The pose that was captured last, which is the only one of an entity without a trail. */
export function capturedPose(entity: Handle): Pose {
  return poseFrom(entity, ({ part, at, field }) => {
    const first = entity._row * part.axes.length + at;
    return field.blend(entity._page.parts[part.position].codes, first, first, 0, undefined);
  });
}

function poseFrom({ _type: type }: Handle, read: (column: Column<SmoothField>, atInTrail: number) => unknown): Pose {
  const place = type.place as Column<SmoothField>;
  return {
    position: toWorldPoint(read(place, 0) as Vec2 | Vec3, place.path),
    facing: type.facing === undefined ? 0 : (read(type.facing, place.field.axes.length) as Quat | number),
  };
}
