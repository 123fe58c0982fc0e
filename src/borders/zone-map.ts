import { show } from "../core/errors.ts";
import { groundZ, type Place, type TileGrid } from "../tiles/grid.ts";

/** A tile, or a rectangle of tiles that starts with it. */
export interface TileBlock {
  readonly column: number;
  readonly row: number;
  /** How many tiles it has along x and along z (default 1). */
  readonly columns?: number;
  readonly rows?: number;
}

/** A rectangle of the ground plane, in metres. */
export interface Extent {
  readonly minX: number;
  readonly minZ: number;
  readonly maxX: number;
  readonly maxZ: number;
}

const MAX_ZONES = 4096;
/** Names become parts of subjects and keys. */
const NAME = /^[A-Za-z][\w-]{0,63}$/;

/** The index of the interval between `edges` that holds a value, or of the nearest one. */
function intervalOf(edges: readonly number[], value: number): number {
  let low = 0;
  for (let high = edges.length - 2; low < high; ) {
    const middle = (low + high + 1) >>> 1;
    if (edges[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

function extentOf(zone: string, block: TileBlock, size: number): Extent {
  const { column, row, columns = 1, rows = 1 } = block;
  if (![column, row, columns, rows].every(Number.isSafeInteger) || columns < 1 || rows < 1)
    throw new RangeError(`${zone}: ${JSON.stringify(block)} is not a tile or a block of tiles`);
  return { minX: column * size, minZ: row * size, maxX: (column + columns) * size, maxZ: (row + rows) * size };
}

/** Which zone each tile belongs to. The zones at its edge also have all that lies beyond. */
export class ZoneMap {
  readonly grid: TileGrid;
  /** In the order given. The first has the singletons, and passes on what must reach distant zones. */
  readonly names: readonly string[];
  /** @internal By zone: few rectangles that make it up. Those at the map's edge have no end. */
  readonly extents: readonly Extent[][];
  private readonly indexes: ReadonlyMap<string, number>;
  /** Every block's edges cut the map into cells, which each lie in one zone. */
  private readonly xEdges: readonly number[];
  private readonly zEdges: readonly number[];
  private readonly cells: Int16Array;

  /** @internal */
  constructor(grid: TileGrid, zones: Readonly<Record<string, readonly TileBlock[]>>) {
    this.grid = grid;
    this.names = Object.keys(zones);
    this.indexes = new Map(this.names.map((name, index) => [name, index]));
    if (this.names.length === 0 || this.names.length > MAX_ZONES)
      throw new RangeError(`A zone map has from 1 to ${MAX_ZONES} zones, not ${this.names.length}`);
    const given = this.names.map((name) => {
      if (!NAME.test(name))
        throw new RangeError(`${show(name)}: a zone's name is a letter, then up to 63 letters, digits, - or _`);
      if (zones[name].length === 0) throw new RangeError(`${name}: a zone needs at least one tile`);
      return zones[name].map((block) => extentOf(name, block, grid.sizeMetres));
    });
    const edges = (of: (extent: Extent) => number[]): number[] =>
      [...new Set(given.flat().flatMap(of))].sort((a, b) => a - b);
    this.xEdges = edges(({ minX, maxX }) => [minX, maxX]);
    this.zEdges = edges(({ minZ, maxZ }) => [minZ, maxZ]);
    this.cells = new Int16Array(this.width * (this.zEdges.length - 1)).fill(-1);
    for (const [zone, extents] of given.entries()) for (const extent of extents) this.fill(zone, extent);
    const hole = this.cells.indexOf(-1);
    if (hole >= 0) throw new RangeError(`${this.describe(hole)} lies among the zones, but is in none`);
    this.extents = this.merge();
  }

  zoneAt(place: Place): string {
    return this.names[this.indexAt(place.x, groundZ(place))];
  }

  /** How far a place is from a zone's nearest tile, along the ground. It is 0 inside the zone. */
  metresTo(zone: string, place: Place): number {
    return this.metresFrom(this.indexOf(zone), place.x, groundZ(place));
  }

  /** @internal */
  indexOf(zone: string): number {
    const index = this.indexes.get(zone);
    if (index === undefined) throw new RangeError(`${show(zone)} is not a zone of this map`);
    return index;
  }

  /** @internal */
  indexAt(x: number, z: number): number {
    return this.cells[intervalOf(this.zEdges, z) * this.width + intervalOf(this.xEdges, x)];
  }

  /** @internal From a point, or from the rectangle that reaches from it to a second one. */
  metresFrom(zone: number, x: number, z: number, toX = x, toZ = z): number {
    let nearest = Infinity;
    for (const { minX, minZ, maxX, maxZ } of this.extents[zone])
      nearest = Math.min(nearest, Math.max(0, minX - toX, x - maxX) ** 2 + Math.max(0, minZ - toZ, z - maxZ) ** 2);
    return Math.sqrt(nearest);
  }

  /** @internal */
  metresBetween(a: number, b: number): number {
    return Math.min(...this.extents[a].map(({ minX, minZ, maxX, maxZ }) => this.metresFrom(b, minX, minZ, maxX, maxZ)));
  }

  private get width(): number {
    return this.xEdges.length - 1;
  }

  private fill(zone: number, { minX, minZ, maxX, maxZ }: Extent): void {
    const { xEdges, zEdges, cells } = this;
    for (let j = intervalOf(zEdges, minZ); zEdges[j] < maxZ; j++) {
      for (let i = intervalOf(xEdges, minX); xEdges[i] < maxX; i++) {
        const cell = j * this.width + i;
        if (cells[cell] >= 0 && cells[cell] !== zone)
          throw new RangeError(`${this.describe(cell)} is in both ${this.names[cells[cell]]} and ${this.names[zone]}`);
        cells[cell] = zone;
      }
    }
  }

  private describe(cell: number): string {
    const column = Math.round(this.xEdges[cell % this.width] / this.grid.sizeMetres);
    const row = Math.round(this.zEdges[Math.floor(cell / this.width)] / this.grid.sizeMetres);
    return `The tile in column ${column} and row ${row}`;
  }

  /** Joins cells into runs along x, and equal runs along z. */
  private merge(): Extent[][] {
    const { cells, width } = this;
    const endless = (edges: readonly number[]): number[] => [-Infinity, ...edges.slice(1, -1), Infinity];
    const [xs, zs] = [endless(this.xEdges), endless(this.zEdges)];
    const extents = this.names.map((): Extent[] => []);
    const latest = new Map<string, { -readonly [Side in keyof Extent]: number }>();
    for (let first = 0, end = 1; first < cells.length; first = end++) {
      while (end % width !== 0 && cells[end] === cells[first]) end++;
      const [i, j] = [first % width, Math.floor(first / width)];
      const run = { minX: xs[i], minZ: zs[j], maxX: xs[i + end - first], maxZ: zs[j + 1] };
      const key = `${cells[first]} ${run.minX} ${run.maxX}`;
      const before = latest.get(key);
      if (before?.maxZ === run.minZ) {
        before.maxZ = run.maxZ;
      } else {
        latest.set(key, run);
        extents[cells[first]].push(run);
      }
    }
    return extents;
  }
}

/** Names each zone's tiles. Together they must fill a rectangle, with no tile in two zones. */
export function zoneMap(grid: TileGrid, zones: Readonly<Record<string, readonly TileBlock[]>>): ZoneMap {
  return new ZoneMap(grid, zones);
}

/** Cuts a grid's whole world into zones of nearly equal size, named `zone-0-0`, `zone-1-0` and so on by column and row. */
export function splitWorld(grid: TileGrid, columns: number, rows: number): ZoneMap {
  const half = Math.ceil(grid.reachMetres / grid.sizeMetres);
  if (![columns, rows].every((count) => Number.isInteger(count) && count >= 1 && count <= 2 * half))
    throw new RangeError(`splitWorld: this world has from 1 to ${2 * half} zones a side, not ${columns} by ${rows}`);
  const edge = (index: number, count: number): number => Math.round((2 * half * index) / count) - half;
  const zones: Record<string, TileBlock[]> = {};
  for (let j = 0; j < rows; j++) {
    for (let i = 0; i < columns; i++) {
      const [column, row] = [edge(i, columns), edge(j, rows)];
      zones[`zone-${i}-${j}`] = [
        { column, row, columns: edge(i + 1, columns) - column, rows: edge(j + 1, rows) - row },
      ];
    }
  }
  return new ZoneMap(grid, zones);
}
