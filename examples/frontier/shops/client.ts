import type { Client, ClientEntity } from "wildwire";
import { mirror } from "wildwire/three";
import { stackInHand } from "../players/own-player.ts";
import { type Menu, portion, tooFarToSee } from "../stage/menu.ts";
import type { Stage } from "../stage/stage.ts";
import { Stall } from "./model.ts";
import { Buy, offerFor, Sell, SHOP_SIGHT_METRES, Shop } from "./shared.ts";

/** Draws stalls, with their wares while the server sends those. */
export function showShops({ client, scene, menus }: Stage): void {
  mirror(client, Shop, scene, () => new Stall(), { update: (shop, stall) => stall.show(shop.stock) });
  menus.offer(() => client.query(Shop).map((shop) => shopMenu(client, shop)));
}

function shopMenu(client: Client, shop: ClientEntity<typeof Shop>): Menu {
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
