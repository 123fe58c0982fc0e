import { defineGame, predicted, zoned } from "wildwire";
import { chat } from "./chat/shared.ts";
import { chests } from "./chests/shared.ts";
import { combat } from "./combat/rules.ts";
import { fighting } from "./combat/shared.ts";
import { creatures } from "./creatures/shared.ts";
import { farms } from "./farms/shared.ts";
import { Forest, forest, Plants } from "./forest/shared.ts";
import { fort } from "./fort/shared.ts";
import { goals } from "./goals/shared.ts";
import { players, Walk } from "./players/shared.ts";
import { power } from "./power/shared.ts";
import { quests } from "./quests/shared.ts";
import { shops } from "./shops/shared.ts";
import { waypoints } from "./waypoints/shared.ts";
import { yard } from "./yard/shared.ts";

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
  fighting,
  yard,
  ...fort,
  forest,
  Forest.definitions,
  combat.define({ Plants }),
  goals,
  chat,
  zoned(),
);
