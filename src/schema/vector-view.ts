import { AXIS_NAMES } from "./smooth-fields.ts";

export interface PartAccessor {
  get(): number;
  set(value: unknown): void;
}

/**
 * A vector field of an entity, whose x, y, z and w read and write the entity itself. Each field needs a subclass of its
 * own: the engine only keeps objects fast while all of one class have the same accessors.
 */
export class VectorView {
  constructor(parts: readonly PartAccessor[]) {
    // Own and enumerable, so that `{ ...entity.position }` and JSON see the parts.
    for (const [i, { get, set }] of parts.entries())
      Object.defineProperty(this, AXIS_NAMES[i], { enumerable: true, get, set });
  }

  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return { ...this };
  }
}
