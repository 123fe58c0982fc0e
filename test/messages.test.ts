import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, event, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS, ROUGH_DATAGRAMS } from "./support/links.ts";

const fields = { n: t.int(), data: t.bytes({ maxLength: 200_000 }).default(new Uint8Array(0)) };
const [Order, Aim] = [command(fields), command(fields, { reliable: false, maxPerSecond: 10_000 })];
const [News, Spark] = [event(fields), event(fields, { reliable: false })];
const game = defineGame({ commands: { Order, Aim }, events: { News, Spark } });

const upTo = (count) => Array.from({ length: count }, (_, n) => n);
const filled = (n, length) => ({ n, data: Uint8Array.from({ length }, (_, i) => n + i) });
const isIntact = ({ n, data }) => data.every((byte, i) => byte === ((n + i) & 0xff));

/** Sends each message both ways, and keeps what arrives. */
function start(link, serverOptions = {}) {
  const net = simulate(createServer(game, serverOptions), link);
  const client = net.join();
  const [up, down] = [[], []];
  for (const type of [Order, Aim]) net.server.onCommand(type, (_peer, payload) => up.push(payload));
  for (const type of [News, Spark]) client.onEvent(type, (payload) => down.push(payload));
  net.settle();
  function send(reliable, payload) {
    client.send(reliable ? Order : Aim, payload);
    net.server.broadcast(reliable ? News : Spark, payload);
  }
  return { net, client, up, down, send };
}

const numbers = (payloads) => payloads.map(({ n }) => n);

describe.each([...LINKS, ["datagrams with 50% loss", { ...ROUGH_DATAGRAMS, loss: 0.5, reordering: 0.3 }]])(
  "on %s",
  (_, link) => {
    test("reliable messages of any size arrive whole, once and in order", () => {
      const { net, client, up, down, send } = start(link);
      const packets = net.record(client);
      const random = new Random(4);
      const lengths = upTo(600).map((n) =>
        n % 200 === 99 ? 200_000 : random.pick([0, 1, 120, 1170 + (n % 40), 3000]),
      );
      for (const [n, length] of lengths.entries()) {
        send(true, filled(n, length));
        if (random.chance(0.5)) net.step();
      }
      net.settle();
      for (const arrived of [up, down]) {
        expect(arrived.map(({ n, data }) => [n, data.length])).toEqual([...lengths.entries()]);
        expect(arrived.every(isIntact)).toBe(true);
      }
      const longest = Math.max(...[...packets.toClient, ...packets.toServer].map(({ length }) => length));
      expect(longest).toBeLessThanOrEqual(link.ordered ? 16_384 : 1200);
    });

    test("unreliable messages keep coming, never twice and never out of order", () => {
      const { net, up, down, send } = start(link);
      for (const n of upTo(2000)) {
        send(false, filled(n, 200));
        net.step();
      }
      net.settle();
      const loss = link.ordered ? 0 : (link.loss ?? 0);
      for (const arrived of [numbers(up), numbers(down)]) {
        expect(arrived).toEqual([...new Set(arrived)].sort((a, b) => a - b));
        expect(arrived.length).toBeGreaterThanOrEqual(2000 * (1 - loss) * (loss ? 0.75 : 1));
        expect(arrived.length).toBeLessThanOrEqual(2000 * (1 - 0.8 * loss));
      }
    });

    test("an unreliable message larger than a packet arrives whole", () => {
      const { net, up, down, send } = start(link);
      send(false, filled(1, 40_000));
      net.settle();
      for (const [payload] of [up, down]) expect([payload.data.length, isIntact(payload)]).toEqual([40_000, true]);
    });

    test("commands may be sent from the start, before the client has connected", () => {
      for (let seed = 1; seed <= 30; seed++) {
        const net = simulate(createServer(game, { handshakeSeconds: 30 }), { ...link, seed });
        const orders = [];
        net.server.onCommand(Order, (_peer, { n }) => orders.push(n));
        net.server.onCommand(Aim, () => {});
        const client = net.join();
        for (const n of upTo(10)) {
          client.send(Aim, { n });
          client.send(Order, { n });
          net.step();
        }
        net.settle();
        expect([client.closeReason?.message, orders], `seed ${seed}`).toEqual([undefined, upTo(10)]);
      }
    });

    test("a quiet connection stays open", () => {
      const { net, client } = start(link);
      net.run(300);
      expect([client.connected, net.server.peers.length]).toEqual([true, 1]);
    });
  },
);

test("a burst of datagrams on a perfect link is not sent twice", () => {
  const { net, client, down } = start({ roundTripMs: 40 });
  for (const n of upTo(5)) net.server.broadcast(News, filled(n, 200_000));
  net.settle();
  expect(numbers(down)).toEqual(upTo(5));
  expect(client.bytesReceived).toBeLessThan(1_030_000);
});

test("a client that is sent a flood of datagrams does not pass the packet limit by acknowledging them", () => {
  const { net, client, down } = start({ jitterMs: 1, bytesPerSecond: 3e6 }, { tickRate: 120 });
  for (const n of upTo(1000)) {
    net.server.broadcast(News, filled(n, 14_000));
    net.step();
  }
  net.settle();
  expect([client.closeReason?.message, down.length]).toEqual([undefined, 1000]);
});

test.each([false, true])(
  "a client that sends on every move of a fast mouse stays connected (ordered: %s)",
  (ordered) => {
    const { net, client, up } = start({ ordered });
    for (const n of upTo(16_000)) {
      client.send(Aim, { n });
      net.run(1 / 4000);
    }
    net.settle();
    expect([client.closeReason?.message, up.length]).toEqual([undefined, 16_000]);
  },
);

describe.each([false, true])("in a blackout (ordered: %s)", (ordered) => {
  test("each side gives up after its own timeout", () => {
    const net = simulate(createServer(game, { timeoutSeconds: 4 }), { ordered });
    const client = net.join({ timeoutSeconds: 8 });
    const closed = [];
    net.settle();
    const startSeconds = net.time;
    const note = (side, { code }) => closed.push([side, code, Math.round(net.time - startSeconds)]);
    net.server.onLeave((_peer, reason) => note("server", reason));
    client.onDisconnect((reason) => note("client", reason));
    net.setConditions({ loss: 1 });
    net.run(10);
    expect(closed).toEqual([
      ["server", "timeout", 4],
      ["client", "timeout", 8],
    ]);
  });

  test("that ends in time, no reliable message is lost", () => {
    const { net, up, down, send } = start({ ordered, roundTripMs: 50 });
    net.setConditions({ loss: 1 });
    for (const n of upTo(400)) {
      send(true, { n });
      net.step();
    }
    net.heal();
    net.settle();
    expect([numbers(up), numbers(down)]).toEqual([upTo(400), upTo(400)]);
  });
});
