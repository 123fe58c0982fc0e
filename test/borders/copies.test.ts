import { describe, expect, test } from "vitest";
import { memorySave } from "wildwire/saves";
import { at, Beacon, Clock, Collar, Den, Diary, Gate, halves, Player, row, Scroll, Wolf } from "./plains.ts";

describe("copies", () => {
  test("an entity near a border is seen from the other side, with its changes and its end", () => {
    const net = halves();
    const client = net.join({ at: [20, 0, 0] });
    const reasons: string[] = [];
    client.onLeave(Wolf, (_, reason) => reasons.push(reason));
    const wolf = net.server("west").spawn(Wolf, { position: at(-30), tricks: ["sit"] });
    net.run(0.5);
    const [seen] = client.query(Wolf);
    expect(seen).toMatchObject({ health: 100, tricks: ["sit"] });
    wolf.health = 60;
    wolf.position.x += 1.5;
    wolf.tricks.push("roll");
    net.step(3);
    expect(seen).toMatchObject({ health: 60, tricks: ["sit", "roll"] });
    expect(seen.position.x).toBeCloseTo(-28.5);
    net.server("west").despawn(wolf);
    net.step(3);
    expect(reasons).toEqual(["destroyed"]);
  });

  test("only what is within its cull distance of a zone is copied there", () => {
    const net = halves();
    const wolf = net.server("west").spawn(Wolf, { position: at(-300) });
    const copies = () => net.server("east").count(Wolf, { copies: "only" });
    const counts = [-300, -160, -180, -200].map((x) => {
      wolf.position = at(x);
      net.run(1);
      return copies();
    });
    expect(counts).toEqual([0, 1, 1, 0]);
    wolf.net.cullDistance = 400;
    net.run(0.2);
    expect(copies()).toBe(1);
  });

  test("writing to a copy throws, and changes nothing", () => {
    const net = halves();
    const east = net.server("east");
    const wolf = net.server("west").spawn(Wolf, { position: at(-30), tricks: ["sit"] });
    const own = east.spawn(Wolf, { position: at(30) });
    net.run(0.2);
    const [copy] = east.query(Wolf, { copies: "only" });
    own.position.x += 1;
    const writes = [
      () => (copy.health = 1),
      () => (copy.position.x += 1),
      () => (copy.position = at(5)),
      () => (copy.mood = 3),
      () => copy.tricks.push("beg"),
      () => copy.tricks.pop(),
      () => (copy.owner = own),
      () => (copy.net.hidden = true),
      () => east.teleport(copy, at(5)),
      () => east.despawn(copy),
      () => (east.state(Clock).hour = 3),
    ];
    for (const write of writes) expect(write).toThrow("read-only copy of another zone's entity");
    expect({ ...copy.toJSON(), id: 0 }).toEqual({ ...wolf.toJSON(), id: 0 });
  });

  test("queries and hooks leave copies out unless asked", () => {
    const net = halves();
    const east = net.server("east");
    const heard: string[] = [];
    for (const copies of [false, true] as const) {
      east.onSpawn(Wolf, () => heard.push(`spawn ${copies}`), { copies });
      east.onChange(Wolf, "health", () => heard.push(`change ${copies}`), { copies });
      east.onDespawn(Wolf, (_, reason) => heard.push(`${reason} ${copies}`), { copies });
    }
    const wolf = net.server("west").spawn(Wolf, { position: at(-30) });
    net.run(0.2);
    const area = { near: at(0), radius: 50 };
    expect([east.count(Wolf), east.query(Wolf).length, east.query(Wolf, area).length]).toEqual([0, 0, 0]);
    expect(east.query(Wolf, { ...area, copies: true })).toHaveLength(1);
    wolf.health--;
    net.run(0.2);
    wolf.position = at(-500);
    net.run(0.2);
    expect(heard).toEqual(["spawn true", "change true", "out-of-range true"]);
  });

  test("field conditions hold for each peer on the other side", () => {
    const net = halves();
    const west = net.server("west");
    const owner = net.join({ at: [-5, 0, 0] });
    const near = net.join({ at: [3, 0, 0] });
    const far = net.join({ at: [60, 0, 0] });
    net.run(0.5);
    const player = west.spawn(Player, { position: at(-2), gold: 7 }, { owner: net.peerOf(owner) });
    net.peerOf(owner).viewTarget = player;
    const diary = west.spawn(Diary, { pages: 3 }, { owner: net.peerOf(owner) });
    const wolf = west.spawn(Wolf, { position: at(-2), scent: 5, mood: 9 });
    net.run(1);
    expect([owner, near, far].map((client) => client.query(Player)[0].gold)).toEqual([7, undefined, undefined]);
    expect([owner, near, far].map((client) => client.query(Wolf)[0].scent)).toEqual([5, 5, undefined]);
    expect([owner, near, far].map((client) => client.count(Diary))).toEqual([1, 0, 0]);
    expect(near.query(Wolf)[0].mood).toBeUndefined();
    expect([net.find("east", wolf)?.mood, net.find("east", diary)?.pages]).toEqual([9, 3]);
  });

  test("what is hidden never shows across a border, nor does what follows it", () => {
    const net = halves();
    const west = net.server("west");
    const client = net.join({ at: [5, 0, 0] });
    let enters = 0;
    for (const type of [Wolf, Collar, Den]) client.onEnter(type, () => enters++);
    const wolf = west.spawn(Wolf, { position: at(-2) }, { hidden: true });
    west.spawn(Collar, {}, { owner: wolf });
    west.spawn(Den).net.attachTo(wolf, at(1));
    net.run(1);
    expect(enters).toBe(0);
    wolf.net.hidden = false;
    net.step(3);
    expect(enters).toBe(3);
    expect(client.query(Den)[0].position.x).toBeCloseTo(-1);
    wolf.net.hidden = true;
    net.step(3);
    expect(client.count(Wolf) + client.count(Collar) + client.count(Den)).toBe(0);
  });

  test("a rule is asked about a copy by the zone whose peer it is", () => {
    const net = halves({
      setUp: (server) => server.setRelevancyRule(Wolf, (_, wolf) => wolf.mood > 0, { onlyHides: true }),
    });
    const client = net.join({ at: [5, 0, 0] });
    for (const mood of [0, 1]) net.server("west").spawn(Wolf, { position: at(-2), mood, health: mood });
    net.run(1);
    expect(client.query(Wolf).map(({ health }) => health)).toEqual([1]);
  });

  test("a dormant entity's changes are held back on both sides until it is flushed", () => {
    const net = halves();
    const client = net.join({ at: [5, 0, 0] });
    const wolf = net.server("west").spawn(Wolf, { position: at(-2) }, { dormancy: "dormant" });
    net.run(1);
    wolf.health = 5;
    net.run(0.5);
    wolf.net.priority = 2;
    net.run(0.5);
    expect([net.find("east", wolf)?.health, client.query(Wolf)[0].health]).toEqual([5, 100]);
    wolf.net.flush();
    net.run(0.2);
    expect(client.query(Wolf)[0].health).toBe(5);
  });

  test("references hold both ways, and again when their target comes back into range", () => {
    const net = halves();
    const [west, east] = [net.server("west"), net.server("east")];
    const client = net.join({ at: [5, 0, 0] });
    const den = east.spawn(Den, { position: at(10) });
    const hunter = east.spawn(Wolf, { position: at(10), health: 1 });
    const wolf = west.spawn(Wolf, { position: at(-10) });
    net.run(0.2);
    wolf.den = net.find("west", den);
    hunter.prey = net.find("east", wolf);
    net.run(0.2);
    expect(net.find("east", wolf)?.den).toBe(den);
    expect(net.find("west", hunter)?.prey).toBe(wolf);
    wolf.position = at(-600);
    net.run(1);
    expect(hunter.prey).toBeUndefined();
    expect(net.find("west", hunter)?.prey).toBe(wolf);
    wolf.position = at(-10);
    net.run(1);
    expect(hunter.prey).toBe(net.find("east", wolf));
    expect(client.get(hunter)?.prey?.alive).toBe(true);
  });

  test("references still hold after very many entities have been named", () => {
    const net = halves();
    const west = net.server("west");
    const den = west.spawn(Den, { position: at(-900) });
    const wolves = Array.from({ length: 100 }, () => west.spawn(Wolf, { position: at(-10), den }));
    for (let round = 0; round < 50; round++) {
      for (const wolf of wolves) wolf.prey = west.spawn(Player, { position: at(-900) });
      net.step();
    }
    den.position = at(-10);
    net.run(0.5);
    expect(wolves.every((wolf) => net.find("east", wolf)?.den === net.find("east", den))).toBe(true);
    expect(net.find("east", den)).toBeDefined();
  });

  test("a teleport snaps on the other side too", () => {
    const net = halves();
    const client = net.join({ at: [5, 0, 0] });
    const wolf = net.server("west").spawn(Wolf, { position: at(-2) });
    net.run(1);
    net.server("west").teleport(wolf, at(-12));
    const shown = new Set<number>();
    for (let frame = 0; frame < 20; frame++) {
      net.step();
      client.frame();
      shown.add(Math.round(client.interpolate(client.query(Wolf)[0], "position").x));
    }
    expect([...shown]).toEqual([-2, -12]);
  });

  test("an entity too large for a packet is copied whole", () => {
    const net = halves();
    const text = Uint8Array.from({ length: 90_000 }, (_, i) => i % 251);
    const scrolls = Array.from({ length: 6 }, () => net.server("west").spawn(Scroll, { position: at(-2), text }));
    net.run(5);
    for (const scroll of scrolls) expect(Buffer.compare(net.find("east", scroll)?.text as Uint8Array, text)).toBe(0);
  });

  test("a copy can be hit in a rewind", () => {
    const net = halves();
    const client = net.join({ at: [5, 0, 0] });
    const wolf = net.server("west").spawn(Wolf, { position: at(-5) });
    net.run(1);
    const [hit] = net.server("east").rewind(net.peerOf(client)).ray(at(5), at(-1));
    expect(hit.entity).toBe(net.find("east", wolf));
  });

  test("copies are not saved", () => {
    const disks = { west: memorySave(), east: memorySave() };
    const net = halves({ setUp: (server, { name }) => disks[name as "west"].open(server) });
    net.server("west").spawn(Wolf, { position: at(-5) });
    net.server("west").query(Gate)[0].open = true;
    net.run(1);
    net.stop("west");
    net.stop("east");
    expect(disks.west.dump()).toMatch(/"type":"Wolf"/);
    expect(disks.east.dump()).not.toMatch(/"type":"(Wolf|Gate)"/);
  });
});

describe("what is world-wide", () => {
  test("an always-relevant entity reaches every zone, also those that are not linked with its own", () => {
    const net = row();
    expect(net.zone("d").neighbours).toEqual(["a", "c"]);
    const clients = [-800, -300, 300, 800].map((x) => net.join({ at: [x, 0, 0] }));
    const beacon = net.server("d").spawn(Beacon, { position: at(1000) });
    net.run(0.5);
    beacon.lit = true;
    net.run(0.2);
    expect(clients.map((client) => client.query(Beacon).map(({ lit }) => lit))).toEqual([
      [true],
      [true],
      [true],
      [true],
    ]);
    net.server("d").despawn(beacon);
    net.run(0.2);
    expect(clients.map((client) => client.count(Beacon))).toEqual([0, 0, 0, 0]);
  });

  test("an entity is seen where it is, however far that is from its zone", () => {
    const net = row();
    const client = net.join({ at: [-300, 0, 0] });
    net.server("d").spawn(Wolf, { position: at(-280) });
    net.run(0.5);
    expect(client.count(Wolf)).toBe(1);
  });

  test("the first zone owns the singletons", () => {
    const net = row();
    const client = net.join({ at: [800, 0, 0] });
    expect(net.map.names.map((zone) => net.server(zone).ownsWorld)).toEqual([true, false, false, false]);
    net.server("a").state(Clock).hour = 7;
    net.run(0.5);
    expect(client.state(Clock).hour).toBe(7);
  });

  test("each of the level's entities has one owner, and its changes and its end reach the others", () => {
    const net = row();
    expect(net.map.names.map((zone) => net.server(zone).count(Gate))).toEqual([0, 1, 0, 1]);
    const client = net.join({ at: [5, 0, 0] });
    net.server("b").query(Gate)[0].open = true;
    net.server("d").despawn(net.server("d").query(Gate)[0]);
    net.run(0.5);
    expect(client.query(Gate).map(({ open }) => open)).toEqual([true]);
    net.restart("b");
    net.run(1);
    expect(net.map.names.map((zone) => net.server(zone).count(Gate, { copies: true }))).toEqual([1, 1, 1, 1]);
  });
});
