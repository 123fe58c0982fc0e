import type * as Library from "prom-client";
import type { Unsubscribe } from "../core/hooks.ts";
import { Rooms } from "../runtime/rooms.ts";
import type { Server } from "../server/server.ts";

export type PromClient = typeof Library;

export interface Series {
  readonly name: string;
  readonly help: string;
  readonly label?: string;
}

/** One server's number, or its number for each value of the label. */
export type Reading = (server: Server) => number | Iterable<readonly [string, number]>;

type Sums = Map<string, number>;

function addTo(sums: Sums, reading: ReturnType<Reading>): void {
  for (const [value, amount] of typeof reading === "number" ? [["", reading] as const] : reading)
    sums.set(value, (sums.get(value) ?? 0) + amount);
}

/**
 * The metrics of a server, or of rooms, in one registry. Rooms are added together, since players name them and a label
 * could then have any number of values. Most numbers are only read when they are scraped.
 */
export class Catalogue {
  readonly target: Server | Rooms;
  /** Those that have not finished, each with what was subscribed to it. */
  private readonly servers = new Map<Server, Unsubscribe[]>();
  private readonly watchers: ((server: Server) => Unsubscribe[])[] = [];
  /** Each counter, with what the servers that have finished left in it. */
  private readonly counters = new Map<Reading, Sums>();
  private readonly names: string[] = [];
  private readonly library: PromClient;
  private readonly registry: Library.Registry;

  constructor(library: PromClient, registry: Library.Registry, target: Server | Rooms) {
    this.library = library;
    this.registry = registry;
    this.target = target;
  }

  /** `read` gives a total since the server started. */
  counter(series: Series, read: Reading): void {
    const finished: Sums = new Map();
    const collect = (): void => this.fill(metric, series, read, finished);
    const metric: Library.Counter = new this.library.Counter({ ...this.describe(series), collect });
    this.counters.set(read, finished);
  }

  gauge(series: Series, read: Reading): void {
    const collect = (): void => this.fill(metric, series, read, new Map());
    const metric: Library.Gauge = new this.library.Gauge({ ...this.describe(series), collect });
  }

  histogram(series: Series, buckets: number[]): Library.Histogram {
    return new this.library.Histogram({ ...this.describe(series), buckets });
  }

  /** Subscribes to each server, present or to come. Call it before `open`. */
  watch(subscribe: (server: Server) => Unsubscribe[]): void {
    this.watchers.push(subscribe);
  }

  /** Returns what takes all the metrics out of the registry again. */
  open(): Unsubscribe {
    const { target } = this;
    const stop = target instanceof Rooms ? target.onCreate(({ server }) => this.add(server)) : this.add(target);
    return () => {
      stop?.();
      for (const server of this.servers.keys()) this.retire(server);
      for (const name of this.names.splice(0)) this.registry.removeSingleMetric(name);
    };
  }

  private describe({ name, help, label }: Series) {
    if (this.registry.getSingleMetric(name) !== undefined) throw new Error(`${name}: the registry already has it`);
    this.names.push(name);
    return { name, help, labelNames: label === undefined ? [] : [label], registers: [this.registry] };
  }

  private fill(metric: Library.Counter | Library.Gauge, { label }: Series, read: Reading, start: Sums): void {
    const sums = new Map(start);
    for (const server of this.servers.keys()) addTo(sums, read(server));
    metric.reset();
    for (const [value, sum] of sums) metric.inc(label === undefined ? {} : { [label]: value }, sum);
  }

  private add(server: Server): undefined {
    this.servers.set(
      server,
      this.watchers.flatMap((subscribe) => subscribe(server)),
    );
    void server.finished.then(() => this.retire(server));
  }

  private retire(server: Server): void {
    for (const unsubscribe of this.servers.get(server) ?? []) unsubscribe();
    if (!this.servers.delete(server)) return;
    for (const [read, finished] of this.counters) addTo(finished, read(server));
  }
}

/** Numbers kept for each server, which start as `initial` gives them. */
export function perServer<Value>(initial: () => Value): (server: Server) => Value {
  const values = new WeakMap<Server, Value>();
  return (server) => values.get(server) ?? (values.set(server, initial()).get(server) as Value);
}
