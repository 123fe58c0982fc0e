import { Random, type Vec3 } from "wildwire";
import type { Keys } from "./world.ts";

/** Keeps players in view of each other, over the corner where four tiles meet. */
const RANGE_METRES = 35;
const JUMPS_PER_SECOND = 0.5;

/** A player who runs, turns at random about once a second, taps jump, and takes no notice of walls. */
export function roam(seed: number, seconds: number): (position: Readonly<Vec3> | undefined) => Keys {
  const random = new Random(seed);
  let heading = random.between(-Math.PI, Math.PI);
  let turn = 0;
  return (position) => {
    if (random.chance(seconds)) turn = random.between(-2, 2);
    heading += turn * seconds;
    if (position && Math.hypot(position.x, position.z) > RANGE_METRES) heading = Math.atan2(-position.z, -position.x);
    return { heading, run: true, jump: random.chance(JUMPS_PER_SECOND * seconds) };
  };
}
