import type { Axis } from "./axis.ts";
import type { Condition } from "./conditions.ts";
import { TallyField } from "./discrete-fields.ts";
import type { EntityType } from "./entity-type.ts";
import type { Field } from "./field.ts";
import { SmoothField } from "./smooth-fields.ts";

/** One field of an entity type. `at` is its first axis in its part if it is smooth, else its place among the discrete fields. */
export interface Column<Kind extends Field = Field> {
  readonly name: string;
  /** `Player.health`, for errors. */
  readonly path: string;
  readonly field: Kind;
  readonly part: Part;
  readonly at: number;
  /** The stored value of a new entity. */
  readonly initial: unknown;
}

/**
 * The fields of an entity type that share a condition, laid out for storage and for the wire. Each part of an entity has
 * a slot of its own, and enters, changes and leaves like a small entity, so conditions need no machinery of their own.
 */
export class Part {
  readonly type: EntityType;
  /** Its place among its type's parts. The main part, 0, has the fields without a condition. */
  readonly position: number;
  readonly condition: Condition;
  /** Its number on the wire, among all the parts of the game. */
  index = 0;
  readonly smooth: Column<SmoothField>[] = [];
  readonly discrete: Column[] = [];
  /** The discrete fields that games do not see as they are stored. */
  readonly exposed: Column[] = [];
  /** The axes of all smooth fields, end to end. */
  readonly axes: Axis[] = [];
  /** Where each smooth field's axes end. */
  fieldEnds = new Int32Array(0);
  /** Each axis's `scale` and `wrap`. */
  scales = new Float64Array(0);
  wraps = new Int32Array(0);
  /** For each axis of the entity's place, the length of one step; 0 for the others. */
  metresPerCode = new Float64Array(0);
  /** A hidden mark of the last teleport, or 0, in the part that holds the place. Clients snap when it changes. */
  teleports: Column | undefined = undefined;

  constructor(type: EntityType, position: number, condition: Condition) {
    this.type = type;
    this.position = position;
    this.condition = condition;
  }

  add(name: string, path: string, field: Field, initial: unknown): Column {
    if (field instanceof SmoothField) {
      const column = { name, path, field, part: this, at: this.axes.length, initial };
      this.smooth.push(column);
      this.axes.push(...field.axes);
      return column;
    }
    const column = { name, path, field, part: this, at: this.discrete.length, initial };
    this.discrete.push(column);
    if (field.holdsEntities || field.holdsCollections) this.exposed.push(column);
    return column;
  }

  /** Called once every field has been added. */
  finish(place: Column<SmoothField> | undefined): void {
    this.fieldEnds = Int32Array.from(this.smooth, ({ at, field }) => at + field.axes.length);
    this.scales = Float64Array.from(this.axes, (axis) => axis.scale);
    this.wraps = Int32Array.from(this.axes, (axis) => axis.wrap);
    this.metresPerCode = new Float64Array(this.axes.length);
    if (place?.part !== this) return;
    this.metresPerCode.set(
      place.field.axes.map((axis) => 1 / axis.scale),
      place.at,
    );
    this.teleports = this.add("_teleports", this.type.name, new TallyField(), 0);
  }
}
