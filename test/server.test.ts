import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, Random, singleton, t } from "wildwire";
import { memorySave } from "wildwire/saves";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";

const Unit = entity({ position: t.position(), health: t.int(), friend: t.ref() });
const Rock = entity({ position: t.position() });
const Coin = entity({ position: t.position2d() }, { cullDistance: 10 });
const Moon = entity({ position: t.position() }, { cullDistance: Infinity });
const Card = entity({ rank: t.int() });
const Match = singleton({ phase: t.enum(["lobby", "play"]), score: t.int() });
const Poke = command({ target: t.ref() });
const Note = event({ text: t.string() });
const game = defineGame({
  entities: { Unit, Rock, Coin, Moon, Card },
  singletons: { Match },
  commands: { Poke },
  events: { Note },
});

const FAR = { position: { x: 5000, y: 0, z: 0 } };
const ids = (entities) => entities.map(({ id }) => id).sort((a, b) => a - b);

function stepTimes(server, ticks) {
  for (let i = 0; i < ticks; i++) server.step();
}

describe("a despawned entity", () => {
  test("says so, keeps its last values, and never reads or writes the entity that takes its slot", () => {
    const server = createServer(game);
    const dead = server.spawn(Unit, { health: 7, position: { x: 1, y: 2, z: 3 } });
    const { position } = dead;
    server.despawn(dead);
    server.step();
    const heir = server.spawn(Unit, { health: 50 });
    expect([dead.alive, heir.alive, dead.id === heir.id]).toEqual([false, true, false]);
    expect([dead.health, dead.position.x, position.y]).toEqual([7, 1, 2]);
    expect(() => dead.health++).toThrow("Unit.health: this entity has despawned");
    expect(() => position.x++).toThrow("Unit.position.x: this entity has despawned");
    expect(() => (dead.owner = heir)).toThrow("Unit.owner: this entity has despawned");
    expect(() => server.teleport(dead, FAR.position)).toThrow("has despawned");
    server.despawn(dead);
    expect(heir.toJSON()).toMatchObject({ health: 50, position: { x: 0 } });
    expect([server.get(dead.id), server.get(heir.id) === heir, server.count(Unit)]).toEqual([undefined, true, 1]);
  });

  test("reads as absent in references to it", () => {
    const server = createServer(game);
    const dead = server.spawn(Unit);
    const holder = server.spawn(Unit, { friend: dead });
    server.despawn(dead);
    server.step();
    server.spawn(Unit);
    expect(holder.friend).toBeUndefined();
  });
});

test("two servers of one game share nothing, and refuse each other's entities", () => {
  const [one, other] = [createServer(game), createServer(game)];
  const [ours, theirs] = [one.spawn(Unit), other.spawn(Unit)];
  one.state(Match).score = ours.health = 3;
  expect([other.state(Match).score, theirs.health]).toEqual([0, 0]);
  expect(() => one.despawn(theirs)).toThrow("not an entity of this server");
  expect(() => (ours.friend = theirs)).toThrow("not an entity of this server");
  expect(() => (ours.owner = theirs)).toThrow("a living entity of this server");
});

test("a query by radius finds what a search of every entity finds", () => {
  const server = createServer(game);
  const random = new Random(3);
  const along = () => random.between(-1, 1) * random.pick([5, 200, 9000]);
  const point = (type) => (type === Coin ? { x: along(), y: along() } : { x: along(), y: along() / 9, z: along() });
  const living = new Map([Unit, Rock, Coin, Moon].map((type) => [type, []]));
  let found = 0;
  for (let round = 0; round < 4000; round++) {
    const [type, all] = random.pick([...living]);
    all.push(server.spawn(type, { position: point(type) }));
    random.pick(all).position = point(type);
    if (random.chance(0.4)) server.despawn(all.splice(random.between(0, all.length), 1)[0]);
    if (random.chance(0.1)) server.step();
    const [near, radius] = [point(type), random.pick([0, 4, 60, 400, 8000, Infinity])];
    const isInside = ({ position: { x, y, z } }) => Math.hypot(x - near.x, y - near.y, z - near.z || 0) <= radius;
    const expected = ids(all.filter(isInside));
    expect(ids(server.query(type, { near, radius })).join()).toBe(expected.join());
    found += expected.length;
  }
  expect(found).toBeGreaterThan(10_000);
  for (const [type, all] of living)
    expect([ids(server.query(type)), server.count(type)]).toEqual([ids(all), all.length]);
});

test("a query by radius refuses a type without a position, and a bad area", () => {
  const server = createServer(game);
  expect(() => server.query(Card, { near: FAR.position, radius: 1 })).toThrow("Card: a query by radius needs");
  expect(() => server.query(Unit, { near: FAR.position, radius: -1 })).toThrow("radius: -1");
  expect(() => server.query(Unit, { near: { x: Number.NaN, y: 0 }, radius: 1 })).toThrow("near: expected a point");
});

describe("owners", () => {
  test.each(LINKS)(
    "a peer sees what it owns through a chain at any distance, until it changes hands, on %s",
    (_, link) => {
      const net = simulate(game, link);
      const { server } = net;
      const [ann, bob] = [net.join({ at: [0, 0, 0] }), net.join({ at: [0, 0, 0] })];
      net.settle();
      const ship = server.spawn(Unit, FAR, { owner: net.peerOf(ann) });
      const turret = server.spawn(Unit, FAR, { owner: ship });
      const shell = server.spawn(Unit, {}, { owner: turret });
      const view = (client) => [ship, turret, shell].map((one) => client.get(one)?.owned);
      net.settle();
      expect([view(ann), view(bob)]).toEqual([
        [true, true, true],
        [undefined, undefined, false],
      ]);
      turret.owner = net.peerOf(bob);
      net.settle();
      expect([view(ann), view(bob)]).toEqual([
        [true, undefined, false],
        [undefined, true, true],
      ]);
      expect(ids(server.ownedBy(net.peerOf(bob), Unit))).toEqual(ids([turret, shell]));
    },
  );

  test("an entity despawns with its owner, and cannot own itself or belong to the dead", () => {
    const server = createServer(game);
    const ship = server.spawn(Unit);
    const turret = server.spawn(Unit, {}, { owner: ship });
    const shell = server.spawn(Card, {}, { owner: turret });
    expect(() => (ship.owner = shell)).toThrow("Unit.owner: an entity cannot own itself");
    server.despawn(ship);
    expect([turret.alive, shell.alive]).toEqual([false, false]);
    expect(() => server.spawn(Unit, {}, { owner: ship })).toThrow("Unit.owner: ");
    expect(server.count(Unit)).toBe(0);
  });

  test("what a peer still owns after the leave hooks despawns", () => {
    const net = simulate(game);
    const client = net.join();
    net.settle();
    const owner = net.peerOf(client);
    const [lost, kept] = [net.server.spawn(Unit, {}, { owner }), net.server.spawn(Unit, {}, { owner })];
    net.server.onLeave(() => (kept.owner = undefined));
    client.close();
    net.settle();
    expect([lost.alive, kept.alive]).toEqual([false, true]);
  });
});

test("a command cannot name an entity that its sender no longer sees", () => {
  const net = simulate(game);
  const client = net.join({ at: [0, 0, 0] });
  const unit = net.server.spawn(Unit);
  const targets = [];
  net.server.onCommand(Poke, (_peer, { target }) => targets.push(target?.id));
  net.settle();
  const target = client.get(unit);
  for (const x of [10, 5000]) {
    unit.position.x = x;
    net.settle();
    client.send(Poke, { target });
    net.settle();
  }
  expect(targets).toEqual([unit.id, undefined]);
});

describe("the tick schedule", () => {
  test.each([1, 30, 60, 144])("does not drift at %d ticks a second, however late each wake-up is", (tickRate) => {
    const server = createServer(game, { tickRate });
    const random = new Random(1);
    const [startMs, tickMs] = [123_456.789, 1000 / tickRate];
    let nextMs = server.update(startMs);
    while (nextMs < startMs + 600_000 - 1) nextMs = server.update(nextMs + random.between(0, tickMs * 0.9));
    expect(server.tick).toBe(600 * tickRate);
    expect(server.time).toBe(600);
    expect(nextMs).toBeCloseTo(startMs + 600_000, 5);
  });

  test("runs nothing early, and catches up after a short stall", () => {
    const server = createServer(game, { tickRate: 10 });
    const updateAt = (nowMs) => [server.update(nowMs), server.tick];
    expect([0, 99, 100, 450].map(updateAt)).toEqual([
      [100, 1],
      [100, 1],
      [200, 2],
      [500, 5],
    ]);
  });

  test("gives up lost time instead of spiralling when ticks take longer than their period", () => {
    const server = createServer(game, { tickRate: 10 });
    let nowMs = 0;
    let costMs = 250;
    const lengths = new Set();
    server.onTick((seconds) => {
      lengths.add(seconds);
      nowMs += costMs;
    });
    const ticksInNextUpdate = () => {
      const before = server.tick;
      const nextMs = server.update(nowMs);
      nowMs = Math.max(nowMs, nextMs);
      return server.tick - before;
    };
    expect(Math.max(...Array.from({ length: 50 }, ticksInNextUpdate))).toBe(4);
    costMs = 0;
    expect(Array.from({ length: 4 }, ticksInNextUpdate)).toEqual([4, 1, 1, 1]);
    expect([...lengths]).toEqual([0.1]);
  });
});

describe("timers", () => {
  test("one runs once, in the first tick that is late enough", () => {
    const server = createServer(game);
    const ticks = [];
    for (const seconds of [0.11, 0.1, 0, 1]) server.after(seconds, () => ticks.push(server.tick));
    stepTimes(server, 90);
    expect(ticks).toEqual([1, 3, 4, 30]);
  });

  test("a period that is no whole number of ticks does not drift, and a short one runs once a tick", () => {
    const server = createServer(game);
    const runs = [0, 0];
    server.every(0.25, () => runs[0]++);
    server.every(0.001, () => runs[1]++);
    stepTimes(server, 30_000);
    expect(runs).toEqual([4000, 30_000]);
  });

  test("those that are set before a save moves the clock on still run, after as long", () => {
    const disk = memorySave();
    const earlier = createServer(game, { startTick: 9000 });
    disk.open(earlier);
    earlier.step();
    earlier.close();
    const server = createServer(game);
    const ticks = [];
    server.after(1, () => ticks.push(server.tick));
    server.every(1.5, () => ticks.push(server.tick));
    server.after(2, () => ticks.push("cancelled"))();
    disk.open(server);
    for (let i = 0; i < 100; i++) server.step();
    expect(ticks).toEqual([9031, 9046, 9091]);
  });

  test("one can be cancelled beforehand, by itself, or by another in the same tick", () => {
    const server = createServer(game);
    const ran = [];
    server.after(1, () => ran.push("never"))();
    const stopSelf = server.every(0.1, () => ran.push("self") === 2 && stopSelf());
    server.after(1, () => stopOther());
    const stopOther = server.after(1, () => ran.push("other"));
    stepTimes(server, 90);
    expect(ran).toEqual(["self", "self"]);
  });

  test.each([-1, Number.NaN, Infinity, undefined])("a delay of %s is refused", (seconds) => {
    expect(() => createServer(game).after(seconds, () => {})).toThrow("seconds: ");
  });
});

describe("hooks", () => {
  test("a tick runs joins, commands, leaves, timers and tick handlers in that order", () => {
    const net = simulate(game);
    const { server } = net;
    const leaver = net.join();
    net.settle();
    const order = [];
    server.onTick(() => order.push("tick"));
    server.after(0, () => order.push("timer"));
    server.onLeave(() => order.push("leave"));
    server.onCommand(Poke, () => order.push("command"));
    server.onJoin(() => order.push("join"));
    leaver.close();
    net.join().send(Poke);
    net.step();
    expect(order).toEqual(["join", "command", "leave", "timer", "tick"]);
  });

  test.each(LINKS)("each peer joins once and leaves once, with the same reason on both sides, on %s", (_, link) => {
    const net = simulate(game, link);
    const { server } = net;
    const log = [];
    server.onJoin((peer) => log.push(`${peer.name} joined`));
    server.onLeave((peer, { code, message }) => log.push(`${peer.name} ${code}: ${message}`));
    server.onClose(() => log.push("closed"));
    const clients = ["Ann", "Bob", "Cy"].map((name) => net.join({ name }));
    net.settle();
    expect(log.splice(0).sort()).toEqual(["Ann joined", "Bob joined", "Cy joined"]);
    expect(clients.map(({ peerId }) => peerId)).toEqual(clients.map((client) => net.peerOf(client).id));
    clients[0].close();
    net.settle();
    net.peerOf(clients[1]).kick("No camping");
    net.settle();
    server.close("Back soon");
    net.settle();
    expect(log).toEqual(["Ann left: The client left", "Bob kicked: No camping", "Cy shutdown: Back soon", "closed"]);
    expect(clients.map(({ closeReason }) => closeReason.code)).toEqual(["left", "kicked", "shutdown"]);
    expect(server.peers).toEqual([]);
  });

  test("what is sent just before leaving or a kick is still handled", () => {
    const net = simulate(game, { ordered: true, roundTripMs: 50 });
    const [leaver, kicked] = [net.join(), net.join()];
    const heard = [];
    net.server.onCommand(Poke, () => heard.push("poke"));
    kicked.onEvent(Note, ({ text }) => heard.push(text));
    net.settle();
    leaver.send(Poke);
    leaver.close();
    net.peerOf(kicked).send(Note, { text: "bye" });
    net.peerOf(kicked).kick();
    net.settle();
    expect(heard.sort()).toEqual(["bye", "poke"]);
  });

  test("a handler that unsubscribes, even during a call, is not called again", () => {
    const server = createServer(game);
    let calls = 0;
    server.onTick(() => server.tick === 3 && stop());
    const stop = server.onTick(() => calls++);
    stepTimes(server, 9);
    expect(calls).toBe(2);
  });

  test("closing from a handler lets the tick end, then stops ticking and refuses clients", () => {
    const net = simulate(game);
    const { server } = net;
    const client = net.join();
    net.settle();
    const lastTick = server.tick + 1;
    server.after(0, () => server.close());
    server.onTick(() => server.state(Match).score++);
    net.step(5);
    const late = net.join();
    net.step();
    expect([server.tick, client.state(Match).score]).toEqual([lastTick, 1]);
    expect([client.closeReason.code, late.closeReason.code]).toEqual(["shutdown", "shutdown"]);
  });

  test("a throwing handler of any kind is reported, and the tick goes on", () => {
    const net = simulate(game);
    const { server } = net;
    const sources = [];
    const fail = () => {
      throw new Error("Oops");
    };
    const [stayer, leaver] = [net.join(), net.join()];
    net.settle();
    server.onError((error, source) => sources.push(`${source}: ${error.message}`));
    for (const add of [server.onJoin, server.onLeave, server.onTick]) add.call(server, fail);
    server.onCommand(Poke, fail);
    server.after(0, fail);
    server.onTick(() => server.state(Match).score++);
    leaver.close();
    net.join().send(Poke);
    expect(() => net.run(0.05), "the simulation passes it on to the test").toThrow("Oops");
    expect(sources).toEqual(["onJoin", "onCommand(Poke)", "onLeave", "a timer", "onTick"].map((at) => `${at}: Oops`));
    expect([stayer.state(Match).score, server.peers.length]).toEqual([1, 2]);
  });

  test("a handler's rejected promise is reported too", async () => {
    const server = createServer(game);
    const reported = new Promise((resolve) => server.onError((error, source) => resolve([source, error.message])));
    server.onTick(() => Promise.reject(new Error("Later")));
    server.step();
    expect(await reported).toEqual(["onTick", "Later"]);
  });
});

test("every limit has a finite default, and a bad setting is refused by name", () => {
  const { settings } = createServer(game);
  expect(settings).toMatchObject({ tickRate: 30, maxClients: 256, timeoutSeconds: 15, handshakeSeconds: 5 });
  for (const name of ["tickRate", "maxClients", "timeoutSeconds", "handshakeSeconds", "startTick"]) {
    for (const value of [-1, Infinity, Number.NaN, "9"]) {
      expect(() => createServer(game, { [name]: value })).toThrow(`${name}: `);
    }
  }
});

test("a command that nothing handles is logged once", () => {
  const [Wave, Bow] = [command({}), command({})];
  const warned = [];
  const logger = { ...console, info() {}, warn: (fields) => warned.push(fields.command) };
  const net = simulate(createServer(defineGame({ commands: { Wave, Bow } }), { logger }));
  net.server.onCommand(Bow, () => {});
  const client = net.join();
  for (const each of [Wave, Bow, Wave]) client.send(each);
  net.settle();
  expect(warned).toEqual(["Wave"]);
});
