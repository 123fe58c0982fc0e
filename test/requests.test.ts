import { describe, expect, test, vi } from "vitest";
import { defineGame, entity, event, request, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";

const Purse = entity({ gold: t.int(), secret: t.int().ownerOnly() });
const Sign = entity({ text: t.int() }, { updatesPerSecond: 1 });
const Item = entity({ position: t.position() });
const Buy = request({ price: t.int() }, { reply: { item: t.ref(Item), left: t.int() }, errors: ["too-poor"] });
const Ping = request({}, { timeoutSeconds: 2 });
const Thanks = event({});
const game = defineGame({ entities: { Purse, Sign, Item }, commands: { Buy, Ping }, events: { Thanks } });

function start(link = {}) {
  const net = simulate(game, link);
  const client = net.join({ at: [0, 0, 0], reconnect: link.reconnect });
  net.settle();
  return { net, client, server: net.server };
}

/** Runs ticks until the promise settles, and returns what `then` makes of its value at that moment. */
async function outcome(net, promise, then = (value) => value) {
  const settled = [];
  promise.then((value) => settled.push(then(value)));
  for (let tick = 0; tick < 1000 && settled.length === 0; tick++) {
    net.step();
    await new Promise(setImmediate);
  }
  expect(settled, "it settles").toHaveLength(1);
  return settled[0];
}

describe.each(LINKS)("on %s", (_, link) => {
  test.each([
    ["at once", (work) => work()],
    ["after a wait", (work, server) => new Promise((resolve) => server.after(0.2, resolve)).then(work)],
  ])("a reply comes only once all that its handler wrote %s is in the mirror", async (_, when) => {
    for (let seed = 1; seed <= 6; seed++) {
      const { net, client, server } = start({ ...link, seed });
      const purse = server.spawn(Purse, { gold: 10 }, { owner: net.peerOf(client) });
      const [sign, sold, gift] = [server.spawn(Sign), server.spawn(Item), server.spawn(Item, {}, { hidden: true })];
      let thanks = 0;
      client.onEvent(Thanks, () => thanks++);
      server.onTick(() => {
        sign.text++;
        gift.position.x += 0.1;
      });
      net.run(2);
      net.peerOf(client).budgetBytesPerSecond = 2000;
      let textThen = Infinity;
      server.onRequest(Buy, (peer, { price }) =>
        when(() => {
          for (let i = 0; i < 50; i++) server.spawn(Item);
          Object.assign(purse, { gold: purse.gold - price, secret: 5 });
          textThen = ++sign.text;
          gift.net.hidden = false;
          server.despawn(sold);
          peer.send(Thanks);
          return { item: server.spawn(Item), left: purse.gold };
        }, server),
      );
      const seen = await outcome(net, client.request(Buy, { price: 3 }), ({ ok, reply }) => ({
        reply: [ok, reply.left, reply.item?.alive, thanks],
        purse: [client.get(purse).gold, client.get(purse).secret],
        items: [client.count(Item), client.get(sold), client.get(gift)?.alive],
        hasSign: client.get(sign).text >= textThen,
      }));
      expect(seen).toEqual({ reply: [true, 7, true, 1], purse: [7, 5], items: [52, undefined, true], hasSign: true });
    }
  });

  test("each of many requests gets its own reply or error", async () => {
    const { net, client, server } = start(link);
    server.onRequest(Buy, (_peer, { price }) => (price > 10 ? "too-poor" : { left: 10 - price }));
    const prices = Array.from({ length: 20 }, (_, price) => price);
    const results = await outcome(net, Promise.all(prices.map((price) => client.request(Buy, { price }))));
    expect(results).toEqual(
      prices.map((price) =>
        price > 10 ? { ok: false, error: "too-poor" } : { ok: true, reply: { left: 10 - price } },
      ),
    );
  });
});

test.each([
  ["throws", () => JSON.parse("{"), "JSON"],
  ["rejects", () => Promise.reject(new Error("no database")), "no database"],
  ["returns a reply that does not fit", () => ({ left: 0.5 }), "Buy.reply.left: 0.5 is not a whole number"],
  ["promises an unknown error", async () => "sold-out", '"sold-out" is not one of its errors'],
  ["is missing", undefined, "There is no handler"],
])("a handler that %s is reported, and the client learns only that it failed", async (_, handler, message) => {
  const { net, client, server } = start();
  if (handler) server.onRequest(Buy, handler);
  const result = client.request(Buy, { price: 1 });
  await expect(outcome(net, new Promise(() => {}))).rejects.toThrow(message);
  expect(await outcome(net, result)).toEqual({ ok: false, error: "failed" });
});

test("a request times out, and its late reply is ignored", async () => {
  const { net, client, server } = start({ roundTripMs: 100 });
  const stop = server.onRequest(Ping, () => new Promise((resolve) => server.after(1.95, resolve)));
  const startedAt = net.time;
  expect(await outcome(net, client.request(Ping))).toEqual({ ok: false, error: "timeout" });
  expect(net.time - startedAt).toBeCloseTo(2, 0.9);
  stop();
  server.onRequest(Ping, () => {});
  expect(await outcome(net, client.request(Ping))).toEqual({ ok: true, reply: {} });
});

test("a client can have only 64 requests waiting on their handlers", async () => {
  const { net, client, server } = start();
  let started = 0;
  server.onRequest(Ping, () => new Promise(() => started++));
  const results = await outcome(net, Promise.all(Array.from({ length: 70 }, () => client.request(Ping))));
  expect([started, results.filter(({ error }) => error === "failed").length]).toEqual([64, 6]);
  net.step(3);
  client.request(Ping);
  net.step(2);
  expect(started).toBe(65);
});

test("replies that wait for a client which acknowledges no state count towards its limit, with all that they wait for", async () => {
  const { net, client, server } = start();
  const items = Array.from({ length: 2000 }, () => server.spawn(Item));
  net.settle();
  const { connection } = net.peerOf(client);
  server.onTick(() => {
    for (const item of items) item.position.y = server.tick % 2;
  });
  server.onRequest(Ping, () => new Promise((resolve) => server.after(0, resolve)));
  // The client is told that its packets arrive, and the server never hears that its own do.
  vi.spyOn(connection.link.inFlight, "acknowledge").mockReturnValue(true);
  vi.spyOn(connection.link, "hasRoom", "get").mockReturnValue(false);
  let sent = 0;
  for (; connection.link.closeReason === undefined && sent < 2000; sent += 8) {
    for (let i = 0; i < 8; i++) client.request(Ping);
    net.step();
    await new Promise(setImmediate);
  }
  expect(connection.link.closeReason?.code).toBe("limit");
  expect(sent).toBeGreaterThan(900);
});

test("the requests of a client that has left are let go of at once", () => {
  const { net, client, server } = start();
  const peer = net.peerOf(client);
  server.onRequest(Ping, () => new Promise(() => {}));
  client.request(Ping);
  net.step(2);
  expect(server.clients.requests.hasOpen(peer)).toBe(true);
  client.close();
  net.step(2);
  expect(server.clients.requests.hasOpen(peer)).toBe(false);
});

test("a request outlives a dropped socket, and ends when the connection does", async () => {
  const { net, client, server } = start({ ordered: true, roundTripMs: 100, reconnect: true });
  server.onRequest(Buy, () => ({ left: 1 }));
  const resumed = client.request(Buy, { price: 1 });
  net.drop(client);
  expect((await outcome(net, resumed)).ok).toBe(true);
  const unanswered = client.request(Buy, { price: 1 });
  client.close();
  for (const result of [unanswered, client.request(Ping)])
    expect(await result).toEqual({ ok: false, error: "disconnected" });
});

test("a request and a command cannot stand in for each other, and a request has one handler", () => {
  const { client, server } = start();
  server.onRequest(Ping, () => {});
  expect(() => server.onRequest(Ping, () => {})).toThrow("Ping: a request can have only one handler");
  expect(() => client.send(Ping)).toThrow("Ping is defined with request(), but this needs command()");
});
