import type { BufferGeometry } from "three";
import { BOW } from "../combat/shared.ts";
import { GRENADE, GUN } from "../fort/shared.ts";
import { box, cone, join, lump, pair, TIMBER } from "../stage/shapes.ts";
import { AXE, type Item, SICKLE, WIRING_TOOL } from "./shared.ts";

const LEAF = 0x3f9a3a;
const shapes = new Map<Item, BufferGeometry>();

function makeShape(item: Item): BufferGeometry {
  const { color } = item;
  if (item === WIRING_TOOL) {
    return join(
      box(color, [0.09, 0.8, 0.09], [0, 0.25, 0]),
      box(0xc9302c, [0.3, 0.1, 0.1], [0, 0.68, 0]),
      pair((side) => box(0xd5dde3, [0.06, 0.26, 0.06], [side * 0.12, 0.85, 0])),
    );
  }
  if (item === AXE) {
    return join(
      box(TIMBER, [0.07, 1, 0.07], [0, 0.33, 0]),
      box(0x7d868f, [0.09, 0.16, 0.22], [0, 0.7, -0.03]),
      box(color, [0.04, 0.32, 0.18], [0, 0.7, -0.21]),
    );
  }
  if (item === BOW) {
    return join(
      box(TIMBER, [0.07, 0.4, 0.07], [0, 0, 0]),
      pair((end) => box(color, [0.05, 0.56, 0.05], [0, end * 0.43, 0.13], end * 0.5)),
      box(0xfff6e6, [0.015, 1.34, 0.015], [0, 0, 0.26]),
    );
  }
  if (item === GUN) {
    return join(
      box(TIMBER, [0.08, 0.16, 0.5], [0, 0, 0.05]),
      box(color, [0.06, 0.06, 0.85], [0, 0.09, -0.4]),
      box(TIMBER, [0.07, 0.2, 0.08], [0, -0.14, 0.08], -0.3),
    );
  }
  if (item === GRENADE)
    return join(lump(color, [0.24, 0.28, 0.24], [0, 0, 0]), box(0x7d868f, [0.07, 0.1, 0.07], [0, 0.15, 0]));
  if (item === SICKLE) {
    return join(
      box(TIMBER, [0.07, 0.7, 0.07], [0, 0.2, 0]),
      box(color, [0.03, 0.12, 0.4], [0, 0.64, -0.15], 0.5),
      box(color, [0.03, 0.09, 0.34], [0, 0.65, -0.45], -0.5),
    );
  }
  if (item.kind !== "crop") return box(color, [0.4, 0.3, 0.4], [0, 0.15, 0]);
  return join(
    lump(color, [0.42, 0.5, 0.42], [0, 0.18, 0]),
    pair((side) => cone(LEAF, [0.18, 0.45, 0.18], [side * 0.07, 0.58, 0])),
  );
}

/** An item that stands on the origin, or is gripped there. The shape is shared, so do not dispose of it. */
export function shapeOf(item: Item): BufferGeometry {
  const shape = shapes.get(item) ?? makeShape(item);
  shapes.set(item, shape);
  return shape;
}
