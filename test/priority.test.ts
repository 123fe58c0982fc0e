import { describe, expect, test } from "vitest";
import { createServer, defineGame, entity, Priority, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { stepUntil } from "./support/frames.ts";
import { LINKS } from "./support/links.ts";

const Unit = entity({ position: t.position(), yaw: t.angle(), count: t.int() });
const Hero = entity({ position: t.position(), yaw: t.angle(), count: t.int() }, { priority: Priority.character });
const Sword = entity({ count: t.int() }, { relevancy: "as-owner" });
const Purse = entity({ count: t.int() });
const Mural = entity({ pixels: t.bytes({ maxLength: 100_000 }) });
const game = defineGame({ entities: { Unit, Hero, Sword, Purse, Mural } });

/** The viewer stands at the origin and faces -Z. */
function start(budgetBytesPerSecond, link = {}) {
  const net = simulate(createServer(game, { budgetBytesPerSecond }), link);
  const { server } = net;
  const client = net.join();
  stepUntil(net, () => client.connected);
  const peer = net.peerOf(client);
  peer.viewTarget = server.spawn(Unit);
  const spawn = (x, z, options, definition = Unit) => server.spawn(definition, { position: { x, y: 0, z } }, options);
  const crowd = (count, x, z) => Array.from({ length: count }, () => spawn(x, z));
  return { net, server, client, peer, spawn, crowd };
}

/** Changes every entity in every tick for a while, and returns the ticks at which each one's changes arrived. */
function arrivals({ net, server, client }, entities, seconds) {
  net.settle();
  const ticks = new Map(entities.map(({ id }) => [id, []]));
  const stops = [Unit, Hero, Sword].map((type) =>
    client.onChange(type, "count", ({ id }) => ticks.get(id).push(server.tick)),
  );
  stops.push(server.onTick(() => entities.forEach((one) => void one.count++)));
  net.run(seconds);
  for (const stop of stops) stop();
  return (group) => group.map(({ id }) => ticks.get(id));
}

const meanCount = (lists) => lists.flat().length / lists.length;

function bytesEachSecond({ net, peer }, seconds) {
  const totals = [peer.bytesSent];
  for (let tick = 0; tick < 30 * seconds; tick++) {
    net.step();
    totals.push(peer.bytesSent);
  }
  return totals.slice(30).map((total, tick) => total - totals[tick]);
}

describe("the view factor", () => {
  test.each([
    ["just behind", 0, 4, 1],
    ["behind, beyond 5 m", 0, 6, 0.4],
    ["behind, beyond 20 m", 0, 21, 0.2],
    ["ahead", 0, -79, 2],
    ["ahead, just within 45°", 29, -30, 2],
    ["in front, outside 45° and near", 21, -20, 1],
    ["in front, outside 45° and beyond 31.62 m", 31, -30, 0.4],
    ["ahead, beyond 80 m", 0, -81, 0.4],
  ])("of an entity %s", (_, x, z, factor) => {
    const { net, server, peer, spawn } = start();
    const unit = spawn(x, z);
    net.step();
    expect(server.explain(peer, unit).viewFactor).toBe(factor);
  });

  test("and the base follow what the entity is to the viewer", () => {
    const { net, server, peer, spawn } = start();
    const hero = spawn(0, 30, {}, Hero);
    const entities = {
      target: peer.viewTarget,
      instigated: spawn(0, 30, { instigator: peer.viewTarget }),
      hidden: spawn(0, 30, { hidden: true, owner: peer, priority: 7 }),
      placeless: server.spawn(Purse),
      hero,
      sword: server.spawn(Sword, {}, { owner: hero }),
    };
    net.step(31);
    const explained = Object.entries(entities).map(([name, one]) => [name, server.explain(peer, one)]);
    expect(Object.fromEntries(explained.map(([name, { base, viewFactor }]) => [name, [base, viewFactor]]))).toEqual({
      target: [2, 4],
      instigated: [1, 4],
      hidden: [7, 1],
      placeless: [3, 1],
      hero: [2, 0.2],
      sword: [2, 0.2],
    });
    expect(server.explain(peer, peer.viewTarget)).toMatchObject({ secondsSinceSent: 1, priority: 8 });
  });

  test("turns with the view target, or with the peer's own direction", () => {
    const { net, server, peer, spawn } = start();
    const east = spawn(40, 0);
    peer.viewTarget.yaw = -Math.PI / 2;
    net.step();
    expect(server.explain(peer, east).viewFactor).toBe(2);
    peer.viewDirection = { x: -9, y: 0, z: 0 };
    expect(server.explain(peer, east).viewFactor).toBe(0.2);
  });
});

describe("when the budget is short", () => {
  test.each([
    ["few entities", 20, 2500],
    ["many entities, whose pages take turns", 300, 14_000],
  ])("%s are sent in proportion to their priority", (_, count, budget) => {
    const world = start(budget);
    const groups = [world.crowd(count, 0, -10), world.crowd(count, 10, -1), world.crowd(count, 0, 10)];
    const of = arrivals(world, [world.peer.viewTarget, ...groups.flat()], 20);
    const [ahead, beside, behind] = groups.map((group) => meanCount(of(group)));
    expect(ahead / beside).toBeGreaterThan(1.6);
    expect(ahead / beside).toBeLessThan(2.4);
    expect(beside / behind).toBeGreaterThan(1.9);
    expect(beside / behind).toBeLessThan(3);
    expect(meanCount(of([world.peer.viewTarget]))).toBeGreaterThan(2.5 * ahead);
  });

  test("the most important of a sudden burst of changes go first", () => {
    const { net, client, crowd, spawn } = start(2000);
    const others = crowd(200, 0, 50);
    const important = spawn(0, -10);
    net.settle();
    for (const one of [...others, important]) one.count = 1;
    net.step();
    expect(client.get(important).count).toBe(1);
    expect(others.filter((one) => client.get(one).count === 1).length).toBeLessThan(50);
  });

  test("a change that has waited 1.5 s outranks all others", () => {
    const world = start(3000);
    const lowly = Array.from({ length: 30 }, () => world.spawn(0, 100, { priority: 0.001 }));
    const mighty = Array.from({ length: 100 }, () => world.spawn(0, -10, { priority: 1000 }));
    const gaps = arrivals(
      world,
      [...lowly, ...mighty],
      12,
    )(lowly).flatMap((ticks) => ticks.slice(1).map((tick, i) => tick - ticks[i]));
    expect(gaps.length).toBeGreaterThan(150);
    expect(Math.min(...gaps)).toBeGreaterThanOrEqual(45);
    expect(Math.max(...gaps)).toBeLessThanOrEqual(50);
  });

  test("a game can replace the priority", () => {
    const world = start(2500);
    const [ahead, behind] = [world.crowd(30, 0, -10), world.crowd(30, 0, 30)];
    world.server.setPriorityRule((_peer, _entity, { secondsSinceSent, viewFactor }) => secondsSinceSent / viewFactor);
    const of = arrivals(world, [...ahead, ...behind], 10);
    expect(meanCount(of(behind))).toBeGreaterThan(5 * meanCount(of(ahead)));
  });

  test("a priority rule that gives no number is reported", () => {
    const world = start(2500);
    world.server.setPriorityRule(() => Number.NaN);
    expect(() => arrivals(world, world.crowd(60, 0, 5), 1)).toThrow("A priority must be a number from 0 up, not NaN");
  });

  test.each([1000, 16_000])("no second takes more than its %d bytes, from joining on, and few go unused", (budget) => {
    const world = start(budget);
    const units = world.crowd(1000, 5, 5);
    const random = new Random(1);
    world.server.onTick(() => {
      for (const one of units) one.position.x = random.between(0, 10);
    });
    const seconds = bytesEachSecond(world, 10);
    expect(Math.max(...seconds) / budget).toBeLessThanOrEqual(1.05);
    expect(Math.min(...seconds) / budget).toBeGreaterThan(0.85);
  });
});

describe.each(LINKS)("on %s", (_, link) => {
  test("an entity larger than a second's budget arrives whole and paced, without holding up the rest", () => {
    const world = start(16_000, link);
    const { net, client, server, peer } = world;
    net.settle();
    server.onTick(() => peer.viewTarget.count++);
    const pixels = Uint8Array.from({ length: 100_000 }, (_, i) => i % 251);
    const mural = server.spawn(Mural, { pixels });
    const [startedAt, bytesBefore] = [net.time, peer.bytesSent];
    let worstLag = 0;
    stepUntil(net, () => {
      worstLag = Math.max(worstLag, peer.viewTarget.count - client.viewTarget.count);
      return client.get(mural);
    });
    expect(client.get(mural).pixels).toEqual(pixels);
    expect((peer.bytesSent - bytesBefore) / (net.time - startedAt)).toBeLessThan(1.05 * 16_000);
    expect(worstLag).toBeLessThan(link.loss ? 15 : 1);
  });

  test("loss and jitter alone do not shrink the budget", () => {
    const world = start(undefined, link);
    const units = world.crowd(100, 5, 5);
    world.server.onTick(() => units.forEach((one) => void one.count++));
    let total = 0;
    for (let tick = 0; tick < 600; tick++) {
      world.net.step();
      total += world.peer.availableBytesPerSecond;
    }
    expect(total / 600).toBeGreaterThan(0.8 * 256_000);
  });
});

test.each([true, false])("the budget shrinks to fit a congested link, and recovers (ordered: %s)", (ordered) => {
  const { net, server, client, peer, crowd } = start(undefined, { ordered, roundTripMs: 60 });
  const units = [peer.viewTarget, ...crowd(500, 5, 5)];
  server.onTick(() => units.forEach((one) => void one.count++));
  net.run(3);
  net.setConditions({ bytesPerSecond: 20_000 });
  net.run(12);
  for (let second = 0; second < 25; second++) {
    net.run(1);
    expect(peer.availableBytesPerSecond).toBeLessThan(35_000);
    expect(peer.viewTarget.count - client.viewTarget.count).toBeLessThan(15);
  }
  net.heal();
  net.run(15);
  expect(peer.availableBytesPerSecond).toBe(256_000);
});
