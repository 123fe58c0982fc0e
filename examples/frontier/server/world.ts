import { createServer, Random, type Server } from "wildwire";
import { game } from "../shared/game.ts";
import { createSolids } from "../shared/solids.ts";
import { addBoss } from "./boss.ts";
import { addChests } from "./chests.ts";
import { addCrates } from "./crates.ts";
import { addCreatures } from "./creatures.ts";
import { addFarms } from "./farms.ts";
import { addHands } from "./hands.ts";
import { addHits } from "./hits.ts";
import { Ledger } from "./ledger.ts";
import { addPlayers } from "./players.ts";
import { addPower } from "./power.ts";
import { addQuests } from "./quests.ts";
import { addShops } from "./shops.ts";
import { addWaypoints } from "./waypoints.ts";

/** The whole game with no socket or clock, so that `listen` and a simulation can both drive it. */
export async function createWorld(seed = 1): Promise<Server> {
  const server = createServer(game);
  const ledger = new Ledger();
  addCreatures(server, new Random(seed));
  addBoss(server);
  addPlayers(server, await createSolids(server));
  addCrates(server);
  addHands(server);
  addChests(server, ledger);
  addFarms(server, ledger);
  addShops(server, ledger);
  addPower(server);
  addWaypoints(server);
  addQuests(server, seed);
  addHits(server);
  return server;
}
