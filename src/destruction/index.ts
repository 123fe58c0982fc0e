export type { BakeOptions } from "./bake/bake.ts";
export { bake } from "./bake/bake.ts";
export { readGrid, writeGrid } from "./bake/grid-file.ts";
export { boxesOf } from "./boxes.ts";
export type { GridContents, GridLayout } from "./grid.ts";
export { CellGrid, cellGrid, checkGridSize } from "./grid.ts";
export type { CellRange } from "./rows.ts";
export { CellBits } from "./rows.ts";
export type { ChunkState, Sight, SightHandlers, Sights } from "./sights.ts";
