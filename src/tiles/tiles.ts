import { setting } from "../core/errors.ts";
import type { Client, Server, Unsubscribe } from "../index.ts";
import type { Place, Tile, TileGrid } from "./grid.ts";
import { LayerLoad, type Loading, type TileLayer } from "./layer.ts";
import { viewersOf } from "./viewers.ts";

export interface TilesOptions {
  /** A tile loads once any of it is this near a viewer (default two tiles' width). */
  readonly radiusMetres?: number;
  /** It unloads once it is this much further away (default half a tile's width). */
  readonly hysteresisMetres?: number;
  /** How many async loads run at once (default 4). */
  readonly maxConcurrentLoads?: number;
  /** The wait after a failed load. It doubles with each failure, up to 32 times as long (default 1). */
  readonly retrySeconds?: number;
  /** The most pieces of work in a tick or frame: a piece loads one layer of a tile, or unloads a tile (default 8). */
  readonly maxWorkPerUpdate?: number;
  /** Also stops a tick's or frame's work once it has taken `ms` by the clock `now`, which gives milliseconds. */
  readonly budget?: { readonly ms: number; readonly now: () => number };
}

/** A tile that is wanted or has not been unloaded yet. */
interface Held {
  readonly tile: Tile;
  readonly loads: Map<TileLayer<unknown>, LayerLoad>;
  /** To the nearest place that keeps it, or `Infinity` if there is none. */
  metres: number;
  isLoaded: boolean;
}

const MAX_RADIUS_TILES = 64;

/** The tiles that one side has loaded. */
export class Tiles<Side extends Server | Client = Server | Client> {
  readonly side: Side;
  readonly grid: TileGrid;
  private readonly held = new Map<number, Held>();
  private readonly layers = new Set<TileLayer<unknown>>();
  private readonly anchors = new Set<{ places: () => Iterable<Place>; radiusMetres: number }>();
  private readonly loading: Loading;
  private readonly radiusMetres: number;
  private readonly hysteresisMetres: number;
  private readonly maxWorkPerUpdate: number;
  private readonly budget: TilesOptions["budget"];
  private readonly subscriptions: Unsubscribe[];

  /** @internal */
  constructor(side: Side, grid: TileGrid, options: TilesOptions) {
    const size = grid.sizeMetres;
    this.side = side;
    this.grid = grid;
    this.radiusMetres = setting("radiusMetres", options.radiusMetres, 2 * size, 0, MAX_RADIUS_TILES * size);
    this.hysteresisMetres = setting("hysteresisMetres", options.hysteresisMetres, size / 2, 0, MAX_RADIUS_TILES * size);
    this.maxWorkPerUpdate = setting("maxWorkPerUpdate", options.maxWorkPerUpdate, 8, 1, Infinity);
    this.budget = options.budget && {
      ...options.budget,
      ms: setting("budget.ms", options.budget.ms, Number.NaN, 0, Infinity),
    };
    this.loading = {
      running: 0,
      maxRunning: setting("maxConcurrentLoads", options.maxConcurrentLoads, 4, 1, 1024),
      retrySeconds: setting("retrySeconds", options.retrySeconds, 1, 0, 3600),
      errors: [],
    };
    this.keepAround(viewersOf(side));
    const update = (): void => this.update();
    const close = (): void => this.close();
    const host: Server | Client = side;
    this.subscriptions =
      "peers" in host ? [host.onTick(update), host.onClose(close), ...this.publish(host)] : [host.onFrame(update)];
  }

  /** The server's time in seconds, as this side knows it. */
  get time(): number {
    const side: Server | Client = this.side;
    return "peers" in side ? side.time : side.serverTime;
  }

  /** The tiles that every layer has loaded. The array is the caller's own. */
  get loaded(): Tile[] {
    return [...this.held.values()].filter(({ isLoaded }) => isLoaded).map(({ tile }) => tile);
  }

  /** How many tiles are wanted and not yet loaded. */
  get pendingCount(): number {
    return [...this.held.values()].filter(({ isLoaded, metres }) => !isLoaded && metres < Infinity).length;
  }

  /** Whether every layer has loaded a tile. */
  has(tile: Tile): boolean {
    return this.held.get(tile.id)?.isLoaded === true;
  }

  /** Whether a place is in the world, and every layer has loaded every tile within a radius of it. */
  isLoaded(place: Place, radiusMetres = 0): boolean {
    let isLoaded = this.grid.contains(place);
    this.grid.forEachNear(place, radiusMetres, (id) => {
      isLoaded &&= this.held.get(id)?.isLoaded === true;
    });
    return isLoaded;
  }

  /** Adds a layer to every tile. Returns a function that unloads it and takes it away again. */
  add<Data = undefined>(layer: TileLayer<Data>): Unsubscribe {
    if (this.layers.has(layer)) throw new Error(`${layer.name ?? "This layer"} has already been added to these tiles`);
    this.layers.add(layer);
    for (const held of this.held.values()) this.want(held, layer);
    return () => {
      this.layers.delete(layer);
      for (const { loads } of this.held.values()) {
        loads.get(layer)?.end();
        loads.delete(layer);
      }
    };
  }

  /** Also loads tiles around these places, which are asked for in each tick or frame. Returns a function that stops. */
  keepAround(places: () => Iterable<Place>, radiusMetres?: number): Unsubscribe {
    const max = MAX_RADIUS_TILES * this.grid.sizeMetres;
    const anchor = { places, radiusMetres: setting("radiusMetres", radiusMetres, this.radiusMetres, 0, max) };
    this.anchors.add(anchor);
    return () => void this.anchors.delete(anchor);
  }

  /** Cancels and unloads everything, and loads no more. A server's tiles close with it. */
  close(): void {
    for (const unsubscribe of this.subscriptions) unsubscribe();
    for (const held of this.held.values()) this.unload(held);
    this.throwErrors();
  }

  private publish({ monitor }: Server): Unsubscribe[] {
    return [
      monitor.gauge("tiles_loaded", "Tiles that every layer has loaded", () => this.loaded.length),
      monitor.gauge("tiles_pending", "Tiles that are wanted and not yet loaded", () => this.pendingCount),
      monitor.layer("Tiles", () =>
        [...this.held.values()].map(({ tile, isLoaded }) => (isLoaded ? tile : { ...tile, color: "orange" })),
      ),
    ];
  }

  private update(): void {
    this.measure();
    const unwanted: Held[] = [];
    const pending: Held[] = [];
    for (const held of this.held.values()) {
      if (held.metres < Infinity) {
        if (!held.isLoaded) pending.push(held);
      } else if (held.isLoaded) unwanted.push(held);
      else this.unload(held);
    }
    pending.sort((a, b) => a.metres - b.metres || a.tile.id - b.tile.id);

    const { budget } = this;
    const endMs = budget ? budget.now() + budget.ms : 0;
    let done = 0;
    for (const _ of this.work(pending, unwanted)) {
      if (++done >= this.maxWorkPerUpdate || (budget && budget.now() >= endMs)) break;
    }
    this.throwErrors();
  }

  /** Finds how far each tile is from what keeps it, and starts holding those that have come within a radius. */
  private measure(): void {
    for (const held of this.held.values()) held.metres = Infinity;
    for (const { places, radiusMetres } of this.anchors) {
      const visit = (id: number, column: number, row: number, metres: number): void => {
        const held = this.held.get(id);
        if (held !== undefined) held.metres = Math.min(held.metres, metres);
        else if (metres <= radiusMetres) this.hold(this.grid.tile(column, row), metres);
      };
      for (const place of places()) this.grid.forEachNear(place, radiusMetres + this.hysteresisMetres, visit);
    }
  }

  /** Pauses after each piece of work. A tile goes for each that comes, so a short budget cannot let them pile up. */
  private *work(pending: Held[], unwanted: Held[]): Generator<void> {
    const nowSeconds = this.time;
    for (const held of pending) {
      const loads = [...held.loads.values()];
      const complete = (): void => {
        held.isLoaded = loads.length === held.loads.size && loads.every(({ isLoaded }) => isLoaded);
      };
      complete();
      for (const load of loads) {
        if (!load.advance(nowSeconds)) continue;
        complete();
        if (held.isLoaded && unwanted.length > 0) this.unload(unwanted.pop() as Held);
        yield;
      }
    }
    for (const held of unwanted) yield this.unload(held);
  }

  private hold(tile: Tile, metres: number): void {
    const held: Held = { tile, loads: new Map(), metres, isLoaded: false };
    this.held.set(tile.id, held);
    for (const layer of this.layers) this.want(held, layer);
  }

  private want(held: Held, layer: TileLayer<unknown>): void {
    held.loads.set(layer, new LayerLoad(layer, held.tile, this.loading));
    held.isLoaded = false;
  }

  private unload({ tile, loads }: Held): void {
    this.held.delete(tile.id);
    for (const load of [...loads.values()].reverse()) load.end();
  }

  /** Thrown once the work is done, from a tick or frame handler, they reach the side's `onError`. */
  private throwErrors(): void {
    const errors = this.loading.errors.splice(0);
    if (errors.length === 1) throw errors[0];
    if (errors.length > 1) throw new AggregateError(errors, `${errors[0].message} (and ${errors.length - 1} more)`);
  }
}

/** Loads tiles around a server's players in each tick, or around a client's view target in each `client.frame()`. */
export function createTiles<Side extends Server | Client>(
  side: Side,
  grid: TileGrid,
  options: TilesOptions = {},
): Tiles<Side> {
  return new Tiles(side, grid, options);
}
