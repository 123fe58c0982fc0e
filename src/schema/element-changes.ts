import { type ErrorHandler, guarded } from "../core/hooks.ts";
import { type Entry, entriesOf } from "./collection.ts";
import { CollectionField } from "./collection-field.ts";
import { OptionalField } from "./composite-fields.ts";
import type { Column } from "./part.ts";

/** Told of each element of a list, map or set. `at` is a list's index, or else the key. */
export interface ElementHandlers<Entity, Value, At> {
  /** Also for the elements that an entity has when it appears, or when the field becomes visible. */
  readonly add?: (entity: Entity, value: Value, at: At) => unknown;
  readonly change?: (entity: Entity, value: Value, at: At, previous: Value) => unknown;
  /** With the index that it had. Also for what an entity has when it goes, or when the field stops being visible. */
  readonly remove?: (entity: Entity, value: Value, at: At) => unknown;
}

/** Returns a function that compares two values of a collection field, and tells `handlers` of removals, then the rest. */
export function elementReporter<Entity>(
  { field, path }: Column,
  handlers: ElementHandlers<Entity, unknown, unknown>,
  report: ErrorHandler,
): (entity: Entity, value: unknown, previous: unknown) => void {
  const collection = field instanceof OptionalField ? field.inner : field;
  if (!(collection instanceof CollectionField)) throw new TypeError(`${path}: only lists, maps and sets have elements`);
  const { add = () => {}, change = () => {}, remove = () => {} } = handlers;
  const source = `onElements(${path})`;
  const contentOf = (entry: Entry): unknown => (collection.valueField === undefined ? entry.key : entry.value);
  const placeOf = (entry: Entry, index: number): unknown => (collection.isOrdered ? index : entry.key);

  return (entity, value, previous) => {
    const before = new Map(entriesOf(previous).map((entry) => [entry.identity, entry]));
    const remaining = new Set(entriesOf(value).map(({ identity }) => identity));
    // From the end, so that each index is still right after the removals before it.
    for (const [index, entry] of [...entriesOf(previous).entries()].reverse()) {
      if (!remaining.has(entry.identity))
        guarded(report, source, remove, entity, contentOf(entry), placeOf(entry, index));
    }
    for (const [index, entry] of entriesOf(value).entries()) {
      const old = before.get(entry.identity);
      if (old === undefined) guarded(report, source, add, entity, contentOf(entry), placeOf(entry, index));
      else if (!collection.sameValue(old, entry))
        guarded(report, source, change, entity, entry.value, placeOf(entry, index), old.value);
    }
  };
}
