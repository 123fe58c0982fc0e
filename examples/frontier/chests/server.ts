import { type Entity, getRow } from "wildwire";
import { bagOf, type Container } from "../items/ledger.ts";
import { Items } from "../items/shared.ts";
import { isInReach } from "../land/space.ts";
import { onAction, TOO_FAR } from "../players/actions.ts";
import type { World } from "../world.ts";
import { CHEST_SLOTS, Chest, Put, Take } from "./shared.ts";

const SUPPLIES = { wood: 30, wiringTool: 2, carrot: 6, stone: 12, copper: 4 };

function insideOf(chest: Entity<typeof Chest>): Container {
  return { name: chest.name, stacks: chest.contents, slots: CHEST_SLOTS };
}

/** Fills the first chest, and lets players take from and put into any. */
export function addChests({ server, ledger, isNew }: World): void {
  const supplies = server.query(Chest).find(({ name }) => name === "Supply chest");
  if (isNew && supplies !== undefined)
    for (const [name, amount] of Object.entries(SUPPLIES))
      ledger.create(insideOf(supplies), getRow(Items, name), amount);

  onAction(server, Take, (player, { chest, uid, amount }) =>
    isInReach(player, chest) ? ledger.move(insideOf(chest), bagOf(player), uid, amount) : TOO_FAR,
  );

  onAction(server, Put, (player, { chest, uid, amount }) =>
    isInReach(player, chest) ? ledger.move(bagOf(player), insideOf(chest), uid, amount) : TOO_FAR,
  );
}
