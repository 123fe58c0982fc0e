import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, Random, singleton, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { stepUntil } from "./support/frames.ts";
import { LINKS } from "./support/links.ts";

const Unit = entity({ position: t.position(), health: t.int() });
const Coin = entity({ position: t.position() }, { cullDistance: 20 });
const Tower = entity({ position: t.position() }, { cullDistance: 1000 });
const Moon = entity({ position: t.position() }, { cullDistance: Infinity });
const Mural = entity({ position: t.position(), edition: t.int(), pixels: t.bytes({ maxLength: 200_000 }) });
const Match = singleton({ phase: t.enum(["lobby", "play"]), score: t.int() });
const game = defineGame({ entities: { Unit, Coin, Tower, Moon, Mural }, singletons: { Match } });

const at = (x, y = 0, z = 0) => ({ position: { x, y, z } });

describe.each(LINKS)("on %s", (_, link) => {
  function start() {
    const net = simulate(game, link);
    const client = net.join({ at: [0, 0, 0] });
    net.settle();
    return { net, client, server: net.server };
  }

  test("each type is seen within its own cull distance, in three dimensions", () => {
    const { net, client, server } = start();
    const near = [server.spawn(Unit, at(149)), server.spawn(Coin, at(0, 19)), server.spawn(Tower, at(0, 0, -999))];
    const far = [server.spawn(Unit, at(110, 110)), server.spawn(Coin, at(21)), server.spawn(Tower, at(0, 0, -1001))];
    near.push(server.spawn(Moon, at(9999)));
    net.settle();
    expect(near.map((one) => client.get(one)?.id)).toEqual(near.map(({ id }) => id));
    expect(far.filter((one) => client.get(one))).toEqual([]);
  });

  test.each(["entity", "viewer"])(
    "when the %s moves, entering is at the cull distance and leaving 10%% further",
    (who) => {
      const { net, client, server } = start();
      const unit = server.spawn(Unit);
      const isSeenAt = (x) => {
        if (who === "entity") unit.position.x = x;
        else net.peerOf(client).viewFrom({ x, y: 0, z: 0 });
        net.settle();
        return client.get(unit) !== undefined;
      };
      expect([200, 150.5, 149.5, 164.5, 165.5, 151, 149].map(isSeenAt)).toEqual([
        false,
        false,
        true,
        true,
        false,
        false,
        true,
      ]);
    },
  );

  test("an entity that paces across the cull distance enters once", () => {
    const { net, client, server } = start();
    const unit = server.spawn(Unit, at(150));
    let enters = 0;
    client.onEnter(Unit, () => enters++);
    server.onTick(() => (unit.position.x = 150 + 12 * Math.sin(server.time)));
    net.run(30);
    expect(enters).toBe(1);
  });

  test("a client without a view sees only what it owns and what has no cull distance", () => {
    const net = simulate(game, link);
    net.server.onJoin((owner) => net.server.spawn(Coin, {}, { owner }));
    net.server.spawn(Unit);
    net.server.spawn(Moon);
    const client = net.join();
    net.settle();
    expect([Unit, Coin, Moon].map((type) => client.count(type))).toEqual([0, 1, 1]);
  });

  test("singletons, the view target and what a client owns are there when it connects, even in a crowd", () => {
    const net = simulate(game, link);
    const { server } = net;
    for (let i = 0; i < 5000; i++) server.spawn(Unit);
    server.state(Match).phase = "play";
    server.onJoin((peer) => {
      peer.viewTarget = server.spawn(Unit, { health: 9 });
      server.spawn(Mural, { ...at(7000), pixels: new Uint8Array(30_000) }, { owner: peer });
    });
    const client = net.join();
    const seen = [];
    client.onConnect(() => seen.push(client.state(Match).phase, client.viewTarget.health, client.count(Mural)));
    net.settle();
    expect(seen).toEqual(["play", 9, 1]);
  });

  test("joining a crowd is paced, nearest first", () => {
    const net = simulate(game, link);
    const random = new Random(1);
    for (let i = 0; i < 20_000; i++) net.server.spawn(Unit, at(random.between(0, 149)));
    const client = net.join({ at: [0, 0, 0] });
    const arrivals = [];
    client.onEnter(Unit, (unit) => arrivals.push(unit.position.x));
    stepUntil(net, () => arrivals.length > 0);
    const peer = net.peerOf(client);
    const before = peer.bytesSent;
    net.run(1);
    expect(peer.bytesSent - before).toBeLessThan(150_000);
    expect(arrivals.length).toBeLessThan(15_000);
    net.settle();
    expect(arrivals).toHaveLength(20_000);
    // A lost packet comes again later, so on datagrams only the trend is sure.
    const means = [0, 1, 2, 3].map((i) => arrivals.slice(5000 * i, 5000 * i + 5000).reduce((a, b) => a + b) / 5000);
    for (const [i, mean] of means.entries()) expect(Math.abs(mean - 37.25 * (i + 0.5))).toBeLessThan(12);
    if (link.ordered || !link.loss) expect(arrivals).toEqual(arrivals.toSorted((a, b) => a - b));
  });

  test("an entity larger than a packet arrives whole, each time it changes, while others keep moving", () => {
    const { net, client, server } = start();
    const walker = server.spawn(Unit);
    server.onTick(() => walker.health++);
    stepUntil(net, () => client.get(walker));
    const packets = net.record(client);
    const mural = server.spawn(Mural);
    let worstLag = 0;
    for (const [edition, length] of [200_000, 10, 20_000, 200_000].entries()) {
      Object.assign(mural, { edition, pixels: new Uint8Array(length).fill(edition + 1) });
      stepUntil(net, () => {
        worstLag = Math.max(worstLag, walker.health - client.get(walker).health);
        return client.get(mural)?.edition === edition;
      });
      const { pixels } = client.get(mural);
      expect([pixels.length, new Set(pixels)]).toEqual([length, new Set([edition + 1])]);
    }
    expect(worstLag).toBeLessThan(15);
    expect(Math.max(...packets.toClient.map(({ length }) => length))).toBeLessThanOrEqual(link.ordered ? 16_384 : 1200);
  });

  test("a large entity that keeps moving and changing small fields is sent whole only once", () => {
    const { net, client, server } = start();
    net.setConditions({ bytesPerSecond: 60_000 });
    const mural = server.spawn(Mural, { pixels: new Uint8Array(200_000) });
    server.onTick(() => {
      mural.position.x += 0.01;
      mural.edition++;
    });
    stepUntil(net, () => client.get(mural)?.edition > 1);
    net.run(3);
    const before = net.peerOf(client).bytesSent;
    net.run(10);
    expect(net.peerOf(client).bytesSent - before).toBeLessThan(10_000);
    expect(mural.edition - client.get(mural).edition).toBeLessThan(15);
  });

  test("a world at rest costs only heartbeats, and what happens out of range costs nothing", () => {
    const { net, client, server } = start();
    for (let i = 0; i < 500; i++) server.spawn(Unit, at(i / 5));
    const distant = server.spawn(Unit, at(900));
    net.settle();
    server.onTick(() => {
      distant.health++;
      server.despawn(server.spawn(Coin, at(900)));
    });
    const before = net.peerOf(client).bytesSent;
    net.run(10);
    expect((net.peerOf(client).bytesSent - before) / 10).toBeLessThan(200);
  });

  test("steady motion is coded against baselines, in under a byte for each entity and tick", () => {
    const { net, client, server } = start();
    const units = Array.from({ length: 320 }, (_, i) => server.spawn(Unit, at(i / 10)));
    server.onTick(() => {
      for (const [i, unit] of units.entries()) unit.position.z += (1 + (i % 9)) / 100;
    });
    net.run(3);
    const before = net.peerOf(client).bytesSent;
    net.step(300);
    expect((net.peerOf(client).bytesSent - before) / 300 / units.length).toBeLessThan(1);
  });

  test("a card game needs no positions", () => {
    const Card = entity({ rank: t.int({ min: 1, max: 13 }), played: t.bool() });
    const Table = singleton({ top: t.ref(Card), turn: t.int() });
    const Play = command({ card: t.ref(Card) });
    const net = simulate(defineGame({ entities: { Card }, singletons: { Table }, commands: { Play } }), link);
    const { server } = net;
    server.onJoin((peer) => server.spawn(Card, { rank: peer.id }, { owner: peer }));
    server.onCommand(Play, (peer, { card }) => {
      if (card.owner !== peer) return;
      card.played = true;
      Object.assign(server.state(Table), { top: card, turn: server.state(Table).turn + 1 });
    });
    const [ann, bob] = [net.join(), net.join()];
    net.settle();
    for (const card of ann.query(Card)) ann.send(Play, { card });
    net.settle();
    expect(bob.state(Table)).toMatchObject({ turn: 1, top: { rank: 1, played: true, owned: false } });
  });

  test("a 2D game culls by x and y", () => {
    const Dot = entity({ position: t.position2d() }, { cullDistance: 10 });
    const net = simulate(defineGame({ entities: { Dot } }), link);
    net.server.onJoin((peer) => (peer.viewTarget = net.server.spawn(Dot)));
    for (const [x, y] of [
      [50, 9],
      [50, 109],
      [58, 108],
      [41, 100],
    ])
      net.server.spawn(Dot, { position: { x, y } });
    const client = net.join({ at: [50, 100] });
    net.settle();
    const seen = client.query(Dot).map((dot) => Object.values(client.interpolate(dot, "position")).join());
    expect(seen.sort()).toEqual(["41,100", "50,100", "50,109"]);
  });
});

test("a tick that takes more datagrams than one ack covers still gives baselines", () => {
  const Spark = entity({ noise: t.float(), glow: t.float() });
  const net = simulate(createServer(defineGame({ entities: { Spark } }), { tickRate: 10, budgetBytesPerSecond: 2e6 }), {
    roundTripMs: 20,
  });
  const client = net.join();
  const sparks = Array.from({ length: 14_000 }, () => net.server.spawn(Spark));
  net.settle();
  const random = new Random(1);
  const stop = net.server.onTick(() => {
    for (const spark of sparks) spark.noise = random.between(1, 2);
  });
  net.run(5);
  const packets = net.record(client);
  net.step();
  expect(packets.toClient.length).toBeGreaterThan(33);
  // Sent outright, the field that never changes would double this.
  expect(packets.toClient.reduce((sum, { length }) => sum + length, 0) / sparks.length).toBeLessThan(5.5);
  stop();
  net.settle();
  expect(client.get(sparks[0]).noise).toBe(Math.fround(sparks[0].noise));
});
