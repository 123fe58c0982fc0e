import { crossing, Stab, VOTES_FOR_INSIDE, votesOf } from "../bake/stab.ts";
import { highest, lowest } from "../bake/triangles.ts";
import type { CellBits } from "../rows.ts";

/** Far enough to leave the cells that a thin wall makes solid. */
const PROBE_CELLS = 1.5;

/** The triangles that lines along one axis can cross, sorted into square bins. */
class Bins {
  readonly starts: Int32Array;
  readonly triangles: Int32Array;
  private readonly across: number;
  private readonly along: number;
  private readonly perCell: number;

  constructor(corners: Float32Array, axis: number, size: readonly number[]) {
    const [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
    this.perCell = Math.min(1, Math.max(1 / 8, Math.sqrt(corners.length / 9 / (size[u] * size[v]))));
    this.across = Math.ceil((size[u] + 1) * this.perCell);
    this.along = Math.ceil((size[v] + 1) * this.perCell);
    const eachEntry = (visit: (bin: number, at: number) => void): void => {
      for (let at = 0; at < corners.length; at += 9) {
        const edge = (to: number, along: number): number => corners[at + to + along] - corners[at + along];
        if (edge(3, u) * edge(6, v) === edge(3, v) * edge(6, u)) continue;
        const first = this.binAt(lowest(corners, at + u), lowest(corners, at + v));
        const last = this.binAt(highest(corners, at + u), highest(corners, at + v));
        const width = (last - first) % this.across;
        for (let row = first; row <= last; row += this.across)
          for (let bin = row; bin <= row + width; bin++) visit(bin, at);
      }
    };
    const starts = new Int32Array(this.across * this.along + 1);
    eachEntry((bin) => starts[bin]++);
    for (let bin = 1; bin < starts.length; bin++) starts[bin] += starts[bin - 1];
    const triangles = new Int32Array(starts[starts.length - 1]);
    eachEntry((bin, at) => {
      triangles[--starts[bin]] = at;
    });
    this.starts = starts;
    this.triangles = triangles;
  }

  binAt(u: number, v: number): number {
    const column = Math.max(0, Math.min(this.across - 1, Math.floor((u + 1) * this.perCell)));
    return column + this.across * Math.max(0, Math.min(this.along - 1, Math.floor((v + 1) * this.perCell)));
  }
}

/** Tells which points lie within the undamaged mesh. */
export class Matter {
  private readonly corners: Float32Array;
  private readonly cells: CellBits;
  private readonly size: readonly number[];
  private readonly bins: readonly Bins[];
  private readonly stab = new Stab();
  private readonly point = new Float64Array(3);
  /** A point near the last one asked about, with no triangle between them along any axis. */
  private readonly probe = new Float64Array(3);

  constructor(corners: Float32Array, cells: CellBits) {
    const { x, y, z } = cells.size;
    this.corners = corners;
    this.cells = cells;
    this.size = [x, y, z];
    this.bins = [0, 1, 2].map((axis) => new Bins(corners, axis, this.size));
  }

  holds(x: number, y: number, z: number): boolean {
    const { probe } = this;
    if (!this.isVotedInside(x, y, z)) return false;
    if (this.cells.has(Math.round(probe[0]), Math.round(probe[1]), Math.round(probe[2]))) return true;
    // Inside by the votes and yet without cells is a room that baking left hollow.
    return !this.isVotedInside(probe[0], probe[1], probe[2]);
  }

  private isVotedInside(x: number, y: number, z: number): boolean {
    const { stab, point, corners } = this;
    point[0] = x;
    point[1] = y;
    point[2] = z;
    let against = 0;
    for (let axis = 0; axis < 3; axis++) {
      const [here, u, v] = [point[axis], point[(axis + 1) % 3], point[(axis + 2) % 3]];
      const { starts, triangles } = this.bins[axis];
      const bin = this.bins[axis].binAt(u, v);
      stab.count = 0;
      for (let entry = starts[bin]; entry < starts[bin + 1]; entry++) {
        const found = crossing(corners, triangles[entry], axis, u, v);
        if (!Number.isNaN(found)) stab.add(found);
      }
      stab.judge();
      let gap = 0;
      while (gap < stab.count && stab.placeOf(gap) < here) gap++;
      against += 2 - votesOf(stab.verdicts[gap]);
      if (6 - against < VOTES_FOR_INSIDE) return false;
      const behind = gap > 0 ? here - stab.placeOf(gap - 1) : here + 0.5;
      const ahead = gap < stab.count ? stab.placeOf(gap) - here : this.size[axis] - 0.5 - here;
      this.probe[axis] = here + Math.max(-PROBE_CELLS, Math.min(PROBE_CELLS, (ahead - behind) / 2));
    }
    return true;
  }
}
