// What no save holds, while zones are drained and die.

import { describe, expect, test } from "vitest";
import { defineGame, entity, t, tileGrid, zoned } from "wildwire";
import { simulateCluster, splitWorld } from "wildwire/cluster";

const Gong = entity({ position: t.position(), blows: t.list(t.int(), { maxLength: 1000 }) }, { persistent: true });
const Wolf = entity({ position: t.position(), age: t.int() });
const game = defineGame({ entities: { Gong, Wolf } }, zoned());
const map = splitWorld(tileGrid({ reachMetres: 2048 }), 4, 1);
const [A, B, C, D] = map.names;
const at = (x) => ({ x, y: 0, z: 0 });
const quiet = { logger: { info() {}, warn() {}, error() {} } };

describe("errands", () => {
  async function gongs(bus) {
    const strikes = new Map();
    const net = await simulateCluster(game, {
      map,
      bus,
      server: quiet,
      setUp(server, save) {
        if (save.isNew && server.zone === B) server.spawn(Gong, { position: at(-5) });
        const strike = server.errand("Strike", { number: t.int() }, ({ number }) =>
          server.query(Gong)[0].blows.push(number),
        );
        strikes.set(server.zone, (number) => strike(at(-5), { number }));
      },
    });
    net.run(3);
    return {
      net,
      strike: (zone, number) => strikes.get(zone)(number),
      blows: () => [...net.server(B).query(Gong)[0].blows],
    };
  }

  test.each([
    ["their receiver", C, B],
    ["their sender", C, C],
    ["the first zone, which passes them on", D, A],
  ])("run once and in order through a drain of %s", async (_whose, from, drained) => {
    const { net, strike, blows } = await gongs({ roundTripMs: 100, jitterMs: 20, loss: 0.2 });
    const numbers = [];
    const strikeFor = (ticks) => {
      for (let left = ticks; left > 0; left--, net.step()) strike(from, numbers.push(numbers.length) - 1);
    };
    const stop = net.server(from).onTick(() => strike(from, numbers.push(numbers.length) - 1));
    net.run(1);
    await net.drain(drained);
    stop();
    strikeFor(30);
    net.run(8);
    expect(blows()).toEqual(numbers);
  });

  test.each([
    [350, [1]],
    [370, []],
  ])("wait for the next process of a zone that is dead for %d s: %j", async (seconds, expected) => {
    const { net, strike, blows } = await gongs();
    net.stop(B);
    net.run(1.2);
    strike(C, 1);
    net.run(seconds);
    await net.restart(B);
    net.run(1);
    expect(blows()).toEqual(expected);
  });

  test("16,384 wait for a zone, and no more", async () => {
    const { net, strike } = await gongs();
    net.cut(B);
    net.run(1.2);
    for (let count = 0; count < 16_385; count++) strike(C, 1);
    expect(net.zones.get(C).borders.frontage.courier.takeWaiting()).toHaveLength(16_384);
  });
});

describe.each([
  ["the next zone", 10, C],
  ["a zone that is not linked with its own", 1500, D],
])("an unsaved entity that set-up spawned, and that has wandered to %s", (_where, x, zone) => {
  async function wandered() {
    const setUp = (server) => server.zone === B && server.spawn(Wolf, { position: at(-10) });
    const net = await simulateCluster(game, { map, setUp, server: quiet });
    Object.assign(net.server(B).query(Wolf)[0], { position: at(x), age: 3 });
    net.run(2);
    return {
      net,
      wolves: () =>
        map.names.flatMap((name) =>
          net
            .server(name)
            .query(Wolf)
            .map(({ age }) => [name, age]),
        ),
    };
  }

  test("outlives a drain there", async () => {
    const { net, wolves } = await wandered();
    await net.drain(zone);
    net.run(3);
    expect(wolves()).toEqual([[zone, 3]]);
  });

  test("gives way to the one that its own zone's next process spawns", async () => {
    const { net, wolves } = await wandered();
    await net.drain(zone);
    await net.restart(B);
    net.run(3);
    expect(wolves()).toEqual([[B, 0]]);
  });
});

test("a save that is asked for after a handover is refused, in a tick or out of one", async () => {
  const saves = [];
  const net = await simulateCluster(game, { map, setUp: (_server, save) => saves.push(save), server: quiet });
  const former = net.server(A);
  await net.drain(A);
  const flushes = [saves[0].flush()];
  former.after(0, () => void flushes.push(saves[0].flush()));
  former.step();
  expect((await Promise.allSettled(flushes)).map(({ reason }) => reason?.code)).toEqual(["taken", "taken"]);
  expect(former.closed).toBe(false);
});
