// Damage is saved and fetched in bricks of 32 × 16 × 16 cells, so that a hit renews only the few that it touches.

import type { Cut } from "./cut.ts";
import type { CellBits, CellRange } from "./rows.ts";

const BRICK_ROWS = 16;

const bricksDeep = ({ size }: CellBits): number => Math.ceil(size.z / BRICK_ROWS);

export function bricksOf(grid: CellBits, cut: Cut): Set<number> {
  const bricks = new Set<number>();
  const deep = bricksDeep(grid);
  let last = -1;
  cut.forEach((_at, _mask, x, y, z) => {
    const brick = (Math.floor(y / BRICK_ROWS) * deep + Math.floor(z / BRICK_ROWS)) * grid.wordsPerRow + (x >> 5);
    if (brick !== last) bricks.add(brick);
    last = brick;
  });
  return bricks;
}

export function rangeOfBrick(grid: CellBits, brick: number): CellRange {
  const { size, wordsPerRow } = grid;
  const line = Math.floor(brick / wordsPerRow);
  const x = (brick % wordsPerRow) * 32;
  const y = Math.floor(line / bricksDeep(grid)) * BRICK_ROWS;
  const z = (line % bricksDeep(grid)) * BRICK_ROWS;
  return {
    min: { x, y, z },
    max: { x: Math.min(x + 32, size.x), y: Math.min(y + BRICK_ROWS, size.y), z: Math.min(z + BRICK_ROWS, size.z) },
  };
}

/** Visits the words of a brick, with their numbers within it. */
export function forEachWordOfBrick(grid: CellBits, brick: number, visit: (at: number, row: number) => void): void {
  const { min, max } = rangeOfBrick(grid, brick);
  for (let y = min.y, row = 0; y < max.y; y++)
    for (let z = min.z; z < max.z; z++) visit((y * grid.size.z + z) * grid.wordsPerRow + (min.x >> 5), row++);
}
