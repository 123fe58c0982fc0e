import type { History } from "../core/history.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Handle } from "./handle.ts";
import type { Layer } from "./space.ts";
import type { Store } from "./store.ts";

/** A page holds as many entities as a mask has bits. A slot is its page's index times this, plus its row. */
export const PAGE_ROWS = 32;

/** The fields of up to 32 entities of one type. Each mask has one bit for each row. */
export class Page {
  readonly store: Store;
  readonly type: EntityType;
  readonly history: History;
  /** Where its entities are indexed, if they have a position. */
  readonly layer: Layer | undefined;
  readonly index: number;
  /** Smooth fields as the game wrote them: `type.axes.length` to a row. */
  readonly exact: Float64Array;
  /** The same, as last captured for clients. */
  readonly codes: Int32Array;
  /** Discrete fields in their stored form: `type.discrete.length` to a row. */
  readonly values: unknown[];
  /** The tick in which each of `values` last changed. */
  readonly valueChangedAt: Float64Array;
  /** The tick in which anything that clients see of a row last changed. */
  readonly changedAt: Float64Array;
  /** Each row's track in `history`, or -1. */
  readonly tracks: Int32Array;
  /** Each row's x, y and z as `layer` has them. */
  readonly anchors: Float32Array;
  readonly handles: (Handle | undefined)[];

  /** Rows that hold an entity, or did earlier in this tick. */
  taken = 0;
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
  /** Has an owner. */
  owned = 0;
  /** Has an anchor, has moved off it, and is listed in `Space.reanchored`. */
  anchored = 0;
  adrift = 0;
  listed = 0;
  // Where the place is in a row of `exact`. A 2D one lies on the ground plane, and has no height.
  private readonly stride: number;
  private readonly xAt: number;
  private readonly zAt: number;

  constructor(
    store: Store,
    type: EntityType,
    history: History,
    layer: Layer | undefined,
    index: number,
    rows = PAGE_ROWS,
  ) {
    this.store = store;
    this.type = type;
    this.history = history;
    this.layer = layer;
    this.index = index;
    this.stride = type.axes.length;
    this.xAt = type.place?.at ?? 0;
    this.zAt = this.xAt + (type.place?.field.axes.length ?? 1) - 1;
    this.exact = new Float64Array(rows * type.axes.length);
    this.codes = new Int32Array(rows * type.axes.length);
    this.values = new Array(rows * type.discrete.length).fill(undefined);
    this.valueChangedAt = new Float64Array(rows * type.discrete.length);
    this.changedAt = new Float64Array(rows);
    this.tracks = new Int32Array(rows).fill(-1);
    this.anchors = new Float32Array(layer === undefined ? 0 : 3 * rows);
    this.handles = new Array(rows).fill(undefined);
  }

  x(row: number): number {
    return this.exact[row * this.stride + this.xAt];
  }

  y(row: number): number {
    return this.zAt - this.xAt === 2 ? this.exact[row * this.stride + this.xAt + 1] : 0;
  }

  z(row: number): number {
    return this.exact[row * this.stride + this.zAt];
  }

  distanceSquared(row: number, x: number, y: number, z: number): number {
    return (this.x(row) - x) ** 2 + (this.y(row) - y) ** 2 + (this.z(row) - z) ** 2;
  }

  /** A mask that includes every row with a discrete value that changed after tick `since`. */
  revaluedSince(since: number): number {
    return since >= this.lastChangedAt - 1 ? this.lastRevalued : -1;
  }

  /** Notes that a row is about to be written. Throws if its entity has despawned. */
  touch(row: number, path: string): void {
    if (this.written === 0) this.enlist(path);
    this.written |= 1 << row;
  }

  /** Stores a discrete value that has been checked. */
  setValue(row: number, at: number, stored: unknown, path: string): void {
    this.touch(row, path);
    const cell = row * this.type.discrete.length + at;
    if (this.type.discrete[at].field.equals(this.values[cell], stored)) return;
    this.values[cell] = stored;
    this.valueChangedAt[cell] = this.store.capturedTick + 1;
    this.revalued |= 1 << row;
  }

  private enlist(path: string): void {
    if (this.taken === 0) throw new Error(`${path}: this entity has despawned; check .alive before writing to it`);
    this.store.writtenPages.push(this.index);
  }

  /** A page that belongs to no slot and refuses writes, with a copy of `row` as its only row. */
  detach(row: number): Page {
    const { axes, discrete } = this.type;
    const remains = new Page(this.store, this.type, this.history, undefined, -1, 1);
    for (let axis = 0; axis < axes.length; axis++) remains.exact[axis] = this.exact[row * axes.length + axis];
    for (let at = 0; at < discrete.length; at++) remains.values[at] = this.values[row * discrete.length + at];
    this.values.fill(undefined, row * discrete.length, (row + 1) * discrete.length);
    this.handles[row] = undefined;
    const others = ~(1 << row);
    this.written &= others;
    this.dirty &= others;
    this.revalued &= others;
    this.fresh &= others;
    this.anchored &= others;
    this.adrift &= others;
    return remains;
  }
}
