import { type Entity, getRow } from "wildwire";
import { recordDeed } from "../goals/server.ts";
import { bagOf, type Container, findStack, NOT_THERE } from "../items/ledger.ts";
import { type Item, Items } from "../items/shared.ts";
import { isInReach } from "../land/space.ts";
import { onAction, type Refusal, TOO_FAR } from "../players/actions.ts";
import type { Player } from "../players/shared.ts";
import type { World } from "../world.ts";
import { Buy, offerFor, RESTOCK_SECONDS, Sell, SHOP_SLOTS, Shop, TILL_COINS } from "./shared.ts";

type Trader = Entity<typeof Player> | Entity<typeof Shop>;

const STOCK = { onion: 20, beet: 10, copper: 15, sickle: 2, wiringTool: 2, axe: 1, bow: 1, gun: 1, grenade: 10 };

function goodsOf(trader: Trader): Container {
  return trader.is(Shop) ? { name: trader.name, stacks: trader.stock, slots: SHOP_SLOTS } : bagOf(trader);
}

/** Stocks the shops, and lets players buy and sell. Goods and coins change hands together, or neither does. */
export function addShops({ server, ledger, isNew }: World): void {
  /** Ships out what players have sold, and replaces what they have bought. */
  function restock(): void {
    for (const shop of server.query(Shop)) {
      const wanted = new Map(Object.entries(STOCK).map(([name, amount]) => [getRow(Items, name), amount]));
      for (const { item, uid, amount } of [...shop.stock]) {
        const kept = Math.min(amount, wanted.get(item) ?? 0);
        if (kept < amount) ledger.consume(goodsOf(shop), uid, amount - kept);
        if (kept > 0) wanted.set(item, (wanted.get(item) ?? 0) - kept);
      }
      for (const [item, amount] of wanted) ledger.create(goodsOf(shop), item, amount);
      shop.coins = TILL_COINS;
    }
  }

  if (isNew) restock();
  server.every(RESTOCK_SECONDS, restock);

  function trade(seller: Trader, buyer: Trader, uid: number, amount: number, priceOf: (item: Item) => number): Refusal {
    const stack = findStack(goodsOf(seller), uid, amount);
    if (stack === undefined) return NOT_THERE;
    const coins = amount * priceOf(stack.item);
    if (coins > buyer.coins) return `${buyer.is(Shop) ? buyer.name : "You"} cannot pay ${coins} coins`;
    const refusal = ledger.move(goodsOf(seller), goodsOf(buyer), uid, amount);
    if (refusal !== undefined) return refusal;
    buyer.coins -= coins;
    seller.coins += coins;
    return undefined;
  }

  onAction(server, Buy, (player, { shop, uid, amount }) =>
    isInReach(player, shop) ? trade(shop, player, uid, amount, (item) => item.price) : TOO_FAR,
  );
  onAction(server, Sell, (player, { shop, uid, amount }) => {
    const refusal = isInReach(player, shop) ? trade(player, shop, uid, amount, offerFor) : TOO_FAR;
    if (refusal === undefined) recordDeed(server, player, "sell");
    return refusal;
  });
}
