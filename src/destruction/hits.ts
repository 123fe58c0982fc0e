import { geometry, type Vec3 } from "../index.ts";
import { type Hit, LENGTH_STEPS, PLACE_STEPS } from "./changes.ts";
import { Cut } from "./cut.ts";
import { STRENGTH_STEPS } from "./definitions.ts";
import { firstBit } from "./rows.ts";
import { type FullPose, inverse, normalised, perAxis, product, toCells, ZERO } from "./space.ts";
import type { Structure } from "./structure.ts";
import { forEachWordIn, scaled, type Volume } from "./volumes.ts";

const { along, minus } = geometry;

const TURN_STEPS = 8000;

/** The `| 0` turns -0 into the 0 that a client reads. */
const whole = (number: number): number => Math.round(number) | 0;

/** Rounds a volume in the world into a structure's own space. */
export function toHit({ grid, type }: Structure, pose: FullPose, volume: Volume, givenStrength: number): Hit {
  function placeOf(point: Readonly<Vec3>): Vec3 {
    const { x, y, z } = toCells(grid, pose, point);
    return { x: whole(x * PLACE_STEPS), y: whole(y * PLACE_STEPS), z: whole(z * PLACE_STEPS) };
  }
  const lengthOf = (metres: number): number => whole((metres / grid.cellMetres) * LENGTH_STEPS);
  // More than the toughest material needs would change nothing.
  const enough = Math.max(STRENGTH_STEPS, ...type.rules.toughness.filter(Number.isFinite));
  const strength = Math.min(enough, Math.round(givenStrength * STRENGTH_STEPS));
  if ("half" in volume) {
    const turn = product(inverse(pose.rotation), volume.rotation);
    const rotation = { ...perAxis((axis) => whole(turn[axis] * TURN_STEPS)), w: whole(turn.w * TURN_STEPS) };
    const half = perAxis((axis) => lengthOf(volume.half[axis]));
    return { kind: "box", strength, place: placeOf(volume.centre), half, rotation };
  }
  const [place, radius] = [placeOf(volume.from), lengthOf(volume.radius)];
  const way = minus(placeOf(volume.to), place);
  return way.x === 0 && way.y === 0 && way.z === 0
    ? { kind: "sphere", strength, place, radius }
    : { kind: "capsule", strength, place, way, radius };
}

function volumeOfHit(hit: Hit): Volume {
  const from = along(ZERO, hit.place, 1 / PLACE_STEPS);
  if (hit.kind === "box")
    return { centre: from, half: along(ZERO, hit.half, 1 / LENGTH_STEPS), rotation: normalised(hit.rotation) };
  const to = hit.kind === "capsule" ? along(from, hit.way, 1 / PLACE_STEPS) : from;
  return { from, to, radius: hit.radius / LENGTH_STEPS };
}

export function applyHit(structure: Structure, hit: Hit): Cut {
  const { grid, type } = structure;
  const volume = volumeOfHit(hit);
  const cellsAcross = 2 * ("half" in volume ? Math.max(volume.half.x, volume.half.y, volume.half.z) : volume.radius);
  const reaches = type.rules.toughness.map((toughness) => Math.min(1, hit.strength / toughness));
  const distinct = new Set(reaches);
  const cut = new Cut();
  for (const reach of distinct) {
    // Otherwise a hit that is far too weak would still take a cell whose centre it happened to land on.
    if (reach < 1 && reach * cellsAcross < 1) continue;
    forEachWordIn(scaled(volume, reach), grid.size, (at, inside, x, y, z) => {
      let mask = inside & structure.cells.words[at];
      for (let left = distinct.size > 1 ? mask : 0; left !== 0; left &= left - 1)
        if (reaches[grid.materialAt(x + firstBit(left), y, z)] !== reach) mask &= ~(left & -left);
      structure.remove(cut, at, mask, x, y, z);
    });
  }
  return cut;
}
