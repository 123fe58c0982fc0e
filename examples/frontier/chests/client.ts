import type { Client, ClientEntity } from "wildwire";
import { mirror } from "wildwire/three";
import { stackInHand } from "../players/own-player.ts";
import { type Menu, portion, tooFarToSee } from "../stage/menu.ts";
import type { Stage } from "../stage/stage.ts";
import { ChestModel } from "./model.ts";
import { CHEST_SIGHT_METRES, Chest, Put, Take } from "./shared.ts";

/** Draws chests, and offers what is in them. A lid opens only while the server sends the contents. */
export function showChests({ client, scene, menus }: Stage): void {
  mirror(client, Chest, scene, () => new ChestModel(), {
    update: (chest, model) => model.setOpen(chest === menus.menu?.place && chest.contents !== undefined),
  });
  menus.offer(() => client.query(Chest).map((chest) => chestMenu(client, chest)));
}

function chestMenu(client: Client, chest: ClientEntity<typeof Chest>): Menu {
  return {
    place: chest,
    rows: () =>
      chest.contents?.map((stack) => ({
        item: stack.item,
        label: stack.item.label,
        detail: `×${stack.amount}`,
        use: (isWholeStack) => client.send(Take, { chest, ...portion(stack, isWholeStack) }),
      })),
    unseen: () => tooFarToSee(CHEST_SIGHT_METRES),
    hints: () => [
      ["F", "take"],
      ["G", "put what you hold"],
      ["Shift", "whole stack"],
    ],
    give(isWholeStack) {
      const stack = stackInHand(client);
      if (stack !== undefined) client.send(Put, { chest, ...portion(stack, isWholeStack) });
    },
  };
}
