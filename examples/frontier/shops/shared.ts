import { command, entity, type GameDefinitions, place, t } from "wildwire";
import { amount, type Item, Stack, uid } from "../items/shared.ts";
import { nearCamp, position, VIEW_METRES, yaw } from "../land/space.ts";
import { KEY_PRESS } from "../players/shared.ts";

export const SHOP_SLOTS = 18;
export const SHOP_SIGHT_METRES = 50;
export const RESTOCK_SECONDS = 60;
export const TILL_COINS = 500;

export const Shop = entity(
  {
    position,
    yaw,
    name: t.string(),
    stock: t.list(Stack, { maxLength: SHOP_SLOTS }).within(SHOP_SIGHT_METRES),
    coins: t.int({ min: 0 }).default(TILL_COINS).serverOnly(),
  },
  { cullDistance: VIEW_METRES, persistent: true },
);

/** What a shop pays for one. It asks the item's `price`. */
export function offerFor(item: Item): number {
  return Math.floor(item.price / 2);
}

export const Buy = command({ shop: t.ref(Shop), uid, amount }, KEY_PRESS);
export const Sell = command({ shop: t.ref(Shop), uid, amount }, KEY_PRESS);

export const SHOPS = [{ name: "Trading post", position: nearCamp(11, -18), yaw: 2.8 }];

export const shops: GameDefinitions = {
  entities: { Shop },
  commands: { Buy, Sell },
  level: [place(Shop, SHOPS)],
};
