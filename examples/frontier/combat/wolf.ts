import { Group, Mesh } from "three";
import { mirror } from "wildwire/three";
import { box, cone, join, PAINT, pair } from "../stage/shapes.ts";
import type { Stage } from "../stage/stage.ts";
import { Stride } from "../stage/stride.ts";
import { act } from "./poses.ts";
import { Wolf } from "./shared.ts";

const [FUR, DARK_FUR, PALE_FUR] = [0x6f747e, 0x43474f, 0xd5d8dc];
const CYCLE_METRES = 2.2;
const SWING_RADIANS = 0.7;

const TRUNK = join(
  box(FUR, [0.42, 0.42, 1.1], [0, 0.76, 0.1]),
  box(DARK_FUR, [0.54, 0.58, 0.48], [0, 0.8, -0.36]),
  box(FUR, [0.4, 0.36, 0.36], [0, 0.98, -0.74]),
  box(PALE_FUR, [0.2, 0.17, 0.3], [0, 0.9, -1.04]),
  box(0x16161a, [0.1, 0.08, 0.06], [0, 0.96, -1.2]),
  box(DARK_FUR, [0.15, 0.15, 0.62], [0, 0.72, 0.9], 0.5),
  pair((side) => box(0xffd21f, [0.08, 0.05, 0.02], [side * 0.11, 1.05, -0.925])),
  pair((side) => cone(DARK_FUR, [0.16, 0.24, 0.12], [side * 0.13, 1.26, -0.66])),
);
const LEG = box(DARK_FUR, [0.13, 0.7, 0.15], [0, -0.33, 0]);

/** It stands on the origin and faces -Z. */
class WolfModel extends Group {
  private readonly stride = new Stride(CYCLE_METRES);
  private readonly legs = [
    [-1, -1],
    [1, -1],
    [1, 1],
    [-1, 1],
  ].map(([side, end]) =>
    new Mesh(LEG, PAINT)
      .translateX(0.16 * side)
      .translateY(0.62)
      .translateZ(0.05 + 0.45 * end),
  );

  constructor() {
    super();
    this.add(new Mesh(TRUNK, PAINT), ...this.legs);
  }

  animate(): void {
    this.stride.swingLimbs(this.legs, this.position, SWING_RADIANS);
  }
}

export function showWolves({ client, scene, abilities }: Stage): void {
  mirror(client, Wolf, scene, () => new WolfModel(), {
    update(wolf, model) {
      model.animate();
      act(abilities.of(wolf), model);
    },
  });
}
