export type { BakeOptions } from "./bake/bake.ts";
export { bake } from "./bake/bake.ts";
export { readGrid, writeGrid } from "./bake/grid-file.ts";
export { boxesOf } from "./boxes.ts";
export type { ClientDestructibleEntity, ClientDestruction, ClientDestructionOptions } from "./client-destruction.ts";
export type { Break } from "./collapse.ts";
export { createDestruction } from "./create.ts";
export type { Destructible, DestructibleOptions, DestructibleTypes } from "./definitions.ts";
export { Debris, destructible, destructibles } from "./definitions.ts";
export type { CellHit } from "./destruction.ts";
export type { GridContents, GridLayout } from "./grid.ts";
export { CellGrid, cellGrid, checkGridSize } from "./grid.ts";
export type { CellRange } from "./rows.ts";
export { CellBits } from "./rows.ts";
export type {
  Damage,
  DamageOptions,
  ServerDestruction,
  ServerDestructionOptions,
} from "./server-destruction.ts";
export type { DestructibleEntity } from "./server-structure.ts";
export type { ChunkState, Sight, SightHandlers, Sights } from "./sights.ts";
export type { GridSolid } from "./solids.ts";
export { solidGrid } from "./solids.ts";
export { cellTargets } from "./targets.ts";
export type { PlacedSolid } from "./volumes.ts";
