import type { Tracked } from "../core/history.ts";
import { classPerType, EntityObject } from "../schema/entity-object.ts";
import type { Column, EntityType } from "../schema/entity-type.ts";
import { AXIS_NAMES, QuaternionField, ScalarField, VectorField } from "../schema/smooth-fields.ts";
import { VectorView } from "../schema/vector-view.ts";
import { PAGE_ROWS, type Page } from "./page.ts";

/** The server's object for one entity. Its fields are accessors over a row of a page. */
export class Handle extends EntityObject implements Tracked {
  _page: Page;
  _row: number;
  /** The views of its vector fields, by first axis, made when first read. */
  _views: (RowVector | undefined)[] | undefined = undefined;

  constructor(id: number, page: Page, row: number) {
    super(id);
    this._page = page;
    this._row = row;
  }

  get alive(): boolean {
    return this._page.index >= 0;
  }

  get owner(): object | undefined {
    return this._page.store.ownership.ownerOf(this);
  }

  set owner(owner: object | undefined) {
    this._page.touch(this._row, `${this._type.name}.owner`);
    this._page.store.ownership.assign(this, owner);
  }

  get _slot(): number {
    return this._page.index * PAGE_ROWS + this._row;
  }

  get _track(): number {
    return this._page.tracks[this._row];
  }

  set _track(track: number) {
    this._page.tracks[this._row] = track;
  }

  /** The page keeps the newest codes anyway. */
  _rest(): void {}

  /** Moves to a private copy of its values, so that it can never read or write the slot's next entity. */
  _detach(): void {
    if (this._track >= 0) this._page.history.close(this);
    this._page = this._page.detach(this._row);
    this._row = 0;
    for (const view of this._views ?? []) view?.follow(this);
  }
}

/** What the views of one vector field share. */
interface VectorLayout {
  readonly column: Column<VectorField>;
  readonly stride: number;
  readonly paths: readonly string[];
  /** False for a quaternion, whose parts only make sense together. */
  readonly hasFreeParts: boolean;
}

// It holds the page and not the handle, whose class differs by type: that keeps these methods monomorphic.
class RowVector extends VectorView {
  readonly #layout: VectorLayout;
  #page: Page;
  #row: number;

  constructor(layout: VectorLayout, handle: Handle) {
    super(layout.paths.length);
    this.#layout = layout;
    this.#page = handle._page;
    this.#row = handle._row;
  }

  follow(handle: Handle): void {
    this.#page = handle._page;
    this.#row = handle._row;
  }

  readPart(index: number): number {
    return this.#page.exact[this.#row * this.#layout.stride + this.#layout.column.at + index];
  }

  writePart(index: number, value: unknown): void {
    const { column, stride, paths, hasFreeParts } = this.#layout;
    if (!hasFreeParts) throw new TypeError(`${paths[index]}: assign the whole quaternion, not one part`);
    const accepted = column.field.axes[index].accept(value, paths[index]);
    this.#page.touch(this.#row, paths[index]);
    this.#page.exact[this.#row * stride + column.at + index] = accepted;
  }
}

/** Copies a smooth value that has been checked into a row. */
export function writeExact(page: Page, row: number, column: Column, size: number, stored: unknown): void {
  const first = row * page.type.axes.length + column.at;
  if (typeof stored === "number") page.exact[first] = stored;
  else for (let i = 0; i < size; i++) page.exact[first + i] = Reflect.get(stored as object, AXIS_NAMES[i]);
}

function scalarAccessor({ field, at, path }: Column<ScalarField>, stride: number): PropertyDescriptor {
  const [axis] = field.axes;
  return {
    get(this: Handle): number {
      return this._page.exact[this._row * stride + at];
    },
    set(this: Handle, value: unknown): void {
      const accepted = axis.accept(value, path);
      this._page.touch(this._row, path);
      this._page.exact[this._row * stride + at] = accepted;
    },
  };
}

function vectorAccessor(column: Column<VectorField>, stride: number): PropertyDescriptor {
  const { field, at, path } = column;
  const paths = field.axes.map((_, i) => `${path}.${AXIS_NAMES[i]}`);
  const layout = { column, stride, paths, hasFreeParts: !(field instanceof QuaternionField) };
  const [xAxis, yAxis, zAxis] = field.axes;
  const [xPath, yPath, zPath] = paths;

  // Every part is checked before any is stored, and nothing is allocated.
  function setParts(this: Handle, value: unknown): void {
    const parts = field.partsOf(value, path);
    const x = xAxis.accept(parts.x, xPath);
    const y = yAxis.accept(parts.y, yPath);
    const z = zAxis === undefined ? 0 : zAxis.accept(parts.z, zPath);
    this._page.touch(this._row, path);
    const { exact } = this._page;
    const first = this._row * stride + at;
    exact[first] = x;
    exact[first + 1] = y;
    if (zAxis !== undefined) exact[first + 2] = z;
  }

  function setWhole(this: Handle, value: unknown): void {
    const stored = field.accept(value, path);
    this._page.touch(this._row, path);
    writeExact(this._page, this._row, column, paths.length, stored);
  }

  return {
    get(this: Handle): RowVector {
      this._views ??= new Array(at + 1);
      this._views[at] ??= new RowVector(layout, this);
      return this._views[at];
    },
    set: layout.hasFreeParts ? setParts : setWhole,
  };
}

function discreteAccessor({ field, at, path }: Column, stride: number): PropertyDescriptor {
  function getStored(this: Handle): unknown {
    return this._page.values[this._row * stride + at];
  }

  function getExposed(this: Handle): unknown {
    return field.expose(getStored.call(this), this._page.store);
  }

  return {
    get: field.holdsEntities ? getExposed : getStored,
    set(this: Handle, value: unknown): void {
      this._page.setValue(this._row, at, field.accept(value, path, this._page.store), path);
    },
  };
}

export const handleClassOf: (type: EntityType) => typeof Handle = classPerType(Handle, (column, type) => {
  if (column.field instanceof ScalarField) return scalarAccessor(column as Column<ScalarField>, type.axes.length);
  if (column.field instanceof VectorField) return vectorAccessor(column as Column<VectorField>, type.axes.length);
  return discreteAccessor(column, type.discrete.length);
});
