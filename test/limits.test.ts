import { describe, expect, test } from "vitest";
import { Client, CloseReason, command, createServer, defineGame, entity, event, Random, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { BitWriter } from "../src/core/bit-stream.ts";
import { mutate } from "./fuzz/mutate.ts";
import { countRetained } from "./support/retained.ts";

const Unit = entity({ position: t.position(), health: t.int({ min: 0, max: 100 }), name: t.string(), foe: t.ref() });
const Buy = command({ n: t.int() }, { maxPerSecond: 10 });
const Aim = command({ n: t.int() }, { maxPerSecond: 10, reliable: false });
const Upload = command({ data: t.bytes({ maxLength: 50_000 }) });
const Rich = command({
  level: t.int({ min: 1, max: 5 }),
  mood: t.enum(["a", "b", "c"]),
  power: t.float({ min: 0, max: 1 }),
  seed: t.float64(),
  spot: t.position({ min: -5, max: 5 }),
  text: t.string({ maxLength: 8 }),
  turn: t.quaternion(),
  wish: t.optional(struct({ unit: t.ref(Unit) })),
});
const News = event({ data: t.bytes({ maxLength: 50_000 }) });
const game = defineGame({ entities: { Unit }, commands: { Buy, Aim, Upload, Rich }, events: { News } });

function start(link = {}, serverOptions = {}) {
  const net = simulate(createServer(game, serverOptions), link);
  const [client, bystander] = [net.join({ at: [0, 0, 0] }), net.join({ at: [0, 0, 0] })];
  const leaves = [];
  net.server.onLeave((_peer, { code, message }) => leaves.push(`${code}: ${message}`));
  net.settle();
  return { net, server: net.server, client, bystander, leaves };
}

/** The first packet of a client, with `stream` as the start of its reliable lane. */
function firstPacket(stream) {
  const writer = new BitWriter();
  writer.write(0b110, 24);
  writer.write(0xffff, 24);
  writer.write(0b10, 18);
  writer.writeBytes(Uint8Array.from(stream));
  writer.write(0, 2);
  return writer.view();
}

describe("rates", () => {
  function handledEachSecond(type) {
    const { net, server, client } = start();
    const handled = [];
    server.onCommand(type, (_peer, { n }) => handled.push(n));
    for (let n = 0; n < 45; n++) client.send(type, { n });
    const counts = [0.05, 1, 1, 1, 1].map((seconds) => {
      net.run(seconds);
      return handled.length;
    });
    expect(handled).toEqual(handled.map((_, n) => n));
    return counts;
  }

  test("reliable commands past their rate wait their turn", () => {
    expect(handledEachSecond(Buy)).toEqual([10, 20, 30, 40, 45]);
  });

  test("unreliable commands past their rate are dropped", () => {
    expect(handledEachSecond(Aim)).toEqual([10, 10, 10, 10, 10]);
  });

  test("a client with too many commands waiting is closed, and told which", () => {
    const { net, client, bystander } = start();
    for (let n = 0; n < 2000; n++) client.send(Buy, { n });
    net.settle();
    expect(client.closeReason).toMatchObject({
      code: "limit",
      message: expect.stringContaining("Buy is limited to 10"),
    });
    expect(bystander.connected).toBe(true);
  });

  test.each([
    [20, 2100, "over 1000 packets a second"],
    [1200, 500, "over 262144 bytes a second"],
  ])("a flood of %d-byte packets closes that client, though they are repeats", (bytes, count, words) => {
    const { net, client, bystander, leaves } = start();
    const repeat = new Uint8Array(bytes);
    for (let i = 0; i < count * 0.8; i++) net.inject(client, repeat);
    expect(net.peerOf(client).connected).toBe(true);
    for (let i = 0; i < count * 0.2; i++) net.inject(client, repeat);
    net.settle();
    expect([leaves, bystander.connected]).toEqual([[`limit: The client sent ${words}`], true]);
  });

  test.each([false, true])("a client paces its uploads to stay within them (ordered: %s)", (ordered) => {
    const { net, server, client } = start({ ordered });
    let uploads = 0;
    server.onCommand(Upload, () => uploads++);
    const upload = () => client.send(Upload, { data: new Uint8Array(50_000) });
    for (let i = 0; i < 41; i++) upload();
    expect(upload).toThrow("Upload: not sent, as 2097152 bytes of commands are already waiting");
    net.settle();
    expect([uploads, client.connected]).toEqual([41, true]);
  });
});

describe("sizes", () => {
  test.each([
    [false, 1200],
    [true, 16_384],
  ])("a packet over the largest size closes the connection (ordered: %s)", (ordered, bytes) => {
    const { net, client, leaves } = start({ ordered });
    net.inject(client, new Uint8Array(bytes + 1));
    net.settle();
    expect(leaves).toEqual([`malformed: Bad packet: it is over ${bytes} bytes`]);
  });

  test("a message longer than any command is refused as soon as its length is known", () => {
    const net = simulate(game);
    const client = net.join();
    net.inject(client, firstPacket([0xff, 0xff, 0x7f]));
    net.settle();
    expect(client.closeReason.message).toMatch(/a message is longer than the limit of 500\d\d bytes/);
  });
});

test.each([
  ["kicked", "left: The client left"],
  ["anything", "left: The client left"],
  ["mismatch", "mismatch: Its own words"],
])("a client that leaves with the code %s cannot pass for the server", (code, told) => {
  const { net, client, leaves } = start();
  client.disconnect(new CloseReason(code, "Its own words"));
  net.settle();
  expect(leaves).toEqual([told]);
});

describe("admission", () => {
  test("a client beyond maxClients is refused, until another leaves", () => {
    const { net, client } = start({}, { maxClients: 2 });
    const refused = net.join();
    net.settle();
    client.close();
    net.settle();
    const admitted = net.join();
    net.settle();
    expect([refused.closeReason.code, admitted.connected]).toEqual(["full", true]);
  });

  test("a client that never greets holds its place only for the handshake time, and never joins", () => {
    const server = createServer(game, { handshakeSeconds: 2 });
    let [joins, closedAt] = [0, 0];
    server.onJoin(() => joins++);
    server.accept({ ordered: true, bufferedBytes: 0, send() {}, close: () => (closedAt = server.time) }, { name: "" });
    expect(server.clientCount).toBe(1);
    for (let tick = 0; tick < 90; tick++) server.step();
    expect([Math.round(closedAt * 10) / 10, joins, server.clientCount]).toEqual([2, 0, 0]);
  });

  test.each([
    ["another version of the protocol", [7, 0b1100_0111, 0, 0, 0, 0, 0, 0], "mismatch", "speaks version 99"],
    ["a command in place of its greeting", [5, 0b1_0100, 0, 0, 0, 0], "malformed", "before the greeting"],
  ])("a client with %s is told so", (_, stream, code, words) => {
    const net = simulate(game);
    const client = net.join();
    net.inject(client, firstPacket(stream));
    net.settle();
    expect(client.closeReason).toMatchObject({ code, message: expect.stringContaining(words) });
  });
});

describe.each([false, true])("mutated packets (ordered: %s)", (ordered) => {
  const RICH = {
    level: 5,
    mood: "c",
    power: 1,
    seed: 1e300,
    spot: { x: 5, y: 0, z: -5 },
    text: "héllo",
    turn: { x: 0, y: 0, z: 0, w: 1 },
  };

  test("from a client close at most that connection, with a reason, and never give a handler a bad value", () => {
    const { net, server, bystander, leaves } = start({ ordered });
    const random = new Random(9);
    const unit = server.spawn(Unit);
    let handled = 0;
    server.onTick(() => (unit.health = server.tick % 100));
    server.onCommand(Rich, (_peer, { level, mood, power, seed, spot, text, turn, wish }) => {
      handled++;
      expect([1, 2, 3, 4, 5]).toContain(level);
      expect(["a", "b", "c"]).toContain(mood);
      expect(power >= 0 && power <= 1 && Number.isFinite(seed) && text.length <= 8).toBe(true);
      expect(Math.max(...Object.values(spot).map(Math.abs))).toBeLessThanOrEqual(5);
      expect(Math.hypot(...Object.values(turn))).toBeCloseTo(1);
      expect([undefined, unit.id]).toContain(wish?.unit?.id);
    });
    for (let round = 0; round < 1500; round++) {
      const client = net.join({ at: [0, 0, 0] });
      const { toServer } = net.record(client);
      net.step(random.pick([0, 3, 3, 3]));
      // The real packet is held up, so that its mutation is the next one the server expects.
      net.run(0);
      net.setConditions({ loss: 1 }, client);
      client.send(Rich, { ...RICH, wish: { unit: client.get(unit) } });
      client.update();
      net.inject(client, mutate(random.chance(0.8) ? toServer.at(-1) : toServer[0], random));
      net.step();
      net.heal(client);
      for (const peer of server.peers) if (peer.id !== bystander.peerId) peer.kick();
      client.close();
    }
    net.run(0.11);
    const malformed = leaves.filter((reason) => reason.startsWith("malformed: Bad packet: "));
    expect(new Set(malformed.map((reason) => reason.replace(/[\d.]+/g, ""))).size).toBeGreaterThan(12);
    expect(handled).toBeGreaterThan(100);
    expect([bystander.connected, bystander.get(unit).health]).toEqual([true, unit.health]);
  });

  test("from a server never make a client throw", () => {
    const net = simulate(game, { ordered });
    const random = new Random(11);
    const { toClient } = net.record(net.join({ at: [0, 0, 0] }));
    const units = Array.from({ length: 6 }, () => net.server.spawn(Unit));
    for (let tick = 0; tick < 30; tick++) {
      for (const unit of units) unit.position.x += random.next();
      Object.assign(random.pick(units), { name: "é", health: tick, foe: random.pick(units) });
      net.server.despawn(units.splice(tick % 6, 1, net.server.spawn(Unit))[0]);
      if (tick % 7 === 0) net.server.broadcast(News, { data: Uint8Array.of(1, 2) });
      net.step();
    }
    const codes = new Set();
    for (let round = 0; round < 2000; round++) {
      let nowMs = 0;
      const client = new Client(
        game,
        { ordered, bufferedBytes: 0, send() {}, close() {} },
        { now: () => nowMs, wake() {} },
      );
      client.onChange(Unit, "position", () => {});
      const victim = round % toClient.length;
      for (const [i, packet] of toClient.entries()) {
        // Each update sends a heartbeat, so the acks in the recording name packets that this client has sent.
        for (let beats = 0; beats < 3; beats++, nowMs += 250) client.update();
        client.receive(i === victim ? mutate(packet, random) : packet, nowMs);
      }
      for (const unit of client.query(Unit)) expect(client.interpolate(unit, "position").x).not.toBeNaN();
      codes.add(client.closeReason?.code);
    }
    expect([...codes]).toEqual(expect.arrayContaining([undefined, "malformed"]));
  });
});

test("what is counted as retained includes private fields, such as a lane's queue", () => {
  const { net, server, client } = start();
  const before = countRetained(server);
  net.peerOf(client).send(News, { data: new Uint8Array(50_000) });
  expect(countRetained(server) - before).toBeGreaterThan(50_000);
});

describe.each([false, true])("a client that stops reading (ordered: %s)", (ordered) => {
  function stall() {
    const net = simulate(createServer(game, { timeoutSeconds: 120 }), { ordered, roundTripMs: 40 });
    const { server } = net;
    const client = net.join({ at: [0, 0, 0], timeoutSeconds: 120 });
    const random = new Random(2);
    const units = Array.from({ length: 300 }, () => server.spawn(Unit));
    net.settle();
    const stop = server.onTick(() => {
      for (const unit of units) unit.position.x = random.between(-10, 10);
      server.despawn(units.splice(server.tick % 300, 1, server.spawn(Unit, { health: server.tick % 100 }))[0]);
    });
    net.setConditions({ loss: 1 });
    return { net, server, client, peer: net.peerOf(client), units, stop };
  }

  test("is sent a bounded amount, costs no more memory, and then catches up without a replay", () => {
    const { net, server, client, peer, units, stop } = stall();
    const before = peer.bytesSent;
    net.run(30);
    const [retained, sent] = [countRetained(server), peer.bytesSent];
    net.run(70);
    expect(sent - before).toBeLessThan(280_000);
    expect(peer.bytesSent - sent, "heartbeats").toBeLessThan(3000);
    expect(countRetained(server)).toBeLessThan(1.05 * retained);
    stop();
    net.heal();
    net.settle();
    expect(peer.bytesSent - sent).toBeLessThan(25_000);
    expect(client.count()).toBe(300);
    for (const unit of units) expect(client.get(unit).position.x).toBeCloseTo(unit.position.x, 1.9);
  });

  test("is closed once too many reliable events wait for it", () => {
    const { net, server, peer } = stall();
    const leaves = [];
    server.onLeave((_peer, { code }) => leaves.push(code));
    server.onTick(() => peer.send(News, { data: new Uint8Array(50_000) }));
    net.step(41);
    expect(leaves).toEqual([]);
    net.step(9);
    expect(leaves).toEqual(["limit"]);
  });
});
