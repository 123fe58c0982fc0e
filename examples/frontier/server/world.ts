import { createServer, Random, type Server } from "wildwire";
import { game } from "../shared/game.ts";
import { addCreatures } from "./creatures.ts";
import { addPlayers } from "./players.ts";

/** The whole game with no socket or clock, so that `listen` and a simulation can both drive it. */
export function createWorld(seed = 1): Server {
  const server = createServer(game);
  addCreatures(server, new Random(seed));
  addPlayers(server);
  return server;
}
