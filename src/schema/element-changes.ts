import { type ErrorHandler, guarded } from "../core/hooks.ts";
import { contentsOf, indexFinder, type Snapshot } from "./collection.ts";
import { CollectionField } from "./collection-field.ts";
import { checkMembers, unwrapped } from "./composite-fields.ts";
import { longestRise } from "./longest-rise.ts";
import type { Column } from "./part.ts";

/**
 * Told of each element of a list, map or set. `at` is a list's index, or else the key. Doing to a copy what they say, in
 * their order, keeps it equal. An element that moves within a list is removed, then added.
 */
export interface ElementHandlers<Entity, Value, At> {
  /** Also for the elements that an entity has when it appears, or when the field becomes visible. */
  readonly add?: (entity: Entity, value: Value, at: At) => unknown;
  readonly change?: (entity: Entity, value: Value, at: At, previous: Value) => unknown;
  /** With the index that it had. Also for what an entity has when it goes, or when the field stops being visible. */
  readonly remove?: (entity: Entity, value: Value, at: At) => unknown;
}

const NO_HANDLERS = { add: undefined, change: undefined, remove: undefined };

/** Compares two values of a collection field, and tells a game's handlers of removals, then the rest. */
export class ElementReporter<Entity> {
  #handlers: ElementHandlers<Entity, unknown, unknown>;
  readonly #field: CollectionField;
  readonly #source: string;
  readonly #report: ErrorHandler;

  constructor({ field, path }: Column, handlers: ElementHandlers<Entity, unknown, unknown>, report: ErrorHandler) {
    const collection = unwrapped(field);
    if (!(collection instanceof CollectionField))
      throw new TypeError(`${path}: only lists, maps and sets have elements; use onChange`);
    this.#source = `onElements(${path})`;
    checkMembers(handlers as unknown, NO_HANDLERS, this.#source);
    this.#handlers = handlers;
    this.#field = collection;
    this.#report = report;
  }

  compare(entity: Entity, value: unknown, previous: unknown): void {
    if (value === previous) return;
    const before = contentsOf(previous);
    const after = contentsOf(value);
    const origins = this.#originsOf(after.identities, before.identities);
    const isKept = new Uint8Array(before.length);
    for (let i = 0; i < origins.length; i++) if (origins[i] >= 0) isKept[origins[i]] = 1;
    // From the end, so that each index is still right after the removals before it.
    for (let i = before.length - 1; i >= 0; i--) if (isKept[i] === 0) this.#tell("remove", entity, before, i);
    for (let i = 0; i < after.length; i++) {
      if (origins[i] < 0) this.#tell("add", entity, after, i);
      else if (!this.#field.sameValue(before.values[origins[i]], after.values[i]))
        this.#tell("change", entity, after, i, before.values[origins[i]]);
    }
  }

  /** Takes effect at once, even between two elements. */
  stop(): void {
    this.#handlers = NO_HANDLERS;
  }

  /** For each element, the index that it had, or -1 if it is new or has moved within a list. */
  #originsOf(after: readonly unknown[], before: readonly unknown[]): Int32Array {
    const origins = new Int32Array(after.length);
    const indexOf = indexFinder(before);
    let hasMoves = false;
    for (let i = 0, next = 0; i < after.length; i++) {
      // Most elements follow the same one as before, and need no looking up.
      origins[i] = next < before.length && before[next] === after[i] ? next : indexOf(after[i]);
      if (origins[i] < 0) continue;
      hasMoves ||= origins[i] < next;
      next = origins[i] + 1;
    }
    if (!hasMoves || !this.#field.isOrdered) return origins;
    const found = [...origins.keys()].filter((i) => origins[i] >= 0);
    const stays = longestRise(found.map((i) => origins[i]));
    for (let i = 0; i < found.length; i++) if (!stays[i]) origins[found[i]] = -1;
    return origins;
  }

  #tell(kind: keyof typeof NO_HANDLERS, entity: Entity, of: Snapshot, index: number, ...rest: unknown[]): void {
    const handler = this.#handlers[kind] as ((entity: Entity, ...rest: unknown[]) => unknown) | undefined;
    if (handler === undefined) return;
    const { valueField, isOrdered } = this.#field;
    const value = valueField === undefined ? of.keys[index] : of.values[index];
    guarded(this.#report, this.#source, handler, entity, value, isOrdered ? index : of.keys[index], ...rest);
  }
}
