import { command, entity, type GameDefinitions } from "wildwire";
import { KEY_PRESS } from "./players.ts";
import { position } from "./space.ts";

export const Waypoint = entity({ position }, { relevancy: "owner-only" });

/** Moves the player's one waypoint to where it stands. */
export const SetWaypoint = command({}, KEY_PRESS);
export const ClearWaypoint = command({}, KEY_PRESS);

export const waypoints: GameDefinitions = { entities: { Waypoint }, commands: { SetWaypoint, ClearWaypoint } };
