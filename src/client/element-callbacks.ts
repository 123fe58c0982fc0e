import type { ErrorHandler, Unsubscribe } from "../core/hooks.ts";
import { type ElementHandlers, ElementReporter } from "../schema/element-changes.ts";
import type { Column } from "../schema/part.ts";
import { presentValue } from "./callbacks.ts";
import type { Mirror } from "./mirror.ts";
import type { Replica } from "./replica.ts";

/** A client's side of `onElements`: it compares a collection whenever its entity enters, changes or leaves. */
export function followElements(
  { callbacks, entities }: Mirror,
  column: Column,
  handlers: ElementHandlers<Replica, unknown, unknown>,
  report: ErrorHandler,
): Unsubscribe {
  const { type } = column.part;
  const reporter = new ElementReporter(column, handlers, report);
  const told = new Map<Replica, unknown>();
  const update = (entity: Replica): void => {
    const previous = told.get(entity);
    const value = entity.alive ? presentValue(entity, column) : undefined;
    if (entity.alive) told.set(entity, value);
    else told.delete(entity);
    reporter.compare(entity, value, previous);
  };
  const stops = [
    callbacks.onChange(column, update),
    callbacks.byType[type.index].leave.add(update),
    callbacks.onEnter(type, entities[type.index], update),
  ];
  return () => {
    reporter.stop();
    for (const stop of stops) stop();
  };
}
