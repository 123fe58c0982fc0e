import { expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { Link } from "../../src/link/link.ts";

const Mover = entity(
  { position: t.position(), stamp: t.int(), note: t.string({ maxLength: 6000 }) },
  { cullDistance: Infinity },
);
const letter = { n: t.int(), padding: t.bytes({ maxLength: 30_000 }) };
const Ask = command(letter, { maxPerSecond: 1000 });
const Tell = event(letter);
const Shout = event(letter, { reliable: false });
const game = defineGame({ entities: { Mover }, commands: { Ask }, events: { Tell, Shout } });

const upTo = (count) => [...Array(count).keys()];

/** A world that keeps changing, and numbered messages both ways. Every state that the client shows is checked. */
function busyGame(network, { movers: moverCount, largeShare }) {
  const random = new Random(network.seed);
  const net = simulate(createServer(game), network);
  const { server } = net;
  const client = net.join();
  const movers = upTo(moverCount).map(() => server.spawn(Mover));
  net.settle();
  const peer = net.peerOf(client);
  const heard = { asks: [], tells: [], shouts: [] };
  const sent = { asks: 0, tells: 0 };
  server.onCommand(Ask, (_peer, { n }) => heard.asks.push(n));
  client.onEvent(Tell, ({ n }) => heard.tells.push(n));
  client.onEvent(Shout, ({ n }) => heard.shouts.push(n));

  // A position follows from the id and the stamp, so one decoded against a wrong baseline shows at once.
  const xOf = ({ id, stamp }) => (stamp === 0 ? 0 : 40 * Math.sin((id % 97) + stamp / 9));
  const size = (most) => Math.floor(random.between(0, random.chance(largeShare) ? most : 20));
  const padding = (most) => new Uint8Array(size(most));

  function play() {
    for (const mover of movers) {
      if (random.chance(0.3)) continue;
      mover.stamp = server.tick;
      mover.position.x = xOf(mover);
    }
    if (random.chance(0.2)) random.pick(movers).note = "n".repeat(size(6000));
    if (random.chance(0.2)) server.despawn(movers.splice(server.tick % moverCount, 1, server.spawn(Mover))[0]);
    if (random.chance(0.5)) peer.send(Tell, { n: sent.tells++, padding: padding(30_000) });
    if (random.chance(0.5)) client.send(Ask, { n: sent.asks++, padding: padding(10_000) });
    peer.send(Shout, { n: server.tick, padding: padding(3000) });
    net.step();
    const wrong = client.query(Mover).find((seen) => Math.abs(seen.position.x - xOf(seen)) > 0.011);
    if (wrong) throw new Error(`The client shows a state that never was: ${JSON.stringify(wrong.position)}`);
  }

  function expectAllArrived() {
    net.heal();
    net.settle();
    expect([client.closeReason, client.away, server.peers]).toEqual([undefined, false, [peer]]);
    expect(heard.asks).toEqual(upTo(sent.asks));
    expect(heard.tells).toEqual(upTo(sent.tells));
    expect(new Set(heard.shouts).size).toBe(heard.shouts.length);
    const summary = (all) => all.map(({ id, stamp, note }) => [id, stamp, note.length]).sort(([a], [b]) => a - b);
    expect(summary(client.query(Mover))).toEqual(summary(movers));
  }
  return { net, client, peer, random, sent, play, expectAllArrived };
}

test.each(upTo(40))("switches, drops and resumes at random lose nothing and repeat nothing (seed %d)", (seed) => {
  const faults = { roundTripMs: [0, 40, 120, 300][seed % 4], jitterMs: seed % 3 ? 30 : 0, loss: seed % 5 ? 0.1 : 0 };
  const network = { seed, reconnect: true, duplication: 0.1, reordering: 0.1, ...faults };
  const { net, client, peer, random, play, expectAllArrived } = busyGame(network, {
    movers: seed % 2 ? 300 : 10,
    largeShare: 0.05,
  });
  const transports = new Set();
  const comebacks = [];
  client.onBack((how) => comebacks.push(how));
  net.setUdp(client, "open");
  for (let tick = 0; tick < 1200; tick++) {
    if (tick > 150 && random.chance(0.03)) net.setUdp(client, random.pick(["open", "open", "blocked", "closed"]));
    if (tick === 200 || (tick > 200 && random.chance(client.away ? 0.02 : 0.005))) {
      net.drop(client, { seconds: random.pick([0, 0, 1.5]), silent: !client.away && random.chance(0.1) });
    }
    play();
    transports.add(peer.transport).add(`client ${client.transport}`);
  }
  net.run(20);
  expectAllArrived();
  expect([...transports]).toEqual(expect.arrayContaining(["udp", "websocket", "client udp", "client websocket"]));
  expect(new Set(comebacks)).toEqual(new Set(["resumed"]));
});

test.each([
  ["on datagrams alone", {}],
  ["on UDP beside a WebSocket", { reconnect: true }],
])(
  "20,000 ticks at 1 s of delay, 25%% loss and 25%% duplicates deliver every reliable message once and in order, %s",
  (_, link) => {
    const { net, client, sent, play, expectAllArrived } = busyGame(
      { seed: 4, ...link },
      { movers: 20, largeShare: 0.01 },
    );
    if (link.reconnect) net.setUdp(client, "open");
    net.run(1);
    net.setConditions({ roundTripMs: 2000, jitterMs: 50, loss: 0.25, duplication: 0.25 });
    for (let tick = 0; tick < 20_000; tick++) play();
    expectAllArrived();
    expect(Math.min(sent.asks, sent.tells)).toBeGreaterThan(9000);
  },
);

test("on falling back, datagrams in flight get their verdicts before any later packet does", () => {
  const transport = (ordered) => ({ ordered, bufferedBytes: 0, send() {}, close() {} });
  const link = new Link(transport(true), {}, { timeoutMs: 15_000, messageBytesPerSecond: 1000, maxMessageBytes: 0 });
  const verdicts = [];
  const send = (name) => {
    link.beginBody(0);
    link.endBody({ resolve: (delivered) => verdicts.push([name, delivered]) }, true, 0);
  };
  const PONG = Uint8Array.of(253);
  const datagrams = link.addDatagrams(transport(false), link.receiveDatagram.bind(link));
  link.flush(0);
  datagrams.receive(PONG, 0);
  link.flush(0);
  send("datagram");
  datagrams.disconnect({ code: "lost" });
  send("ordered");
  expect(verdicts).toEqual([
    ["datagram", false],
    ["ordered", true],
  ]);
});

test("at 50% loss, none of 2,000 handshakes runs out of time", () => {
  const failed = upTo(2000).filter((seed) => {
    const net = simulate(game, { seed, roundTripMs: 80, jitterMs: 20, loss: 0.5 });
    const client = net.join();
    while (!client.connected && client.closeReason === undefined) net.step();
    return !client.connected;
  });
  expect(failed).toEqual([]);
});
