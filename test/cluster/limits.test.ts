// Each limit that the pages on clusters and borders state, just below it and just above.

import { expect, test, vi } from "vitest";
import { command, defineGame, entity, t, tileGrid, zoned } from "wildwire";
import { joinCluster, simulateCluster, splitWorld, zoneMap } from "wildwire/cluster";
import { keyOf, ticketFor } from "../../src/cluster/tickets.ts";
import { at, Chest, Horse, Player, ranch } from "./ranch.ts";

const Post = entity({ position: t.position() }, { cullDistance: 100 });
const Say = command({ text: t.string({ maxLength: 4100 }) }, { maxPerSecond: 10_000 });
const game = defineGame({ entities: { Post }, commands: { Say } }, zoned());
const halves = splitWorld(tileGrid(), 2, 1);

function seat(server) {
  server.onJoin((peer) => {
    peer.viewTarget = server.spawn(Post, { position: at(-10, 10) }, { owner: peer });
  });
}

test("a map has up to 4,096 zones", () => {
  const row = (length) =>
    zoneMap(tileGrid(), Object.fromEntries(Array.from({ length }, (_, i) => [`z${i}`, [{ column: i, row: 0 }]])));
  expect(row(4096).names).toHaveLength(4096);
  expect(() => row(4097)).toThrow("from 1 to 4096 zones");
});

test.each([
  [1.9, "leaseSeconds"],
  [2, "postgres: give a URL"],
  [300, "postgres: give a URL"],
  [301, "leaseSeconds"],
])("a lease of %d s gets as far as %s", async (leaseSeconds, message) => {
  await expect(joinCluster(game, { map: halves, leaseSeconds })).rejects.toThrow(message);
});

test("a ticket is good for 15 s", () => {
  const ticket = ticketFor("secret", "east", "key", 100);
  expect(keyOf(ticket, "secret", "east", 115)).toBe("key");
  expect(() => keyOf(ticket, "secret", "east", 115.1)).toThrow("expired");
});

test("an entity is copied within 121 m for a cull distance of 100, and dropped beyond 131", async () => {
  const net = await simulateCluster(game, { map: halves, setUp() {} });
  const [west, east] = halves.names.map((zone) => net.server(zone));
  const [near] = [-120.5, -121.5].map((x) => west.spawn(Post, { position: at(x) }));
  const counts = [-120.5, -130.5, -140].map((x) => {
    near.position.x = x;
    net.run(1);
    return east.count(Post, { copies: true });
  });
  expect(counts).toEqual([1, 1, 0]);
});

test("a client connects ahead to three zones at most", async () => {
  const net = await simulateCluster(game, { map: splitWorld(tileGrid(), 5, 1), aheadMetres: 10_000, setUp: seat });
  net.join();
  net.run(3);
  expect([...net.zones.values()].map(({ server }) => server.clientCount).sort()).toEqual([0, 1, 1, 1, 1]);
});

test("512 handoffs wait to be committed, and others wait their turn", async () => {
  const { net, run } = await ranch();
  const [west, { registry }] = [net.server("west"), net.zones.get("west").context];
  const { write } = registry;
  const held = Promise.withResolvers();
  vi.spyOn(registry, "write").mockImplementationOnce((...saved) => held.promise.then(() => write(...saved)));
  for (let count = 0; count < 513; count++) west.spawn(Horse, { position: at(10) });
  run(0.5);
  expect(west.count(Horse)).toBe(1);
  held.resolve();
  await vi.waitFor(() => expect(net.zones.get("west").context.post.backlog).toBe(0));
  run(0.5);
  expect(net.server("east").count(Horse)).toBe(513);
});

test("4,096 transfers wait, 64 of them with one entity, each for 5 s", async () => {
  const { net, run } = await ranch();
  const west = net.server("west");
  const [chest] = west.query(Chest, { copies: true });
  const failures = [];
  const ask = (count, ...others) => {
    for (let left = count; left > 0; left--)
      west.transfer([chest, ...others], () => {}).catch(({ message }) => failures.push(message));
  };
  const settle = async (seconds) => {
    run(seconds);
    await new Promise(setImmediate);
    return failures.splice(0);
  };
  net.cut("east");
  ask(65, west.spawn(Horse, { position: at(-10) }));
  ask(4096 - 64 + 1);
  expect(await settle(4.9)).toEqual([
    "transfer: 64 are already waiting with this Horse",
    "transfer: 4096 are already waiting",
  ]);
  expect(await settle(0.2)).toHaveLength(4096);
});

test.each([
  [1024, 1, []],
  [1025, 1, ["rejoined"]],
  [500, 4096, []],
  [520, 4096, ["rejoined"]],
])("%d commands of %d bytes can be sent during one crossing: %j", async (count, bytes, expected) => {
  let handled = 0;
  const setUp = (server) => [seat(server), server.onCommand(Say, () => handled++)];
  const net = await simulateCluster(game, { map: halves, setUp });
  const client = net.join();
  const comebacks = [];
  client.onBack((how) => comebacks.push(how));
  net.run(1);
  const opening = vi.spyOn(net.zones.get(halves.names[1]).arrivals, "openHeld").mockImplementation(() => {});
  net.peerOf(client).viewTarget.position.x = 10;
  net.step(5);
  for (let sent = 0; sent < count; sent++) {
    client.send(Say, { text: "a".repeat(bytes) });
    if (sent % 8 === 0) net.step();
  }
  opening.mockRestore();
  net.run(20);
  expect([comebacks, handled]).toEqual([expected, expected.length === 0 ? count : 0]);
});

test("a player whose client cannot reach the next zone is handed over after 10 s", async () => {
  const { net, join, run } = await ranch();
  const ada = join();
  ada.client.lifecycle.host.dialAhead = () => () => {};
  net.server("west").teleport(ada.entity(), at(-500));
  run(4);
  net.server("west").teleport(ada.entity(), at(10));
  const counts = [9.8, 0.4].map((seconds) => {
    run(seconds);
    return net.server("west").count(Player);
  });
  expect(counts).toEqual([1, 0]);
});
