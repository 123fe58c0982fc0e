import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import type { History, Tracked } from "../core/history.ts";
import { isInitial } from "../schema/conditions.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Part } from "../schema/part.ts";
import type { Handle } from "./handle.ts";
import type { Overrides } from "./overrides.ts";
import type { Layer } from "./space.ts";
import type { Store } from "./store.ts";

/** A page holds as many entities as a mask has bits. A slot is its page's index times this, plus its row. */
export const PAGE_ROWS = 32;
/** Most baselines are no older than this. */
const LATELY_TICKS = 8;

const NO_NUMBERS = new Float64Array(0);
const NO_CODES = new Int32Array(0);
const NO_ANCHORS = new Float32Array(0);

/**
 * One part of up to 32 entities of one type. The pages of a type's parts follow each other, and an entity has the same row
 * in each. Each mask has one bit for each row.
 */
export class Page {
  readonly store: Store;
  readonly type: EntityType;
  readonly part: Part;
  readonly history: History;
  /** Where its rows are indexed, unless they override their cull distance. The main part's is there for queries too. */
  readonly layer: Layer | undefined;
  /** Negative for the remains of a despawned entity. */
  readonly index: number;
  /** The pages of all the parts of these entities, and the first of them. */
  readonly parts: readonly Page[];
  readonly main: Page;
  /** Smooth fields as the game wrote them: `part.axes.length` to a row. */
  readonly exact: Float64Array;
  /** The same, as last captured for clients. */
  readonly codes: Int32Array;
  /** Discrete fields in their stored form: `part.discrete.length` to a row. */
  readonly values: unknown[];
  /** The tick in which each of `values` last changed, then any of each row's. Made at the first change, which most pages never see. */
  valueChangedAt = NO_NUMBERS;
  /** The tick in which anything that clients see of a row last changed. */
  readonly changedAt: Float64Array;
  /** Each row's track in `history`, or -1. */
  readonly tracks: Int32Array;
  /** Each row's x, y and z as its layer has them. */
  readonly anchors: Float32Array;
  /** Shared by all the parts. */
  readonly handles: (Handle | undefined)[];

  /** Written since the store last settled. */
  written = 0;
  /** Written since the last capture. */
  dirty = 0;
  /** Given a different discrete value since the last capture. */
  revalued = 0;
  /** Spawned since the last capture. */
  fresh = 0;
  /** Changed since the page last looked for rows to put to sleep. */
  recent = 0;
  /** The last tick in which any row changed. */
  lastChangedAt = 0;
  /** The rows whose discrete values changed in `lastChangedAt`. */
  lastRevalued = 0;
  /** Holds every row with a discrete value that changed in the last `LATELY_TICKS`, and may hold others. */
  private revaluedLately = 0;
  /** Has an anchor, has moved off it, and is listed in `Space.reanchored`. */
  anchored = 0;
  adrift = 0;
  listed = 0;
  /** Is a read-only copy of another zone's entity. */
  copies = 0;

  // These are kept in the main part's page only.
  /** Rows that hold an entity, or did earlier in this tick. */
  taken = 0;
  /** Has an owner; owns or carries other entities; is part of the level; is some peer's view target. */
  owned = 0;
  leading = 0;
  placed = 0;
  viewed = 0;
  /** Has been left out of saves, although its type is persistent. */
  unsaved = 0;
  /** Has overrides; has ones that can hold its changes back. */
  overridden = 0;
  restrained = 0;
  overrides: (Overrides | undefined)[] | undefined = undefined;

  // Where the place is, which can be in another part. A 2D one lies on the ground plane, and has no height.
  private placeExact: Float64Array = NO_NUMBERS;
  private readonly placeStride: number;
  private readonly xAt: number;
  private readonly zAt: number;
  private readonly isTypeMetered: boolean;

  private constructor(store: Store, part: Part, parts: Page[], index: number, rows: number) {
    const { type, axes, discrete } = part;
    this.store = store;
    this.type = type;
    this.part = part;
    this.history = store.histories[part.index];
    this.layer = index < 0 ? undefined : store.space.layerOf(part);
    this.index = index;
    this.parts = parts;
    this.main = parts[0] ?? this;
    this.exact = axes.length === 0 ? NO_NUMBERS : new Float64Array(rows * axes.length);
    this.codes = index < 0 ? NO_CODES : new Int32Array(rows * axes.length);
    this.values = new Array(rows * discrete.length).fill(undefined);
    this.changedAt = index < 0 ? NO_NUMBERS : new Float64Array(rows);
    this.tracks = index < 0 ? NO_CODES : new Int32Array(rows).fill(-1);
    this.anchors = this.layer === undefined ? NO_ANCHORS : new Float32Array(3 * rows);
    this.handles = parts[0]?.handles ?? new Array(rows).fill(undefined);
    this.placeStride = type.place?.part.axes.length ?? 0;
    this.xAt = type.place?.at ?? 0;
    this.zAt = this.xAt + (type.place?.field.axes.length ?? 1) - 1;
    this.isTypeMetered =
      type.updatesPerSecond !== Infinity || type.slowerWithDistance.length > 0 || isInitial(part.condition);
  }

  /** A page for each part of `type`. With no `firstIndex`, they have one row, belong to no slot and refuse writes. */
  static create(store: Store, type: EntityType, firstIndex?: number): Page[] {
    const pages: Page[] = [];
    const isRemains = firstIndex === undefined;
    for (const part of type.parts) {
      pages.push(new Page(store, part, pages, isRemains ? -1 : firstIndex + part.position, isRemains ? 1 : PAGE_ROWS));
    }
    for (const page of pages) page.placeExact = pages[type.place?.part.position ?? 0].exact;
    return pages;
  }

  /** The rows whose changes may not go to every client in every tick. */
  get metered(): number {
    return this.isTypeMetered ? -1 : this.main.restrained | this.main.placed;
  }

  x(row: number): number {
    return this.placeExact[row * this.placeStride + this.xAt];
  }

  y(row: number): number {
    return this.zAt - this.xAt === 2 ? this.placeExact[row * this.placeStride + this.xAt + 1] : 0;
  }

  z(row: number): number {
    return this.placeExact[row * this.placeStride + this.zAt];
  }

  distanceSquared(row: number, x: number, y: number, z: number): number {
    return (this.x(row) - x) ** 2 + (this.y(row) - y) ** 2 + (this.z(row) - z) ** 2;
  }

  overridesOf(row: number): Overrides | undefined {
    return this.main.overrides?.[row];
  }

  /** How far away a row's part is sent: the entity's cull distance, or its fields' `within`. */
  reachOf(row: number): number {
    return this.main === this
      ? (this.overridesOf(row)?.cullDistance ?? this.type.cullDistance)
      : this.part.condition.withinMetres;
  }

  /** Those of `rows` with a discrete value that changed after tick `since`. */
  revaluedSince(rows: number, since: number): number {
    const { valueChangedAt, values } = this;
    if (valueChangedAt === NO_NUMBERS) return 0;
    if (since === this.lastChangedAt - 1) return rows & this.lastRevalued;
    const horizon = this.store.capturedTick - LATELY_TICKS;
    let revalued = 0;
    for (let rest = since < horizon ? rows : rows & this.revaluedLately; rest !== 0; rest = withoutLowestBit(rest)) {
      const changedAt = valueChangedAt[values.length + lowestBit(rest)];
      revalued |= +(changedAt > since) << lowestBit(rest);
      this.revaluedLately &= ~(+(changedAt <= horizon) << lowestBit(rest));
    }
    return revalued;
  }

  /** The tick of a row's last teleport. It can be that of an earlier entity in the row. */
  teleportedAt(row: number): number {
    const { teleports, discrete } = this.part;
    if (teleports === undefined || this.valueChangedAt === NO_NUMBERS) return -Infinity;
    return this.valueChangedAt[row * discrete.length + teleports.at];
  }

  isCopy(row: number): boolean {
    return (this.copies & (1 << row)) !== 0;
  }

  /** Notes that a row is about to be written. Throws if its entity has despawned, or is a copy. */
  touch(row: number, path: string): void {
    if (this.isCopy(row) && this.index >= 0) this.store.checkCopying(path);
    this.mark(row, path);
  }

  /** As `touch`, for the library's own writes, which copies get too. */
  mark(row: number, path: string): void {
    if (this.written === 0) this.enlist(path);
    this.written |= 1 << row;
  }

  /** Notes that a discrete value is about to change, and returns the tick that will carry it. */
  stamp(row: number, at: number, path: string): number {
    this.touch(row, path);
    return this.markRevalued(row, at, path);
  }

  /** As `stamp`, for the library's own writes. */
  markRevalued(row: number, at: number, path: string): number {
    this.mark(row, path);
    const { length } = this.values;
    const tick = this.store.capturedTick + 1;
    if (this.valueChangedAt === NO_NUMBERS) this.valueChangedAt = new Float64Array(length + PAGE_ROWS).fill(-Infinity);
    this.revalued |= 1 << row;
    this.valueChangedAt[row * this.part.discrete.length + at] = tick;
    this.valueChangedAt[length + row] = tick;
    this.revaluedLately |= 1 << row;
    return tick;
  }

  /** Takes the first codes of new rows. */
  captureFresh(rows: number, tick: number): void {
    const { axes } = this.part;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const first = lowestBit(rest) * axes.length;
      for (let i = 0; i < axes.length; i++) this.codes[first + i] = axes[i].quantise(this.exact[first + i]);
      this.changedAt[lowestBit(rest)] = tick;
    }
    this.fresh &= ~rows;
  }

  /** Gives a row its own track, which starts with the codes that it has had until now. */
  openTrack(row: number): void {
    this.history.open(new RowTrack(this.tracks, row), this.codes, row * this.part.axes.length);
  }

  /** Empties a row, and copies its values to the only row of `remains`. */
  vacate(row: number, remains: Page): void {
    const { axes, discrete } = this.part;
    if (this.tracks[row] >= 0) this.history.close(this.tracks[row]);
    for (let axis = 0; axis < axes.length; axis++) remains.exact[axis] = this.exact[row * axes.length + axis];
    for (let at = 0; at < discrete.length; at++) {
      remains.values[at] = this.values[row * discrete.length + at];
      this.values[row * discrete.length + at] = undefined;
    }
    this.handles[row] = undefined;
    if (this.overrides !== undefined) this.overrides[row] = undefined;
    const others = ~(1 << row);
    this.written &= others;
    this.dirty &= others;
    this.revalued &= others;
    this.fresh &= others;
    this.anchored &= others;
    this.adrift &= others;
    this.leading &= others;
    this.viewed &= others;
    remains.unsaved = (this.unsaved >>> row) & 1;
    this.unsaved &= others;
    remains.copies = (this.copies >>> row) & 1;
    this.copies &= others;
    this.overridden &= others;
    this.restrained &= others;
  }

  private enlist(path: string): void {
    if (this.index < 0) throw new Error(`${path}: this entity has despawned; check .alive before writing to it`);
    this.store.writtenPages.push(this.index);
  }
}

class RowTrack implements Tracked {
  private readonly tracks: Int32Array;
  private readonly row: number;

  constructor(tracks: Int32Array, row: number) {
    this.tracks = tracks;
    this.row = row;
  }

  get _track(): number {
    return this.tracks[this.row];
  }

  set _track(track: number) {
    this.tracks[this.row] = track;
  }

  /** The page keeps the newest codes anyway. */
  _rest(): void {}
}
