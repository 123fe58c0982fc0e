import { Mesh } from "three";
import { PAINT } from "../stage/shapes.ts";
import { shapeOf } from "./models.ts";
import type { Item } from "./shared.ts";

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
