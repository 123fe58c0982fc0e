import { CLIENT_EXTENSION, type GameDefinitions } from "../schema/game.ts";
import { Arrived, Departed, Invited, Nearing, Withdrawn } from "./crossing/messages.ts";
import { Traveller } from "./crossing/traveller.ts";

/** Give this to `defineGame` in a game that can run as several zone servers. It still runs on one. */
export function zoned(): GameDefinitions {
  return {
    events: {
      ZoneInvited: Invited,
      ZoneWithdrawn: Withdrawn,
      ZoneNearing: Nearing,
      ZoneDeparted: Departed,
      ZoneArrived: Arrived,
    },
    [CLIENT_EXTENSION]: Traveller,
  };
}
