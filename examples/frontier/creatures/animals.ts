import type { BufferGeometry } from "three";
import { box, cone, join, lump, pair } from "../stage/shapes.ts";
import type { Species } from "./species.ts";

/** Legs reach a little below the origin, to meet the ground on a slope. */
function legs(color: number, height: number, width: number, length: number): BufferGeometry {
  return pair((side) =>
    pair((end) => box(color, [0.12, height + 0.2, 0.13], [(side * width) / 2, height / 2 - 0.1, (end * length) / 2])),
  );
}

/** Each stands on the origin and faces -Z. */
export const ANIMAL_SHAPES: Record<Species, BufferGeometry> = {
  deer: join(
    legs(0x7d5230, 0.85, 0.32, 0.95),
    box(0xb57a45, [0.5, 0.52, 1.3], [0, 1.05, 0]),
    box(0xb57a45, [0.24, 0.7, 0.28], [0, 1.45, -0.64], -0.45),
    box(0xc48c56, [0.26, 0.25, 0.5], [0, 1.78, -0.9], -0.2),
    box(0xfff6e6, [0.18, 0.26, 0.1], [0, 1.25, 0.68], 0.4),
    pair((side) => box(0xeadcc0, [0.05, 0.55, 0.05], [side * 0.13, 2.13, -0.7], 0.3)),
    pair((side) => box(0xeadcc0, [0.26, 0.05, 0.05], [side * 0.24, 2.2, -0.68])),
  ),
  boar: join(
    legs(0x33261f, 0.35, 0.42, 0.7),
    lump(0x5b463a, [0.95, 0.9, 1.55], [0, 0.66, 0]),
    box(0x4d3a30, [0.44, 0.44, 0.5], [0, 0.62, -0.72], -0.3),
    box(0xc98f84, [0.22, 0.2, 0.2], [0, 0.5, -1.02]),
    box(0x33261f, [0.1, 0.16, 0.8], [0, 1.06, -0.1]),
    pair((side) => cone(0xfff6e6, [0.08, 0.26, 0.08], [side * 0.17, 0.6, -0.99])),
  ),
  sheep: join(
    legs(0x3b3636, 0.45, 0.38, 0.6),
    lump(0xf7f3ea, [1.05, 0.95, 1.4], [0, 0.8, 0]),
    box(0x3b3636, [0.28, 0.3, 0.42], [0, 0.98, -0.74], -0.35),
    box(0x3b3636, [0.58, 0.08, 0.12], [0, 1.08, -0.64]),
    lump(0xf7f3ea, [0.38, 0.26, 0.36], [0, 1.18, -0.62]),
  ),
  fox: join(
    legs(0x3a2a22, 0.36, 0.2, 0.56),
    box(0xdd6b26, [0.32, 0.3, 0.82], [0, 0.48, 0]),
    box(0xe57a33, [0.3, 0.26, 0.28], [0, 0.66, -0.5]),
    box(0xfff6e6, [0.14, 0.12, 0.2], [0, 0.6, -0.72]),
    lump(0xdd6b26, [0.28, 0.28, 0.7], [0, 0.54, 0.68]),
    lump(0xfff6e6, [0.2, 0.2, 0.28], [0, 0.54, 1]),
    pair((side) => cone(0x3a2a22, [0.13, 0.2, 0.1], [side * 0.1, 0.88, -0.45])),
  ),
};
