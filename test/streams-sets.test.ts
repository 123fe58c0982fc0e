import fc from "fast-check";
import { expect, test } from "vitest";
import { createServer, defineGame, mirroredSet, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";

const key = t.int({ min: 0, max: 1_000_000 });
const Prices = mirroredSet(key, t.int({ min: 0, max: 1_000_000 }));
const Felled = mirroredSet(key, struct({ age: t.int({ min: 0, max: 9 }) }), { subscribers: "chosen", checkSeconds: 1 });
const Turns = mirroredSet(t.string({ maxLength: 8 }), t.quaternion(), { checkSeconds: 1 });
const game = defineGame({ mirroredSets: { Prices, Felled, Turns } });

function joined(options = {}) {
  const net = simulate(game, { roundTripMs: 60, ...options });
  const client = net.join();
  net.settle();
  return { net, client, peer: net.peerOf(client), prices: net.server.mirroredSet(Prices) };
}

function listen(client, definition, options = {}) {
  const log = [];
  const note =
    (name) =>
    (...values) =>
      log.push([name, ...values.slice(0, -1)].join(" "));
  client.onMirroredSet(definition, {
    add: note("add"),
    change: note("change"),
    remove: note("remove"),
    drift: note("drift"),
    ...options,
  });
  return log;
}

test("a client that joins gets the whole set, and knows when it has", () => {
  const net = simulate(game, { loss: 0.1, roundTripMs: 80 });
  const prices = net.server.mirroredSet(Prices);
  for (let item = 0; item < 20_000; item++) prices.set(item, 2 * item);
  const copy = net.join().mirroredSet(Prices);
  expect(copy.complete).toBe(false);
  net.settle();
  expect([copy.complete, copy.size, copy.get(777)]).toEqual([true, 20_000, 1554]);
});

test("handlers hear of what is there, and then of each key's final state in a tick", () => {
  const { net, client, prices } = joined();
  prices.set(1, 10);
  prices.set(2, 20);
  net.settle();
  const log = listen(client, Prices);
  prices.set(1, 11);
  prices.set(1, 12);
  prices.delete(2);
  net.settle();
  expect(log).toEqual(["add 1 10", "add 2 20", "change 1 12 10", "remove 2 20"]);
});

test("changes that cancel out send nothing", () => {
  const bytesWith = (change) => {
    const { net, peer, prices } = joined();
    prices.set(1, 10);
    net.run(12);
    change(prices);
    net.run(12);
    return peer.bytesSent;
  };
  const cancelling = (prices) => {
    prices.set(2, 5);
    prices.delete(2);
    prices.delete(1);
    prices.set(1, 10);
  };
  expect(bytesWith(cancelling)).toBe(bytesWith(() => {}));
});

test("a peer has only the sections that it is subscribed to", () => {
  const { net, client, peer } = joined();
  const tiles = [0, 1, 2].map((tile) => net.server.mirroredSet(Felled, tile));
  const sizes = () => tiles.map(({ section }) => client.mirroredSet(Felled, section).size);
  for (const tile of tiles) tile.set(5, { age: 1 });
  tiles[1].subscribe(peer);
  net.settle();
  expect(sizes()).toEqual([0, 1, 0]);
  tiles[1].unsubscribe(peer);
  tiles[2].subscribe(peer);
  net.settle();
  expect(sizes()).toEqual([0, 0, 1]);
});

test("drift that leaves the count right is found, and only the difference is announced", () => {
  const { net, client, peer, prices } = joined();
  for (let item = 0; item < 100; item++) prices.set(item, 1);
  net.run(6);
  const log = listen(client, Prices, { add: undefined });
  prices.forceDrift(peer);
  prices.set(7, 2);
  net.run(1);
  expect(client.mirroredSet(Prices).get(7)).toBe(1);
  net.run(6);
  expect(log).toEqual(["drift", "change 7 2 1"]);
});

test("values that are rounded on the way are not taken for drift", () => {
  const { net, client } = joined();
  const log = listen(client, Turns, { add: undefined });
  for (let i = 1; i < 200; i++) net.server.mirroredSet(Turns).set(`k${i}`, { x: i, y: 3, z: -i / 7, w: 11 });
  net.run(4);
  expect([log, client.mirroredSet(Turns).size]).toEqual([[], 199]);
});

test("a client that stops handling is not queued every change, and catches up", () => {
  const { net, client, peer, prices } = joined();
  const stop = client.onMirroredSet(Prices, { perFrame: 1 });
  for (let round = 0; round < 600; round++) {
    for (let item = 0; item < 1000; item++) prices.set(item, round);
    net.step();
  }
  stop();
  net.settle();
  expect(peer.bytesSent).toBeLessThan(700_000);
  expect(new Map(client.mirroredSet(Prices))).toEqual(new Map(prices));
});

test("after a restart the client has only the new server's entries", () => {
  const { net, client, prices } = joined({ reconnect: true });
  prices.set(1, 1);
  net.settle();
  const next = createServer(game);
  next.mirroredSet(Prices).set(2, 2);
  net.restart(next);
  net.settle();
  expect([...client.mirroredSet(Prices)]).toEqual([[2, 2]]);
});

test("mistakes name the set and say what to do", () => {
  const { net, peer, prices } = joined();
  expect(() => prices.set(-1, 0)).toThrow("Prices.key");
  expect(() => prices.subscribe(peer)).toThrow('{ subscribers: "chosen" }');
  expect(() => net.server.mirroredSet(Felled, 0.5)).toThrow("Felled: a section is a whole number");
  expect(() => defineGame({ mirroredSets: { Bad: mirroredSet(t.float(), t.bool()) } })).toThrow(
    "Bad.key: a key must be",
  );
});

test("copies converge through loss, duplication, reordering and resumes, and drift only when forced to", () => {
  const share = fc.integer({ min: 0, max: 25 }).map((percent) => percent / 100);
  const network = fc.record({ seed: fc.nat(), loss: share, duplication: share, reordering: share });
  const kinds = [
    "set",
    "set",
    "delete",
    "fill",
    "clear",
    "subscribe",
    "subscribe",
    "unsubscribe",
    "step",
    "step",
    "drop",
  ];
  const step = fc.tuple(fc.constantFrom(...kinds), fc.nat(1), fc.nat(4), fc.nat(2));
  const steps = fc.array(step, { maxLength: 80, size: "max" });
  const property = fc.property(network, steps, fc.boolean(), (conditions, plan, drifts) => {
    const { net, client, peer } = joined({ ...conditions, reconnect: true });
    const [subscribed, told] = [new Set(), [new Map(), new Map()]];
    let repairs = 0;
    client.onMirroredSet(Felled, {
      add: (id, value, section) => told[section].set(id, value),
      change: (id, value, _, section) => told[section].set(id, value),
      remove: (id, _, section) => told[section].delete(id),
      drift: () => repairs++,
    });
    net.setUdp(client, "open");
    for (const [kind, section, id, age] of plan) {
      const tile = net.server.mirroredSet(Felled, section);
      if (kind === "set") tile.set(id * 1999, { age });
      else if (kind === "delete") tile.delete(id * 1999);
      else if (kind === "fill") for (let i = 0; i < 8000; i++) tile.set(i, { age });
      else if (kind === "clear") tile.clear();
      else if (kind === "step") net.step(1 + id * age * 3);
      else if (kind === "drop") net.drop(client);
      else {
        tile[kind](peer);
        subscribed[kind === "subscribe" ? "add" : "delete"](section);
        if (drifts && subscribed.has(section)) tile.forceDrift(peer);
      }
    }
    net.heal();
    net.settle();
    net.run(2);
    net.settle();
    const listed = (entries) =>
      [...entries]
        .map(([id, { age }]) => 10 * id + age)
        .sort()
        .join();
    for (const section of [0, 1]) {
      const expected = subscribed.has(section) ? listed(net.server.mirroredSet(Felled, section)) : "";
      expect([listed(client.mirroredSet(Felled, section)), listed(told[section])]).toEqual([expected, expected]);
    }
    if (!drifts) expect(repairs).toBe(0);
  });
  fc.assert(property, { seed: 6, numRuns: 40 });
}, 60_000);

test("records that were waiting for a frame when the connection was lost do not reach the next world", () => {
  const net = simulate(game, { roundTripMs: 60, reconnect: true });
  const client = net.join();
  client.onMirroredSet(Prices, { perFrame: 100 });
  net.server.mirroredSet(Prices).set(1, 10);
  net.settle();
  net.drop(client);
  const next = createServer(game);
  next.mirroredSet(Prices, 7).set(2, 20);
  net.restart(next);
  net.settle();
  const added = [];
  client.onMirroredSet(Prices, { add: (...entry) => added.push(entry) });
  client.frame();
  expect(added).toEqual([[2, 20, 7]]);
});
