import type { Grid } from "../core/grid.ts";
import { PLACE_STRIDE, type Space } from "../store/space.ts";
import type { Viewer } from "./viewer.ts";

/** Where one viewer looks from, and how far that has moved since it last looked at each layer. */
export class Viewpoint {
  readonly viewer: Viewer;
  readonly index: number;
  /** False until it has had a place to look from. Once it has, it stays where it last was. */
  isPlaced = false;
  // Fractions, so that the engine stores these as doubles from the start.
  x = 0.5;
  y = 0.5;
  z = 0.5;
  previousX = 0.5;
  previousZ = 0.5;
  /** By layer, in metres. A layer that is not listed has never been looked at. */
  readonly travelled: number[] = [];

  constructor(viewer: Viewer, index: number) {
    this.viewer = viewer;
    this.index = index;
  }

  /** Moves to where the viewer now looks from, also in `grid`. */
  follow({ places }: Space, grid: Grid): void {
    const { target, peer } = this.viewer;
    this.previousX = this.x;
    this.previousZ = this.z;
    if (target?._page.type.place !== undefined) {
      const at = target._slot * PLACE_STRIDE;
      this.moveTo(places[at], places[at + 1], places[at + 2], grid);
    } else if (peer.point !== undefined) {
      this.moveTo(peer.point.x, peer.point.y, peer.point.z, grid);
    }
  }

  private moveTo(x: number, y: number, z: number, grid: Grid): void {
    const metres = Math.sqrt((x - this.x) ** 2 + (y - this.y) ** 2 + (z - this.z) ** 2);
    for (let layer = 0; layer < this.travelled.length; layer++) this.travelled[layer] += metres;
    this.x = x;
    this.y = y;
    this.z = z;
    if (this.isPlaced) grid.move(this.index, x, z);
    else grid.add(this.index, x, z);
    this.isPlaced = true;
  }
}
