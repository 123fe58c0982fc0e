import type { Client, ClientEntity } from "wildwire";
import { Buy, offerFor, Sell, SHOP_SIGHT_METRES, type Shop } from "../../shared/shops.ts";
import { stackInHand } from "../own-player.ts";
import { type Menu, portion, tooFarToSee } from "./menu.ts";

export function shopMenu(client: Client, shop: ClientEntity<typeof Shop>): Menu {
  return {
    place: shop,
    rows: () =>
      shop.stock?.map((stack) => ({
        item: stack.item,
        label: `${stack.item.label} ×${stack.amount}`,
        detail: `${stack.item.price} coins`,
        use: (isWholeStack) => client.send(Buy, { shop, ...portion(stack, isWholeStack) }),
      })),
    unseen: () => tooFarToSee(SHOP_SIGHT_METRES),
    hints() {
      const item = stackInHand(client)?.item;
      return [
        ["F", "buy"],
        ["G", item ? `sell ${item.label} for ${offerFor(item)}` : "sell what you hold"],
        ["Shift", "whole stack"],
      ];
    },
    give(isWholeStack) {
      const stack = stackInHand(client);
      if (stack !== undefined) client.send(Sell, { shop, ...portion(stack, isWholeStack) });
    },
  };
}
