import { describe, expect, test } from "vitest";
import { createServer, defineGame, entity, event, singleton, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { film, steps, stepUntil } from "./support/frames.ts";
import { LINKS } from "./support/links.ts";

const Unit = entity({
  position: t.position(),
  yaw: t.angle(),
  turn: t.quaternion(),
  mana: t.float({ min: 0, max: 100, precision: 0.1 }),
  health: t.int(),
  gear: struct({ item: t.string() }),
});
const Match = singleton({ score: t.int() });
const Hurt = event({ unit: t.ref(Unit) });
const Note = event({ n: t.int() });
const game = defineGame({ entities: { Unit }, singletons: { Match }, events: { Hurt, Note } });

function start(link = {}, serverOptions = {}) {
  const net = simulate(createServer(game, serverOptions), link);
  const client = net.join({ ...link, at: [0, 0, 0] });
  const unit = net.server.spawn(Unit);
  net.settle();
  return { net, client, server: net.server, unit, mirrored: client.get(unit) };
}

describe.each(LINKS)("callbacks on %s", (_, link) => {
  test("a change gives the new value and the old, once, for every kind of field", () => {
    const { net, client, server, unit } = start(link);
    const log = [];
    for (const name of ["position", "mana", "health", "gear", "yaw"]) {
      client.onChange(Unit, name, (_unit, value, previous) => log.push([name, value, previous]));
    }
    client.onChange(Match, "score", (_match, value, previous) => log.push(["score", value, previous]));
    Object.assign(unit, { position: { x: 1, y: 2, z: 3 }, mana: 4.5, health: 6, gear: { item: "axe" } });
    server.state(Match).score = 7;
    net.settle();
    expect(log.sort()).toEqual([
      ["gear", { item: "axe" }, { item: "" }],
      ["health", 6, 0],
      ["mana", 4.5, 0],
      ["position", { x: 1, y: 2, z: 3 }, { x: 0, y: 0, z: 0 }],
      ["score", 7, 0],
    ]);
  });

  test("entering, a new owner, and a write that changes nothing a client can see are not changes", () => {
    const { net, client, server, unit } = start(link);
    const changed = [];
    for (const name of Object.keys(Unit.fields)) client.onChange(Unit, name, () => changed.push(name));
    server.spawn(Unit, { health: 5, mana: 5 });
    Object.assign(unit, { mana: 0.01, gear: { item: "" }, owner: net.peerOf(client) });
    unit.health++;
    unit.health--;
    net.settle();
    expect([changed, client.count(Unit), client.get(unit).owned]).toEqual([[], 2, true]);
  });

  test("each sees all of its packet applied", () => {
    const { net, client, server, unit, mirrored } = start(link);
    const doomed = server.spawn(Unit);
    net.settle();
    const views = [];
    const look = () => views.push([mirrored.health, client.state(Match).score, client.count(Unit), client.get(doomed)]);
    client.onEnter(Unit, ({ health }) => health === 9 && look());
    client.onLeave(Unit, look);
    client.onChange(Unit, "health", look);
    client.onChange(Match, "score", look);
    unit.health = server.state(Match).score = 1;
    server.despawn(doomed);
    server.spawn(Unit, { health: 9 });
    net.settle();
    expect(views).toEqual(Array(4).fill([1, 1, 2, undefined]));
  });

  test("leaving tells destroyed from out of range, and the object keeps its last values", () => {
    const { net, client, server, unit, mirrored } = start(link);
    const log = [];
    client.onLeave(Unit, ({ alive, health }, reason) => log.push([reason, alive, health]));
    for (const [x, health] of [
      [0, 1],
      [900, 2],
      [0, 3],
    ]) {
      Object.assign(unit, { position: { x, y: 0, z: 0 }, health });
      net.settle();
    }
    server.despawn(unit);
    net.settle();
    expect(log).toEqual([
      ["out-of-range", false, 1],
      ["destroyed", false, 3],
    ]);
    expect([mirrored.alive, mirrored.health]).toEqual([false, 1]);
  });
});

test("an enter callback is told once of each entity, whenever it is added", () => {
  const { net, client, server } = start();
  const [late, nested] = [[], []];
  client.onEnter(Unit, ({ id }) => late.push(id) === 2 && client.onEnter(Unit, (unit) => nested.push(unit.id)));
  server.spawn(Unit);
  server.spawn(Unit);
  net.settle();
  const all = server.query(Unit).map(({ id }) => id);
  expect([late.sort(), nested.sort()]).toEqual([all, all]);
});

test("a throwing callback is reported, and the others still run", () => {
  const { net, client, unit } = start();
  const log = [];
  client.onError((error, source) => log.push(`${source}: ${error.message}`));
  client.onChange(Unit, "health", () => {
    throw new Error("Oops");
  });
  client.onChange(Unit, "health", () => log.push("next"));
  unit.health = 1;
  expect(() => net.step(2)).toThrow("Oops");
  expect([log, client.connected]).toEqual([["onChange(Unit.health): Oops", "next"], true]);
});

test("an event follows the state of its tick", () => {
  const { net, client, server } = start({ ordered: true, roundTripMs: 60 });
  const healths = [];
  client.onEvent(Hurt, ({ unit }) => healths.push(unit.health));
  server.broadcast(Hurt, { unit: server.spawn(Unit, { health: 3 }) });
  net.settle();
  expect(healths).toEqual([3]);
});

test("the first handler of an event is given the last 256 that came before it", () => {
  const { net, client, server } = start();
  for (let n = 0; n < 300; n++) server.broadcast(Note, { n });
  net.settle();
  const heard = [];
  client.onEvent(Note, ({ n }) => heard.push(n));
  client.onEvent(Note, () => heard.push("second handler"));
  expect(heard).toEqual(Array.from({ length: 256 }, (_, i) => 44 + i));
});

test("connect and disconnect handlers run once, also when added late, and the mirror outlives the connection", () => {
  const { net, client, mirrored } = start();
  const log = [];
  client.onConnect(() => log.push("connected"));
  client.onDisconnect(({ code }) => log.push(code));
  net.peerOf(client).kick();
  net.settle();
  client.close();
  client.onDisconnect(({ code }) => log.push(`late ${code}`));
  expect(log).toEqual(["connected", "kicked", "late kicked"]);
  expect([client.connected, client.query(Unit)[0] === mirrored]).toEqual([false, true]);
});

describe.each(LINKS)("time on %s", (_, link) => {
  test("the server clock is within a few milliseconds and runs steadily", () => {
    const { net, client } = start(link, { startTick: 3_000_000 });
    net.run(5);
    const frames = film(net, 20, () => [client.serverTime, 100_000 + net.time]);
    const worst = Math.max(...frames.map(([estimate, truth]) => Math.abs(estimate - truth)));
    expect(worst).toBeLessThan(link.loss ? 0.04 : 0.002);
    const speeds = steps(frames.map(([estimate]) => estimate)).map((seconds) => seconds * 144);
    expect(Math.min(...speeds)).toBeGreaterThan(0.75);
    expect(Math.max(...speeds)).toBeLessThan(1.25);
  });
});

describe("interpolation", () => {
  function speeds(link, serverOptions) {
    const { net, client, server, unit, mirrored } = start(link, serverOptions);
    server.onTick((seconds) => (unit.position.x += 3 * seconds));
    net.run(3);
    return steps(film(net, 30, () => client.interpolate(mirrored, "position").x)).map((metres) => (metres * 144) / 3);
  }

  test.each([5, 30, 60])("steady motion is steady between ticks, at %d ticks a second", (tickRate) => {
    for (const speed of speeds({ roundTripMs: 100 }, { tickRate })) expect(speed).toBeCloseTo(1, 3);
  });

  test.each([
    ["jitter", { roundTripMs: 100, jitterMs: 50 }, 0],
    ["jitter on an ordered link", { ordered: true, roundTripMs: 100, jitterMs: 50 }, 0],
    ["jitter and 5% loss", { roundTripMs: 100, jitterMs: 20, loss: 0.05 }, 0.005],
    [
      "20% loss and a longer delay",
      { roundTripMs: 100, jitterMs: 30, loss: 0.2, interpolationDelaySeconds: 0.25 },
      0.002,
    ],
  ])("motion stays smooth and never runs backwards under %s", (_, link, roughShare) => {
    const all = speeds(link);
    expect(Math.min(...all)).toBeGreaterThanOrEqual(0);
    expect(all.filter((speed) => Math.abs(speed - 1) > 0.11).length / all.length).toBeLessThanOrEqual(roughShare);
  });

  test.each([false, true])("an entity starts and stops without a jump or an overshoot (ordered: %s)", (ordered) => {
    const { net, client, server, unit, mirrored } = start({ ordered, roundTripMs: 200 });
    net.run(5);
    server.onTick(() => (unit.position.x = Math.min(6, unit.position.x + 0.2)));
    const shown = film(net, 2, () => client.interpolate(mirrored, "position").x);
    expect([shown[0], shown.at(-1), Math.max(...shown)]).toEqual([0, 6, 6]);
    expect(Math.max(...steps(shown))).toBeLessThan((1.15 * 6) / 144);
  });

  test("it shows the world as it was the chosen delay before the newest state", () => {
    const { net, client, server, unit, mirrored } = start({ roundTripMs: 100, interpolationDelaySeconds: 0.3 });
    server.onTick(() => (unit.position.x = server.time));
    net.run(3.01);
    expect(client.interpolate(mirrored, "position").x).toBeCloseTo(net.time - 0.05 - 0.3, 1.7);
  });

  test("angles and rotations turn the short way", () => {
    const { net, client, unit, mirrored } = start();
    const facing = (yaw, sign) => ({
      yaw,
      turn: { x: 0, y: sign * Math.sin(yaw / 2), z: 0, w: sign * Math.cos(yaw / 2) },
    });
    Object.assign(unit, facing(3, 1));
    net.settle();
    Object.assign(unit, facing(3.3, -1));
    const frames = film(net, 0.5, () => [client.interpolate(mirrored, "yaw"), client.interpolate(mirrored, "turn")]);
    expect(new Set(frames.map(([yaw]) => yaw)).size).toBeGreaterThan(4);
    for (const [yaw, { y, w }] of frames) {
      expect(Math.abs(yaw)).toBeGreaterThan(2.97);
      expect(Math.abs(y)).toBeGreaterThan(0.99);
      expect(Math.hypot(y, w)).toBeCloseTo(1, 9);
    }
  });

  test("frame() fixes the moment that is shown, and parts go into the object given", () => {
    const { net, client, server, unit, mirrored } = start();
    server.onTick(() => unit.position.x++);
    net.run(1);
    const [into, shown] = [{ x: 0, y: 0, z: 0 }, []];
    client.onFrame(() => shown.push(client.interpolate(mirrored, "position", into).x));
    client.frame();
    net.run(0.05);
    expect(client.interpolate(mirrored, "position")).toEqual(into);
    client.frame();
    expect(shown[1] - shown[0]).toBeCloseTo(1.5);
  });

  test("it recovers from a blackout longer than the history", () => {
    const { net, client, server, unit, mirrored } = start({ roundTripMs: 60 });
    server.onTick(() => (unit.position.x += 0.1));
    net.run(1);
    const read = () => client.interpolate(mirrored, "position").x;
    net.setConditions({ loss: 1 });
    const shown = film(net, 5, read);
    net.heal();
    shown.push(...film(net, 2, read));
    expect(Math.min(...steps(shown))).toBeGreaterThanOrEqual(0);
    expect(unit.position.x - shown.at(-1)).toBeLessThan(0.5);
  });

  test("a field that is not smooth is refused by name", () => {
    const { client, mirrored } = start();
    expect(() => client.interpolate(mirrored, "health")).toThrow("Unit.health: only floats");
  });
});

test.each([false, true])("both sides measure the round trip, and follow a change (ordered: %s)", (ordered) => {
  const { net, client } = start({ ordered, roundTripMs: 120 });
  const peer = net.peerOf(client);
  stepUntil(net, () => net.time > 5);
  for (const { roundTripMs } of [client, peer]) expect(Math.abs(roundTripMs - 120)).toBeLessThan(2);
  net.setConditions({ roundTripMs: 40 });
  net.run(10);
  for (const { roundTripMs } of [client, peer]) expect(Math.abs(roundTripMs - 40)).toBeLessThan(2);
});
