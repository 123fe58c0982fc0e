import { type Entity, getRow, type Server } from "wildwire";
import { type Item, Items } from "../shared/items.ts";
import type { Player } from "../shared/players.ts";
import { Buy, offerFor, Sell, SHOP_SLOTS, Shop } from "../shared/shops.ts";
import { isInReach } from "../shared/space.ts";
import { onAction, type Refusal, TOO_FAR } from "./actions.ts";
import { bagOf, type Container, findStack, type Ledger, NOT_THERE } from "./ledger.ts";

type Trader = Entity<typeof Player> | Entity<typeof Shop>;

const FIRST_STOCK = { onion: 20, beet: 10, copper: 15, sickle: 2, wiringTool: 2 };

function goodsOf(trader: Trader): Container {
  return trader.is(Shop) ? { name: trader.name, stacks: trader.stock, slots: SHOP_SLOTS } : bagOf(trader);
}

/** Stocks the shops, and lets players buy and sell. Goods and coins change hands together, or neither does. */
export function addShops(server: Server, ledger: Ledger): void {
  for (const shop of server.query(Shop)) {
    for (const [name, amount] of Object.entries(FIRST_STOCK)) ledger.create(goodsOf(shop), getRow(Items, name), amount);
  }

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
  onAction(server, Sell, (player, { shop, uid, amount }) =>
    isInReach(player, shop) ? trade(player, shop, uid, amount, offerFor) : TOO_FAR,
  );
}
