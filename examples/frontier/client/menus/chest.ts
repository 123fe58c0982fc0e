import type { Client, ClientEntity } from "wildwire";
import { CHEST_SIGHT_METRES, type Chest, Put, Take } from "../../shared/chests.ts";
import { stackInHand } from "../own-player.ts";
import { type Menu, portion, tooFarToSee } from "./menu.ts";

export function chestMenu(client: Client, chest: ClientEntity<typeof Chest>): Menu {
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
