import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { type ErrorHandler, guarded, type Unsubscribe } from "../core/hooks.ts";
import { type ElementHandlers, elementReporter } from "../schema/element-changes.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import type { Handle } from "../store/handle.ts";
import type { Page } from "../store/page.ts";
import type { Store, WriteReader } from "../store/store.ts";

type Listener = (entity: Handle, value: unknown, previous: unknown) => void;

interface Watch {
  readonly column: Column;
  readonly listener: Listener;
  /** Whether spawning and despawning count as changes from and to nothing. */
  readonly hearsLifetime: boolean;
  /** Each entity's value when it was last looked at. */
  readonly known: Map<Handle, unknown>;
}

/** The server's side of `onChange` and `onElements`: once a tick, it compares the watched fields of what was written. */
export class ChangeCallbacks implements WriteReader {
  private readonly watches = new Map<EntityType, Set<Watch>>();
  private touched = new Set<Handle>();
  private readonly store: Store;
  private readonly report: ErrorHandler;

  constructor(store: Store, report: ErrorHandler) {
    this.store = store;
    this.report = report;
  }

  onChange(column: Column, handler: Listener): Unsubscribe {
    const source = `onChange(${column.path})`;
    return this.watch(column, false, (...change) => guarded(this.report, source, handler, ...change));
  }

  onElements(column: Column, handlers: ElementHandlers<Handle, unknown, unknown>): Unsubscribe {
    return this.watch(column, true, elementReporter(column, handlers, this.report));
  }

  written(page: Page, rows: number): void {
    if (!this.watches.has(page.type)) return;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest))
      this.touched.add(page.handles[lowestBit(rest)] as Handle);
  }

  despawned(entity: Handle): void {
    if (this.watches.has(entity._type)) this.touched.add(entity);
  }

  /** What the callbacks themselves write is reported in the next tick. */
  fire(): void {
    if (this.watches.size === 0) return;
    this.store.settle();
    const { touched } = this;
    if (touched.size === 0) return;
    this.touched = new Set();
    for (const entity of touched) for (const watch of this.watches.get(entity._type) ?? []) compare(watch, entity);
  }

  private watch(column: Column, hearsLifetime: boolean, listener: Listener): Unsubscribe {
    const { type } = column.part;
    const watch = { column, listener, hearsLifetime, known: new Map() };
    const watches = this.watches.get(type) ?? new Set();
    if (!this.store.readers.includes(this)) this.store.readers.push(this);
    this.watches.set(type, watches.add(watch));
    for (const entity of this.store.all(type)) compare(watch, entity);
    return () => {
      if (watches.delete(watch) && watches.size === 0) this.watches.delete(type);
    };
  }
}

function compare({ column, listener, hearsLifetime, known }: Watch, entity: Handle): void {
  const wasKnown = known.has(entity);
  const previous = known.get(entity);
  const value = entity.alive ? presentValue(entity, column) : undefined;
  if (entity.alive) known.set(entity, value);
  else known.delete(entity);
  if (wasKnown && entity.alive ? !column.field.equals(value, previous) : hearsLifetime)
    listener(entity, value, previous);
}

/** A copy that later writes leave alone. */
function presentValue(entity: Handle, { name, field, part, at }: Column): unknown {
  if (field instanceof SmoothField)
    return field.axes.length === 1 ? Reflect.get(entity, name) : { ...(Reflect.get(entity, name) as object) };
  const { values, store } = entity._page.parts[part.position];
  return field.expose(field.snapshot(values[entity._row * part.discrete.length + at]), store);
}
