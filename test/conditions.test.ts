import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, singleton, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";
import { at, packetsOf, stage } from "./support/stage.ts";

const Player = entity({ position: t.position(), tool: t.enum(["axe", "pliers"]) });
const Chest = entity({ position: t.position(), items: t.list(t.int(), { maxLength: 9 }).within(10) });
const Pole = entity({ position: t.position(), wires: t.int().within(10).byRule() });
const Spy = entity({ position: t.position().groupOnly(), name: t.string() }, { cullDistance: 50 });
const Safe = entity({ code: t.int().ownerOnly(), dial: t.angle().ownerOnly(), dust: t.int().skipOwner() });
const Match = singleton({ traitor: t.int().byRule(), seed: t.int().serverOnly() });
const game = defineGame({ entities: { Player, Chest, Pole, Spy, Safe }, singletons: { Match } });

describe.each(LINKS)("on %s", (_, link) => {
  // What each of four clients reads after the value has gone from 1 to 2.
  describe.each([
    ["a discrete", () => t.int()],
    ["a smooth", () => t.float()],
  ])("%s field", (_, field) => {
    test.each([
      ["initialOnly", { owner: 1, pilot: 1, member: 1, other: 1 }],
      ["initialOrOwner", { owner: 2, pilot: 1, member: 1, other: 1 }],
      ["ownerOnly", { owner: 2 }],
      ["skipOwner", { pilot: 2, member: 2, other: 2 }],
      ["predictingOnly", { pilot: 2 }],
      ["othersOnly", { owner: 2, member: 2, other: 2 }],
      ["groupOnly", { member: 2 }],
      ["serverOnly", {}],
      ["byRule", { other: 2 }],
    ])("that is %s reads as %o", (condition, expected) => {
      const Ship = entity({ value: field()[condition]() });
      const { server, net, join } = stage(defineGame({ entities: { Player, Ship } }), Player, link);
      const players = { owner: join(), pilot: join(), member: join(), other: join() };
      if (condition === "byRule") server.setFieldRule(Ship, "value", (peer) => peer === players.other.peer);
      const group = server.createGroup().add(players.member.peer);
      const ship = server.spawn(
        Ship,
        { value: 1 },
        { owner: players.owner.peer, controller: players.pilot.peer, group },
      );
      net.settle();
      ship.value = 2;
      net.settle();
      for (const [name, { client, peer }] of Object.entries(players)) {
        expect(client.get(ship).value, name).toBe(expected[name]);
        expect(server.explain(peer, ship).withheldFields).toEqual(name in expected ? [] : ["value"]);
      }
    });
  });

  test("a field that becomes visible with no write arrives with its current value, and its callback", () => {
    const { server, net, join } = stage(game, Player, link);
    const { client, peer } = join();
    const safe = server.spawn(Safe, { code: 1 });
    net.settle();
    safe.code = 42;
    net.run(5);
    const changes = [];
    client.onChange(Safe, "code", (_, code, previous) => changes.push([code, previous]));
    safe.owner = peer;
    net.settle();
    expect(changes).toEqual([[42, undefined]]);
  });

  test("when ownership moves from A to B, B gets the owner-only values and A's copy no longer has them", () => {
    const { server, net, join } = stage(game, Player, link);
    const [a, b] = [join(), join()];
    const safe = server.spawn(Safe, { code: 42, dust: 3 }, { owner: a.character });
    net.settle();
    const copies = [a.client.get(safe), b.client.get(safe)];
    a.character.owner = b.peer;
    net.settle();
    expect(copies.map(({ owned, code, dial, dust }) => [owned, code, dial, dust])).toEqual([
      [false, undefined, undefined, 3],
      [true, 42, 0, undefined],
    ]);
  });

  test("a gate tells not visible from empty, keeps nothing stale, and gives the present contents on return", () => {
    const { server, net, join } = stage(game, Player, link);
    const { client, character } = join(40);
    const chest = server.spawn(Chest);
    const itemsFrom = (x) => {
      character.position.x = x;
      net.settle();
      return client.get(chest).items;
    };
    expect([itemsFrom(40), itemsFrom(10.5), itemsFrom(9)]).toEqual([undefined, undefined, []]);
    chest.items.push(1);
    expect([itemsFrom(10.9), itemsFrom(11.2)]).toEqual([[1], undefined]);
    chest.items[0] = 2;
    expect(itemsFrom(3)).toEqual([2]);
  });

  test("wiring goes only to a nearby player who holds the tool", () => {
    const { server, net, join } = stage(game, Player, link);
    const players = [join(1), join(2), join(30)];
    server.setFieldRule(Pole, "wires", (peer) => peer.viewTarget.tool === "pliers", { everySeconds: Infinity });
    server.onChange(Player, "tool", (player) => server.invalidate(player.owner));
    const pole = server.spawn(Pole, { wires: 2 });
    const wires = () => {
      net.settle();
      return players.map(({ client }) => client.get(pole).wires);
    };
    expect(wires()).toEqual([undefined, undefined, undefined]);
    players[0].character.tool = players[2].character.tool = "pliers";
    expect(wires()).toEqual([2, undefined, undefined]);
    players[0].character.tool = "axe";
    expect(wires()).toEqual([undefined, undefined, undefined]);
  });

  test("a conditional position still decides who sees its entity, and interpolates for those who get it", () => {
    const { server, net, join } = stage(game, Player, link);
    const [friend, foe] = [join(), join()];
    const spy = server.spawn(Spy, at(5), { group: server.createGroup().add(friend.peer) });
    net.settle();
    spy.position.x = 6;
    net.settle();
    const shown = ({ client }) => client.interpolate(client.get(spy), "position")?.x;
    expect([shown(friend), shown(foe), foe.client.get(spy).position]).toEqual([6, undefined, undefined]);
    spy.position.x = 90;
    net.settle();
    expect([friend.has(spy), foe.has(spy)]).toEqual([false, false]);
  });
});

test("a client predicts what it owns and views from, until a controller is named", () => {
  const Car = entity({ position: t.position(), input: t.int().predictingOnly() });
  const { net, join } = stage(defineGame({ entities: { Car } }), Car);
  const [ann, bob] = [join(), join()];
  const car = ann.character;
  const predictors = () => {
    net.settle();
    return [ann, bob].map(({ client }) => client.get(car).input !== undefined);
  };
  bob.peer.viewTarget = car;
  expect(predictors()).toEqual([true, false]);
  ann.peer.viewTarget = bob.character;
  expect(predictors()).toEqual([false, false]);
  car.net.controller = bob.peer;
  expect(predictors()).toEqual([false, true]);
});

test("an entity enters with its conditional fields, and an initial one is fresh each time that it does", () => {
  const Banner = entity({ colour: t.int().initialOnly(), motto: t.string().ownerOnly() });
  const { server, net, join } = stage(defineGame({ entities: { Player, Banner } }), Player);
  const [ann, bob] = [join(), join()];
  const entered = [];
  for (const { client } of [ann, bob]) client.onEnter(Banner, ({ colour, motto }) => entered.push([colour, motto]));
  const banner = server.spawn(Banner, { colour: 1, motto: "Hi" }, { owner: ann.peer });
  net.settle();
  banner.colour = 2;
  for (const hidden of [true, false]) {
    banner.net.hidden = hidden;
    net.settle();
  }
  expect(entered).toEqual([
    [1, "Hi"],
    [1, undefined],
    [2, undefined],
  ]);
});

test("a singleton's field goes to nobody until it has a rule, and then by that rule as it changes", () => {
  const { server, net, join } = stage(game, Player);
  const players = [join(), join()];
  const match = server.state(Match);
  const seen = () => {
    net.settle();
    return players.map(({ client }) => client.state(Match).traitor);
  };
  match.traitor = 1;
  expect(seen()).toEqual([undefined, undefined]);
  server.setFieldRule(Match, "traitor", (peer, { traitor }) => peer.id === traitor, { everySeconds: Infinity });
  expect(seen()).toEqual([1, undefined]);
  match.traitor = 2;
  server.invalidate(match);
  expect(seen()).toEqual([undefined, 2]);
});

test("a field rule that throws withholds the field and is reported", () => {
  const { server, net, join } = stage(game, Player, { ordered: true });
  const { client } = join();
  server.setFieldRule(Pole, "wires", () => JSON.parse("{"));
  const pole = server.spawn(Pole, { wires: 2 });
  expect(() => net.step()).toThrow(SyntaxError);
  expect(client.get(pole).wires).toBeUndefined();
});

test("one player's approach to a chest sends nothing to the others", () => {
  const [approached, ignored] = [1, 30].map((x) => {
    const { server, net, join } = stage(game, Player, { ordered: true });
    const [visitor, watcher] = [join(40), join(40)];
    server.spawn(Chest, { items: [1, 2, 3] });
    net.settle();
    const packets = packetsOf(net, watcher.client, () => {
      visitor.peer.viewFrom(at(x).position);
      net.run(3);
    });
    expect(visitor.client.query(Chest)[0].items !== undefined).toBe(x === 1);
    return packets;
  });
  expect(approached).toEqual(ignored);
});

test("10,000 gated entities in view, with nobody near, cause no rule calls and no bytes even as they change", () => {
  let calls = 0;
  const [busy, still] = [true, false].map((isBusy) => {
    const { server, net, join } = stage(game, Player);
    server.setFieldRule(Pole, "wires", () => ++calls > 0);
    const poles = Array.from({ length: 10_000 }, (_, i) => server.spawn(Pole, at(20 + (i % 100), i / 200)));
    const { client, character } = join();
    expect(client.count(Pole)).toBe(10_000);
    server.onTick(() => {
      character.position.z = server.tick % 9;
      if (isBusy && server.tick % 20 === 0) for (const pole of poles) pole.wires++;
    });
    return packetsOf(net, client, () => {
      server.invalidate();
      net.run(3);
    });
  });
  expect(calls).toBe(0);
  expect(busy).toEqual(still);
});

test("a client whose conditions differ is refused with the field", () => {
  const gameWith = (gold) => defineGame({ entities: { Purse: entity({ gold }) } });
  const net = simulate(gameWith(t.int().ownerOnly()));
  const client = net.join({ game: gameWith(t.int()) });
  net.run(1);
  expect(client.closeReason.message).toMatch(/Purse.gold is .*owner only on the server/);
});

describe("misuse says what is wrong", () => {
  const define = (fields) => defineGame({ entities: { Thing: entity(fields) } });
  test.each([
    ["cannot be both owner only and group only", () => t.int().ownerOnly().groupOnly()],
    ["Thing.a: within() needs its entity to have a t.position()", () => define({ a: t.int().within(5) })],
    ["Thing.a: within() must be above 0, not 0", () => define({ at: t.position(), a: t.int().within(0) })],
    ["Thing.a.b: only a whole field", () => define({ a: struct({ b: t.int().ownerOnly() }) })],
    ["only a whole field", () => define({ a: t.optional(t.int().ownerOnly()) })],
    ["only a whole field", () => define({ a: t.list(t.int().ownerOnly(), { maxLength: 2 }) })],
    ["Go.a: only a whole field", () => defineGame({ commands: { Go: command({ a: t.int().serverOnly() }) } })],
    ["S.a: a singleton has no owner", () => defineGame({ singletons: { S: singleton({ a: t.int().ownerOnly() }) } })],
    ["Thing.net: ", () => define({ net: t.int() })],
    ["must be defined with .byRule()", () => createServer(game).setFieldRule(Chest, "items", () => true)],
    ["Chest.lid: there is no such field", () => createServer(game).setFieldRule(Chest, "lid", () => true)],
  ])("%s", (message, misuse) => {
    expect(misuse).toThrow(message);
  });
});
