import { CLIENT_EXTENSION, type GameDefinitions } from "../schema/game.ts";
import { Arrived, Departed, Invited, Withdrawn } from "./crossing/messages.ts";
import { Traveller } from "./crossing/traveller.ts";

/** Give this to `defineGame` in a game that can run as several zone servers. It still runs on one. */
export function zoned(): GameDefinitions {
  return {
    events: { ZoneInvited: Invited, ZoneWithdrawn: Withdrawn, ZoneDeparted: Departed, ZoneArrived: Arrived },
    [CLIENT_EXTENSION]: Traveller,
  };
}
