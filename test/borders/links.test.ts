import { describe, expect, test } from "vitest";
import { createServer, defineGame, Random, type Server } from "wildwire";
import { memorySave } from "wildwire/saves";
import { type Bus, joinZone, splitWorld, zoneMap } from "../../src/borders/index.ts";
import { at, Beacon, Den, game, grid, halves, ROUGH, row, Wolf } from "./plains.ts";

function watched(options: Parameters<typeof halves>[0] = {}) {
  const net = halves(options);
  const client = net.join({ at: [5, 0, 0] });
  const wolf = net.server("west").spawn(Wolf, { position: at(-5) });
  const left: string[] = [];
  client.onLeave(Wolf, (_, reason) => left.push(reason));
  net.run(1);
  return { net, client, wolf, left };
}

/** Zones on a bus that delivers between ticks, and keeps what it has carried. */
function wired() {
  const inboxes = new Map<string, Set<(message: Uint8Array) => void>>();
  const carried: [to: string, message: Uint8Array][] = [];
  const servers: Server[] = [];
  const errors: string[] = [];
  const map = splitWorld(grid, 2, 1);
  const deliver = (to: string, message: Uint8Array) => {
    for (const receive of inboxes.get(to) ?? []) receive(message);
  };
  function start(name: string, epoch: number, definitions = game) {
    const logger = { info() {}, warn() {}, error: (_: object, message: string) => void errors.push(message) };
    const server = createServer(definitions, { logger, startTick: servers[0]?.tick });
    const bus: Bus = {
      send: (to, message) => void carried.push([to, message]),
      listen(receive) {
        inboxes.set(name, (inboxes.get(name) ?? new Set()).add(receive));
        return () => void inboxes.get(name)?.delete(receive);
      },
    };
    servers.push(server);
    return joinZone(server, { map, name, bus, epoch });
  }
  let delivered = 0;
  function step(ticks: number) {
    for (let tick = 0; tick < ticks; tick++) {
      for (const server of servers) server.step();
      while (delivered < carried.length) deliver(...carried[delivered++]);
    }
  }
  return { start, step, deliver, carried, errors };
}

describe("a link between zones", () => {
  test("keeps copies right on a bus that loses, repeats and reorders", () => {
    const { net, left } = watched({ bus: ROUGH });
    const west = net.server("west");
    const random = new Random(3);
    const dens = Array.from({ length: 60 }, () => west.spawn(Den, { position: at(-100) }));
    for (let tick = 0; tick < 300; tick++, net.step()) {
      const index = Math.floor(random.next() * dens.length);
      west.despawn(dens[index]);
      dens[index] = west.spawn(Den, { position: at(random.between(-400, 0)) });
      for (const den of dens) den.position.z += random.between(-1, 1);
    }
    net.run(3);
    const copies = net.server("east").query(Den, { copies: true });
    const near = dens.filter((den) => net.find("east", den) !== undefined);
    expect(copies).toHaveLength(near.length);
    for (const den of dens.filter(({ position }) => position.x > -170))
      expect(net.find("east", den)?.position.z).toBeCloseTo(den.position.z, 1);
    expect(left).toEqual([]);
  });

  test("moves a copy by one step in each tick, although messages come early and late", () => {
    const { net, wolf } = watched({ bus: { jitterMs: 60 } });
    const copy = net.find("east", wolf) as typeof wolf;
    const steps = new Set<number>();
    for (let tick = 0; tick < 400; tick++) {
      const before = copy.position.z;
      wolf.position.z += 0.1;
      net.step();
      if (tick > 30) steps.add(Math.round(100 * (copy.position.z - before)));
    }
    expect([...steps]).toEqual([10]);
  });

  test.each([false, true])("rides out a short cut without a blink (one way: %s)", (oneWay) => {
    const { net, client, wolf, left } = watched();
    net.cut("east", "west", { oneWay });
    wolf.health = 1;
    net.run(10);
    expect(net.zone("west").isLinked("east")).toBe(false);
    net.heal();
    net.run(1.5);
    expect([client.query(Wolf)[0].health, left, net.zone("west").isLinked("east")]).toEqual([1, [], true]);
  });

  test.each([
    ["west", "east", false],
    ["west", "east", true],
    ["east", "west", true],
  ])("gives copies up after a long cut from %s to %s (one way: %s), and heals", (from, to, oneWay) => {
    const { net, client, wolf, left } = watched({ server: { logger: { info() {}, warn() {}, error() {} } } });
    net.cut(from, to, { oneWay });
    net.run(32);
    expect(left).toEqual(["out-of-range"]);
    wolf.health = 1;
    net.heal();
    net.run(1);
    expect(client.query(Wolf).map(({ health }) => health)).toEqual([1]);
  });

  test("keeps what a restarted zone has saved without a blink, and drops the rest", () => {
    const disk = memorySave();
    const { net, client, left } = watched({ setUp: (server, { name }) => name === "west" && disk.open(server) });
    net.server("west").spawn(Wolf, { position: at(-5), health: 1 }, { persistent: false });
    net.run(1);
    const kept = client.query(Wolf).find(({ health }) => health === 100);
    net.restart("west");
    net.server("west").query(Wolf)[0].health = 50;
    net.run(3);
    expect(client.query(Wolf)).toEqual([kept]);
    expect([kept?.health, left]).toEqual([50, ["out-of-range"]]);
  });

  test("does not make world-wide entities blink when the zone that passes them on restarts", () => {
    const net = row();
    const client = net.join({ at: [-300, 0, 0] });
    const beacon = net.server("d").spawn(Beacon);
    net.run(1);
    const [seen] = client.query(Beacon);
    net.stop("a");
    net.run(5);
    net.restart("a");
    beacon.lit = true;
    net.run(20);
    expect([seen.alive, seen.lit]).toEqual([true, true]);
  });

  test("goes on after a zone has been frozen", () => {
    const { net, client, wolf, left } = watched();
    net.setPaused("west", true);
    net.run(5);
    net.setPaused("west", false);
    net.run(0.5);
    wolf.health = 1;
    net.step(5);
    expect([client.query(Wolf)[0].health, left]).toEqual([1, []]);
  });

  test("ignores a server that has been replaced, and messages from long ago", () => {
    const { start, step, carried, deliver } = wired();
    const [old, east] = [start("zone-0-0", 1), start("zone-1-0", 1)];
    const ghost = old.server.spawn(Wolf, { position: at(-5), health: 1 });
    step(10);
    start("zone-0-0", 2).server.spawn(Wolf, { position: at(-5), health: 2 });
    step(90);
    ghost.health = 3;
    for (const [to, message] of [...carried]) deliver(to, message);
    step(30);
    expect(east.server.query(Wolf, { copies: true }).map(({ health }) => health)).toEqual([2]);
  });

  test("is not made with a zone of other definitions, which is logged once", () => {
    const { start, step, errors, deliver } = wired();
    const west = start("zone-0-0", 1);
    start("zone-1-0", 1, defineGame({ entities: { Den } }));
    deliver("zone-0-0", new Uint8Array(3));
    step(60);
    expect(west.isLinked("zone-1-0")).toBe(false);
    expect(errors).toEqual(Array(2).fill("a zone has other definitions, zones, reach or tick rate, and is not linked"));
  });
});

describe("a zone map", () => {
  const map = zoneMap(grid, {
    town: [grid.tile(0, 0), grid.tile(1, 0), grid.tile(0, 1)],
    wild: [grid.tile(1, 1), { column: -3, row: 0, columns: 3, rows: 2 }],
  });

  test("says whose a place is, also beyond its edge", () => {
    const places = [at(0, 0), at(-0.1, 0), at(64, 64), at(63, 127), at(5000, 10), at(-5000, -5000)];
    expect(places.map((place) => map.zoneAt(place))).toEqual(["town", "wild", "wild", "town", "town", "wild"]);
  });

  test("says how far a place is from a zone", () => {
    expect([at(10, 10), at(61, 60), at(10, -900)].map((place) => map.metresTo("wild", place))).toEqual([10, 5, 10]);
  });

  test.each([
    [{ a: [grid.tile(0, 0)], b: [grid.tile(0, 0)] }, "column 0 and row 0 is in both a and b"],
    [{ a: [grid.tile(0, 0)], b: [grid.tile(2, 0)] }, "column 1 and row 0 lies among the zones, but is in none"],
    [{ "a.b": [grid.tile(0, 0)] }, "a zone's name is a letter"],
    [{ a: [] }, "needs at least one tile"],
    [{ a: [{ column: 0.5, row: 0 }] }, "is not a tile"],
    [{}, "from 1 to 4096 zones"],
  ])("refuses %j", (zones, message) => {
    expect(() => zoneMap(grid, zones)).toThrow(message);
  });
});
