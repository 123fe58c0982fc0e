import type { Quat, Vec3 } from "../index.ts";
import { Cut } from "./cut.ts";
import { type Destructible, MAX_CHECK } from "./definitions.ts";
import type { CellGrid } from "./grid.ts";
import { CellBits, mix } from "./rows.ts";
import { centreOf, distanceBetween, ZERO } from "./space.ts";

/** What the kit reads of a destructible's entity, on either side. */
export interface Placed {
  readonly id: number;
  readonly alive: boolean;
  readonly position: Readonly<Vec3>;
  readonly rotation: Readonly<Quat>;
  readonly damageChecksum: number;
}

/** One destructible's cells. Until it is damaged, they are its type's grid. */
export class Structure<E extends Placed = Placed> {
  readonly type: Destructible;
  readonly grid: CellGrid;
  readonly entity: E;
  cells: CellBits;
  removedCount = 0;
  /** Of each word's hash, less that of the grid's word. */
  private sum = 0;

  constructor(type: Destructible, entity: E) {
    this.type = type;
    this.grid = type.grid;
    this.cells = type.grid;
    this.entity = entity;
  }

  /** It is 0 only while there is no damage. */
  get checksum(): number {
    return this.removedCount === 0 ? 0 : this.sum || 1;
  }

  /** The part of the checksum that goes with every change. Mixed, so that a difference which it misses shows in the next. */
  get check(): number {
    return mix(this.sum, 1) & MAX_CHECK;
  }

  /** How far its cells reach from the middle of its grid. */
  get radiusMetres(): number {
    return distanceBetween(centreOf(this.grid.bounds), ZERO) * this.grid.cellMetres;
  }

  /** @internal Removes those of a word's cells that are live, and notes them in `cut`. */
  remove(cut: Cut, at: number, mask: number, x: number, y: number, z: number): void {
    const before = this.cells.words[at];
    if ((before & mask) === 0) return;
    if (this.cells === this.grid) this.cells = new CellBits(this.grid.bounds, this.grid.words.slice());
    const { count } = cut;
    this.cells.words[at] = before & ~mask;
    this.rehash(at, before, before & ~mask);
    cut.add(at, before & mask, x, y, z);
    this.removedCount += cut.count - count;
  }

  /** @internal Takes on a whole state, and returns its damage. */
  replace(cells: CellBits): Cut {
    const damage = Cut.between(this.grid, cells);
    this.cells = damage.count === 0 ? this.grid : cells;
    this.removedCount = damage.count;
    this.sum = 0;
    damage.forEach((at) => {
      this.rehash(at, this.grid.words[at], cells.words[at]);
    });
    return damage;
  }

  private rehash(at: number, before: number, after: number): void {
    const seed = mix(at, 0x9e3779b9);
    this.sum = (this.sum + mix(seed, after) - mix(seed, before)) | 0;
  }
}
