import { describe, expect, onTestFinished, test, vi } from "vitest";
import { createRooms, defineGame, entity, Random, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { Channel, checkedConditions } from "../src/testing/channel.ts";
import { Timeline } from "../src/testing/timeline.ts";
import { ROUGH_DATAGRAMS } from "./support/links.ts";

const Unit = entity({ position: t.position() });
const game = defineGame({ entities: { Unit } });

test("a seed gives the same packets every time, and another seed gives others", () => {
  function play(seed) {
    const net = simulate(game, { ...ROUGH_DATAGRAMS, seed });
    const packets = [false, true].map((ordered) => net.record(net.join({ ordered, at: [0, 0, 0] })));
    const unit = net.server.spawn(Unit);
    net.server.onTick(() => (unit.position.x = 200 * Math.sin(net.server.time)));
    net.run(10);
    return JSON.stringify(packets);
  }
  expect(play(7)).toBe(play(7));
  expect(play(7) === play(8)).toBe(false);
});

test("time passes only when asked, in ticks or in parts of one", () => {
  const net = simulate(game);
  net.step(3);
  net.run(0.02);
  expect([net.server.tick, net.time]).toEqual([3, expect.closeTo(0.12)]);
  for (let i = 0; i < 988; i++) net.run(0.01);
  expect([net.server.tick, net.time]).toEqual([300, expect.closeTo(10)]);
});

test("conditions can differ by client, and healing ends the faults", () => {
  const net = simulate(game);
  const [cut, fine] = [net.join({ loss: 1 }), net.join()];
  net.run(1);
  expect([cut.connected, fine.connected]).toEqual([false, true]);
  expect(() => net.peerOf(cut)).toThrow("has not joined");
  net.heal(cut);
  net.settle();
  expect(cut.connected).toBe(true);
  expect(() => net.setConditions({ loss: 5 })).toThrow("loss: 5 is not a number from 0 to 1");
});

test("`at` moves the view target, even if the game's join hook is added after the client", () => {
  const net = simulate(game);
  const client = net.join({ at: [500, 0, 0] });
  net.server.onJoin((peer) => (peer.viewTarget = net.server.spawn(Unit)));
  net.settle();
  expect(client.viewTarget.position.x).toBe(500);
});

test("settling waits for a world that moves for 119 s, and fails with the seed for one that moves for 121", () => {
  function settle(seconds) {
    const net = simulate(game, { seed: 42 });
    const unit = net.server.spawn(Unit);
    net.server.onTick(() => net.server.time < seconds && unit.position.x++);
    net.settle();
    return net.time;
  }
  expect(settle(119)).toBeGreaterThan(119);
  expect(() => settle(121)).toThrow("Still busy after 120 s (seed 42)");
});

describe("simulated rooms", () => {
  const roomsOfUnits = () =>
    createRooms(
      game,
      (server) => server.onJoin((peer) => (peer.viewTarget = server.spawn(Unit, {}, { owner: peer }))),
      {
        tickRate: 20,
      },
    );

  test("keep their clients apart, and tick only with the simulation, even one made before it", () => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const rooms = roomsOfUnits();
    rooms.create("arena");
    const net = simulate(rooms, { roundTripMs: 80, loss: 0.1 });
    const clients = [{ room: "arena", at: [7, 0, 0] }, { room: "arena" }, {}].map((options) => net.join(options));
    net.run(2);
    expect(clients.map((client) => [net.roomOf(client).name, client.count(Unit)])).toEqual([
      ["arena", 2],
      ["arena", 2],
      ["lobby", 1],
    ]);
    expect(net.peerOf(clients[0]).viewTarget.position.x).toBe(7);
    expect([vi.getTimerCount(), ...rooms.all().map(({ server }) => server.tick)]).toEqual([0, 40, 40]);
    expect(() => net.server).toThrow("use roomOf(client).server");
  });

  test("have codes that follow the seed", () => {
    const codes = [1, 1, 2].map((seed) => {
      const net = simulate(roomsOfUnits(), { seed });
      return net.roomOf(net.join({ create: true })).name;
    });
    expect(new Set(codes).size).toBe(2);
    expect(codes[0]).toBe(codes[1]);
  });

  test.each([false, true])(
    "refuse as real ones do, and so does a server without rooms (reconnect: %s)",
    (reconnect) => {
      for (const net of [simulate(roomsOfUnits()), simulate(game)]) {
        const client = net.join({ room: "nowhere", create: false, reconnect });
        net.heal();
        net.settle();
        expect(client.closeReason.code).toBe("no-such-room");
        expect(() => net.roomOf(client)).toThrow("in no room");
      }
    },
  );

  test("take a client back into its named room after a restart, but a private room is gone", () => {
    const net = simulate(roomsOfUnits(), { reconnect: true });
    const [regular, host] = [net.join({ room: "arena" }), net.join({ create: true })];
    net.settle();
    const next = roomsOfUnits();
    net.restart(next);
    net.run(2);
    expect(next.list()).toMatchObject([{ name: "arena", clients: 1 }]);
    expect([regular.count(Unit), host.closeReason.code, next.all().length]).toEqual([1, "no-such-room", 1]);
  });

  test("throw what a setup or a room's handler threw", () => {
    const fail = (message) => {
      throw new Error(message);
    };
    const net = simulate(
      createRooms(game, (server, { name }) => (name === "bad" ? fail("setup") : server.onTick(() => fail("tick")))),
    );
    net.join({ room: "bad" });
    expect(() => net.step()).toThrow("setup");
    net.join();
    expect(() => net.step()).toThrow("tick");
  });
});

describe("a simulated link", () => {
  const COUNT = 10_000;

  /** Sends numbered 100-byte packets, 10 ms apart. */
  function arrivals(conditions, ordered = false) {
    const timeline = new Timeline();
    const channel = new Channel(timeline, new Random(1), ordered, checkedConditions(conditions));
    const arrived = [];
    channel.receiver = {
      receive(packet, atMs) {
        const n = new Int32Array(packet.buffer)[0];
        arrived.push({ n, atMs, delayMs: atMs - 10 * n });
      },
    };
    for (let n = 0; n < COUNT; n++) {
      timeline.advanceTo(10 * n);
      channel.send(new Uint8Array(new Int32Array(25).fill(n).buffer));
    }
    timeline.advanceTo(1e9);
    return arrived;
  }

  test("loses and repeats the stated share of datagrams", () => {
    expect(arrivals({ loss: 0.2 }).length / COUNT).toBeCloseTo(0.8, 1.6);
    expect(arrivals({ duplication: 0.3 }).length / COUNT).toBeCloseTo(1.3, 1.6);
  });

  test("lets about the stated share be overtaken", () => {
    let newest = -1;
    const overtaken = arrivals({ reordering: 0.2 }).filter(({ n }) => {
      newest = Math.max(newest, n);
      return n < newest;
    });
    expect(overtaken.length / COUNT).toBeCloseTo(0.2, 1.2);
  });

  test("delays by half the round trip, and up to the jitter more", () => {
    const delays = arrivals({ roundTripMs: 100, jitterMs: 30 }).map(({ delayMs }) => delayMs);
    expect([Math.min(...delays), Math.max(...delays)]).toEqual([expect.closeTo(50, 1), expect.closeTo(80, 1)]);
  });

  test("carries no more than its bandwidth, dropping datagrams but queueing a stream", () => {
    expect(arrivals({ bytesPerSecond: 4000 }).length / COUNT).toBeCloseTo(0.4);
    const stream = arrivals({ bytesPerSecond: 4000 }, true);
    expect([stream.length, stream.at(-1).atMs]).toEqual([COUNT, expect.closeTo(250_000)]);
  });

  test("drops a datagram only once over 100 ms of them are waiting", () => {
    const channel = new Channel(new Timeline(), new Random(1), false, checkedConditions({ bytesPerSecond: 1000 }));
    const isFull = [100, 1].map((bytes) => {
      channel.send(new Uint8Array(bytes));
      return channel.isBacklogged;
    });
    expect(isFull).toEqual([false, true]);
  });

  test("that is ordered delivers everything once and in order, turning loss into delay", () => {
    const stream = arrivals({ roundTripMs: 40, loss: 0.02, duplication: 0.5, reordering: 0.5 }, true);
    expect(stream.map(({ n }) => n)).toEqual(Array.from({ length: COUNT }, (_, n) => n));
    expect(stream.filter(({ delayMs }) => delayMs === 110).length / COUNT).toBeCloseTo(0.02);
  });
});
