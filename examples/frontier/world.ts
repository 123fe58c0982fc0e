import { createServer, Random, type Server } from "wildwire";
import { type ServerAbilities, serveAbilities } from "wildwire/abilities";
import type { ServerDestruction } from "wildwire/destruction";
import type { FoliageServer } from "wildwire/foliage";
import type { Physics } from "wildwire/physics";
import type { Save } from "wildwire/saves";
import { addChat } from "./chat/server.ts";
import { addChests } from "./chests/server.ts";
import { type Combat, combat } from "./combat/rules.ts";
import { addCombat } from "./combat/server.ts";
import { addCreatures } from "./creatures/server.ts";
import { addFarms } from "./farms/server.ts";
import { addForest, type Difficulty } from "./forest/server.ts";
import type { PlantKind } from "./forest/shared.ts";
import { addFort } from "./fort/server.ts";
import { game } from "./game.ts";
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
  readonly abilities: ServerAbilities<Combat>;
  readonly ledger: Ledger;
  /** False if it has been loaded from a save, and so already has what a new world is given once. */
  readonly isNew: boolean;
  readonly seed: number;
  readonly random: Random;
}

/** A world with all of its features. */
export interface Frontier extends World {
  readonly forest: FoliageServer<PlantKind>;
  readonly destruction: ServerDestruction;
}

export interface WorldOptions {
  readonly seed?: number;
  readonly creatureCount?: number;
  /** How slowly the forest grows back. */
  readonly difficulty?: Difficulty;
  /** Opens a save. Without it, as in a page, the world is new each time. */
  readonly load?: (server: Server) => Promise<Save> | Save;
}

/** The whole game with no socket or clock, so that `listen`, a page and a simulation can all drive it. */
export async function createWorld({ load, ...options }: WorldOptions = {}): Promise<Server> {
  const server = createServer(game);
  await setUpWorld(server, await load?.(server), options);
  return server;
}

/** Adds every feature to a server: the only one, or one zone's. The ferry has to stay within one zone. */
export async function setUpWorld(
  server: Server,
  save: Save | undefined,
  options: Omit<WorldOptions, "load"> = {},
): Promise<Frontier> {
  const { seed = 1, creatureCount = 5000, difficulty = "normal" } = options;
  const isNew = save?.isNew ?? true;
  const world = {
    server,
    physics: await createSolids(server),
    abilities: serveAbilities(server, combat),
    ledger: new Ledger(server, seed),
    isNew,
    seed,
    random: new Random(seed),
  };
  addCreatures(world, creatureCount);
  addPlayers(world);
  addCombat(world);
  addCrates(world);
  const destruction = addFort(world);
  addHands(world);
  addChests(world);
  addFarms(world);
  addShops(world);
  addPower(world);
  addWaypoints(world);
  addQuests(world);
  const forest = addForest(world, difficulty);
  addChat(world);
  return { ...world, forest, destruction };
}
