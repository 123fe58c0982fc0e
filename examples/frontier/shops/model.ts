import { Group, Mesh } from "three";
import { ItemSpot } from "../items/item-spot.ts";
import type { Stack } from "../items/shared.ts";
import { box, join, PAINT, pair, TIMBER } from "../stage/shapes.ts";

const WARES_SHOWN = 7;

const AWNING = Array.from({ length: 7 }, (_, i) =>
  box(i % 2 === 0 ? 0xd64533 : 0xfaf0dc, [0.68, 0.1, 3.4], [0.68 * (i - 3), 3.1, 0], -0.28),
);
const STALL = join(
  ...AWNING,
  box(0xa9743f, [4.2, 1.7, 0.8], [0, 0.15, -1]),
  box(0xd2a468, [4.4, 0.1, 1], [0, 1.02, -1]),
  box(0x8a5a30, [4.2, 4, 0.12], [0, 1.4, 1.3]),
  pair((side) => box(TIMBER, [0.16, 3.4, 0.16], [side * 2.1, 1, -1.35])),
  box(0xb98a50, [0.9, 1.3, 0.9], [2.9, 0.2, -0.4]),
);

/** A market stall whose counter faces -Z. */
export class Stall extends Group {
  private readonly spots = Array.from({ length: WARES_SHOWN }, (_, i) => new ItemSpot(0.55 * (3 - i), 1.1, -1.1));

  constructor() {
    super();
    this.add(new Mesh(STALL, PAINT), ...this.spots);
  }

  show(stock: readonly Stack[] | undefined): void {
    for (const [index, spot] of this.spots.entries()) spot.show(stock?.at(index)?.item);
  }
}
