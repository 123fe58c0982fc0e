import { createServer, Random, type Server } from "wildwire";
import type { Physics } from "wildwire/physics";
import { addChat } from "./chat/server.ts";
import { addChests } from "./chests/server.ts";
import { addBoss } from "./creatures/boss.ts";
import { addCreatures } from "./creatures/server.ts";
import { addFarms } from "./farms/server.ts";
import { game } from "./game.ts";
import { addHits } from "./hits/server.ts";
import { Ledger } from "./items/ledger.ts";
import { addHands } from "./items/server.ts";
import { createSolids } from "./land/solids.ts";
import { addPlayers } from "./players/server.ts";
import { addPower } from "./power/server.ts";
import { addQuests } from "./quests/server.ts";
import { addShops } from "./shops/server.ts";
import { addWaypoints } from "./waypoints/server.ts";
import { addCrates } from "./yard/server.ts";

/** What the features' server parts share. */
export interface World {
  readonly server: Server;
  readonly physics: Physics;
  readonly ledger: Ledger;
  readonly seed: number;
  readonly random: Random;
}

export interface WorldOptions {
  readonly seed?: number;
  readonly creatureCount?: number;
}

/** The whole game with no socket or clock, so that `listen`, a page and a simulation can all drive it. */
export async function createWorld({ seed = 1, creatureCount = 5000 }: WorldOptions = {}): Promise<Server> {
  const server = createServer(game);
  const world = { server, physics: await createSolids(server), ledger: new Ledger(), seed, random: new Random(seed) };
  addCreatures(world, creatureCount);
  addBoss(world);
  addPlayers(world);
  addCrates(world);
  addHands(world);
  addChests(world);
  addFarms(world);
  addShops(world);
  addPower(world);
  addWaypoints(world);
  addQuests(world);
  addHits(world);
  addChat(world);
  return server;
}
