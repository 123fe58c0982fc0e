import type { Tile, TileGrid } from "../../index.ts";
import type { KindList, Patch } from "./patch.ts";

/** Where a foliage's instances are: from `scatter`, `plantModel` or `plantEach`. `Name` is the kinds that it names. */
export interface FoliagePlacement<Name extends string = string> {
  /** Carries the names' type; never set. */
  readonly names?: Name;
  /** @internal */
  lay(grid: TileGrid, list: KindList): Layout;
}

export interface Layout {
  /** For the handshake: all that can be said of it without making any tile. */
  readonly description: string;
  /** The furthest that a collider reaches from its instance's origin, along the ground. */
  readonly overhangMetres: number;
  patchOf(tile: Tile): Patch;
}
