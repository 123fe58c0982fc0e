import type { Step } from "wildwire";
import type { Abilities } from "wildwire/abilities";
import type { Physics } from "wildwire/physics";
import type { Combat } from "../combat/rules.ts";
import { itemHeldBy, WEAPONS } from "../combat/shared.ts";
import { AXE } from "../items/shared.ts";
import { shortestTurn } from "../land/space.ts";
import { heightAt } from "../land/terrain.ts";
import type { Walk } from "./shared.ts";

export const WALK_METRES_PER_SECOND = 4.5;
const SPRINT_METRES_PER_SECOND = 9;
const DASH_METRES_PER_SECOND = 22;
const SWIM_METRES_PER_SECOND = 2.5;
const JUMP_METRES_PER_SECOND = 7.5;
const TURN_RADIANS_PER_SECOND = 12;
/** Where a swimmer's feet are. */
const SWIM_Y = -1.2;
const BURIED_METRES = 0.2;

/** Moves a character by one tick of its player's input. The server runs it, and so does that player's client. */
export function walking(physics: Physics, abilities: Abilities<Combat>): Step<typeof Walk> {
  const character = physics.character();
  return (player, { forward, right, sprint, jump, yaw }, seconds, { time }) => {
    const { position } = player;
    // A teleport may have put it under the ground, which is only a surface.
    const groundY = heightAt(position.x, position.z);
    if (position.y < groundY - BURIED_METRES) position.y = groundY;

    // Asked at the step's own time, so that a replay and the server get the same answers.
    const actor = abilities.of(player);
    const isAlive = !actor.hasAt("State.Dead", time);
    const isDashing = actor.hasAt("State.Dashing", time);
    const isMoving = isAlive && (isDashing || forward !== 0 || right !== 0);
    const isSwimming = position.y <= SWIM_Y + 0.01;
    const landSpeed = sprint ? SPRINT_METRES_PER_SECOND : WALK_METRES_PER_SECOND;
    const ownSpeed = actor.attributeAt("pace", time) * (isSwimming ? SWIM_METRES_PER_SECOND : landSpeed);
    const speed = Number(isMoving) * (isDashing ? DASH_METRES_PER_SECOND : ownSpeed);
    const heading = yaw + Math.atan2(-right, forward);
    const upwards = isSwimming
      ? { y: Math.min(SWIM_METRES_PER_SECOND, (SWIM_Y - position.y) / seconds) }
      : { jump: jump && isAlive ? JUMP_METRES_PER_SECOND : 0 };
    character.move(player, { x: -speed * Math.sin(heading), z: -speed * Math.cos(heading), ...upwards }, seconds, time);
    const item = itemHeldBy(player);
    const holdsRanged = item !== undefined && item !== AXE && WEAPONS.has(item);
    const isAiming = isAlive && (holdsRanged || actor.hasAt({ any: ["State.Attacking", "State.Casting"] }, time));
    if (isAiming) turnTowards(player, yaw, 2 * TURN_RADIANS_PER_SECOND * seconds);
    else if (isMoving) turnTowards(player, heading, TURN_RADIANS_PER_SECOND * seconds);
  };
}

/** Turns the short way round, by at most `maxRadians`. */
export function turnTowards(body: { yaw: number }, heading: number, maxRadians: number): void {
  body.yaw += Math.min(maxRadians, Math.max(-maxRadians, shortestTurn(heading - body.yaw)));
}
