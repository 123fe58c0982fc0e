import { t, tileGrid, type Vec3 } from "wildwire";
import { CAMP, heightAt, WORLD_REACH_METRES } from "./terrain.ts";

export const VIEW_METRES = 150;
export const REACH_METRES = 5;

export const grid = tileGrid({ reachMetres: WORLD_REACH_METRES + 1 });

export const position = t.position({
  min: { x: -WORLD_REACH_METRES, y: -50, z: -WORLD_REACH_METRES },
  max: { x: WORLD_REACH_METRES, y: 200, z: WORLD_REACH_METRES },
  clamp: true,
});

/** As in three.js, a yaw of 0 faces -Z, which is north, and a larger one turns left. */
export const yaw = t.angle();

export interface Located {
  readonly position: Readonly<Vec3>;
}

export function metresBetween({ position: a }: Located, { position: b }: Located): number {
  return Math.hypot(a.x - b.x, a.y - b.y, a.z - b.z);
}

/** Whether a player can use a thing. A command's reference is absent if its target has gone. */
export function isInReach<Thing extends Located>(player: Located, thing: Thing | undefined): thing is Thing {
  return thing !== undefined && metresBetween(player, thing) <= REACH_METRES;
}

/** The ground this many metres east and south of the camp's middle. */
export function nearCamp(east: number, south: number): Vec3 {
  const x = CAMP.x + east;
  const z = CAMP.z + south;
  return { x, y: heightAt(x, z), z };
}

/** The same direction, from -π to π. */
export function shortestTurn(radians: number): number {
  return radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));
}
