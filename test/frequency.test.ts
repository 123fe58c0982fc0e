import { describe, expect, test } from "vitest";
import { defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { film, steps } from "./support/frames.ts";
import { LINKS } from "./support/links.ts";

const fields = { position: t.position(), count: t.int() };
const Quick = entity(fields);
const Slow = entity(fields, { updatesPerSecond: 5 });
const Graded = entity(fields, {
  slowerWithDistance: [
    { beyond: 100, updatesPerSecond: 2 },
    { beyond: 30, updatesPerSecond: 10 },
  ],
});
const game = defineGame({ entities: { Quick, Slow, Graded } });

function start(link = {}) {
  const net = simulate(game, link);
  const client = net.join({ at: [0, 0, 0] });
  return { net, client, server: net.server };
}

/** Updates a second of each entity, while all of them change in every tick. */
function rates({ net, client, server }, entities) {
  const counts = new Map(entities.map(({ id }) => [id, 0]));
  const stop = server.onTick(() => {
    for (const one of entities) one.count++;
  });
  net.run(1);
  for (const definition of [Quick, Slow, Graded])
    client.onChange(definition, "count", ({ id }) => counts.set(id, counts.get(id) + 1));
  net.run(10);
  stop();
  return [...counts.values()].map((count) => count / 10);
}

test("a rate can be set for a type or an entity, and need not divide the tick rate", () => {
  const world = start();
  const spawn = (definition, updatesPerSecond) => world.server.spawn(definition, {}, { updatesPerSecond });
  const entities = [spawn(Quick), spawn(Slow), spawn(Quick, 20), spawn(Slow, 30), spawn(Quick, 0.5)];
  expect(rates(world, entities)).toEqual([30, 5, 20, 30, 0.5]);
});

test("a rate can be changed while the entity is in view", () => {
  const world = start();
  const [slowed, freed] = [world.server.spawn(Quick), world.server.spawn(Slow)];
  const stop = world.server.onTick(() => slowed.count++ && freed.count++);
  world.net.run(1);
  stop();
  slowed.net.updatesPerSecond = 3;
  freed.net.updatesPerSecond = Infinity;
  expect(rates(world, [slowed, freed])).toEqual([3, 30]);
});

test("entities further away can be sent less often", () => {
  const world = start();
  const entities = [29, 31, 101].map((x) => world.server.spawn(Graded, { position: { x, y: 0, z: 0 } }));
  expect(rates(world, entities)).toEqual([30, 10, 2]);
});

test("a forced update goes in that tick", () => {
  const { net, client, server } = start();
  const slow = server.spawn(Quick, {}, { updatesPerSecond: 0.1 });
  net.settle();
  const seen = [1, 2, 3, 4].map((count) => {
    slow.count = count;
    if (count % 2 === 1) slow.net.forceUpdate();
    net.step();
    return client.get(slow).count;
  });
  expect(seen).toEqual([1, 1, 3, 3]);
});

describe.each(LINKS)("on %s", (_, link) => {
  test("the last change of a slow entity arrives, even after it has fallen asleep", () => {
    const { net, client, server } = start(link);
    const slow = server.spawn(Quick, {}, { updatesPerSecond: 0.2 });
    for (let count = 1; count <= 40; count++) {
      Object.assign(slow, { count, position: { x: count, y: 0, z: 0 } });
      net.step(3);
    }
    net.settle();
    expect([client.get(slow).count, client.get(slow).position.x]).toEqual([40, 40]);
  });
});

describe("interpolation follows each entity's rate", () => {
  function speeds(link, definition, options, prepare = () => {}) {
    const { net, client, server } = start(link);
    const walker = server.spawn(definition, {}, options);
    server.onTick((seconds) => (walker.position.x += 3 * seconds));
    net.run(0.5);
    const read = () => client.interpolate(client.get(walker), "position").x;
    film(net, 4, read);
    prepare(walker, () => film(net, 7, read));
    const shown = film(net, 10, read);
    return {
      all: steps(shown).map((metres) => (metres * 144) / 3),
      behindSeconds: (walker.position.x - shown.at(-1)) / 3,
    };
  }

  test.each([15, 10, 5, 2, 1])(
    "motion at %d updates a second is steady, and only one update further behind",
    (updatesPerSecond) => {
      for (const ordered of [true, false]) {
        const { all, behindSeconds } = speeds({ ordered, roundTripMs: 60 }, Quick, { updatesPerSecond });
        expect(Math.min(...all)).toBeGreaterThan(0.95);
        expect(Math.max(...all)).toBeLessThan(1.05);
        expect(behindSeconds).toBeLessThan(0.15 + 1 / updatesPerSecond);
      }
    },
  );

  test("it never runs backwards under loss", () => {
    const { all } = speeds({ roundTripMs: 100, jitterMs: 20, loss: 0.1 }, Slow, {});
    expect(Math.min(...all)).toBeGreaterThanOrEqual(0);
    expect(all.filter((speed) => speed === 0).length / all.length).toBeLessThan(0.15);
  });

  test("the extra delay goes when the rate rises again", () => {
    const { behindSeconds } = speeds({}, Quick, { updatesPerSecond: 2 }, (walker, wait) => {
      walker.net.updatesPerSecond = Infinity;
      wait();
    });
    expect(behindSeconds).toBeLessThan(0.11);
  });
});
