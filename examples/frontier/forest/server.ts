import { type Entity, type Server, t } from "wildwire";
import { byDifficulty, clearOf, createFoliageServer, type FoliageServer } from "wildwire/foliage";
import { recordDeed } from "../goals/server.ts";
import { bagOf, roomFor } from "../items/ledger.ts";
import { playerOf } from "../players/actions.ts";
import { Player, Refused } from "../players/shared.ts";
import type { World } from "../world.ts";
import { addHuts, HUT_GROUNDS_METRES } from "./huts.ts";
import { Forest, Hut, type Plant, type PlantKind } from "./shared.ts";
import { takeHits } from "./weapons.ts";
import { addWorkers } from "./workers.ts";

/** How many times as long the forest takes to grow back. */
const DIFFICULTIES = { normal: 1, hard: 3, barren: Infinity };

export type Difficulty = keyof typeof DIFFICULTIES;

function hasRoom(player: Entity<typeof Player>, { kind }: Plant): boolean {
  return roomFor(bagOf(player), kind.item) >= kind.amount;
}

/** The player who did something, or whose worker did. */
function playerBehind(server: Server, actor: Entity | undefined): Entity<typeof Player> | undefined {
  const owner = actor?.owner;
  return owner && "viewTarget" in owner ? playerOf(server, owner) : owner?.is(Player) ? owner : undefined;
}

/** Grows the forest, and gives what is felled or picked to the player behind it. */
export function addForest(world: World, difficulty: Difficulty): FoliageServer<PlantKind> {
  const { server, physics, abilities, ledger } = world;
  const forest = createFoliageServer(server, Forest, {
    physics,
    canUse(plant, peer) {
      const player = playerOf(server, peer);
      return player !== undefined && !abilities.of(player).isDead && hasRoom(player, plant);
    },
  });
  forest.respawner.addCondition(clearOf(server, Hut, HUT_GROUNDS_METRES));
  forest.respawner.addCondition(byDifficulty(() => difficulty, DIFFICULTIES));

  // An errand, since the player may be across a border from the plant.
  const pay = server.errand("Yield", { id: t.float64(), isOwnWork: t.bool() }, ({ id, isOwnWork }, player) => {
    const kind = forest.instance(id)?.kind;
    const peer = player?.owner;
    if (kind === undefined || !player?.is(Player) || peer === undefined || !("send" in peer)) return;
    const reason = ledger.create(bagOf(player), kind.item, kind.amount);
    if (!isOwnWork) return;
    if (reason !== undefined) peer.send(Refused, { reason });
    if (kind.tag === "Tree") recordDeed(server, player, "fell");
    if (kind.name === "bush") recordDeed(server, player, "gather");
  });
  forest.onFell(({ instance: { id }, by }) => {
    const player = playerBehind(server, by);
    if (player !== undefined) pay(player, { id, isOwnWork: by === player });
  });

  takeHits(abilities, forest);
  addHuts(world, forest);
  addWorkers(world, forest, hasRoom);
  return forest;
}
