import { Mesh } from "three";
import type { Item } from "../../shared/items.ts";
import { shapeOf } from "./items.ts";
import { PAINT } from "./shapes.ts";

/** A place on a counter or in the soil that shows one item, or none. */
export class ItemSpot extends Mesh {
  constructor(x: number, y: number, z: number) {
    super(undefined, PAINT);
    this.position.set(x, y, z);
  }

  show(item: Item | undefined, size = 1): void {
    this.visible = item !== undefined;
    if (item !== undefined) this.geometry = shapeOf(item);
    this.scale.setScalar(size);
  }
}
