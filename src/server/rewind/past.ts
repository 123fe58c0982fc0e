import { bitLength, lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { lengthOf, type Pose } from "../../core/geometry.ts";
import { HISTORY_TICKS } from "../../core/history.ts";
import { type Quat, toWorldPoint, type Vec2, type Vec3 } from "../../core/vectors.ts";
import { blend } from "../../schema/blend.ts";
import type { EntityType } from "../../schema/entity-type.ts";
import { checkedShapes, type NamedShape } from "../../schema/hit-shapes.ts";
import type { Column } from "../../schema/part.ts";
import type { SmoothField, VectorField } from "../../schema/smooth-fields.ts";
import type { Handle } from "../../store/handle.ts";
import type { Page } from "../../store/page.ts";
import type { Store, WriteReader } from "../../store/store.ts";
import type { Replication } from "../sending/replication.ts";

export const LONGEST_REWIND_SECONDS = 1;

/** What is kept for a type with hit shapes. */
interface Target {
  readonly shapes: readonly NamedShape[];
  /** How far its shapes reach from its position. */
  readonly extent: number;
  /** The furthest that any of its entities went in each recent tick, teleports aside. */
  readonly longestSteps: Float64Array;
}

/** Where the entities with hit shapes have been. It reads the history that replication keeps anyway, made longer. */
export class Past implements WriteReader {
  readonly targets = new Map<EntityType, Target>();
  /** The longest rewind, and before that the update from which a slow entity was coming. */
  private readonly ticks: number;
  private readonly store: Store;

  constructor(replication: Replication) {
    this.store = replication.store;
    this.ticks = Math.ceil(LONGEST_REWIND_SECONDS * replication.tickRate) + HISTORY_TICKS + 2;
    for (const type of replication.game.entityTypes) {
      if (type.hitShapes === undefined) continue;
      const shapes = checkedShapes(type);
      const extents = shapes.map(({ from, to, radius }) => Math.max(lengthOf(from), lengthOf(to)) + radius);
      this.targets.set(type, { shapes, extent: Math.max(0, ...extents), longestSteps: new Float64Array(this.ticks) });
      for (const column of [type.place, type.facing])
        if (column !== undefined) this.store.histories[column.part.index].ticks = 2 ** bitLength(this.ticks - 1);
    }
    if (this.targets.size > 0) this.store.readers.push(this);
  }

  written(page: Page, rows: number): void {
    const { type, part } = page;
    if (type.hitShapes === undefined || part !== type.place?.part) return;
    const { longestSteps } = this.targets.get(type) as Target;
    const tick = this.store.capturedTick + 1;
    for (let rest = rows & ~page.fresh; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const step = uncapturedStep(page, row);
      if (step > longestSteps[tick % this.ticks] && step <= type.teleportDistance && page.teleportedAt(row) < tick)
        longestSteps[tick % this.ticks] = step;
    }
  }

  /** Call this once `tick` has been captured. */
  record(tick: number): void {
    for (const { longestSteps } of this.targets.values()) longestSteps[(tick + 1) % this.ticks] = 0;
  }

  /** How far from where an entity is now its shapes can have been since `sinceTick`. The store must have settled. */
  reachOf(type: EntityType, sinceTick: number): number {
    const { extent, longestSteps } = this.targets.get(type) as Target;
    const { axes } = (type.place as Column<VectorField>).field;
    const rounding = Math.hypot(...axes.map(({ scale }) => (scale === 0 ? 0 : 0.5 / scale)));
    let reach = extent + rounding;
    for (let tick = Math.max(0, Math.floor(sinceTick)) + 1; tick <= this.store.capturedTick + 1; tick++)
      if (longestSteps[tick % this.ticks] > 0) reach += longestSteps[tick % this.ticks] + rounding;
    return reach;
  }

  /** `share` of the way between an entity's poses at two ticks, unless it has teleported since the first. */
  poseBetween(entity: Handle, fromTick: number, toTick: number, share: number): Pose | undefined {
    const { _page: main, _row: row, _type: type } = entity;
    const page = main.parts[(type.place as Column).part.position];
    if (page.teleportedAt(row) > fromTick || uncapturedStep(page, row) > type.teleportDistance) return undefined;
    const [from, to] = [fromTick, toTick].map((tick) => Math.min(tick, this.store.capturedTick));
    const place = type.place as Column<SmoothField>;
    return {
      position: toWorldPoint(valueBetween(entity, place, from, to, share) as Vec2 | Vec3, place.path),
      facing: type.facing === undefined ? 0 : (valueBetween(entity, type.facing, from, to, share) as Quat | number),
    };
  }
}

/** In the codes that clients got. An entity with no track has not moved for as long as the history goes back. */
function valueBetween(
  { _page: main, _row: row }: Handle,
  { part, at, field }: Column<SmoothField>,
  fromTick: number,
  toTick: number,
  share: number,
): unknown {
  const { history, tracks, codes } = main.parts[part.position];
  const track = tracks[row];
  const still = row * part.axes.length + at;
  return track < 0
    ? blend(field, codes, still, still, 0)
    : blend(field, history.codes, history.at(track, fromTick) + at, history.at(track, toTick) + at, share);
}

/** How far a row has been moved since the last capture. */
function uncapturedStep({ type, part, exact, codes }: Page, row: number): number {
  const { at, field } = type.place as Column<VectorField>;
  const first = row * part.axes.length + at;
  let squared = 0;
  for (let i = 0; i < field.axes.length; i++)
    squared += (exact[first + i] - field.axes[i].restore(codes[first + i])) ** 2;
  return Math.sqrt(squared);
}
