// The inspector's measuring, on the simulated network, where intervals end when the test says.

import { expect, test } from "vitest";
import { defineGame, entity, event, Random, request, stream, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { Watch } from "../src/inspector/watch.ts";
import { readWish } from "../src/inspector/wish.ts";
import { populate, game as wilds } from "./support/inspected-world.ts";

const byte = () => t.int({ min: 0, max: 255 });
const Pouch = struct({ size: byte(), gems: t.optional(t.set(byte(), { maxLength: 256 })) });
const Trader = entity({
  position: t.position(),
  rotation: t.quaternion(),
  gold: t.int({ min: 0, max: 65_535 }),
  pouches: t.list(Pouch, { maxLength: 8 }),
  prices: t.map(byte(), byte(), { maxLength: 256 }).within(40),
});
const Mural = entity({ pixels: t.bytes({ maxLength: 40_000 }) });
const Bell = event({ note: t.bytes({ maxLength: 3000 }) });
const Spark = event({ heat: byte() }, { reliable: false });
const Ask = request({}, { reply: { answer: byte() } });
const Scroll = stream("blob");
const game = defineGame({
  entities: { Trader, Mural },
  events: { Bell, Spark },
  commands: { Ask },
  streams: { Scroll },
});

/** Runs `play`, and gives what the inspector says of that time beside what the links counted. */
function measure(net, watch, play, player) {
  const sent = () => (player ? [player] : net.server.peers).reduce((sum, peer) => sum + peer.bytesSent, 0);
  watch.turn(1);
  const before = sent();
  play();
  watch.turn(1);
  const view = watch.traffic.view(player);
  const shares = Object.fromEntries(view.shares.map(([group, item, bytes]) => [`${group} ${item}`, bytes]));
  return { ...view, shares, sentBytes: sent() - before, sum: view.shares.reduce((sum, share) => sum + share[2], 0) };
}

test("a field, an event and a stream are each booked exactly the bytes that they took", () => {
  const net = simulate(game);
  const trader = net.server.spawn(Trader);
  net.server.onJoin((peer) => peer.viewFrom({ x: 0, y: 0, z: 0 }));
  net.join().onStream(Scroll, { blob() {} });
  net.settle();
  const { shares } = measure(net, new Watch(net.server, 1), () => {
    for (let i = 1; i <= 10; i++) {
      trader.gold = i;
      net.server.broadcast(Bell, { note: new Uint8Array(100) });
      net.settle();
    }
    net.server.peers[0].stream(Scroll, new Uint8Array(20_000));
    net.settle();
  });
  // A change is 16 bits. The event has 3 bytes more for its kind and its length.
  expect(shares["Trader gold"]).toBe(10 * 2);
  expect(shares["(events) Bell"]).toBe(10 * 103);
  expect(shares["(streams) Scroll"] / 20_000).toBeCloseTo(1, 1);
  expect(shares["Trader pouches"]).toBeUndefined();
});

test.each([
  ["an ordered link", { ordered: true }],
  ["lossy datagrams", { ordered: false, loss: 0.15, jitterMs: 40, roundTripMs: 120 }],
])("on %s every packet is decoded to its end, and the shares add up to what was sent", (_, network) => {
  const net = simulate(game, network);
  const { server } = net;
  const random = new Random(3);
  const pick = () => Math.floor(random.between(0, 256));
  const spawn = () => server.spawn(Trader, { position: { x: pick() - 128, y: 0, z: 0 } });
  const traders = Array.from({ length: 60 }, spawn);
  const changes = [
    (trader) => (trader.gold = pick()),
    (trader) => (trader.rotation = { x: 0, y: Math.sin(pick()), z: 0, w: 1 }),
    (trader) => trader.prices.set(pick() % 9, pick()),
    (trader) => trader.prices.delete(pick() % 9),
    ({ pouches }) => (pouches.length < 8 ? pouches.push({ size: pick(), gems: [pick()] }) : pouches.splice(2, 3)),
    ({ pouches }) => pouches.at(0)?.gems.add(pick()),
    (trader) => server.teleport(trader, { x: 2 * pick() - 256, y: 0, z: 0 }),
    () => server.broadcast(Spark, { heat: pick() }),
  ];
  server.onJoin((peer) => peer.viewFrom({ x: 0, y: 0, z: 0 }));
  server.onRequest(Ask, () => ({ answer: 42 }));
  server.every(0.5, () => server.broadcast(Bell, { note: new Uint8Array(10 * pick()) }));
  server.onTick(() => {
    for (const trader of traders) {
      trader.position.x += random.between(-0.2, 0.3);
      if (random.chance(0.2)) changes[pick() % changes.length](trader);
    }
    const at = pick() % traders.length;
    server.despawn(traders[at]);
    traders[at] = spawn();
  });
  const client = net.join();
  client.onStream(Scroll, { blob() {} });
  net.run(1);
  // Measuring begins in the middle of this.
  server.spawn(Mural, { pixels: new Uint8Array(30_000) });
  net.run(0.1);

  const watch = new Watch(server, 1);
  watch.follow([readWish('{ "player": 1 }')]);
  const { shares, bytes, decodedBytes, sentBytes, sum } = measure(net, watch, () => {
    server.spawn(Mural, { pixels: new Uint8Array(30_000) });
    server.peers[0].stream(Scroll, new Uint8Array(10_000));
    void client.request(Ask);
    net.run(15);
  });
  expect([bytes, decodedBytes, sum]).toEqual([sentBytes, sentBytes, sentBytes]);
  expect(Object.keys(shares)).toEqual(
    expect.arrayContaining([
      ...["position", "rotation", "gold", "pouches", "prices", "(teleports)"].map((name) => `Trader ${name}`),
      ...["Mural (whole, in bulk)", "(events) Bell", "(events) Spark", "(replies) to requests", "(streams) Scroll"],
    ]),
  );
  expect(shares["(protocol) messages sent again"] > 0).toBe(network.loss > 0);
});

test("in a crowd only a sample is decoded, and its shares are scaled to the exact total", () => {
  const net = simulate(wilds);
  populate(net.server, { wolves: 1500, chests: 0, metres: 40 });
  net.server.onJoin((peer) => peer.viewFrom({ x: 0, y: 0, z: 0 }));
  for (let i = 0; i < 6; i++) net.join();
  net.run(1);
  const watch = new Watch(net.server, 1);
  net.run(1);
  const { bytes, decodedBytes, sentBytes, sum, shares } = measure(net, watch, () => net.run(1));
  expect(bytes).toBe(sentBytes);
  expect(sum).toBeCloseTo(sentBytes, 3);
  expect(decodedBytes).toBeLessThan(70_000);
  expect(decodedBytes).toBeLessThan(bytes / 2);
  expect(shares["Wolf position"]).toBeGreaterThan(bytes / 3);
});
