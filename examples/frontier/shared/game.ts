import { defineGame, predicted } from "wildwire";
import { chests } from "./chests.ts";
import { creatures } from "./creatures.ts";
import { farms } from "./farms.ts";
import { hits } from "./hits.ts";
import { players, Walk } from "./players.ts";
import { power } from "./power.ts";
import { quests } from "./quests.ts";
import { shops } from "./shops.ts";
import { waypoints } from "./waypoints.ts";
import { yard } from "./yard.ts";

export const SOCKET_PATH = "/play";

export const game = defineGame(
  players,
  predicted({ Walk }),
  creatures,
  chests,
  farms,
  shops,
  power,
  waypoints,
  quests,
  hits,
  yard,
);
