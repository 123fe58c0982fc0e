import { type ErrorHandler, guarded, Hooks, type Unsubscribe } from "../core/hooks.ts";
import type { Column, EntityType } from "../schema/entity-type.ts";
import { SmoothField } from "../schema/smooth-fields.ts";
import type { LeaveReason } from "./entity.ts";
import type { Replica } from "./replica.ts";

type ChangeHooks = Hooks<[entity: Replica, value: unknown, previous: unknown]>;

/** A game's callbacks for one entity type. */
export class TypeCallbacks {
  readonly enter: Hooks<[Replica]>;
  readonly leave: Hooks<[Replica, LeaveReason]>;
  readonly change = new Map<Column, ChangeHooks>();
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
  private readonly comings: [entity: Replica, leftBecause: LeaveReason | undefined][] = [];
  private readonly changes: [entity: Replica, column: Column, previous: unknown][] = [];
  private readonly report: ErrorHandler;

  constructor(types: readonly EntityType[], report: ErrorHandler) {
    this.byType = types.map((type) => new TypeCallbacks(type, report));
    this.report = report;
  }

  /** Adds an enter callback, and calls it for those of `present` that earlier callbacks have been told of. */
  onEnter(type: EntityType, present: Iterable<Replica>, handler: (entity: Replica) => unknown): Unsubscribe {
    const known = [...present].filter((entity) => entity._stage === "announced");
    const unsubscribe = this.byType[type.index].enter.add(handler);
    for (const entity of known) guarded(this.report, `onEnter(${type.name})`, handler, entity);
    return unsubscribe;
  }

  onChange(type: EntityType, column: Column, handler: Parameters<ChangeHooks["add"]>[0]): Unsubscribe {
    const callbacks = this.byType[type.index];
    const hooks: ChangeHooks = callbacks.change.get(column) ?? new Hooks(`onChange(${column.path})`, this.report);
    callbacks.change.set(column, hooks);
    callbacks.watchesMotion ||= column.field instanceof SmoothField;
    return hooks.add(handler);
  }

  entered(entity: Replica): void {
    this.comings.push([entity, undefined]);
  }

  left(entity: Replica, reason: LeaveReason): void {
    this.comings.push([entity, reason]);
  }

  /** Called before a discrete field is given a value that may be different. */
  mayChange(entity: Replica, column: Column): void {
    if (entity._stage === "announced" && this.byType[entity._type.index].change.has(column)) {
      this.changes.push([entity, column, entity._values[column.at]]);
    }
  }

  /** Called before an entity of a type that `watchesMotion` is given new codes. */
  mayMove(entity: Replica): void {
    if (entity._stage !== "announced") return;
    for (const column of this.byType[entity._type.index].change.keys()) {
      if (column.field instanceof SmoothField) this.changes.push([entity, column, presentValue(entity, column)]);
    }
  }

  fire(): void {
    if (this.comings.length > 0) {
      for (const [entity, reason] of this.comings.splice(0)) {
        const { enter, leave } = this.byType[entity._type.index];
        if (entity._stage === "arrived") entity._stage = "announced";
        if (reason === undefined) enter.call(entity);
        else leave.call(entity, reason);
      }
    }
    if (this.changes.length === 0) return;
    for (const [entity, column, previous] of this.changes.splice(0)) {
      const value = presentValue(entity, column);
      if (!column.field.equals(value, previous))
        this.byType[entity._type.index].change.get(column)?.call(entity, value, previous);
    }
  }
}

/** A field's value as a copy that later packets leave alone. */
function presentValue(entity: Replica, { field, at }: Column): unknown {
  if (!(field instanceof SmoothField)) return entity._values[at];
  return field.blend(entity._codes, entity._codesAt + at, entity._codesAt + at, 0, undefined);
}
