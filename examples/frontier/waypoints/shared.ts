import { command, entity, type GameDefinitions } from "wildwire";
import { position } from "../land/space.ts";
import { KEY_PRESS } from "../players/shared.ts";

export const Waypoint = entity({ position }, { relevancy: "owner-only", persistent: true });

/** Moves the player's one waypoint to where it stands. */
export const SetWaypoint = command({}, KEY_PRESS);
export const ClearWaypoint = command({}, KEY_PRESS);

export const waypoints: GameDefinitions = { entities: { Waypoint }, commands: { SetWaypoint, ClearWaypoint } };
