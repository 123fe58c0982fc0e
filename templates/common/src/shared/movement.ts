import type { Step, Vec2 } from "wildwire";
import type { Walk } from "./game.ts";

export const ARENA_RADIUS = 14;
export const PLAYER_RADIUS = 0.5;
export const TREES = [
  { x: -6, y: -5, radius: 1.2 },
  { x: 5, y: -7, radius: 1 },
  { x: 8, y: 2, radius: 1.3 },
  { x: -8, y: 4, radius: 1 },
  { x: 1, y: 8, radius: 1.1 },
];
const METRES_PER_SECOND = 7;

/** Client and server both run this, so it may depend on nothing but its arguments. */
export const walk: Step<typeof Walk> = (player, { x, y }, seconds) => {
  if (x === 0 && y === 0) return;
  const stride = (METRES_PER_SECOND * seconds) / Math.max(1, Math.hypot(x, y));
  player.position = nearestOpenGround({ x: player.position.x + x * stride, y: player.position.y + y * stride });
  // At a yaw of 0 it faces -y, up the screen. Hit shapes and abilities take it that way too.
  player.yaw = Math.atan2(-x, -y);
};

/** Moves a point out of the trees and into the arena. */
export function nearestOpenGround(point: Vec2): Vec2 {
  for (const tree of TREES) {
    const reach = tree.radius + PLAYER_RADIUS;
    if (distance(point, tree) < reach) return towards(tree, point, reach);
  }
  const centre = { x: 0, y: 0 };
  const edge = ARENA_RADIUS - PLAYER_RADIUS;
  return distance(point, centre) > edge ? towards(centre, point, edge) : point;
}

export function distance(a: Vec2, b: Vec2): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

/** The point that is `metres` from `from`, on the way to `to`. */
export function towards(from: Vec2, to: Vec2, metres: number): Vec2 {
  const angle = Math.atan2(to.y - from.y, to.x - from.x);
  return { x: from.x + metres * Math.cos(angle), y: from.y + metres * Math.sin(angle) };
}
