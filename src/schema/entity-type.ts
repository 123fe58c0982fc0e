import { checkMembers, sortedFields } from "./composite-fields.ts";
import { describeCondition, UNCONDITIONAL } from "./conditions.ts";
import type { EntityOptions, StateDefinition } from "./definitions.ts";
import type { DefinitionContext, EntityScope, Field } from "./field.ts";
import { type Column, Part } from "./part.ts";
import {
  checkedDistance,
  checkedPriority,
  checkedRate,
  checkedRelevancy,
  checkedSlowerRates,
  type Relevancy,
  type SlowerRate,
} from "./replication-options.ts";
import { QuaternionField, ScalarField, type SmoothField, VectorField } from "./smooth-fields.ts";

/** What every handle already has. */
const RESERVED_NAMES = [
  "id",
  "alive",
  "owner",
  "owned",
  "net",
  "persistent",
  "is",
  "isCopy",
  "toJSON",
  "constructor",
  "then",
];
const FACING_NAMES = ["rotation", "yaw"];

/** An entity or singleton definition, checked and laid out. */
export class EntityType {
  readonly name: string;
  readonly index: number;
  readonly definition: StateDefinition;
  readonly columns = new Map<string, Column>();
  readonly parts: Part[] = [new Part(this, 0, UNCONDITIONAL)];
  /** The position that decides who sees the entity. */
  readonly place: Column<VectorField> | undefined;
  /** The quaternion, or angle about the Y axis, that says which way it faces. */
  readonly facing: Column<SmoothField> | undefined;
  readonly cullDistance: number;
  readonly teleportDistance: number;
  /** Only the server checks and uses these. */
  readonly hitShapes: EntityOptions["hitShapes"];
  readonly relevancy: Relevancy;
  readonly priority: number | undefined;
  readonly updatesPerSecond: number;
  readonly slowerWithDistance: readonly SlowerRate[];
  readonly maxBits: number = 0;
  /** The columns that are saved; `undefined` if its entities are not. */
  readonly saved: readonly Column[] | undefined;

  constructor(name: string, index: number, definition: StateDefinition, context: DefinitionContext) {
    this.name = name;
    this.index = index;
    this.definition = definition;
    context.describe(name, definition.kind);
    for (const [fieldName, field] of sortedFields(definition.fields as object, name)) {
      const path = `${name}.${fieldName}`;
      if (RESERVED_NAMES.includes(fieldName) || fieldName.startsWith("_")) {
        throw new RangeError(`${path}: ${RESERVED_NAMES.join(", ")} and names that start with _ are reserved`);
      }
      const condition = describeCondition(field.condition);
      const describe: DefinitionContext["describe"] = (at, text) =>
        context.describe(at, at === path && condition !== "" ? `${text}, ${condition}` : text);
      this.maxBits += field.define(path, { ...context, describe });
      this.columns.set(fieldName, this.partFor(field).add(fieldName, path, field, field.initial(path, context)));
    }
    const options: EntityOptions = definition.options;
    this.place = definition.kind === "entity" ? this.choosePlace() : undefined;
    this.facing = this.chooseFacing();
    for (const part of this.parts) part.finish(this.place);
    this.checkNeeds(options);
    this.cullDistance = this.place ? checkedDistance(`${name}: cullDistance`, options.cullDistance ?? 150) : Infinity;
    this.teleportDistance = checkedDistance(`${name}: teleportDistance`, options.teleportDistance ?? 25);
    this.hitShapes = options.hitShapes;
    this.relevancy = checkedRelevancy(name, options.relevancy ?? "distance");
    this.priority = checkedPriority(name, options.priority);
    this.updatesPerSecond = checkedRate(name, options.updatesPerSecond);
    this.slowerWithDistance = checkedSlowerRates(name, options.slowerWithDistance ?? []);
    const { persistent } = options;
    const saved = [...this.columns.values()].filter(({ field }) => field.isPersistent ?? persistent);
    this.saved = (persistent ?? saved.length > 0) ? saved : undefined;
  }

  /** The column called `name`; throws if there is none. */
  column(name: string): Column {
    const column = this.columns.get(name);
    if (column === undefined) throw new TypeError(`${this.name}.${name}: there is no such field`);
    return column;
  }

  /** The stored value of each column, in order, for a new entity. Throws if any does not fit. */
  accept(given: unknown, scope: EntityScope): unknown[] {
    checkMembers(given, this.definition.fields as object, this.name);
    const values: unknown[] = [];
    for (const { name, field, path, initial } of this.columns.values()) {
      values.push(field.isGivenIn(given, name) ? field.accept(given[name], path, scope) : initial);
    }
    return values;
  }

  /** Fields with the same condition share a part, except that each rule is about one field. */
  private partFor({ condition }: Field): Part {
    const described = describeCondition(condition);
    const shared = this.parts.find((part) => !condition.byRule && describeCondition(part.condition) === described);
    return shared ?? this.parts[this.parts.push(new Part(this, this.parts.length, condition)) - 1];
  }

  private choosePlace(): Column<VectorField> | undefined {
    const positions = [...this.columns.values()].filter(
      (column): column is Column<VectorField> => column.field instanceof VectorField && column.field.isPosition,
    );
    if (positions.length <= 1) return positions[0];
    const place = positions.find((column) => column.name === "position");
    if (place !== undefined) return place;
    const names = positions.map((column) => column.name).join(" and ");
    throw new RangeError(`${this.name}: ${names} are positions; call the one where the entity is "position"`);
  }

  private chooseFacing(): Column<SmoothField> | undefined {
    return FACING_NAMES.map((name) => this.columns.get(name)).find(
      (column): column is Column<SmoothField> =>
        column?.field instanceof QuaternionField || column?.field instanceof ScalarField,
    );
  }

  private checkNeeds(options: EntityOptions): void {
    const needsPlace = (["cullDistance", "slowerWithDistance"] as const).find(
      (option) => options[option] !== undefined,
    );
    if (this.place === undefined && needsPlace !== undefined) {
      throw new RangeError(`${this.name}: ${needsPlace} needs a t.position() or t.position2d() field`);
    }
    for (const { path, field } of this.columns.values()) {
      const { audience, withinMetres } = field.condition;
      checkedDistance(`${path}: within()`, withinMetres);
      if (this.place === undefined && withinMetres !== Infinity) {
        throw new RangeError(`${path}: within() needs its entity to have a t.position() or t.position2d() field`);
      }
      if (this.definition.kind === "singleton" && !["all", "initial only", "server only"].includes(audience)) {
        throw new RangeError(`${path}: a singleton has no owner or group, so it cannot be ${audience}`);
      }
    }
  }
}
