import { Group, Mesh } from "three";
import type { Actor } from "wildwire/abilities";
import { act } from "../combat/poses.ts";
import { box, cone, join, lump, PAINT, pair } from "../stage/shapes.ts";
import { Stride } from "../stage/stride.ts";

const STONE = 0x7c7f88;
const DARK_STONE = 0x5c5f69;
const EMBER = 0xff5a1f;
const CYCLE_METRES = 7;
const SWING_RADIANS = 0.4;

const TRUNK = join(
  lump(STONE, [4.6, 4.4, 3.2], [0, 5.2, 0]),
  box(DARK_STONE, [1.5, 1.4, 1.5], [0, 7.5, -0.5]),
  lump(EMBER, [1, 1.2, 0.6], [0, 5.5, -1.35]),
  pair((side) =>
    join(
      box(EMBER, [0.34, 0.2, 0.1], [side * 0.36, 7.65, -1.26]),
      cone(0xeadcc0, [0.45, 1.2, 0.45], [side * 0.6, 8.7, -0.5]),
      lump(0x5a8f45, [2, 1.5, 2], [side * 2.2, 6.6, 0]),
    ),
  ),
);
// Each hangs from its joint, which is its origin.
const ARM = join(box(DARK_STONE, [1, 3, 1], [0, -1.5, 0]), lump(STONE, [1.7, 1.8, 1.7], [0, -3.4, 0]));
const LEG = join(box(DARK_STONE, [1.2, 3.6, 1.3], [0, -1.8, 0]), box(STONE, [1.5, 0.9, 2], [0, -3.45, -0.25]));

/** The boss, who stands on the origin and faces -Z. */
export class Giant extends Group {
  private readonly stride = new Stride(CYCLE_METRES);
  private readonly limbs = [
    new Mesh(ARM, PAINT).translateX(-2.6).translateY(6.3),
    new Mesh(ARM, PAINT).translateX(2.6).translateY(6.3),
    new Mesh(LEG, PAINT).translateX(1).translateY(3.7),
    new Mesh(LEG, PAINT).translateX(-1).translateY(3.7),
  ];

  constructor() {
    super();
    this.add(new Mesh(TRUNK, PAINT), ...this.limbs);
  }

  animate(actor: Pick<Actor, "playing" | "isDead">): void {
    this.stride.swingLimbs(this.limbs, this.position, SWING_RADIANS);
    act(actor, this, this.limbs);
  }
}
