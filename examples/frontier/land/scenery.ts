import { BufferGeometry } from "three";
import { Random } from "wildwire";
import { box, cone, join, lump } from "../stage/shapes.ts";
import type { Patch } from "./ground.ts";
import { hash, noise } from "./noise.ts";
import { CAMP, heightAt, LAIR } from "./terrain.ts";

const SQUARE_METRES_PER_TRY = 130;
const LOWEST_Y = 0.8;

// Crowns start above the camera, which would otherwise spend its time inside them.
const PINE = join(
  box(0x5e4027, [0.45, 5, 0.45], [0, 2, 0]),
  cone(0x2c6440, [4.2, 4, 4.2], [0, 6.2, 0]),
  cone(0x37784a, [3, 3.6, 3], [0, 8.4, 0]),
);
const OAK = join(
  box(0x6b4a2e, [0.5, 5.5, 0.5], [0, 2.25, 0]),
  lump(0x5a9e3e, [4.8, 3.8, 4.8], [0, 6, 0]),
  lump(0x74b247, [3, 2.6, 3], [1.2, 7.1, 0.5]),
);
const BUSH = lump(0x3f8340, [1.7, 1.2, 1.5], [0, 0.3, 0]);
const BOULDER = lump(0x97948e, [1.8, 1.2, 1.3], [0, 0.15, 0]);

const WOODLAND = [PINE, PINE, PINE, OAK, BUSH];
const OPEN_LAND = [BUSH, BOULDER, BOULDER, OAK];

/** Trees and rocks, in the same places for every player. They are only for show: the server knows nothing of them. */
export function sceneryShapes({ west, north, widthMetres }: Patch): BufferGeometry[] {
  const random = new Random(2 ** 31 * hash(west, north, 21));
  const shapes: BufferGeometry[] = [];
  for (let tries = widthMetres ** 2 / SQUARE_METRES_PER_TRY; tries > 0; tries--) {
    const x = west + random.between(0, widthMetres);
    const z = north + random.between(0, widthMetres);
    const y = heightAt(x, z);
    const isWooded = noise(x, z, 60, 22) > 0.15;
    const isCleared = [CAMP, LAIR].some(
      (clearing) => Math.hypot(x - clearing.x, z - clearing.z) < clearing.radiusMetres,
    );
    if (y < LOWEST_Y || isCleared || (!isWooded && random.chance(0.7))) continue;
    const size = random.between(0.85, 1.3);
    const shape = new BufferGeometry().copy(random.pick(isWooded ? WOODLAND : OPEN_LAND));
    shapes.push(shape.scale(size, size, size).rotateY(random.between(0, 7)).translate(x, y, z));
  }
  return shapes;
}
