import type { Entity, Peer, Server } from "wildwire";
import { onAction, playerOf } from "../players/actions.ts";
import { Hold, type Player, Tool } from "../players/shared.ts";
import type { World } from "../world.ts";
import { bagOf, findStack, NOT_THERE } from "./ledger.ts";
import type { Item } from "./shared.ts";

/** Where the right hand is, from the feet. */
const GRIP = { x: 0.36, y: 1.15, z: -0.52 };

export function itemInHand(player: Entity<typeof Player>): Item | undefined {
  return findStack(bagOf(player), player.handUid)?.item;
}

/** Lets players take a stack in hand, and keeps a `Tool` in each hand that holds one. */
export function addHands({ server }: World): void {
  onAction(server, Hold, (player, { uid }) => {
    if (uid !== undefined && findStack(bagOf(player), uid) === undefined) return NOT_THERE;
    player.handUid = uid;
    return undefined;
  });

  // One check after all of a tick's commands covers every way that a stack can leave the bag.
  server.onTick(() => {
    for (const peer of server.peers) matchHand(server, peer);
  });
}

function matchHand(server: Server, peer: Peer): void {
  const player = playerOf(server, peer);
  if (player === undefined) return;
  const item = itemInHand(player);
  if (item === undefined) player.handUid = undefined;

  const wanted = item?.kind === "tool" ? item : undefined;
  const tool = server.ownedBy(player, Tool).at(0);
  if (tool?.item === wanted) return;
  if (tool !== undefined) server.despawn(tool);
  if (wanted !== undefined) {
    server.spawn(Tool, { item: wanted, holder: player }, { owner: player }).net.attachTo(player, GRIP);
  }
  // Who gets wires depends on the tool.
  server.invalidate(peer);
}
