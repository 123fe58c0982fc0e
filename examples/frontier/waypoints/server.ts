import type { Entity } from "wildwire";
import { onAction } from "../players/actions.ts";
import type { World } from "../world.ts";
import { ClearWaypoint, SetWaypoint, Waypoint } from "./shared.ts";

/** Lets each player keep one waypoint. */
export function addWaypoints({ server }: World): void {
  function clear(player: Entity): undefined {
    for (const waypoint of server.ownedBy(player, Waypoint)) server.despawn(waypoint);
  }

  onAction(server, ClearWaypoint, clear);
  onAction(server, SetWaypoint, (player) => {
    clear(player);
    server.spawn(Waypoint, { position: player.position }, { owner: player });
    return undefined;
  });
}
