import type { Tile } from "./grid.ts";

/** One kind of thing that tiles hold, such as colliders, meshes or foliage. */
export interface TileLayer<Data = undefined> {
  /** Names the layer in errors. */
  readonly name?: string;
  /** Makes or fetches a tile's data, and changes nothing else: a cancelled load's result is dropped. */
  load?(tile: Tile, signal: AbortSignal): Data | PromiseLike<Data>;
  /** Puts the data into the world. It runs within the budget, and never between ticks or frames. */
  onLoad?(tile: Tile, data: Data): void;
  /** Runs once for each `onLoad` that returned. The tile has already stopped counting as loaded. */
  onUnload?(tile: Tile, data: Data): void;
}

/** What the loads of one set of tiles share. */
export interface Loading {
  /** Promises that have not settled, cancelled ones included. */
  running: number;
  readonly maxRunning: number;
  readonly retrySeconds: number;
  readonly errors: Error[];
}

const MAX_RETRY_DOUBLINGS = 5;

const isPromise = (value: unknown): value is PromiseLike<unknown> =>
  typeof (value as PromiseLike<unknown> | undefined)?.then === "function";

/** One layer of one tile, from wanted to loaded and back. */
export class LayerLoad {
  private state: "wanted" | "running" | "failed" | "fetched" | "loaded" | "gone" = "wanted";
  private data: unknown;
  private abort: AbortController | undefined;
  private failures = 0;
  private retryAtSeconds = -Infinity;
  private readonly layer: TileLayer<unknown>;
  private readonly tile: Tile;
  private readonly loading: Loading;

  constructor(layer: TileLayer<unknown>, tile: Tile, loading: Loading) {
    this.layer = layer;
    this.tile = tile;
    this.loading = loading;
  }

  get isLoaded(): boolean {
    return this.state === "loaded";
  }

  /** Does the next piece of work, and returns whether there was one. */
  advance(nowSeconds: number): boolean {
    const { loading } = this;
    if (this.state === "failed") {
      this.retryAtSeconds = nowSeconds + loading.retrySeconds * 2 ** Math.min(this.failures++, MAX_RETRY_DOUBLINGS);
      this.state = "wanted";
    }
    const canStart =
      this.state === "wanted" && nowSeconds >= this.retryAtSeconds && loading.running < loading.maxRunning;
    if (!canStart && this.state !== "fetched") return false;
    try {
      if (canStart) this.start();
      if (this.state === "fetched") {
        this.state = "loaded";
        this.layer.onLoad?.(this.tile, this.data);
      }
    } catch (error) {
      this.fail(error);
    }
    return true;
  }

  /** Unloads, or cancels. */
  end(): void {
    const { state } = this;
    this.state = "gone";
    if (state === "running") this.abort?.abort();
    try {
      if (state === "loaded") this.layer.onUnload?.(this.tile, this.data);
    } catch (error) {
      this.report("could not be unloaded", error);
    }
  }

  private start(): void {
    const abort = this.layer.load && new AbortController();
    const result = abort && this.layer.load?.(this.tile, abort.signal);
    if (!isPromise(result)) {
      this.receive(result);
      return;
    }
    this.state = "running";
    this.abort = abort;
    this.loading.running++;
    const settle = (outcome: () => void): void => {
      this.loading.running--;
      this.abort = undefined;
      if (this.state === "running") outcome();
    };
    result.then(
      (data) => settle(() => this.receive(data)),
      (error) => settle(() => this.fail(error)),
    );
  }

  private receive(data: unknown): void {
    this.data = data;
    this.state = "fetched";
  }

  private fail(error: unknown): void {
    this.state = "failed";
    this.report("failed to load, and will be tried again", error);
  }

  private report(what: string, cause: unknown): void {
    const { column, row } = this.tile;
    const why = cause instanceof Error ? cause.message : String(cause);
    this.loading.errors.push(
      new Error(`Tile ${column}, ${row}: ${this.layer.name ?? "a layer"} ${what}: ${why}`, { cause }),
    );
  }
}
