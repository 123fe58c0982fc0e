import { describe, expect, test } from "vitest";
import { Random } from "wildwire";
import { Chest, Put, Take } from "../../examples/frontier/chests/shared.ts";
import { Farm, Harvest, Plant, ripeness } from "../../examples/frontier/farms/shared.ts";
import { recordDeed } from "../../examples/frontier/goals/server.ts";
import { BAG_SLOTS, Player } from "../../examples/frontier/players/shared.ts";
import { Buy, RESTOCK_SECONDS, Sell, Shop } from "../../examples/frontier/shops/shared.ts";
import { camp, listed, uidOf } from "./frontier-camp.ts";

const TOO_FAR = "That is too far away";
const NOT_THERE = "That is no longer there";
const SELLING_REWARD = 10;
const BAG_FULL = "Your bag has no room for that";

/** Ada stands beside the first entity of a type, which is `place` on the server and `seen` on her client. */
async function beside(definition) {
  const world = await camp();
  const [place] = world.server.query(definition);
  const ada = world.join(place);
  return { ...world, place, ada, seen: ada.sees(place) };
}

function fillBag(visitor) {
  while (visitor.player.bag.length < BAG_SLOTS) visitor.gets("sickle");
}

describe("a chest", () => {
  test("is seen from afar, but its contents only from within 10 m", async () => {
    const { join, place, seen } = await beside(Chest);
    const bo = join(place, 12);
    expect(listed(seen.contents)).toContain("wood 30");
    expect(bo.sees(place).name).toBe("Supply chest");
    expect(bo.sees(place).contents).toBeUndefined();
  });

  test("that is empty reads as empty", async () => {
    const { server, ada } = await beside(Chest);
    expect(ada.sees(server.query(Chest)[1]).contents).toEqual([]);
  });

  test("leaves no stale contents with a player who walks off and comes back", async () => {
    const { join, place, ada, seen } = await beside(Chest);
    const bo = join(place);
    ada.goTo(place, 20);
    expect(seen.contents).toBeUndefined();
    bo.does(Take, { chest: bo.sees(place), uid: uidOf(place.contents, "wood"), amount: 5 });
    ada.goTo(place, 9);
    expect(listed(seen.contents)).toContain("wood 25");
  });

  test("gives items to a bag that only its owner sees, and takes them back", async () => {
    const { join, place, ada, seen: chest } = await beside(Chest);
    const bo = join(place);
    ada.does(Take, { chest, uid: uidOf(chest.contents, "wood"), amount: 10 });
    expect(ada.bag()).toEqual(["wood 10"]);
    expect(bo.sees(ada.player)).toMatchObject({ name: "Ada", bag: undefined, coins: undefined });
    ada.does(Put, { chest, uid: uidOf(ada.player.bag, "wood"), amount: 4 });
    expect(ada.bag()).toEqual(["wood 6"]);
    expect(listed(bo.sees(place).contents)).toContain("wood 24");
  });

  test("hands over a whole stack with its id, and spills what does not fit into a new one", async () => {
    const { ada, seen: chest } = await beside(Chest);
    const uid = uidOf(chest.contents, "stone");
    ada.gets("wood", 45);
    ada.does(Take, { chest, uid, amount: 12 });
    ada.does(Take, { chest, uid: uidOf(chest.contents, "wood"), amount: 8 });
    expect(ada.bag()).toEqual(["wood 50", "stone 12", "wood 3"]);
    expect(uidOf(ada.client.viewTarget.bag, "stone")).toBe(uid);
  });

  test("refuses too many, another player's stack, a full bag and a player out of reach", async () => {
    const { join, place, ada, seen: chest } = await beside(Chest);
    const before = listed(place.contents);
    const uid = uidOf(chest.contents, "wood");
    expect(ada.does(Take, { chest, uid, amount: 31 })).toBe(NOT_THERE);
    expect(ada.does(Put, { chest, uid: join(place).gets("copper"), amount: 1 })).toBe(NOT_THERE);
    fillBag(ada);
    expect(ada.does(Take, { chest, uid, amount: 1 })).toBe(BAG_FULL);
    expect(ada.does(Take, { uid, amount: 1 })).toBe(TOO_FAR);
    ada.goTo(place, 7);
    expect(ada.does(Take, { chest, uid, amount: 1 })).toBe(TOO_FAR);
    expect(ada.does(Put, { chest, uid: ada.player.bag[0].uid, amount: 1 })).toBe(TOO_FAR);
    expect(listed(place.contents)).toEqual(before);
  });
});

describe("a farm", () => {
  test("tells only those within 10 m of its crops, which grow all the same", async () => {
    const { net, place, ada, seen } = await beside(Farm);
    expect(ripeness(seen.crops.get(0))).toBeLessThan(0.5);
    ada.goTo(place, 12);
    net.run(20);
    expect([seen.name, seen.crops]).toEqual(["Farm", undefined]);
    ada.goTo(place, 9);
    expect(ripeness(seen.crops.get(0))).toBe(1);
  });

  test("turns one planted crop into a harvest, once, and a sickle adds one", async () => {
    const { net, ada, seen: farm } = await beside(Farm);
    ada.does(Plant, { farm, plot: 5, uid: ada.gets("onion") });
    expect(ada.bag()).toEqual([]);
    expect(ada.does(Harvest, { farm, plot: 5 })).toBe("Nothing is ripe there");
    net.run(12);
    ada.does(Harvest, { farm, plot: 5 });
    expect(ada.does(Harvest, { farm, plot: 5 })).toBe("Nothing is ripe there");
    expect(ada.bag()).toEqual(["onion 2"]);
    ada.holds("sickle");
    ada.does(Harvest, { farm, plot: 1 });
    expect(ada.bag()).toEqual(["onion 5", "sickle 1"]);
  });

  test("refuses a used plot, what does not grow, a full bag and a player out of reach", async () => {
    const { net, place, ada, seen: farm } = await beside(Farm);
    const uid = ada.gets("beet");
    expect(ada.does(Plant, { farm, plot: 0, uid })).toBe("Something grows there already");
    expect(ada.does(Plant, { farm, plot: 5, uid: ada.gets("stone") })).toBe("Stone does not grow");
    expect(ada.does(Plant, { farm, plot: 5, uid: 99_999 })).toBe(NOT_THERE);
    fillBag(ada);
    net.run(10);
    expect(ada.does(Harvest, { farm, plot: 1 })).toBe(BAG_FULL);
    ada.goTo(place, 7);
    expect(ada.does(Harvest, { farm, plot: 1 })).toBe(TOO_FAR);
    expect(ada.does(Plant, { farm, plot: 5, uid })).toBe(TOO_FAR);
    expect([...farm.crops.keys()].sort()).toEqual([0, 1, 2, 3]);
    expect(ada.bag()).toContain("beet 1");
  });
});

describe("a shop", () => {
  test("shows its stock within 50 m, and its till to nobody", async () => {
    const { join, place, seen } = await beside(Shop);
    expect(listed(join(place, 48).sees(place).stock)).toContain("copper 15");
    expect(join(place, 52).sees(place)).toMatchObject({ name: "Trading post", stock: undefined });
    expect(seen.coins).toBeUndefined();
  });

  test("sells at an item's price and buys at half of it", async () => {
    const { ada, seen: shop } = await beside(Shop);
    ada.does(Buy, { shop, uid: uidOf(shop.stock, "copper"), amount: 3 });
    expect([ada.bag(), ada.client.viewTarget.coins]).toEqual([["copper 3"], 20]);
    ada.does(Sell, { shop, uid: uidOf(ada.player.bag, "copper"), amount: 2 });
    expect([ada.bag(), ada.client.viewTarget.coins]).toEqual([["copper 1"], 30 + SELLING_REWARD]);
    expect(listed(shop.stock)).toContain("copper 14");
  });

  test("ships out what was sold to it, and replaces what was bought", async () => {
    const { net, place, ada, seen: shop } = await beside(Shop);
    const before = listed(place.stock).sort();
    ada.does(Buy, { shop, uid: uidOf(shop.stock, "bow"), amount: 1 });
    ada.does(Sell, { shop, uid: ada.gets("wood", 9), amount: 9 });
    ada.does(Sell, { shop, uid: ada.gets("onion", 3), amount: 3 });
    expect(listed(shop.stock)).toContain("wood 9");
    net.run(RESTOCK_SECONDS);
    expect(listed(shop.stock).sort()).toEqual(before);
  });

  test("takes no coins when a deal falls through", async () => {
    const { place, ada, seen: shop } = await beside(Shop);
    const uid = uidOf(shop.stock, "copper");
    expect(ada.does(Buy, { shop, uid, amount: 6 })).toBe("You cannot pay 60 coins");
    expect(ada.does(Sell, { shop, uid, amount: 1 })).toBe(NOT_THERE);
    fillBag(ada);
    expect(ada.does(Buy, { shop, uid, amount: 1 })).toBe(BAG_FULL);
    place.coins = 0;
    const sickle = { shop, uid: ada.player.bag[0].uid, amount: 1 };
    expect(ada.does(Sell, sickle)).toBe("Trading post cannot pay 10 coins");
    ada.goTo(place, 7);
    expect([ada.does(Buy, { shop, uid, amount: 1 }), ada.does(Sell, sickle)]).toEqual([TOO_FAR, TOO_FAR]);
    expect([ada.player.coins, place.coins]).toEqual([50, 0]);
  });
});

test("players who race for the same stacks neither lose nor duplicate an item or a coin", async () => {
  const { net, server, join, place: chest, ada } = await beside(Chest);
  const [shop] = server.query(Shop);
  const visitors = [ada, join(chest), join(chest)];
  // The first sale is rewarded with new coins.
  for (const { player } of visitors) recordDeed(server, player, "sell");
  const stacks = () =>
    [chest.contents, shop.stock, ...server.query(Player).map(({ bag }) => bag)].flatMap((list) => [...list]);
  function totals() {
    const sums = { coins: visitors.reduce((sum, { player }) => sum + player.coins, shop.coins) };
    for (const { item, amount } of stacks()) sums[item.name] = (sums[item.name] ?? 0) + amount;
    return sums;
  }
  const before = totals();
  const random = new Random(5);
  let bagChanges = 0;
  server.onChange(Player, "bag", () => bagChanges++);

  for (let turn = 0; turn < 400; turn++) {
    const [key, place, commands] = turn % 100 < 50 ? ["chest", chest, [Take, Put]] : ["shop", shop, [Buy, Sell]];
    const { uid, amount } = random.pick(stacks());
    for (const { client, player } of visitors) {
      server.teleport(player, place.position);
      client.send(random.pick(commands), { [key]: client.get(place), uid, amount: random.pick([1, 3, amount]) });
    }
    net.step(2);
    expect(totals()).toEqual(before);
    expect(new Set(stacks().map(({ uid }) => uid)).size).toBe(stacks().length);
    expect(stacks().filter(({ item, amount }) => amount > item.maxStack)).toEqual([]);
  }
  net.run(2);
  expect(bagChanges).toBeGreaterThan(50);
  for (const visitor of visitors) expect(visitor.bag()).toEqual(listed(visitor.player.bag));
});
