import type { Client } from "wildwire";
import type { FoliageClient } from "wildwire/foliage";
import type { PlantKind } from "../forest/shared.ts";
import type { Located } from "../land/space.ts";
import { ownPlayer } from "../players/own-player.ts";
import { type Goal, TRADING_POST } from "./shared.ts";

/** The camp's clearing is 36 m in radius, so this reaches the woods from anywhere in it. */
const SEARCH_METRES = 50;

/** Where a player should go next for a goal: to buy what it takes, to the nearest plant for it, or to its place. */
export function wayTo(
  { needs, plant, place }: Goal,
  client: Client,
  forest: FoliageClient<PlantKind>,
): (Located & { readonly name: string }) | undefined {
  const player = ownPlayer(client);
  if (player === undefined) return undefined;
  if (needs !== undefined && !player.bag?.some(({ item }) => needs.includes(item.name))) return TRADING_POST;
  if (plant === undefined) return place;
  const nearest = forest.near(player.position, SEARCH_METRES).find(({ kind }) => [kind.tag, kind.name].includes(plant));
  return nearest && { name: nearest.kind.label, position: nearest.position };
}
