import { type BufferGeometry, Color } from "three";
import { hash } from "../land/noise.ts";
import { box, join, pair, TIMBER } from "../stage/shapes.ts";
import { type Block, CRATE_SIZE, FERRY_SIZE, STONEWORK } from "./shared.ts";

const STONE = new Color(0xa8a294);
const PLANK = 0xc2955a;
const COURSE_METRES = 0.6;

/** A block as courses of stone, each a slightly different shade. */
function coursed({ box: size, position: { x, y, z } }: Block): BufferGeometry[] {
  const count = Math.ceil(size.y / COURSE_METRES);
  const height = size.y / count;
  return Array.from({ length: count }, (_, course) => {
    const shade = STONE.clone().multiplyScalar(1 + 0.18 * hash(Math.round(3 * x + z), course, 31));
    return box(shade, [size.x, height, size.z], [x, y + (course + 0.5) * height - size.y / 2, z]);
  });
}

function battened({ x, y, z }: Block["box"]): BufferGeometry {
  const inset = 0.06;
  return join(
    box(PLANK, [x - inset, y - inset, z - inset], [0, 0, 0]),
    pair((side) => box(TIMBER, [0.14, y, z], [side * (x / 2 - 0.2), 0, 0])),
    box(TIMBER, [x, y - 0.01, 0.14], [0, 0, 0]),
  );
}

export const STONES = join(...STONEWORK.flatMap(coursed));
export const CRATE = battened(CRATE_SIZE);
export const FERRY = battened(FERRY_SIZE);
