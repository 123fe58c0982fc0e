import { grown, type IntList } from "./arrays.ts";

/** Cells further out than this share the outermost one, so that a cell's key is always a small integer. */
const OUTERMOST_CELL = 16_383;

interface Cell {
  readonly column: number;
  readonly row: number;
  readonly items: number[];
}

function keyOf(column: number, row: number): number {
  return (column << 15) + row;
}

/** Where each item lies in its grid. Grids whose items never overlap can share one. */
export class GridIndex {
  /** Per item: its cell's key, then its place in that cell's list. */
  entries = new Int32Array(64);
}

/** A sparse grid of small integers over the ground plane. */
export class Grid {
  private readonly cells = new Map<number, Cell>();
  private readonly cellSize: number;
  private readonly index: GridIndex;

  constructor(cellSize: number, index = new GridIndex()) {
    this.cellSize = cellSize;
    this.index = index;
  }

  add(item: number, x: number, z: number): void {
    const column = this.cellOf(x);
    const row = this.cellOf(z);
    const key = keyOf(column, row);
    let cell = this.cells.get(key);
    if (cell === undefined) {
      cell = { column, row, items: [] };
      this.cells.set(key, cell);
    }
    this.index.entries = grown(this.index.entries, 2 * item + 2);
    this.index.entries[2 * item] = key;
    this.index.entries[2 * item + 1] = cell.items.push(item) - 1;
  }

  remove(item: number): void {
    const entries = this.index.entries;
    const { items } = this.cells.get(entries[2 * item]) as Cell;
    const last = items.pop() as number;
    if (last !== item) {
      items[entries[2 * item + 1]] = last;
      entries[2 * last + 1] = entries[2 * item + 1];
    }
    if (items.length === 0) this.cells.delete(entries[2 * item]);
  }

  move(item: number, x: number, z: number): void {
    if (keyOf(this.cellOf(x), this.cellOf(z)) === this.index.entries[2 * item]) return;
    this.remove(item);
    this.add(item, x, z);
  }

  /** Appends the items of every cell that reaches within `outer` of a point, except cells wholly within `inner`. */
  collect(x: number, z: number, inner: number, outer: number, into: IntList): void {
    const firstColumn = this.cellOf(x - outer);
    const lastColumn = this.cellOf(x + outer);
    const firstRow = this.cellOf(z - outer);
    const lastRow = this.cellOf(z + outer);
    if ((lastColumn - firstColumn + 1) * (lastRow - firstRow + 1) > this.cells.size) {
      for (const cell of this.cells.values()) {
        if (this.touchesRing(cell.column, cell.row, x, z, inner, outer)) append(cell.items, into);
      }
      return;
    }
    for (let column = firstColumn; column <= lastColumn; column++) {
      for (let row = firstRow; row <= lastRow; row++) {
        if (!this.touchesRing(column, row, x, z, inner, outer)) continue;
        const cell = this.cells.get(keyOf(column, row));
        if (cell !== undefined) append(cell.items, into);
      }
    }
  }

  private cellOf(coordinate: number): number {
    const cell = Math.floor(coordinate / this.cellSize);
    return (cell > OUTERMOST_CELL ? OUTERMOST_CELL : Math.max(cell, -OUTERMOST_CELL)) | 0;
  }

  private touchesRing(column: number, row: number, x: number, z: number, inner: number, outer: number): boolean {
    if (Math.abs(column) === OUTERMOST_CELL || Math.abs(row) === OUTERMOST_CELL) return true;
    const half = this.cellSize / 2;
    const dx = Math.abs(column * this.cellSize + half - x);
    const dz = Math.abs(row * this.cellSize + half - z);
    const nearX = dx > half ? dx - half : 0;
    const nearZ = dz > half ? dz - half : 0;
    return nearX * nearX + nearZ * nearZ <= outer * outer && (dx + half) ** 2 + (dz + half) ** 2 >= inner * inner;
  }
}

function append(items: readonly number[], into: IntList): void {
  if (into.length + items.length > into.items.length) into.items = grown(into.items, into.length + items.length);
  const target = into.items;
  const start = into.length;
  for (let i = 0; i < items.length; i++) target[start + i] = items[i];
  into.length += items.length;
}
