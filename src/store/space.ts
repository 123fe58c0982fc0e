import { grown, type IntList } from "../core/arrays.ts";
import { Grid, GridIndex } from "../core/grid.ts";

/** Numbers for each slot in `Space.places`: x, y, z and the cull distance. */
export const PLACE_STRIDE = 4;
const CELLS_PER_REACH = 8;
/** The cell size for entities that everyone sees, whose grid only serves queries. */
const QUERY_CELL_METRES = 32;

/** The entities whose cull distances are within a factor of two, in a grid of a size to suit. */
export class Layer {
  readonly grid: Grid;
  // These only ever widen, which keeps them cheap and on the safe side.
  shortestCull = Infinity;
  longestCull = 0;
  lowestY = Infinity;
  highestY = -Infinity;

  constructor(cellSize: number, index: GridIndex) {
    this.grid = new Grid(cellSize, index);
  }

  coverHeight(y: number): void {
    if (y < this.lowestY) this.lowestY = y;
    if (y > this.highestY) this.highestY = y;
  }
}

/** Where the entities that have a position are. */
export class Space {
  places = new Float64Array(0);
  /** The layers with a finite cull distance. */
  readonly culledLayers: Layer[] = [];
  private readonly layers = new Map<number, Layer>();
  private readonly index = new GridIndex();

  layerFor(cullDistance: number): Layer {
    const reach = 2 ** Math.ceil(Math.log2(cullDistance));
    let layer = this.layers.get(reach);
    if (layer === undefined) {
      layer = new Layer(reach === Infinity ? QUERY_CELL_METRES : reach / CELLS_PER_REACH, this.index);
      this.layers.set(reach, layer);
      if (reach !== Infinity) this.culledLayers.push(layer);
    }
    return layer;
  }

  add(slot: number, cullDistance: number, x: number, y: number, z: number): void {
    this.places = grown(this.places, (slot + 1) * PLACE_STRIDE);
    this.places[slot * PLACE_STRIDE + 3] = cullDistance;
    const layer = this.layerFor(cullDistance);
    layer.shortestCull = Math.min(layer.shortestCull, cullDistance);
    layer.longestCull = Math.max(layer.longestCull, cullDistance);
    layer.grid.add(slot, x, z);
    this.move(slot, layer, x, y, z);
  }

  move(slot: number, layer: Layer, x: number, y: number, z: number): void {
    const { places } = this;
    places[slot * PLACE_STRIDE] = x;
    places[slot * PLACE_STRIDE + 1] = y;
    places[slot * PLACE_STRIDE + 2] = z;
    layer.coverHeight(y);
    layer.grid.move(slot, x, z);
  }

  remove(slot: number): void {
    this.layerFor(this.cullDistanceOf(slot)).grid.remove(slot);
  }

  cullDistanceOf(slot: number): number {
    return this.places[slot * PLACE_STRIDE + 3];
  }

  distanceSquared(slot: number, x: number, y: number, z: number): number {
    const { places } = this;
    const dx = places[slot * PLACE_STRIDE] - x;
    const dy = places[slot * PLACE_STRIDE + 1] - y;
    const dz = places[slot * PLACE_STRIDE + 2] - z;
    return dx * dx + dy * dy + dz * dz;
  }

  /** Appends the slots of a layer that are within `radius` of a point. */
  collectWithin(layer: Layer, x: number, y: number, z: number, radius: number, into: IntList): void {
    let kept = into.length;
    layer.grid.collect(x, z, 0, radius, into);
    for (let i = kept; i < into.length; i++) {
      if (this.distanceSquared(into.items[i], x, y, z) <= radius * radius) into.items[kept++] = into.items[i];
    }
    into.length = kept;
  }
}
