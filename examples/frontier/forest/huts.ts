import { type Entity, t, type Vec3 } from "wildwire";
import type { FoliageServer } from "wildwire/foliage";
import { recordDeed } from "../goals/server.ts";
import { bagOf } from "../items/ledger.ts";
import { CLEARINGS, heightAt, WORLD_REACH_METRES } from "../land/terrain.ts";
import { onAction, type Refusal } from "../players/actions.ts";
import { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import { Build, HUT_WOOD, Hut, type PlantKind, WOOD } from "./shared.ts";

/** Nothing grows back this near a hut. */
export const HUT_GROUNDS_METRES = 7;
const AHEAD_METRES = 4.5;
const FOOTPRINT_METRES = 2.4;
/** The outer part of a clearing is open to builders. */
const VERGE_METRES = 6;

/** A player with no account, as in a page, is known by its connection. */
function builderOf({ owner, id }: Entity<typeof Player>): string {
  return (owner && "account" in owner ? owner.account : undefined) ?? `visitor ${id}`;
}

/** Lets each player build a hut. Building another moves it. */
export function addHuts({ server, ledger }: World, forest: FoliageServer<PlantKind>): void {
  function obstacleAt(near: Vec3, builder: string): Refusal {
    const isCommon = CLEARINGS.some(
      ({ x, z, radiusMetres }) => Math.hypot(near.x - x, near.z - z) < radiusMetres - VERGE_METRES,
    );
    const inTheWay = forest.near(near, FOOTPRINT_METRES).find(({ kind }) => kind.blocks);
    const huts = server.query(Hut, { near, radius: 2.5 * FOOTPRINT_METRES, copies: true });
    if (near.y < 0.3) return "A hut needs dry ground";
    if (isCommon) return "This clearing is everyone's. Build at its edge, or beyond";
    if (inTheWay !== undefined) return `Clear the ${inTheWay.kind.label.toLowerCase()} away first`;
    if (huts.some((hut) => hut.builder !== builder)) return "That is too near another hut";
    return server.query(Player, { near, radius: FOOTPRINT_METRES + 0.6, copies: true }).length > 0
      ? "Someone is in the way"
      : undefined;
  }

  function pullDown({ builder }: { readonly builder: string }): void {
    for (const hut of server.query(Hut)) if (hut.builder === builder) server.despawn(hut);
  }
  const pullDownElsewhere = server.bulletin("HutMoved", { builder: t.string() }, pullDown);

  onAction(server, Build, (player, { yaw }) => {
    const x = player.position.x - AHEAD_METRES * Math.sin(yaw);
    const z = player.position.z - AHEAD_METRES * Math.cos(yaw);
    const position = { x, y: heightAt(x, z), z };
    const builder = builderOf(player);
    const refusal = obstacleAt(position, builder) ?? ledger.spend(bagOf(player), WOOD, HUT_WOOD);
    if (refusal !== undefined) return refusal;
    pullDown({ builder });
    pullDownElsewhere({ near: position, radius: 3 * WORLD_REACH_METRES }, { builder });
    server.spawn(Hut, { position, rotation: { x: 0, y: Math.sin(yaw / 2), z: 0, w: Math.cos(yaw / 2) }, builder });
    for (const plant of forest.near(position, FOOTPRINT_METRES)) forest.hit(plant, Infinity);
    recordDeed(server, player, "build");
    return undefined;
  });
}
