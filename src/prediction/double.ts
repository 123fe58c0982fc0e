import type { EntityType } from "../schema/entity-type.ts";
import { NO_ENTITIES } from "../schema/field.ts";
import type { Column } from "../schema/part.ts";
import { AXIS_NAMES, type Parts, QuaternionField, VectorField } from "../schema/smooth-fields.ts";
import { VectorView } from "../schema/vector-view.ts";
import type { FieldValues } from "./exact-fields.ts";

/** A client's writable copy of an entity, which checks and clamps assignments as the server's entity does. */
export class Double {
  /** What a step is given. Fields that are not predicted read the mirror. */
  readonly entity: object;
  /** The predicted fields. It is replaced at each write, so any earlier one is a snapshot. */
  state: FieldValues;

  constructor(type: EntityType, predicts: readonly string[], mirrored: { readonly id: number }, state: FieldValues) {
    this.state = state;
    // An entity gets a new id when its client crosses to another zone.
    this.entity = {
      get id() {
        return mirrored.id;
      },
    };
    for (const [name, column] of type.columns) {
      const accessor = predicts.includes(name) ? this.predicted(column) : unpredicted(column, mirrored);
      Object.defineProperty(this.entity, name, { enumerable: true, ...accessor });
    }
  }

  private predicted({ name, field, path }: Column): PropertyDescriptor {
    const set = (value: unknown): void => this.write(name, field.accept(value, path, NO_ENTITIES));
    if (!(field instanceof VectorField)) return { get: () => this.state[name], set };
    const parts = field.axes.map((axis, i) => {
      const part = AXIS_NAMES[i];
      const partPath = `${path}.${part}`;
      return {
        get: (): number => (this.state[name] as Parts)[part],
        set: (value: unknown): void => {
          if (field instanceof QuaternionField) throw new TypeError(`${partPath}: assign the whole quaternion`);
          this.write(name, { ...(this.state[name] as Parts), [part]: axis.accept(value, partPath) });
        },
      };
    });
    const view = new VectorView(parts);
    return { get: () => view, set };
  }

  private write(name: string, value: unknown): void {
    this.state = { ...this.state, [name]: value };
  }
}

function unpredicted({ name, path }: Column, mirrored: object): PropertyDescriptor {
  return {
    get: (): unknown => Reflect.get(mirrored, name),
    set(): never {
      throw new TypeError(`${path}: a step can only write predicted fields; add this one to the control's predicts`);
    },
  };
}
