import type { Entity, Server, Vec3 } from "wildwire";
import { Boss, Creature } from "../creatures/shared.ts";
import { isInReach, type Located, metresBetween, REACH_METRES } from "../land/space.ts";
import { onAction } from "../players/actions.ts";
import type { World } from "../world.ts";
import { Hit, SWING_SECONDS, Swing } from "./shared.ts";

type Target = Entity<typeof Creature> | Entity<typeof Boss>;

const FLANK_HEIGHT_METRES = 0.7;
const KNEE_HEIGHT_METRES = 2;

/** Lets players swing at what is in reach, and tells those around where the blow landed. */
export function addHits({ server }: World): void {
  const readyAtSeconds = new WeakMap<Entity, number>();

  onAction(server, Swing, (player) => {
    // Clicking faster than the arm moves is not worth a message.
    if (server.time < (readyAtSeconds.get(player) ?? 0)) return undefined;
    const target = nearestTarget(server, player);
    if (!isInReach(player, target)) return "Nothing is in reach";
    readyAtSeconds.set(player, server.time + SWING_SECONDS);
    const isGiant = target.is(Boss);
    const position = above(target, isGiant ? KNEE_HEIGHT_METRES : FLANK_HEIGHT_METRES);
    server.emit(Hit, { source: player, position, surface: isGiant ? "stone" : "fur" });
    return undefined;
  });
}

function nearestTarget(server: Server, player: Located): Target | undefined {
  const area = { near: player.position, radius: REACH_METRES };
  return [...server.query(Creature, area), ...server.query(Boss)]
    .sort((a, b) => metresBetween(player, a) - metresBetween(player, b))
    .at(0);
}

function above({ position: { x, y, z } }: Located, metres: number): Vec3 {
  return { x, y: y + metres, z };
}
