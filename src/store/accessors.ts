import type { Axis } from "../schema/axis.ts";
import type { ChangeSink } from "../schema/field.ts";
import { enliven, reassign } from "../schema/live-values.ts";
import type { Column } from "../schema/part.ts";
import { AXIS_NAMES, QuaternionField, ScalarField, type SmoothField, VectorField } from "../schema/smooth-fields.ts";
import { type PartAccessor, VectorView } from "../schema/vector-view.ts";
import type { Handle } from "./handle.ts";
import type { Page } from "./page.ts";

/** Finds the page that holds a column of an entity. */
function pageFinder({ part: { position } }: Column): (handle: Handle) => Page {
  return position === 0 ? (handle) => handle._page : (handle) => handle._page.parts[position];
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
    if (typeof value === "number" && value >= min && value <= max && page.written !== 0 && !page.isCopy(row)) {
      page.written |= 1 << row;
      page.exact[row * stride + at] = value;
    } else {
      writeWithCare(page, row, value);
    }
  };
}

// It holds the page and not the handle, whose class differs by type: that keeps its accessors monomorphic.
export class RowVector extends VectorView {
  #page: Page;
  #row: number;

  constructor(parts: readonly PartAccessor[], page: Page, row: number) {
    super(parts);
    this.#page = page;
    this.#row = row;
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
    this.#page = handle._page.parts[this.#page.part.position];
    this.#row = handle._row;
  }
}

/** Copies a smooth value that has been checked into a row. */
export function writeExact(page: Page, row: number, column: Column<SmoothField>, stored: unknown): void {
  const first = row * page.part.axes.length + column.at;
  if (typeof stored === "number") page.exact[first] = stored;
  else
    for (let i = 0; i < column.field.axes.length; i++)
      page.exact[first + i] = Reflect.get(stored as object, AXIS_NAMES[i]);
}

function scalarAccessor(column: Column<ScalarField>): PropertyDescriptor {
  const { field, at, path, part } = column;
  const stride = part.axes.length;
  const pageOf = pageFinder(column);
  const write = axisWriter(field.axes[0], at, stride, path);
  return {
    get(this: Handle): number {
      return pageOf(this).exact[this._row * stride + at];
    },
    set(this: Handle, value: unknown): void {
      write(pageOf(this), this._row, value);
    },
  };
}

function vectorAccessor(column: Column<VectorField>): PropertyDescriptor {
  const { type, axes } = column.part;
  const stride = axes.length;
  const pageOf = pageFinder(column);
  const view = type.parts.flatMap((part) => part.smooth).indexOf(column);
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
    const page = pageOf(this);
    page.touch(this._row, path);
    const { exact } = page;
    const first = this._row * stride + at;
    exact[first] = x;
    exact[first + 1] = y;
    if (zAxis !== undefined) exact[first + 2] = z;
  }

  function setWhole(this: Handle, value: unknown): void {
    const stored = field.accept(value, path);
    pageOf(this).touch(this._row, path);
    writeExact(pageOf(this), this._row, column, stored);
  }

  function getPlace(this: Handle): RowVector {
    this._placeView ??= new View(accessors, pageOf(this), this._row);
    return this._placeView;
  }

  function getOther(this: Handle): RowVector {
    this._views ??= new Array(view + 1);
    this._views[view] ??= new View(accessors, pageOf(this), this._row);
    return this._views[view];
  }

  return { get: column === type.place ? getPlace : getOther, set: isRotation ? setWhole : setParts };
}

function refusePart(path: string): never {
  throw new TypeError(`${path}: assign the whole quaternion, not one part`);
}

/** Ties the collections in a column to their entity. */
function sinkFor(handle: Handle, { part, at, path }: Column): ChangeSink {
  return { scope: handle._page.store, stamp: () => handle._page.parts[part.position].stamp(handle._row, at, path) };
}

/** A stored value as an entity keeps it. */
export function liveValue(handle: Handle, column: Column, stored: unknown, tick: number): unknown {
  const { field, path } = column;
  return field.holdsCollections ? enliven(field, stored, path, sinkFor(handle, column), tick) : stored;
}

/** Assigns a value that has been checked to a discrete field of the entity whose part is in `page`. */
export function assignStored(handle: Handle, page: Page, column: Column, stored: unknown): void {
  const { field, at, path, part } = column;
  const index = handle._row * part.discrete.length + at;
  const present = page.values[index];
  page.touch(handle._row, path);
  if (field.equals(present, stored)) return;
  const tick = page.stamp(handle._row, at, path);
  page.values[index] = field.holdsCollections
    ? reassign(field, present, stored, path, sinkFor(handle, column), tick)
    : stored;
}

function discreteAccessor(column: Column): PropertyDescriptor {
  const { field, at, path, part } = column;
  const stride = part.discrete.length;
  const pageOf = pageFinder(column);

  function getStored(this: Handle): unknown {
    return pageOf(this).values[this._row * stride + at];
  }

  function getExposed(this: Handle): unknown {
    return field.expose(getStored.call(this), this._page.store);
  }

  function set(this: Handle, value: unknown): void {
    const page = pageOf(this);
    assignStored(this, page, column, field.accept(value, path, page.store));
  }

  return { get: field.holdsEntities ? getExposed : getStored, set };
}

export function accessorFor(column: Column): PropertyDescriptor {
  if (column.field instanceof ScalarField) return scalarAccessor(column as Column<ScalarField>);
  return column.field instanceof VectorField ? vectorAccessor(column as Column<VectorField>) : discreteAccessor(column);
}
