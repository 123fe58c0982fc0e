import type { Tracked } from "../core/history.ts";
import type { Axis } from "../schema/axis.ts";
import { classPerType, EntityObject } from "../schema/entity-object.ts";
import type { Column, EntityType } from "../schema/entity-type.ts";
import { AXIS_NAMES, QuaternionField, ScalarField, VectorField } from "../schema/smooth-fields.ts";
import { type PartAccessor, VectorView } from "../schema/vector-view.ts";
import { PAGE_ROWS, type Page } from "./page.ts";

/** The server's object for one entity. Its fields are accessors over a row of a page. */
export class Handle extends EntityObject implements Tracked {
  _page: Page;
  _row: number;
  /** The views of its vector fields, made when first read: that of its place, and the others by first axis. */
  _placeView: RowVector | undefined = undefined;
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
    for (const view of [this._placeView, ...(this._views ?? [])]) view?.follow(this);
  }
}

/** Writes one axis of a row. The usual case is kept so short that the engine inlines it and boxes no number. */
function axisWriter(
  axis: Axis,
  at: number,
  stride: number,
  path: string,
): (page: Page, row: number, value: unknown) => void {
  const { min, max } = axis;
  const writeWithCare = (page: Page, row: number, value: unknown): void => {
    const accepted = axis.accept(value, path);
    page.touch(row, path);
    page.exact[row * stride + at] = accepted;
  };
  return (page, row, value) => {
    if (typeof value === "number" && value >= min && value <= max && page.written !== 0) {
      page.written |= 1 << row;
      page.exact[row * stride + at] = value;
    } else {
      writeWithCare(page, row, value);
    }
  };
}

// It holds the page and not the handle, whose class differs by type: that keeps its accessors monomorphic.
class RowVector extends VectorView {
  #page: Page;
  #row: number;

  constructor(parts: readonly PartAccessor[], handle: Handle) {
    super(parts);
    this.#page = handle._page;
    this.#row = handle._row;
  }

  /** The accessor of the part at `at` in each row. */
  static part(axis: Axis, at: number, stride: number, path: string): PartAccessor {
    const write = axisWriter(axis, at, stride, path);
    return {
      get(this: RowVector): number {
        return this.#page.exact[this.#row * stride + at];
      },
      set(this: RowVector, value: unknown): void {
        write(this.#page, this.#row, value);
      },
    };
  }

  follow(handle: Handle): void {
    this.#page = handle._page;
    this.#row = handle._row;
  }
}

/** Copies a smooth value that has been checked into a row. */
export function writeExact(page: Page, row: number, column: Column, size: number, stored: unknown): void {
  const first = row * page.type.axes.length + column.at;
  if (typeof stored === "number") page.exact[first] = stored;
  else for (let i = 0; i < size; i++) page.exact[first + i] = Reflect.get(stored as object, AXIS_NAMES[i]);
}

function scalarAccessor({ field, at, path }: Column<ScalarField>, stride: number): PropertyDescriptor {
  const write = axisWriter(field.axes[0], at, stride, path);
  return {
    get(this: Handle): number {
      return this._page.exact[this._row * stride + at];
    },
    set(this: Handle, value: unknown): void {
      write(this._page, this._row, value);
    },
  };
}

function vectorAccessor(column: Column<VectorField>, type: EntityType): PropertyDescriptor {
  const stride = type.axes.length;
  const { field, at, path } = column;
  const paths = field.axes.map((_, i) => `${path}.${AXIS_NAMES[i]}`);
  const isRotation = field instanceof QuaternionField;
  const accessors = field.axes.map((axis, i): PartAccessor => {
    const part = RowVector.part(axis, at + i, stride, paths[i]);
    return isRotation ? { get: part.get, set: () => refusePart(paths[i]) } : part;
  });
  const View = class extends RowVector {};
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

  function getPlace(this: Handle): RowVector {
    this._placeView ??= new View(accessors, this);
    return this._placeView;
  }

  function getOther(this: Handle): RowVector {
    this._views ??= new Array(at + 1);
    this._views[at] ??= new View(accessors, this);
    return this._views[at];
  }

  return { get: column === type.place ? getPlace : getOther, set: isRotation ? setWhole : setParts };
}

function refusePart(path: string): never {
  throw new TypeError(`${path}: assign the whole quaternion, not one part`);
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
  if (column.field instanceof VectorField) return vectorAccessor(column as Column<VectorField>, type);
  return discreteAccessor(column, type.discrete.length);
});
