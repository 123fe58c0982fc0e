import { type Client, geometry, type Server, type Vec3 } from "../index.ts";
import { type Physics, physicsOf } from "../physics/index.ts";
import { type FoliageInstance, nearestOn } from "./instance.ts";
import type { Stand } from "./stand.ts";

const { along, lengthOf, minus } = geometry;

/** Above a player's position, which may be at its feet: over a bump, and over a fence. */
const EYE_HEIGHTS_METRES = [0.5, 1.5];
const UP = { x: 0, y: 1, z: 0 };
const SURFACE_METRES = 0.05;
/** A line through more trunks than this is hidden by them. */
const MAX_TRUNKS = 8;

export interface Reach {
  readonly player: { readonly id: number } | undefined;
  readonly from: Vec3;
  readonly metres: number;
  /** Where it aims (default: the top, which is above the ground even on a slope). */
  readonly aimed?: Readonly<Vec3>;
}

/** Whether a player could touch an instance without going through a collider of the side's physics, if it has any. */
export function canTouch(side: Server | Client, stand: Stand, instance: FoliageInstance, reach: Reach): boolean {
  const { player, from, metres, aimed } = reach;
  const physics = physicsOf(side);
  if (physics === undefined) return true;
  const isClear = (start: Vec3, end: Vec3): boolean => isUnwalled(physics, stand, player, start, end);
  const point = nearestOn(instance, aimed ?? along(instance.position, UP, 1000));
  const feet = along(from, UP, 2 * SURFACE_METRES);
  return EYE_HEIGHTS_METRES.some((height) => {
    const eye = along(from, UP, height);
    const isSeen =
      isClear(eye, nearestOn(instance, eye)) || (lengthOf(minus(point, eye)) <= metres && isClear(eye, point));
    return isSeen && isClear(feet, eye);
  });
}

/** Trunks hide nothing, since one swing can hit several. */
function isUnwalled(
  physics: Physics,
  stand: Stand,
  player: { readonly id: number } | undefined,
  from: Vec3,
  to: Vec3,
): boolean {
  const except = ({ id }: { readonly id: number }): boolean => id === player?.id;
  let start = from;
  for (let trunks = 0; trunks <= MAX_TRUNKS; trunks++) {
    const way = minus(to, start);
    const metres = lengthOf(way);
    const hit = metres > SURFACE_METRES ? physics.castRay(start, way, metres - SURFACE_METRES, { except }) : undefined;
    if (hit === undefined) return true;
    const trunk = stand.near(hit.point, SURFACE_METRES / 2).find(({ kind }) => kind.blocks);
    if (trunk === undefined) return false;
    // Where the line comes out of it is where one from the far end goes in.
    const exit = stand.castRay(to, minus(start, to), metres, ({ id }) => id === trunk.id);
    if (exit === undefined || exit.metres <= SURFACE_METRES) return true;
    start = along(exit.point, way, SURFACE_METRES / metres);
  }
  return false;
}
