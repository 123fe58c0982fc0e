import { IntList } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { Grid, GridIndex } from "../core/grid.ts";
import type { Part } from "../schema/part.ts";
import { PAGE_ROWS, type Page } from "./page.ts";

/** An entity's anchor, or a viewer's last look around, may be out of date by this share of the cull distance. */
export const SLACK_SHARE = 0.05;
const CELLS_PER_REACH = 8;
/** Entities that everyone sees are in a grid only for queries, laid out as for this cull distance. */
const UNCULLED_REACH = 256;

/** The entities whose cull distances are within a factor of two, in a grid of a size to suit. */
export class Layer {
  readonly grid: Grid;
  /** How far an entity of this layer may be from its anchor. */
  readonly slack: number;
  // These only ever widen, which keeps them cheap and on the safe side.
  shortestCull = Infinity;
  longestCull = 0;
  lowestY = Infinity;
  highestY = -Infinity;

  constructor(reach: number, index: GridIndex) {
    this.grid = new Grid(reach / CELLS_PER_REACH, index);
    this.slack = (SLACK_SHARE * reach) / 2;
  }
}

/**
 * Where entities are, roughly. The grid holds an anchor for each, which is moved to the entity only once that has
 * strayed some way or has had its turn, so that a small step touches nothing but its own page.
 */
export class Space {
  /** The layers with a finite cull distance. */
  readonly culledLayers: Layer[] = [];
  /** Slots whose anchors have moved, so that who sees them must be decided again. */
  readonly reanchored = new IntList();
  private readonly layers = new Map<number, Layer>();
  /** The layers that each part has had entities in. */
  private readonly layersByPart = new Map<Part, Set<Layer>>();
  private readonly index = new GridIndex();

  /** Where a part's rows are indexed by default, if distance matters to it. */
  layerOf(part: Part): Layer | undefined {
    const { type, position, condition } = part;
    if (position > 0) return condition.withinMetres === Infinity ? undefined : this.layerFor(condition.withinMetres);
    return type.place && this.layerFor(type.cullDistance);
  }

  private layerOfRow(page: Page, row: number): Layer {
    const cullDistance = (page.overridden >>> row) & 1 ? page.overridesOf(row)?.cullDistance : undefined;
    return cullDistance === undefined ? (page.layer as Layer) : this.layerFor(cullDistance);
  }

  private layerFor(cullDistance: number): Layer {
    const reach = 2 ** Math.ceil(Math.log2(cullDistance));
    let layer = this.layers.get(reach);
    if (layer === undefined) {
      layer = new Layer(reach === Infinity ? UNCULLED_REACH : reach, this.index);
      this.layers.set(reach, layer);
      if (reach !== Infinity) this.culledLayers.push(layer);
    }
    return layer;
  }

  /** Moves the anchors of those of `rows` that are new or have strayed too far. */
  follow(page: Page, rows: number): void {
    const { anchors } = page;
    let strayed = rows & ~page.anchored;
    for (let rest = rows & page.anchored; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const slackSquared = this.layerOfRow(page, row).slack ** 2;
      if (page.distanceSquared(row, anchors[3 * row], anchors[3 * row + 1], anchors[3 * row + 2]) > slackSquared)
        strayed |= 1 << row;
    }
    if (strayed !== 0) this.anchor(page, strayed);
  }

  anchor(page: Page, rows: number): void {
    const { anchors } = page;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const slot = page.index * PAGE_ROWS + row;
      const layer = this.layerOfRow(page, row);
      const x = Math.fround(page.x(row));
      const y = Math.fround(page.y(row));
      const z = Math.fround(page.z(row));
      anchors[3 * row] = x;
      anchors[3 * row + 1] = y;
      anchors[3 * row + 2] = z;
      layer.lowestY = Math.min(layer.lowestY, y);
      layer.highestY = Math.max(layer.highestY, y);
      if ((page.anchored >>> row) & 1) layer.grid.move(slot, x, y, z);
      else this.add(page.part, layer, slot, x, y, z, page.reachOf(row));
      // An entity that is queried many times in a tick is still listed once.
      if (((page.listed >>> row) & 1) === 0) this.reanchored.push(slot);
    }
    page.anchored |= rows;
    page.listed |= rows;
    page.adrift &= ~rows;
  }

  remove(page: Page, row: number): void {
    if ((page.anchored >>> row) & 1) this.layerOfRow(page, row).grid.remove(page.index * PAGE_ROWS + row);
    page.anchored &= ~(1 << row);
  }

  /** Appends the slots of a part that may be within `radius` of a point, and some of other parts. */
  collectNear(part: Part | readonly Part[], x: number, y: number, z: number, radius: number, into: IntList): void {
    // Anchors are 32-bit floats.
    const rounding = (Math.abs(x) + Math.abs(y) + Math.abs(z) + radius) * 2 ** -22;
    const searched: Layer[] = [];
    for (const each of Array.isArray(part) ? part : [part]) {
      for (const layer of this.layersByPart.get(each) ?? []) {
        if (searched.includes(layer)) continue;
        searched.push(layer);
        layer.grid.collect(x, y, z, radius + layer.slack + rounding, into);
      }
    }
  }

  private add(part: Part, layer: Layer, slot: number, x: number, y: number, z: number, cullDistance: number): void {
    this.layersByPart.set(part, (this.layersByPart.get(part) ?? new Set()).add(layer));
    layer.shortestCull = Math.min(layer.shortestCull, cullDistance);
    layer.longestCull = Math.max(layer.longestCull, cullDistance);
    layer.grid.add(slot, x, y, z, cullDistance);
  }
}
