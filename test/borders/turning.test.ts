import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Client, EntityDefinition } from "wildwire";
import { at, Beacon, Collar, Den, halves, quarters, ROUGH, row, Wolf } from "./plains.ts";

/** Counts what leaves these clients' views. */
function blinks(clients: Client[], ...types: EntityDefinition[]) {
  const seen = { count: 0 };
  for (const client of clients) for (const type of types) client.onLeave(type, () => seen.count++);
  return seen;
}

const CORNERS = [
  [-5, 0, -5],
  [5, 0, -5],
  [-5, 0, 5],
  [5, 0, 5],
] as const;

describe("an entity that changes zones", () => {
  test("turns in place on both servers, with what it owns and its references", () => {
    const net = halves();
    const [west, east] = [net.server("west"), net.server("east")];
    const clients = [-5, 5].map((x) => net.join({ at: [x, 0, 0] }));
    const left = blinks(clients, Wolf, Collar);
    const den = west.spawn(Den, { position: at(-900) });
    const wolf = west.spawn(Wolf, { position: at(1.23456), den, mood: 4 });
    const collar = west.spawn(Collar, { tag: 2 }, { owner: wolf });
    net.run(0.5);
    const copy = net.find("east", wolf) as typeof wolf;
    net.move(wolf, "east", 0.2);
    expect([wolf.isCopy, collar.isCopy, copy.isCopy]).toEqual([true, true, true]);
    net.run(0.3);
    expect(east.query(Wolf)).toEqual([copy]);
    expect([copy.position.x, copy.mood, east.query(Collar)[0].owner === copy]).toEqual([1.23456, 4, true]);
    copy.health = 3;
    net.run(20);
    expect([wolf.health, wolf.den === den, collar.owner === wolf]).toEqual([3, true, true]);
    expect(clients.map((client) => client.query(Wolf)[0].health)).toEqual([3, 3]);
    expect(left.count).toBe(0);
  });

  test("goes for the hooks of one server, and comes for those of the other", () => {
    const heard: string[] = [];
    const net = halves({
      setUp(server, { name }) {
        for (const copies of [false, true, "only"] as const) {
          server.onSpawn(Wolf, () => heard.push(`${name} ${copies}: spawn`), { copies });
          server.onDespawn(Wolf, (_, reason) => heard.push(`${name} ${copies}: ${reason}`), { copies });
        }
      },
    });
    const wolf = net.server("west").spawn(Wolf, { position: at(1) });
    net.run(0.2);
    heard.length = 0;
    net.move(wolf, "east");
    expect(heard).toEqual(["west false: moved", "west only: spawn", "east only: moved", "east false: spawn"]);
  });

  test("can be taken back if the handoff is given up", () => {
    const net = halves();
    const west = net.zone("west");
    const wolf = west.server.spawn(Wolf, { position: at(1) });
    net.run(0.2);
    const term = west.release([wolf], "east");
    net.run(10);
    west.adopt([west.nameOf(wolf)], term);
    wolf.health = 9;
    net.run(20);
    expect(net.find("east", wolf)).toMatchObject({ health: 9, isCopy: true });
  });

  test("vanishes if nobody takes it", () => {
    const net = halves();
    const wolf = net.server("west").spawn(Wolf, { position: at(1) });
    net.run(0.2);
    net.zone("west").release([wolf], "east");
    net.run(16);
    expect(net.map.names.map((zone) => net.server(zone).count(Wolf, { copies: true }))).toEqual([0, 0]);
  });

  test("leaves no ghost if it despawns as it arrives", () => {
    const net = quarters();
    const wolf = net.server("zone-0-0").spawn(Wolf, { position: at(1, -1) });
    net.run(0.2);
    net.move(wolf, "zone-1-0");
    net.server("zone-1-0").despawn(net.server("zone-1-0").query(Wolf)[0]);
    net.run(0.2);
    expect(net.map.names.map((zone) => net.server(zone).count(Wolf, { copies: true }))).toEqual([0, 0, 0, 0]);
  });

  test("stays in a third zone's view while that cannot hear the new owner", () => {
    const net = quarters();
    const watcher = net.join({ at: [-5, 0, 5] });
    const left = blinks([watcher], Wolf);
    const wolf = net.server("zone-0-0").spawn(Wolf, { position: at(1, -1) });
    net.run(0.5);
    net.cut("zone-1-0", "zone-0-1");
    net.move(wolf, "zone-1-0");
    net.run(6);
    net.server("zone-1-0").query(Wolf)[0].health = 1;
    net.heal();
    net.run(2);
    expect([left.count, watcher.query(Wolf)[0].health]).toEqual([0, 1]);
  });

  test("does not blink in distant zones if it is always relevant", () => {
    const net = row({ bus: ROUGH });
    const clients = [-800, -300, 300, 800].map((x) => net.join({ at: [x, 0, 0] }));
    const left = blinks(clients, Beacon);
    let beacon = net.server("d").spawn(Beacon);
    net.run(2);
    for (const zone of ["c", "b", "a", "b", "c", "d", "b"]) {
      net.move(beacon, zone, 0.1);
      net.run(0.2);
      [beacon] = net.server(zone).query(Beacon);
      beacon.lit = !beacon.lit;
      net.run(4);
      expect(clients.map((client) => client.query(Beacon)[0].lit)).toEqual(Array(4).fill(beacon.lit));
    }
    expect(left.count).toBe(0);
  });

  test("never blinks or goes back in time for anyone at a corner, however it moves on a rough bus", () => {
    const moves = fc.array(fc.tuple(fc.nat(3), fc.nat(6), fc.nat(40)), { minLength: 5, maxLength: 15 });
    const property = fc.property(fc.nat(), moves, (seed, steps) => {
      const net = quarters({ seed, bus: ROUGH });
      const clients = CORNERS.map((corner) => net.join({ at: corner }));
      const left = blinks(clients, Wolf, Collar);
      let wolf = net.server("zone-0-0").spawn(Wolf, { health: 0 });
      net.server("zone-0-0").spawn(Collar, {}, { owner: wolf });
      net.run(2);
      for (const client of clients)
        client.onChange(Wolf, "health", (_, health, previous) => expect(health).toBeGreaterThan(previous));
      for (const [index, flightTicks, stayTicks] of steps) {
        const to = net.map.names[index];
        if (net.server(to).count(Wolf) > 0) continue;
        net.move(wolf, to, flightTicks / 30);
        net.step(flightTicks);
        [wolf] = net.server(to).query(Wolf);
        for (let tick = 0; tick < stayTicks; tick++, net.step()) wolf.health++;
      }
      net.run(17);
      expect(left.count).toBe(0);
      expect(clients.map((client) => client.query(Wolf).map(({ health }) => health))).toEqual(
        Array(4).fill([wolf.health]),
      );
    });
    fc.assert(property, { seed: 1, numRuns: 12 });
  });
});
