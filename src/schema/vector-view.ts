import { AXIS_NAMES } from "./smooth-fields.ts";

// Own and enumerable, so that `{ ...entity.position }` and JSON see the parts. All views share these functions, and so
// one shape for each size.
const PARTS: PropertyDescriptor[] = AXIS_NAMES.map((_, index) => ({
  enumerable: true,
  get(this: VectorView): number {
    return this.readPart(index);
  },
  set(this: VectorView, value: unknown): void {
    this.writePart(index, value);
  },
}));

/** A vector field of an entity, whose x, y, z and w read and write the entity itself. */
export abstract class VectorView {
  constructor(size: number) {
    for (let i = 0; i < size; i++) Object.defineProperty(this, AXIS_NAMES[i], PARTS[i]);
  }

  abstract readPart(index: number): number;
  abstract writePart(index: number, value: unknown): void;

  [Symbol.for("nodejs.util.inspect.custom")](): object {
    return { ...this };
  }
}
