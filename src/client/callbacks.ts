import { type ErrorHandler, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import { blend } from "../schema/blend.ts";
import type { EntityType } from "../schema/entity-type.ts";
import type { Column } from "../schema/part.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import type { LeaveReason } from "./entity.ts";
import { absentValue, type Replica } from "./replica.ts";

type ChangeHooks = Hooks<[entity: Replica, value: unknown, previous: unknown]>;

/** A field that has callbacks. `at` is its place among those of its type. */
interface Watched {
  readonly column: Column;
  readonly at: number;
  readonly hooks: ChangeHooks;
}

/** Stands in `Replica._known` for `undefined`, which there means that nothing has changed. */
const ABSENT = Symbol();

/** A game's callbacks for one entity type. */
class TypeCallbacks {
  readonly enter: Hooks<[Replica]>;
  readonly leave: Hooks<[Replica, LeaveReason]>;
  readonly change = new Map<Column, Watched>();
  /** Whether any smooth field is watched. Only then are old codes kept while a packet is applied. */
  watchesMotion = false;

  constructor(type: EntityType, report: ErrorHandler) {
    this.enter = new Hooks(`onEnter(${type.name})`, report);
    this.leave = new Hooks(`onLeave(${type.name})`, report);
  }
}

/** Gathers what a packet did to the mirror, and tells the game once the whole packet has been applied. */
export class Callbacks {
  readonly byType: readonly TypeCallbacks[];
  readonly #comings: [entity: Replica, leftBecause: LeaveReason | undefined][] = [];
  /** The fields that may have changed, and whose they are. */
  readonly #changed: Watched[] = [];
  readonly #changers: Replica[] = [];
  readonly #report: ErrorHandler;

  constructor(types: readonly EntityType[], report: ErrorHandler) {
    this.byType = types.map((type) => new TypeCallbacks(type, report));
    this.#report = report;
  }

  /** Adds an enter callback, and calls it for those of `present` that earlier callbacks have been told of. */
  onEnter(type: EntityType, present: Iterable<Replica>, handler: (entity: Replica) => unknown): Unsubscribe {
    const known = [...present].filter((entity) => entity._stage === "announced");
    const unsubscribe = this.byType[type.index].enter.add(handler);
    for (const entity of known) guarded(this.#report, `onEnter(${type.name})`, handler, entity);
    return unsubscribe;
  }

  onChange(column: Column, handler: Parameters<ChangeHooks["add"]>[0]): Unsubscribe {
    const callbacks = this.byType[column.part.type.index];
    const watched: Watched = callbacks.change.get(column) ?? {
      column,
      at: callbacks.change.size,
      hooks: new Hooks(`onChange(${column.path})`, this.#report),
    };
    callbacks.change.set(column, watched);
    callbacks.watchesMotion ||= column.field instanceof SmoothField;
    return watched.hooks.add(handler);
  }

  entered(entity: Replica): void {
    this.#comings.push([entity, undefined]);
  }

  left(entity: Replica, reason: LeaveReason): void {
    this.#comings.push([entity, reason]);
  }

  /** Called before a field of a part is given a value that may be different, or the part comes or goes. */
  mayChange({ _main: entity }: Replica, column: Column): void {
    if (entity?._stage !== "announced") return;
    const { change } = this.byType[entity._type.index];
    const watched = change.get(column);
    if (watched === undefined || watched.hooks.isEmpty || entity._known?.[watched.at] !== undefined) return;
    entity._known ??= new Array(change.size);
    entity._known[watched.at] = presentValue(entity, column) ?? ABSENT;
    this.#changed.push(watched);
    this.#changers.push(entity);
  }

  /** Called before a part of a type that `watchesMotion` is given new codes. */
  mayMove(replica: Replica): void {
    for (const column of replica._part.smooth) this.mayChange(replica, column);
  }

  fire(): void {
    if (this.#comings.length > 0) {
      for (const [entity, reason] of this.#comings.splice(0)) {
        const { enter, leave } = this.byType[entity._type.index];
        if (entity._stage === "arrived") entity._stage = "announced";
        if (reason === undefined) enter.call(entity);
        else leave.call(entity, reason);
      }
    }
    if (this.#changed.length === 0) return;
    const changers = this.#changers.splice(0);
    this.#changed.splice(0).forEach((watched, i) => {
      tellOfChange(changers[i], watched);
    });
  }
}

function tellOfChange(entity: Replica, { column, at, hooks }: Watched): void {
  const known = entity._known as unknown[];
  const previous = known[at] === ABSENT ? undefined : known[at];
  known[at] = undefined;
  if (!entity.alive) return;
  const value = presentValue(entity, column);
  const isSame =
    value === undefined || previous === undefined ? value === previous : column.field.equals(value, previous);
  if (!isSame) hooks.call(entity, value, previous);
}

/** A field's value as a copy that later packets leave alone. */
export function presentValue(entity: Replica, column: Column): unknown {
  const { field, at } = column;
  const holder = entity._holderOf(column);
  if (holder === undefined) return absentValue(column);
  if (!(field instanceof SmoothField)) return holder._values[at];
  return blend(field, holder._codes, holder._codesAt + at, holder._codesAt + at, 0);
}
