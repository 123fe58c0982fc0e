import type { Grid } from "../core/grid.ts";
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
  follow(grid: Grid): void {
    const { target, peer } = this.viewer;
    this.previousX = this.x;
    this.previousZ = this.z;
    if (target?._page.layer !== undefined) {
      const { _page: page, _row: row } = target;
      this.moveTo(page.x(row), page.y(row), page.z(row), grid);
    } else if (peer.point !== undefined) {
      this.moveTo(peer.point.x, peer.point.y, peer.point.z, grid);
    }
  }

  /** Infinite until it is placed. */
  distanceSquared(x: number, y: number, z: number): number {
    return this.isPlaced ? (x - this.x) ** 2 + (y - this.y) ** 2 + (z - this.z) ** 2 : Infinity;
  }

  private moveTo(x: number, y: number, z: number, grid: Grid): void {
    const metres = Math.sqrt(this.distanceSquared(x, y, z));
    if (metres === 0) return;
    for (let layer = 0; layer < this.travelled.length; layer++) this.travelled[layer] += metres;
    this.x = x;
    this.y = y;
    this.z = z;
    if (this.isPlaced) grid.move(this.index, x, y, z);
    else grid.add(this.index, x, y, z, 0);
    this.isPlaced = true;
  }
}
