// Covers cells with few boxes, by growing each from an exposed cell that no box has yet.

import type { CellGrid } from "./grid.ts";
import { Cell, type CellBits, type CellRange, firstBit, lowBits, rangeOf } from "./rows.ts";
import { blockAt } from "./space.ts";

export const DEFAULT_CHUNK_CELLS = 16;
export const MAX_CHUNK_CELLS = 32;

/** The live cells that no box has yet, one word for each row of the range. */
const free = new Int32Array(MAX_CHUNK_CELLS * MAX_CHUNK_CELLS);
const exposedRows = free.slice();

function allHave(mask: number, start: number, count: number): boolean {
  for (let at = start; at < start + count; at++) if ((free[at] & mask) !== mask) return false;
  return true;
}

/**
 * Boxes that do not overlap, hold only live cells, and hold every exposed one in a range of at most 32 cells a side. Each
 * has an exposed cell, and takes in buried ones where that makes it larger.
 */
export function mergeBoxes(cells: CellBits, range: CellRange): CellRange[] {
  const { min, max } = range;
  const height = max.y - min.y;
  const depth = max.z - min.z;
  cells.readRows(range, free);
  cells.readExposedRows(range, exposedRows);

  const boxes: CellRange[] = [];
  for (let y = 0; y < height; y++) {
    for (let z = 0; z < depth; z++) {
      const at = y * depth + z;
      const exposed = exposedRows[at];
      while ((free[at] & exposed) !== 0) {
        const seed = firstBit(free[at] & exposed);
        const x0 = 32 - Math.clz32(~free[at] & lowBits(seed + 1));
        const beyond = ~free[at] & (-1 << seed);
        const x1 = beyond === 0 ? 32 : firstBit(beyond);
        const run = lowBits(x1 - x0) << x0;
        let z0 = z;
        let z1 = z + 1;
        let y0 = y;
        let y1 = y + 1;
        while (z1 < depth && allHave(run, y * depth + z1, 1)) z1++;
        while (z0 > 0 && allHave(run, y * depth + z0 - 1, 1)) z0--;
        while (y1 < height && allHave(run, y1 * depth + z0, z1 - z0)) y1++;
        while (y0 > 0 && allHave(run, (y0 - 1) * depth + z0, z1 - z0)) y0--;
        for (let layer = y0; layer < y1; layer++) for (let row = z0; row < z1; row++) free[layer * depth + row] &= ~run;
        boxes.push(rangeOf(min.x + x0, min.y + y0, min.z + z0, min.x + x1, min.y + y1, min.z + z1));
      }
    }
  }
  return boxes;
}

export function hasExposedCell(cells: CellBits, { min, max }: CellRange): boolean {
  const { size } = cells;
  // Of a box at the grid's edge, one of these corners is on that edge. That saves searching a large one.
  if (min.x === 0 || min.y === 0 || min.z === 0 || max.x === size.x || max.y === size.y || max.z === size.z)
    if (cells.has(min.x, min.y, min.z) && cells.has(max.x - 1, max.y - 1, max.z - 1)) return true;
  for (let y = min.y; y < max.y; y++)
    for (let z = min.z; z < max.z; z++)
      for (let x = min.x; x < max.x; x += 32)
        if ((cells.exposedRow(x, y, z) & lowBits(Math.min(32, max.x - x))) !== 0) return true;
  return false;
}

/** Whether some boxes within a range of at most 32 cells a side hold all of its exposed cells. */
export function coversExposed(cells: CellBits, boxes: readonly CellRange[], range: CellRange): boolean {
  const { min, max } = range;
  const depth = max.z - min.z;
  cells.readExposedRows(range, exposedRows);
  for (const box of boxes) {
    const run = lowBits(box.max.x - box.min.x) << (box.min.x - min.x);
    for (let y = box.min.y; y < box.max.y; y++)
      for (let z = box.min.z; z < box.max.z; z++) exposedRows[(y - min.y) * depth + z - min.z] &= ~run;
  }
  for (let at = depth * (max.y - min.y) - 1; at >= 0; at--) if (exposedRows[at] !== 0) return false;
  return true;
}

/** Physics refuses a longer box. */
const MAX_BOX_METRES = 250;
const AXES = [
  ["x", "y", "z"],
  ["z", "x", "y"],
  ["y", "x", "z"],
] as const;

/** Joins boxes that meet with the whole of a face. */
function joined(boxes: CellRange[], maxCells: number): CellRange[] {
  return AXES.reduce((apart, [along, u, v]) => {
    const result: CellRange[] = [];
    const lastInLine = new Map<number, number>();
    for (const box of apart.sort((a, b) => a.min[along] - b.min[along])) {
      const line = ((box.min[u] * 4096 + box.max[u]) * 4096 + box.min[v]) * 4096 + box.max[v];
      const index = lastInLine.get(line) ?? result.length;
      const last = result.at(index);
      if (last?.max[along] === box.min[along] && box.max[along] - last.min[along] <= maxCells)
        result[index] = { min: last.min, max: box.max };
      else lastInLine.set(line, result.push(box) - 1);
    }
    return result;
  }, boxes);
}

const intactBoxes = new WeakMap<CellGrid, readonly CellRange[]>();

/** The boxes that an undamaged grid collides as. They are worked out once. */
export function boxesOf(grid: CellGrid): readonly CellRange[] {
  const known = intactBoxes.get(grid);
  if (known) return known;
  const { size } = grid;
  const side = MAX_CHUNK_CELLS;
  const boxes: CellRange[] = [];
  for (let y = 0; y < size.y; y += side) {
    for (let z = 0; z < size.z; z += side) {
      for (let x = 0; x < size.x; x += side) {
        for (const box of mergeBoxes(grid, blockAt(new Cell(x, y, z), side, size))) boxes.push(box);
      }
    }
  }
  const fewer = joined(boxes, MAX_BOX_METRES / grid.cellMetres);
  intactBoxes.set(grid, fewer);
  return fewer;
}
