import { expect, test } from "vitest";
import { Random } from "wildwire";
import { simulateCluster } from "wildwire/cluster";
import { Chest, game, ITEMS_PER_CHEST, map, STALLS, setUp, Trader } from "../../bench/cluster/market.ts";
import { TraderBot } from "../../bench/cluster/trader.ts";

test.each([1, 2, 3, 4])("no item is lost or doubled, whichever zone dies when, with seed %d", async (seed) => {
  const random = new Random(seed);
  const dead = new Set();
  let isCalm = true;
  const net = await simulateCluster(game, {
    map,
    seed,
    clients: { roundTripMs: 60, jitterMs: 20 },
    bus: { roundTripMs: 4, jitterMs: 10, loss: 0.03, duplication: 0.02, reordering: 0.02 },
    setUp(server, save) {
      setUp(server, save);
      const mayDie = (chance) => () => {
        if (isCalm || server.closed || !random.chance(chance)) return;
        dead.add(server.zone);
        net.stop(server.zone);
      };
      server.onArrive(mayDie(0.03));
      server.onDepart(mayDie(0.03));
      server.onDespawn(Chest, mayDie(0.03));
      server.onTick(mayDie(0.001));
    },
  });
  const bots = Array.from(
    { length: 12 },
    (_, i) => new TraderBot(net.join({ name: `${i % 6}`, account: `${i}` }), i % 6, random),
  );
  async function play(seconds) {
    for (let tick = 0; tick < 30 * seconds; tick++) {
      net.step();
      for (const bot of bots) if (bot.client.connected) bot.frame();
      for (const zone of dead) if (random.chance(0.1) && dead.delete(zone)) await net.restart(zone);
      if (!isCalm && random.chance(0.001) && dead.size === 0) await net.drain(random.pick(map.names));
      await Promise.resolve();
      const accounts = map.names.flatMap((zone) =>
        net.server(zone).closed ? [] : net.server(zone).peers.map((peer) => peer.account),
      );
      expect(accounts).toHaveLength(new Set(accounts).size);
    }
  }
  await play(3);
  isCalm = false;
  await play(40);
  isCalm = true;
  for (const bot of bots) bot.isWalking = false;
  net.heal();
  await play(15);

  const originals = (type) => map.names.flatMap((zone) => net.server(zone).query(type));
  const items = [
    ...originals(Chest).flatMap(({ items }) => [...items]),
    ...originals(Trader).flatMap(({ bag }) => [...bag]),
  ];
  expect(items.sort((a, b) => a - b)).toEqual(Array.from({ length: STALLS.length * ITEMS_PER_CHEST }, (_, i) => i));
  expect([originals(Trader).length, originals(Chest).length]).toEqual([bots.length, STALLS.length]);
  for (const { client } of bots) expect([...client.viewTarget.bag]).toEqual([...net.peerOf(client).viewTarget.bag]);
  const total = (count) => bots.reduce((sum, bot) => sum + bot[count], 0);
  expect(Math.min(total("crossings"), total("trades"))).toBeGreaterThan(40);
  expect(total("rejoins")).toBeGreaterThan(5);
});
