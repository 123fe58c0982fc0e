import { defineGame } from "wildwire";
import { chests } from "./chests.ts";
import { creatures } from "./creatures.ts";
import { farms } from "./farms.ts";
import { hits } from "./hits.ts";
import { players } from "./players.ts";
import { power } from "./power.ts";
import { quests } from "./quests.ts";
import { shops } from "./shops.ts";
import { waypoints } from "./waypoints.ts";

export const SOCKET_PATH = "/play";

export const game = defineGame(players, creatures, chests, farms, shops, power, waypoints, quests, hits);
