import { type BufferGeometry, Mesh, MeshBasicMaterial } from "three";
import type { Vec3 } from "wildwire";
import { box, cone, join, lump, PAINT, TIMBER } from "../stage/shapes.ts";
import { TENTS } from "./fixtures.ts";
import { nearCamp } from "./space.ts";

const FIRE = nearCamp(-1.5, -7);
const CANVAS = [0xe9dcbc, 0xc9a877];
const GLOW = new MeshBasicMaterial({ vertexColors: true });

function tent(color: number): BufferGeometry {
  return join(
    cone(color, [4.6, 4, 4.6], [0, 1.6, 0]),
    cone(0x3a2a22, [1.5, 2.2, 1.5], [0, 0.7, 1.55]),
    box(TIMBER, [0.08, 1, 0.08], [0, 3.8, 0]),
    box(0xd64533, [0.5, 0.28, 0.03], [0.28, 4.1, 0]),
  );
}

function campfire(): BufferGeometry {
  const stones = Array.from({ length: 8 }, (_, i) =>
    lump(0x8b8780, [0.45, 0.4, 0.45], [0.7, 0.05, 0]).rotateY((i * Math.PI) / 4),
  );
  return join(...stones, box(TIMBER, [1, 0.14, 0.14], [0, 0.1, 0]), box(TIMBER, [0.14, 0.14, 1], [0, 0.16, 0]));
}

function pitched(shape: BufferGeometry, { x, y, z }: Vec3): BufferGeometry {
  return shape.translate(x, y, z);
}

/** The tents and the fire. */
export class Camp extends Mesh {
  private readonly flames = [0xff7a1a, 0xffb02e, 0xffe063].map(
    (color, i) => new Mesh(cone(color, [0.8 - 0.2 * i, 1.1 - 0.2 * i, 0.8 - 0.2 * i], [0.12 * i, 0.5, 0.12 * i]), GLOW),
  );

  constructor() {
    super(
      join(
        ...TENTS.map(({ position, yaw }, i) => pitched(tent(CANVAS[i]).rotateY(yaw), position)),
        pitched(campfire(), FIRE),
      ),
      PAINT,
    );
    for (const flame of this.flames) flame.position.copy(FIRE);
    this.add(...this.flames);
  }

  animate(seconds: number): void {
    for (const [i, { scale, rotation }] of this.flames.entries()) {
      scale.y = 1 + 0.18 * Math.sin((9 + 4 * i) * seconds) + 0.1 * Math.sin(23 * seconds + i);
      rotation.y = (1 - i * 1.5) * seconds;
    }
  }
}
