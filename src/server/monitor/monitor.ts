import { show, within } from "../../core/errors.ts";
import { type ErrorHandler, guarded, Hooks, type Unsubscribe } from "../../core/hooks.ts";
import { Counter, type GaugeMeasure, type Measure, Timing, type TimingMeasure } from "./measures.ts";
import { Stopwatch, type TickTimes } from "./stopwatch.ts";

/** A rectangle of the ground plane, such as a `Tile`. A 2D world's y is its z. */
export interface MapArea {
  readonly minX: number;
  readonly minZ: number;
  readonly maxX: number;
  readonly maxZ: number;
}

/** A rectangle or a circle on the inspector's map. `color` is any CSS colour. */
export type MapShape = (MapArea | { readonly x: number; readonly z: number; readonly radius: number }) & {
  readonly color?: string;
  readonly label?: string;
};

/** Gives the shapes in the area that the map shows. Others may be among them, and are left out. */
export type MapLayer = (shown: MapArea) => Iterable<MapShape>;

const MAX_MEASURES = 256;
const MAX_LABEL_VALUES = 64;

/**
 * What a game and its kits publish for the inspector and for metrics. Nothing is read unless one of those asks. Asking
 * again for a name gives the same measure.
 */
export class Monitor {
  /** @internal */
  readonly measures = new Map<string, Measure>();
  /** @internal */
  readonly layers = new Set<{ readonly name: string; readonly shapes: MapLayer }>();
  /** @internal */
  readonly measureHooks: Hooks<[Measure]>;
  /** @internal */
  readonly timingHooks: Hooks<[TimingMeasure, number]>;
  /** @internal Set only while ticks are being timed. */
  stopwatch: Stopwatch | undefined = undefined;
  /** @internal */
  readonly tickHooks: Hooks<[TickTimes]>;
  /** @internal */
  readonly report: ErrorHandler;

  /** @internal */
  constructor(report: ErrorHandler) {
    this.report = report;
    this.measureHooks = new Hooks("a new measure", report);
    this.timingHooks = new Hooks("a timing", report);
    this.tickHooks = new Hooks("timeTicks", report);
  }

  /** `name` is in snake case, such as `"chests_opened"`. */
  counter(name: string, help: string): Counter {
    return this.counters(name, help, undefined, [""])[""];
  }

  /** A counter for each value of a label. The values are listed here so that no player's text can become one. */
  counterBy<const Value extends string>(
    name: string,
    help: string,
    label: string,
    values: readonly Value[],
  ): Readonly<Record<Value, Counter>> {
    return this.counters(name, help, checkedName(label), values);
  }

  /** A number that goes up and down. `read` is called between ticks. Readers of one name are added up. */
  gauge(name: string, help: string, read: () => number): Unsubscribe {
    const { readers } = this.define<GaugeMeasure>({ kind: "gauge", name, help, readers: new Set() });
    const reader = (): number => read();
    readers.add(reader);
    return () => void readers.delete(reader);
  }

  timing(name: string, help: string): Timing {
    const timing = new Timing((seconds) => this.timingHooks.call(measure, seconds));
    const measure: TimingMeasure = this.define<TimingMeasure>({ kind: "timing", name, help, timing });
    return measure.timing;
  }

  /** Draws on the inspector's map. `shapes` is called between ticks, and only while a page shows the layer. */
  layer(name: string, shapes: MapLayer): Unsubscribe {
    const layer = { name, shapes };
    this.layers.add(layer);
    return () => void this.layers.delete(layer);
  }

  /** Tells `handler` how long each tick's phases took. `now` gives milliseconds; handlers share the first one's. */
  timeTicks(now: () => number, handler: (times: TickTimes) => unknown): Unsubscribe {
    this.stopwatch ??= new Stopwatch(now);
    const remove = this.tickHooks.add(handler);
    return () => {
      remove();
      if (this.tickHooks.isEmpty) this.stopwatch = undefined;
    };
  }

  /** @internal A reader that throws is reported, and counts as 0. */
  valueOfGauge({ name, readers }: GaugeMeasure): number {
    let sum = 0;
    for (const read of readers) guarded(this.report, `the gauge ${name}`, () => (sum += checkedReading(read())));
    return sum;
  }

  private counters<Value extends string>(
    name: string,
    help: string,
    label: string | undefined,
    values: readonly Value[],
  ): Record<Value, Counter> {
    const measure = this.define({ kind: "counter", name, help, label, counters: new Map<string, Counter>() });
    const { counters } = measure;
    if (measure.label !== label) throw new TypeError(`${name}: it was first given another label`);
    if (new Set([...counters.keys(), ...values]).size > MAX_LABEL_VALUES)
      throw new RangeError(`${name}: a label can have at most ${MAX_LABEL_VALUES} values`);
    for (const value of values) if (!counters.has(value)) counters.set(value, new Counter());
    return Object.fromEntries(counters) as Record<Value, Counter>;
  }

  private define<Kind extends Measure>(fresh: Kind): Kind {
    const measure = this.measures.get(checkedName(fresh.name));
    if (measure?.kind === fresh.kind) return measure as Kind;
    if (measure !== undefined) throw new TypeError(`${fresh.name}: it is already a ${measure.kind}`);
    if (!fresh.help) throw new TypeError(`${fresh.name}: give a few words of help that say what it measures`);
    if (this.measures.size >= MAX_MEASURES)
      throw new RangeError(`${fresh.name}: a server can have at most ${MAX_MEASURES} measures`);
    this.measures.set(fresh.name, fresh);
    this.measureHooks.call(fresh);
    return fresh;
  }
}

function checkedReading(value: number): number {
  return within("Its value", value, -Number.MAX_VALUE, Number.MAX_VALUE);
}

function checkedName(name: string): string {
  if (/^[a-z][a-z0-9_]{0,63}$/.test(name)) return name;
  throw new TypeError(`${show(name)} is not a name in snake case of up to 64 characters, such as "chests_opened"`);
}
