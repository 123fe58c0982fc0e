import { checkMembers, sortedFields } from "./composite-fields.ts";
import { describeCondition, UNCONDITIONAL } from "./conditions.ts";
import type { EntityOptions, StateDefinition } from "./definitions.ts";
import { type DefinitionContext, defineAs, type EntityScope, type Field } from "./field.ts";
import { type Column, Part } from "./part.ts";
import type { Relevancy, SlowerRate } from "./replication-options.ts";
import { QuaternionField, ScalarField, type SmoothField, VectorField } from "./smooth-fields.ts";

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
    for (const [fieldName, field] of sortedFields(definition.fields)) {
      const path = `${name}.${fieldName}`;
      const condition = describeCondition(field.condition);
      this.maxBits += defineAs(field, path, context, (text) => (condition ? `${text}, ${condition}` : text));
      this.columns.set(fieldName, this.#partFor(field).add(fieldName, path, field, field.initial(path, context)));
    }
    const options: EntityOptions = definition.options;
    this.place = definition.kind === "entity" ? this.#choosePlace() : undefined;
    this.facing = this.#chooseFacing();
    for (const part of this.parts) part.finish(this.place);
    this.cullDistance = this.place ? (options.cullDistance ?? 150) : Infinity;
    this.teleportDistance = options.teleportDistance ?? 25;
    this.hitShapes = options.hitShapes;
    this.relevancy = options.relevancy ?? "distance";
    this.priority = options.priority;
    this.updatesPerSecond = options.updatesPerSecond ?? Infinity;
    this.slowerWithDistance = options.slowerWithDistance ?? [];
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
  #partFor({ condition }: Field): Part {
    const described = describeCondition(condition);
    const shared = this.parts.find((part) => !condition.byRule && describeCondition(part.condition) === described);
    return shared ?? this.parts[this.parts.push(new Part(this, this.parts.length, condition)) - 1];
  }

  #choosePlace(): Column<VectorField> | undefined {
    const positions = [...this.columns.values()].filter(
      (column): column is Column<VectorField> => column.field instanceof VectorField && column.field.isPosition,
    );
    return positions.find((column) => column.name === "position") ?? positions[0];
  }

  #chooseFacing(): Column<SmoothField> | undefined {
    return FACING_NAMES.map((name) => this.columns.get(name)).find(
      (column): column is Column<SmoothField> =>
        column?.field instanceof QuaternionField || column?.field instanceof ScalarField,
    );
  }
}
