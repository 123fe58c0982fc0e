import { type Entity, getRow } from "wildwire";
import { bagOf, type Container } from "../items/ledger.ts";
import { Items } from "../items/shared.ts";
import { isInReach } from "../land/space.ts";
import { onAction, playerOf, TOO_FAR } from "../players/actions.ts";
import type { World } from "../world.ts";
import { CHEST_SLOTS, Chest, Put, Take } from "./shared.ts";

const SUPPLIES = { wood: 30, wiringTool: 2, carrot: 6, stone: 12, copper: 4 };

function insideOf(chest: Entity<typeof Chest>): Container {
  return { name: chest.name, stacks: chest.contents, slots: CHEST_SLOTS };
}

/** Fills the first chest, and lets players take from and put into any. */
export function addChests({ server, ledger }: World): void {
  const [supplies] = server.query(Chest);
  for (const [name, amount] of Object.entries(SUPPLIES)) ledger.create(insideOf(supplies), getRow(Items, name), amount);

  onAction(server, Take, (player, { chest, uid, amount }) => {
    if (!isInReach(player, chest)) return TOO_FAR;
    const refusal = ledger.move(insideOf(chest), bagOf(player), uid, amount);
    if (chest.isPack && chest.contents.length === 0) server.despawn(chest);
    return refusal;
  });

  onAction(server, Put, (player, { chest, uid, amount }) =>
    isInReach(player, chest) ? ledger.move(bagOf(player), insideOf(chest), uid, amount) : TOO_FAR,
  );

  // A character goes with its player, and its bag must not take items out of the world.
  server.onLeave((peer) => {
    const player = playerOf(server, peer);
    if (player === undefined || player.bag.length === 0) return;
    const { position, yaw, name, bag } = player;
    const pack = server.spawn(Chest, { position, yaw, name: `${name}'s pack`, isPack: true });
    for (const { uid, amount } of [...bag]) ledger.move(bagOf(player), insideOf(pack), uid, amount);
  });
}
