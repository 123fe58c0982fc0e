import { Group, Mesh } from "three";
import { box, join, PAINT, pair } from "../stage/shapes.ts";

const IRON = 0x3d4148;
const OPEN_RADIANS = 1.9;

const BODY = join(
  box(0x9a6334, [1.4, 0.9, 0.9], [0, 0.25, 0]),
  box(0x2b1a0e, [1.24, 0.02, 0.74], [0, 0.7, 0]),
  pair((side) => box(IRON, [0.12, 0.88, 0.94], [side * 0.45, 0.25, 0])),
);
/** Its origin is the hinge. */
const LID = join(
  box(0xb0743e, [1.44, 0.28, 0.94], [0, 0.14, -0.45]),
  pair((side) => box(IRON, [0.12, 0.3, 0.98], [side * 0.45, 0.18, -0.45])),
  box(0xf2c744, [0.18, 0.24, 0.06], [0, 0.02, -0.94]),
);

/** A chest that opens towards -Z. */
export class ChestModel extends Group {
  private readonly lid = new Mesh(LID, PAINT).translateY(0.7).translateZ(0.45);

  constructor() {
    super();
    this.add(new Mesh(BODY, PAINT), this.lid);
  }

  setOpen(isOpen: boolean): void {
    this.lid.rotation.x = isOpen ? OPEN_RADIANS : 0;
  }
}
