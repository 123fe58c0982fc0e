import type { Entity, Server } from "wildwire";
import { ClearWaypoint, SetWaypoint, Waypoint } from "../shared/waypoints.ts";
import { onAction } from "./actions.ts";

/** Lets each player keep one waypoint. */
export function addWaypoints(server: Server): void {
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
