import { Group, Mesh, MeshBasicMaterial, QuadraticBezierCurve3, TubeGeometry, Vector3, type Vector3Like } from "three";
import { box, join, lump, PAINT, pair, TIMBER } from "../stage/shapes.ts";

const TOP_METRES = 5.6;
const SAG_METRES = 1.8;

const POLE = join(
  box(TIMBER, [0.24, TOP_METRES + 0.4, 0.24], [0, TOP_METRES / 2 - 0.2, 0]),
  box(TIMBER, [1.7, 0.14, 0.14], [0, 5, 0]),
  pair((side) => box(0xdfe8ec, [0.12, 0.24, 0.12], [side * 0.7, 5.18, 0])),
);
const GENERATOR = join(
  box(0x3f7d5a, [1.7, 1.5, 1.1], [0, 0.35, 0.7]),
  box(0xffd21f, [0.9, 0.3, 1.14], [0, 0.65, 0.7]),
  box(0x3d4148, [0.2, 0.9, 0.2], [0.55, 1.5, 0.7]),
);
const LAMP = lump(0xffffff, [0.55, 0.65, 0.55], [0.7, 4.7, 0]);
const LIT = new MeshBasicMaterial({ color: 0xffe23d });
const DARK = new MeshBasicMaterial({ color: 0x4a5058 });
const COPPER = new MeshBasicMaterial({ color: 0xe8551c });

export class PoleModel extends Group {
  private readonly lamp = new Mesh(LAMP, DARK);

  constructor(isGenerator: boolean) {
    super();
    this.add(new Mesh(POLE, PAINT), this.lamp);
    if (isGenerator) this.add(new Mesh(GENERATOR, PAINT));
  }

  setLit(isLit: boolean): void {
    this.lamp.material = isLit ? LIT : DARK;
  }
}

/** A wire between the tops of the poles that stand at these places. */
export function makeWire(from: Vector3Like, to: Vector3Like): Mesh {
  const [start, end] = [from, to].map(({ x, y, z }) => new Vector3(x, y + TOP_METRES, z));
  const pull = start.clone().lerp(end, 0.5);
  pull.y -= SAG_METRES;
  return new Mesh(new TubeGeometry(new QuadraticBezierCurve3(start, pull, end), 10, 0.06, 4), COPPER);
}
