import { show } from "../core/errors.ts";
import type { Axis } from "./axis.ts";
import { sortedFields } from "./composite-fields.ts";
import type { StateDefinition } from "./definitions.ts";
import { TallyField } from "./discrete-fields.ts";
import type { DefinitionContext, Field } from "./field.ts";
import { SmoothField, VectorField } from "./smooth-fields.ts";

/** What every handle already has. */
const RESERVED_NAMES = ["id", "alive", "owner", "owned", "is", "toJSON", "constructor", "then"];

/** One field of an entity type. `at` is its first axis if it is smooth, else its place among the discrete fields. */
export interface Column<Kind extends Field = Field> {
  readonly name: string;
  /** `Player.health`, for errors. */
  readonly path: string;
  readonly field: Kind;
  readonly at: number;
  /** The stored value of a new entity. */
  readonly initial: unknown;
}

/** An entity or singleton definition laid out for storage and for the wire. */
export class EntityType {
  readonly name: string;
  readonly index: number;
  readonly definition: StateDefinition;
  /** The game's own fields. */
  readonly columns = new Map<string, Column>();
  readonly smooth: Column<SmoothField>[] = [];
  readonly discrete: Column[] = [];
  /** The discrete fields that can hold entities. */
  readonly references: readonly Column[];
  /** The axes of all smooth fields, end to end. */
  readonly axes: Axis[] = [];
  /** Where each smooth field's axes end. */
  readonly fieldEnds: Int32Array;
  /** Each axis's `scale` and `wrap`. */
  readonly scales: Float64Array;
  readonly wraps: Int32Array;
  /** For each axis of the place, the length of one step; 0 for the others. */
  readonly metresPerCode: Float64Array;
  /** The position that decides who sees the entity. */
  readonly place: Column<VectorField> | undefined;
  /** A hidden count of teleports, in types with a place. Clients snap when it changes. */
  readonly teleports: Column | undefined;
  readonly cullDistance: number;
  readonly teleportDistance: number;
  readonly maxBits: number = 0;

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
      this.maxBits += field.define(path, context);
      this.columns.set(fieldName, this.addColumn(fieldName, path, field, field.initial(path, context)));
    }
    this.references = this.discrete.filter(({ field }) => field.holdsEntities);
    this.fieldEnds = Int32Array.from(this.smooth, ({ at, field }) => at + field.axes.length);
    this.scales = Float64Array.from(this.axes, (axis) => axis.scale);
    this.wraps = Int32Array.from(this.axes, (axis) => axis.wrap);

    const options = definition.kind === "entity" ? definition.options : {};
    this.place = definition.kind === "entity" ? this.choosePlace() : undefined;
    if (this.place === undefined && options.cullDistance !== undefined) {
      throw new RangeError(`${name}: cullDistance needs a t.position() or t.position2d() field`);
    }
    this.metresPerCode = new Float64Array(this.axes.length);
    this.metresPerCode.set(this.place?.field.axes.map((axis) => 1 / axis.scale) ?? [], this.place?.at);
    this.teleports = this.place && this.addColumn("_teleports", name, new TallyField(), 0);
    this.cullDistance = this.place ? distance(`${name}: cullDistance`, options.cullDistance ?? 150) : Infinity;
    this.teleportDistance = distance(`${name}: teleportDistance`, options.teleportDistance ?? 25);
  }

  /** The column called `name`; throws if there is none. */
  column(name: string): Column {
    const column = this.columns.get(name);
    if (column === undefined) throw new TypeError(`${this.name}.${name}: there is no such field`);
    return column;
  }

  private addColumn(name: string, path: string, field: Field, initial: unknown): Column {
    if (field instanceof SmoothField) {
      const column = { name, path, field, at: this.axes.length, initial };
      this.smooth.push(column);
      this.axes.push(...field.axes);
      return column;
    }
    const column = { name, path, field, at: this.discrete.length, initial };
    this.discrete.push(column);
    return column;
  }

  private choosePlace(): Column<VectorField> | undefined {
    const positions = this.smooth.filter(
      (column): column is Column<VectorField> => column.field instanceof VectorField && column.field.isPosition,
    );
    if (positions.length <= 1) return positions[0];
    const place = positions.find((column) => column.name === "position");
    if (place !== undefined) return place;
    const names = positions.map((column) => column.name).join(" and ");
    throw new RangeError(`${this.name}: ${names} are positions; call the one where the entity is "position"`);
  }
}

function distance(name: string, metres: number): number {
  if (typeof metres !== "number" || !(metres > 0)) throw new RangeError(`${name} must be above 0, not ${show(metres)}`);
  return metres;
}
