import { setting } from "../core/errors.ts";
import type { Vec2, Vec3 } from "../index.ts";

/** Only the place on the ground plane counts. A 2D world's y is a 3D world's z. */
export type Place = Readonly<Vec2 | Vec3>;

/** One square of the ground plane, at any height. It includes its minimum edges and not its maximum ones. */
export interface Tile {
  /** A whole number from 0 that depends only on `column` and `row`, so it can key a save or a mirrored set's section. */
  readonly id: number;
  readonly column: number;
  readonly row: number;
  readonly minX: number;
  readonly minZ: number;
  readonly maxX: number;
  readonly maxZ: number;
}

export interface TileGridOptions {
  /** The length of a tile's side (default 64). */
  readonly sizeMetres?: number;
  /** How far the world reaches from the origin along each axis (default 10,000). There are no tiles beyond. */
  readonly reachMetres?: number;
}

/** Keeps ids below 2³⁰. */
const MAX_TILES_FROM_ORIGIN = 16_384;

export const groundZ = (place: Place): number => ("z" in place ? place.z : place.y);
const unsigned = (index: number): number => (index < 0 ? -2 * index - 1 : 2 * index);
const signed = (code: number): number => (code % 2 === 0 ? code / 2 : -(code + 1) / 2);

/** Numbers tiles in growing squares, so that ids stay the same when a world is enlarged. */
function idOf(column: number, row: number): number {
  const a = unsigned(column);
  const b = unsigned(row);
  return a >= b ? a * a + a + b : b * b + a;
}

/** How a world is cut into tiles. It holds no state, so both sides share one definition. */
export class TileGrid {
  readonly sizeMetres: number;
  readonly reachMetres: number;
  private readonly tilesFromOrigin: number;

  /** @internal */
  constructor({ sizeMetres, reachMetres }: TileGridOptions) {
    this.sizeMetres = setting("sizeMetres", sizeMetres, 64, 1, 100_000);
    this.reachMetres = setting("reachMetres", reachMetres, 10_000, 1, MAX_TILES_FROM_ORIGIN * this.sizeMetres);
    this.tilesFromOrigin = Math.ceil(this.reachMetres / this.sizeMetres);
  }

  /** Whether a place is in the world. */
  contains(place: Place): boolean {
    return Math.max(Math.abs(place.x), Math.abs(groundZ(place))) < this.reachMetres;
  }

  /** The tile in a column and a row, which count from 0 at the origin along x and z. */
  tile(column: number, row: number): Tile {
    const size = this.sizeMetres;
    const [minX, minZ] = [column * size, row * size];
    return { id: idOf(column, row), column, row, minX, minZ, maxX: minX + size, maxZ: minZ + size };
  }

  /** The tile with an id, if the world has one. */
  tileWithId(id: number): Tile | undefined {
    if (!Number.isInteger(id) || id < 0 || id >= (2 * this.tilesFromOrigin) ** 2) return undefined;
    const ring = Math.floor(Math.sqrt(id));
    const rest = id - ring * ring;
    return rest < ring ? this.tile(signed(rest), signed(ring)) : this.tile(signed(ring), signed(rest - ring));
  }

  tileAt(place: Place): Tile {
    return this.tile(Math.floor(place.x / this.sizeMetres), Math.floor(groundZ(place) / this.sizeMetres));
  }

  /** Visits each of the world's tiles that has a point within a radius of a place. */
  forEachNear(
    place: Place,
    radiusMetres: number,
    visit: (id: number, column: number, row: number, metres: number) => void,
  ): void {
    const { sizeMetres: size, tilesFromOrigin: limit } = this;
    const { x } = place;
    const z = groundZ(place);
    const lastColumn = Math.min(limit - 1, Math.floor((x + radiusMetres) / size));
    const lastRow = Math.min(limit - 1, Math.floor((z + radiusMetres) / size));
    for (let column = Math.max(-limit, Math.floor((x - radiusMetres) / size)); column <= lastColumn; column++) {
      const dx = Math.max(0, column * size - x, x - (column + 1) * size);
      for (let row = Math.max(-limit, Math.floor((z - radiusMetres) / size)); row <= lastRow; row++) {
        const dz = Math.max(0, row * size - z, z - (row + 1) * size);
        const metres = Math.sqrt(dx * dx + dz * dz);
        if (metres <= radiusMetres) visit(idOf(column, row), column, row, metres);
      }
    }
  }
}

/** Divides the ground into square tiles. Both sides use the same grid. */
export function tileGrid(options: TileGridOptions = {}): TileGrid {
  return new TileGrid(options);
}
