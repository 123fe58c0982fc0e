import { grown, type IntList } from "./arrays.ts";

/** Cells further out than this share the outermost one, so that a cell's key is always a small integer. */
const OUTERMOST_CELL = 16_383;

/**
 * A cell's items, end to end: x, y, z, reach and the item itself for each. Keeping the numbers in the cell lets a search
 * read memory in order, where looking each item up elsewhere would miss the processor's cache every time.
 */
export type Cell = number[];
export const ITEM_SIZE = 5;
export const ITEM_REACH = 3;
export const ITEM_ID = 4;

function keyOf(column: number, row: number): number {
  return (column << 15) + row;
}

export function distanceSquared(cell: Cell, at: number, x: number, y: number, z: number): number {
  return (cell[at] - x) ** 2 + (cell[at + 1] - y) ** 2 + (cell[at + 2] - z) ** 2;
}

/** Where each item lies in its grid. Grids whose items never overlap can share one. */
export class GridIndex {
  /** Per item: its cell's key, then where it starts in that cell. */
  entries = new Int32Array(64);
}

const nearCells: Cell[] = [];

/** A sparse grid over the ground plane, of small integers that each have a place and a reach. */
export class Grid {
  private readonly cells = new Map<number, Cell>();
  private readonly cellSize: number;
  private readonly index: GridIndex;

  constructor(cellSize: number, index = new GridIndex()) {
    this.cellSize = cellSize;
    this.index = index;
  }

  add(item: number, x: number, y: number, z: number, reach: number): void {
    const key = keyOf(this.cellOf(x), this.cellOf(z));
    let cell = this.cells.get(key);
    if (cell === undefined) {
      // Begun with a fraction, so that every cell is an array of doubles.
      cell = [0.5];
      cell.pop();
      this.cells.set(key, cell);
    }
    this.index.entries = grown(this.index.entries, 2 * item + 2);
    this.index.entries[2 * item] = key;
    this.index.entries[2 * item + 1] = cell.length;
    cell.push(x, y, z, reach, item);
  }

  remove(item: number): void {
    const { entries } = this.index;
    const cell = this.cells.get(entries[2 * item]) as Cell;
    const at = entries[2 * item + 1];
    entries[2 * cell[cell.length - ITEM_SIZE + ITEM_ID] + 1] = at;
    for (let i = ITEM_SIZE - 1; i >= 0; i--) {
      cell[at + i] = cell[cell.length - 1];
      cell.pop();
    }
    if (cell.length === 0) this.cells.delete(entries[2 * item]);
  }

  move(item: number, x: number, y: number, z: number): void {
    const key = this.index.entries[2 * item];
    const at = this.index.entries[2 * item + 1];
    const cell = this.cells.get(key) as Cell;
    if (keyOf(this.cellOf(x), this.cellOf(z)) === key) {
      cell[at] = x;
      cell[at + 1] = y;
      cell[at + 2] = z;
      return;
    }
    const reach = cell[at + ITEM_REACH];
    this.remove(item);
    this.add(item, x, y, z, reach);
  }

  /** Appends the items within `radius` of a point. */
  collect(x: number, y: number, z: number, radius: number, into: IntList): void {
    this.cellsAround(x, z, 0, radius, nearCells);
    for (let cell = nearCells.pop(); cell !== undefined; cell = nearCells.pop()) {
      for (let at = 0; at < cell.length; at += ITEM_SIZE) {
        if (distanceSquared(cell, at, x, y, z) <= radius * radius) into.push(cell[at + ITEM_ID]);
      }
    }
  }

  /** Appends every cell that reaches within `outer` of a point, except those wholly within `inner`. */
  cellsAround(x: number, z: number, inner: number, outer: number, into: Cell[]): void {
    const firstColumn = this.cellOf(x - outer);
    const lastColumn = this.cellOf(x + outer);
    const firstRow = this.cellOf(z - outer);
    const lastRow = this.cellOf(z + outer);
    if ((lastColumn - firstColumn + 1) * (lastRow - firstRow + 1) > this.cells.size) {
      for (const cell of this.cells.values()) {
        if (this.touchesRing(this.cellOf(cell[0]), this.cellOf(cell[2]), x, z, inner, outer)) into.push(cell);
      }
      return;
    }
    for (let column = firstColumn; column <= lastColumn; column++) {
      for (let row = firstRow; row <= lastRow; row++) {
        if (!this.touchesRing(column, row, x, z, inner, outer)) continue;
        const cell = this.cells.get(keyOf(column, row));
        if (cell !== undefined) into.push(cell);
      }
    }
  }

  private cellOf(coordinate: number): number {
    return Math.max(-OUTERMOST_CELL, Math.min(OUTERMOST_CELL, Math.floor(coordinate / this.cellSize))) | 0;
  }

  private touchesRing(column: number, row: number, x: number, z: number, inner: number, outer: number): boolean {
    if (Math.abs(column) === OUTERMOST_CELL || Math.abs(row) === OUTERMOST_CELL) return true;
    const half = this.cellSize / 2;
    const dx = Math.abs(column * this.cellSize + half - x);
    const dz = Math.abs(row * this.cellSize + half - z);
    const nearX = Math.max(dx - half, 0);
    const nearZ = Math.max(dz - half, 0);
    return nearX * nearX + nearZ * nearZ <= outer * outer && (dx + half) ** 2 + (dz + half) ** 2 >= inner * inner;
  }
}
