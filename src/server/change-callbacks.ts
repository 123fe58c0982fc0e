import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { type ErrorHandler, guarded, type Unsubscribe } from "../core/hooks.ts";
import { type ElementHandlers, ElementReporter } from "../schema/element-changes.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Column } from "../schema/part.ts";
import { Referrers } from "../schema/referrers.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import type { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store, WriteReader } from "../store/store.ts";
import { type CopyOptions, covers } from "./zone/borders.ts";

type Listener = (entity: Handle, value: unknown, previous: unknown) => void;

/** Compares one field of each entity with what it was when it was last looked at. */
class Watch {
  readonly referrers: Referrers<Handle>;
  private readonly known = new Map<Handle, { stored: unknown; readonly value: unknown }>();
  private readonly column: Column;
  /** Whether spawning and despawning count as changes from and to nothing. */
  private readonly hearsLifetime: boolean;
  private readonly listener: Listener;
  private readonly options: CopyOptions;

  constructor(store: Store, column: Column, hearsLifetime: boolean, listener: Listener, options: CopyOptions) {
    this.options = options;
    this.referrers = new Referrers(store);
    this.column = column;
    this.hearsLifetime = hearsLifetime;
    this.listener = listener;
  }

  /** The entity's value may read differently, though nothing was written. */
  doubt(entity: Handle): void {
    const known = this.known.get(entity);
    if (known !== undefined) known.stored = undefined;
  }

  compare(entity: Handle): void {
    const previous = this.known.get(entity);
    if (!entity.alive || !covers(this.options, entity.isCopy)) {
      if (previous === undefined) return;
      this.known.delete(entity);
      this.referrers.forget(entity);
      if (this.hearsLifetime) this.listener(entity, undefined, previous.value);
      return;
    }
    const { field } = this.column;
    const stored = storedCopy(entity, this.column);
    // A collection's copy is the same object until it changes, so a write to another field costs nothing here.
    if (stored !== undefined && stored === previous?.stored) return;
    const value = field.holdsEntities
      ? this.referrers.track(entity, (scope) => field.expose(stored, scope))
      : field.expose(stored, entity._page.store);
    this.known.set(entity, { stored, value });
    if (previous === undefined ? this.hearsLifetime : !field.equals(value, previous.value))
      this.listener(entity, value, previous?.value);
  }
}

/** The server's side of `onChange` and `onElements`: once a tick, it compares the watched fields of what was written. */
export class ChangeCallbacks implements WriteReader {
  private readonly watches = new Map<EntityType, Set<Watch>>();
  private readonly referenceWatches = new Set<Watch>();
  private touched = new Set<Handle>();
  private readonly store: Store;
  private readonly report: ErrorHandler;

  constructor(store: Store, report: ErrorHandler) {
    this.store = store;
    this.report = report;
  }

  onChange(column: Column, handler: Listener, options: CopyOptions): Unsubscribe {
    const source = `onChange(${column.path})`;
    return this.watch(column, false, (...change) => guarded(this.report, source, handler, ...change), options);
  }

  onElements(column: Column, handlers: ElementHandlers<Handle, unknown, unknown>, options: CopyOptions): Unsubscribe {
    const reporter = new ElementReporter(column, handlers, this.report);
    const unwatch = this.watch(column, true, (...change) => reporter.compare(...change), options);
    return () => {
      reporter.stop();
      unwatch();
    };
  }

  written(page: Page, rows: number): void {
    if (!this.watches.has(page.type)) return;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      this.touched.add(page.handles[lowestBit(rest)] as Handle);
  }

  turned(entity: Handle): void {
    if (this.watches.has(entity._type)) this.touched.add(entity);
  }

  despawned(entity: Handle): void {
    if (this.watches.has(entity._type)) this.touched.add(entity);
    for (const watch of this.referenceWatches) {
      for (const referrer of watch.referrers.of(entity.id)) {
        watch.doubt(referrer);
        this.touched.add(referrer);
      }
    }
  }

  /** What the callbacks themselves write is reported in the next tick. */
  fire(): void {
    if (this.watches.size === 0) return;
    this.store.settle();
    const { touched } = this;
    if (touched.size === 0) return;
    this.touched = new Set();
    for (const entity of touched) for (const watch of this.watches.get(entity._type) ?? []) watch.compare(entity);
  }

  private watch(column: Column, hearsLifetime: boolean, listener: Listener, options: CopyOptions): Unsubscribe {
    const { type } = column.part;
    const watch = new Watch(this.store, column, hearsLifetime, listener, options);
    const watches = this.watches.get(type) ?? new Set();
    if (!this.store.readers.includes(this)) this.store.readers.push(this);
    this.watches.set(type, watches.add(watch));
    if (column.field.holdsEntities) this.referenceWatches.add(watch);
    for (const entity of this.store.all(type)) watch.compare(entity);
    return () => {
      this.referenceWatches.delete(watch);
      if (watches.delete(watch) && watches.size === 0) this.watches.delete(type);
    };
  }
}

/** A copy that later writes leave alone. */
function storedCopy(entity: Handle, { name, field, part, at }: Column): unknown {
  if (field instanceof SmoothField)
    return field.axes.length === 1 ? Reflect.get(entity, name) : { ...(Reflect.get(entity, name) as object) };
  return field.snapshot(entity._page.parts[part.position].values[entity._row * part.discrete.length + at]);
}
