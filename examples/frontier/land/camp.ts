import { type BufferGeometry, Mesh } from "three";
import { box, cone, join, lump, PAINT, TIMBER } from "../stage/shapes.ts";
import { nearCamp } from "./space.ts";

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
  return join(
    ...stones,
    cone(0xff7a1a, [0.8, 1, 0.8], [0, 0.45, 0]),
    cone(0xffd23f, [0.5, 0.7, 0.5], [0.1, 0.3, 0.25]),
  );
}

function pitched(shape: BufferGeometry, east: number, south: number): BufferGeometry {
  const { x, y, z } = nearCamp(east, south);
  return shape.translate(x, y, z);
}

/** Tents and a fire, which are only for show. */
export function makeCamp(): Mesh {
  const shape = join(
    pitched(tent(0xe9dcbc), 1, -31),
    pitched(tent(0xc9a877).rotateY(0.5), -10, -28),
    pitched(campfire(), -1.5, -7),
  );
  return new Mesh(shape, PAINT);
}
