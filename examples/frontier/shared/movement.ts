import type { Payload, Vec3 } from "wildwire";
import type { Move } from "./players.ts";
import { shortestTurn } from "./space.ts";
import { heightAt } from "./terrain.ts";

export type Input = Payload<typeof Move>;

export interface Body {
  readonly position: Vec3;
  yaw: number;
}

export const WALK_METRES_PER_SECOND = 4.5;
const SPRINT_METRES_PER_SECOND = 9;
const SWIM_METRES_PER_SECOND = 2.5;
const TURN_RADIANS_PER_SECOND = 12;
/** Where a swimmer's feet are. */
const SWIM_Y = -1.2;

/** Moves a character by one tick of its player's input. */
export function walk(body: Body, { forward, right, sprint, yaw }: Input, seconds: number): void {
  if (forward === 0 && right === 0) return;
  const { position } = body;
  const heading = yaw + Math.atan2(-right, forward);
  const landSpeed = sprint ? SPRINT_METRES_PER_SECOND : WALK_METRES_PER_SECOND;
  const metres = seconds * (position.y > SWIM_Y ? landSpeed : SWIM_METRES_PER_SECOND);
  position.x -= metres * Math.sin(heading);
  position.z -= metres * Math.cos(heading);
  position.y = Math.max(SWIM_Y, heightAt(position.x, position.z));
  turnTowards(body, heading, TURN_RADIANS_PER_SECOND * seconds);
}

/** Turns the short way round, by at most `maxRadians`. */
export function turnTowards(body: Body, heading: number, maxRadians: number): void {
  body.yaw += Math.min(maxRadians, Math.max(-maxRadians, shortestTurn(heading - body.yaw)));
}
