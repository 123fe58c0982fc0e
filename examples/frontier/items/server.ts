import type { Entity, Peer, Server } from "wildwire";
import { onAction, playerOf } from "../players/actions.ts";
import { Eat, Hold, type Player, Tool } from "../players/shared.ts";
import type { World } from "../world.ts";
import { bagOf, findStack, NOT_THERE } from "./ledger.ts";
import { BERRIES, type Item } from "./shared.ts";

/** Where the right hand is, from the feet. */
const GRIP = { x: 0.36, y: 1.15, z: -0.52 };
const BERRY_HEALTH = 20;

export function itemInHand(player: Entity<typeof Player>): Item | undefined {
  return findStack(bagOf(player), player.handUid)?.item;
}

/** Lets players take a stack in hand or eat from it, and keeps a `Tool` in each hand that holds one. */
export function addHands({ server, abilities, ledger }: World): void {
  onAction(server, Hold, (player, { uid }) => {
    if (uid !== undefined && findStack(bagOf(player), uid) === undefined) return NOT_THERE;
    player.handUid = uid;
    return undefined;
  });

  onAction(server, Eat, (player) => {
    const eater = abilities.of(player);
    const [health, most] = [eater.attribute("health"), eater.attribute("maxHealth")];
    if (itemInHand(player) !== BERRIES) return "Take berries in hand first";
    if (eater.isDead || health === most) return "Berries only help the wounded";
    eater.setBase("health", Math.min(most, health + BERRY_HEALTH));
    return ledger.consume(bagOf(player), player.handUid ?? 0, 1);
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
