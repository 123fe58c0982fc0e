import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, Random, singleton, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { film, steps } from "./support/frames.ts";
import { LINKS } from "./support/links.ts";
import { at, comingsAndGoings, packetsOf, stage } from "./support/stage.ts";

const Player = entity({ position: t.position(), yaw: t.angle(), health: t.int(), foe: t.ref() });
const Crate = entity({ position: t.position(), health: t.int() }, { cullDistance: 50 });
const Boss = entity({ position: t.position() }, { relevancy: "always" });
const Waypoint = entity({ position: t.position() }, { relevancy: "owner-only" });
const Weapon = entity({ etching: t.bytes({ maxLength: 9000 }) }, { relevancy: "as-owner" });
const Match = singleton({ round: t.int() });
const Hit = command({ target: t.ref() });
const game = defineGame({
  entities: { Player, Crate, Boss, Waypoint, Weapon },
  singletons: { Match },
  commands: { Hit },
});

describe("the rules, in their order", () => {
  const FAR = 900;
  // Each case also meets a later rule, which would give the opposite answer.
  test.each([
    ["always", true, "is hidden", ({ server }) => server.spawn(Boss, at(FAR), { hidden: true })],
    ["owned", true, "is owner-only", ({ server, me }) => server.spawn(Waypoint, at(FAR), { owner: me.character })],
    [
      "view-target",
      true,
      "is another's waypoint",
      ({ server, me }) => {
        me.peer.viewTarget = server.spawn(Waypoint, at(FAR));
        return me.peer.viewTarget;
      },
    ],
    [
      "instigated",
      true,
      "has an owner out of sight",
      ({ server, me, far }) => server.spawn(Weapon, {}, { owner: far, instigator: me.character }),
    ],
    [
      "group",
      true,
      "is hidden",
      ({ server, me }) =>
        server.spawn(Crate, at(FAR), { relevancy: "group", group: server.createGroup().add(me.peer), hidden: true }),
    ],
    ["as-owner", true, "is hidden", ({ server, near }) => server.spawn(Weapon, {}, { owner: near, hidden: true })],
    [
      "as-owner",
      false,
      "is attached to something in sight",
      ({ server, near, far }) => attached(server.spawn(Weapon, {}, { owner: far }), near),
    ],
    [
      "owner-only",
      false,
      "is attached to something in sight",
      ({ server, near }) => attached(server.spawn(Waypoint), near),
    ],
    ["group-only", false, "is near", ({ server }) => server.spawn(Crate, at(1), { relevancy: "group-only" })],
    ["attached", true, "is hidden", ({ server, near }) => attached(server.spawn(Crate, {}, { hidden: true }), near)],
    [
      "attached",
      false,
      "has no cull distance",
      ({ server, far }) => attached(server.spawn(Crate, {}, { cullDistance: Infinity }), far),
    ],
    ["hidden", false, "is near", ({ server }) => server.spawn(Crate, at(1), { hidden: true })],
    [
      "distance",
      true,
      "has a longer cull distance of its own",
      ({ server }) => server.spawn(Crate, at(FAR), { cullDistance: 1000 }),
    ],
    [
      "distance",
      false,
      "has a shorter cull distance of its own",
      ({ server }) => server.spawn(Crate, at(9), { cullDistance: 5 }),
    ],
  ])("%s answers %s for an entity that %s", (rule, relevant, _, make) => {
    const { server, net, join } = stage(game, Player);
    const me = join();
    const made = make({ server, me, near: server.spawn(Crate, at(5)), far: server.spawn(Crate, at(FAR)) });
    net.settle();
    const late = join(-FAR);
    expect(server.explain(me.peer, made)).toMatchObject({ relevant, rule });
    expect(me.has(made)).toBe(relevant);
    expect(late.has(made)).toBe(rule === "always");
  });

  function attached(child, parent) {
    child.net.attachTo(parent);
    return child;
  }
});

describe.each(LINKS)("on %s", (_, link) => {
  test("a client gets nothing about an entity that dies while hidden from it", () => {
    const packets = [true, false].map((dies) => {
      const { server, net, join } = stage(game, Player, link);
      const { client } = join();
      const crate = server.spawn(Crate, at(1));
      net.settle();
      const log = comingsAndGoings(client, Crate);
      crate.net.hidden = true;
      const sent = packetsOf(net, client, () => {
        net.step();
        if (dies) server.despawn(crate);
        net.run(3);
      });
      expect(log).toEqual(["out-of-range"]);
      return sent;
    });
    expect(packets[0]).toEqual(packets[1]);
  });

  test("a reference to an entity that a client may not see is absent, in both directions", () => {
    const { server, net, join } = stage(game, Player, link);
    const { client, character } = join();
    const crate = server.spawn(Crate, at(1));
    const targets = [];
    server.onCommand(Hit, (_, { target }) => targets.push(target));
    character.foe = crate;
    net.settle();
    const copy = client.get(crate);
    expect(client.get(character).foe).toBe(copy);
    crate.net.hidden = true;
    net.settle();
    client.send(Hit, { target: copy });
    net.settle();
    expect(client.get(character).foe).toBeUndefined();
    expect(targets).toEqual([undefined]);
  });

  test.each([1, 2, 3])("a weapon never shows without its holder, in a crowd on a small budget (seed %d)", (seed) => {
    const { server, net, join } = stage(game, Player, { ...link, seed }, { budgetBytesPerSecond: 20_000 });
    const { client, character } = join(900);
    const random = new Random(seed);
    const holders = new Map();
    const spawn = () => {
      const holder = server.spawn(Crate, at(random.between(-20, 20)));
      const etching = new Uint8Array(random.chance(0.01) ? 5000 : 4);
      const weapon = server.spawn(Weapon, { etching }, { owner: holder });
      holders.set(weapon.id, holder.id).set(server.spawn(Weapon, {}, { owner: weapon }).id, weapon.id);
    };
    for (let i = 0; i < 400; i++) spawn();
    let orphans = 0;
    client.onEnter(Weapon, ({ id }) => (orphans += Number(!client.get(holders.get(id)))));
    const carried = new Map();
    for (const definition of [Crate, Weapon])
      client.onLeave(definition, ({ id }) => {
        orphans += Number(client.get(carried.get(id) ?? 0) !== undefined);
      });
    for (let round = 0; round < 10; round++) {
      for (const [weapon, holder] of holders) carried.set(holder, weapon);
      server.teleport(character, at(round % 2 === 0 ? 0 : 900).position);
      net.run(random.pick([0.1, 0.5, 2]));
      for (const crate of server.query(Crate).slice(0, 20)) server.despawn(crate);
      net.step();
      for (let i = 0; i < 20; i++) spawn();
    }
    server.teleport(character, at(0).position);
    net.settle();
    expect(orphans).toBe(0);
    expect(client.count(Weapon)).toBe(800);
  });

  test("a weapon handed to a holder that has yet to arrive waits for it, and one handed to a holder in view stays", () => {
    const { server, net, join } = stage(game, Player, link, { budgetBytesPerSecond: 2000 });
    const { client } = join();
    const [first, second] = [server.spawn(Crate, at(1)), server.spawn(Crate, at(2))];
    const weapon = server.spawn(Weapon, {}, { owner: first });
    net.settle();
    const log = comingsAndGoings(client, Weapon);
    weapon.owner = second;
    first.net.hidden = true;
    net.settle();
    expect(log).toEqual([]);

    for (let i = 0; i < 200; i++) server.spawn(Crate, at(3));
    const third = server.spawn(Crate, at(40));
    weapon.owner = third;
    second.net.hidden = true;
    for (let tick = 0; tick < 200; tick++) {
      net.step();
      if (client.get(weapon)) expect(client.get(second) ?? client.get(third)).toBeDefined();
    }
    expect(log).toEqual(["out-of-range", "enter"]);
  });

  test("a spectator sees from its new view target, and keeps what it owns", () => {
    const { server, net, join } = stage(game, Player, link);
    const [me, other] = [join(0), join(900)];
    const [here, there] = [server.spawn(Crate, at(1)), server.spawn(Crate, at(901))];
    const waypoint = server.spawn(Waypoint, at(900), { owner: other.peer });
    me.peer.viewTarget = other.character;
    net.settle();
    expect([me.character, here, there, waypoint].map(me.has)).toEqual([true, false, true, false]);
    expect(me.client.viewTarget).toMatchObject({ id: other.character.id, owned: false });
  });

  test("a party sees its members anywhere, for as long as they are in it", () => {
    const { server, net, join } = stage(game, Player, link);
    const [ann, bob, cy] = [join(0), join(900), join(910)];
    const party = server.createGroup().add(ann.peer).add(bob.peer);
    Object.assign(bob.character.net, { relevancy: "group", group: party });
    const marker = server.spawn(Crate, at(905), { relevancy: "group-only", group: party });
    const views = () => [ann, cy].map(({ has }) => [has(bob.character), has(marker)].join());
    net.settle();
    expect(views()).toEqual(["true,true", "true,false"]);
    party.delete(ann.peer);
    party.add(cy.peer);
    net.settle();
    expect(views()).toEqual(["false,false", "true,true"]);
    cy.peer.kick();
    net.step();
    expect([...party]).toEqual([bob.peer]);
  });
});

describe("a client loses an entity in the same tick", () => {
  test.each([
    ["in which it is hidden", ({ crate }) => Object.assign(crate.net, { hidden: true })],
    ["in which it becomes owner-only", ({ crate }) => Object.assign(crate.net, { relevancy: "owner-only" })],
    ["in which its cull distance shrinks", ({ crate }) => Object.assign(crate.net, { cullDistance: 2 })],
    ["in which it is attached to something unseen", ({ server, crate }) => crate.net.attachTo(server.spawn(Waypoint))],
    ["in which a rule is set that hides it", ({ server }) => server.setRelevancyRule(Crate, () => false)],
  ])("%s", (_, change) => {
    const { server, net, join } = stage(game, Player, { ordered: true }, { budgetBytesPerSecond: 1000 });
    const { has } = join();
    const crate = server.spawn(Crate, at(10), { updatesPerSecond: 0.1, dormancy: "dormant" });
    net.settle();
    expect(has(crate)).toBe(true);
    change({ server, crate });
    net.step();
    expect(has(crate)).toBe(false);
  });
});

test("an entity with a cull distance of its own does not flicker at that edge", () => {
  const { server, net, join } = stage(game, Player);
  const { client } = join();
  const log = comingsAndGoings(client, Crate);
  const crate = server.spawn(Crate, at(21), { cullDistance: 20 });
  for (let lap = 0; lap < 6; lap++) {
    crate.position.x = lap % 2 === 0 ? 19 : 21.5;
    net.run(1);
  }
  expect(log).toEqual(["enter"]);
  expect(server.query(Crate, { near: at(21).position, radius: 1 })).toEqual([crate]);
});

test("an entity that moves between two parents in view neither leaves nor is sent again", () => {
  const { server, net, join } = stage(game, Player);
  const { client, character } = join();
  const crate = server.spawn(Crate, at(1), { dormancy: "dormant" });
  crate.net.attachTo(server.spawn(Crate, at(1)));
  net.settle();
  const copy = client.get(crate);
  crate.health = 7;
  crate.net.parent.net.hidden = true;
  crate.net.attachTo(character);
  net.settle();
  expect(copy).toMatchObject({ alive: true, health: 0 });
});

test("an entity comes into view with no trace of its teleports while hidden", () => {
  const [jumped, stayed] = [[30, 1], []].map((stops) => {
    const { server, net, join } = stage(game, Player);
    const { client, has } = join();
    const crate = server.spawn(Crate, at(1), { hidden: true });
    const packets = packetsOf(net, client, () => {
      for (let tick = 0; tick < 100; tick++) {
        net.step();
        if (tick < stops.length) server.teleport(crate, at(stops[tick]).position);
      }
      crate.net.hidden = false;
      net.run(1);
    });
    expect(has(crate)).toBe(true);
    return packets;
  });
  expect(jumped).toEqual(stayed);
});

test("an entity that teleports while its leave is lost does not slide back into view", () => {
  const { server, net, join } = stage(game, Player);
  const { client } = join();
  const crate = server.spawn(Crate, at(0));
  net.settle();
  net.setConditions({ loss: 1 });
  crate.net.hidden = true;
  server.teleport(crate, at(20).position);
  net.step(2);
  net.heal();
  crate.net.hidden = false;
  const shown = film(net, 1, () => client.interpolate(client.get(crate), "position").x);
  expect(steps([0, ...shown]).filter(Boolean)).toEqual([20]);
});

describe("an attached entity", () => {
  function start() {
    const { server, net, join } = stage(game, Player);
    const { client, character } = join();
    const crate = server.spawn(Crate, at(30));
    crate.net.attachTo(character, { x: 0, y: 1, z: -2 });
    const shown = (entity) => {
      net.settle();
      return Object.values({ ...client.get(entity).position }).map((metres) => Math.round(metres) + 0);
    };
    return { server, net, client, character, crate, shown };
  }

  test("follows its parent as that moves and turns, and so does what is attached to it", () => {
    const { server, character, crate, shown } = start();
    expect({ ...crate.position }).toEqual({ x: 0, y: 1, z: -2 });
    const lid = server.spawn(Crate);
    lid.net.attachTo(crate, { x: 0, y: 1, z: 0 });
    character.position.x = 10;
    character.yaw = Math.PI / 2;
    expect([shown(crate), shown(lid)]).toEqual([
      [8, 1, 0],
      [8, 2, 0],
    ]);
  });

  test("stays at its offset when its own position is assigned", () => {
    const { crate, shown } = start();
    crate.position.x = 20;
    expect(shown(crate)).toEqual([0, 1, -2]);
  });

  test("snaps when its parent teleports", () => {
    const { server, net, client, character, crate } = start();
    net.settle();
    server.teleport(character, at(5).position);
    const shown = film(net, 1, () => client.interpolate(client.get(crate), "position").x);
    expect(steps([0, ...shown]).filter(Boolean)).toEqual([5]);
  });

  test("stays where it is once it is detached, or its parent despawns", () => {
    const { server, character, crate, shown } = start();
    const lid = server.spawn(Crate);
    lid.net.attachTo(crate);
    character.position.x = 4;
    crate.net.detach();
    character.position.x = 9;
    expect(shown(crate)).toEqual([4, 1, -2]);
    server.despawn(crate);
    expect(shown(lid)).toEqual([4, 1, -2]);
    expect(lid.net.parent).toBeUndefined();
  });

  test("can own its parent, as a rider owns a horse", () => {
    const { server, character, shown } = start();
    const horse = server.spawn(Crate, at(3), { owner: character });
    character.net.attachTo(horse, { x: 0, y: 2, z: 0 });
    horse.position.x = 6;
    expect(shown(character)).toEqual([6, 2, 0]);
    expect(() => Object.assign(horse.net, { relevancy: "as-owner" })).toThrow("cannot follow itself");
  });
});

describe("a custom rule", () => {
  test("builds on the default answer, to hide and to reveal, and explain says when it decided", () => {
    const { server, net, join } = stage(game, Player);
    const { peer, has } = join();
    server.setRelevancyRule(Crate, (_, { health }, byDefault) => (health === 0 ? byDefault : health > 0));
    const crates = [1, 900].flatMap((x) => [-1, 0, 1].map((health) => server.spawn(Crate, { ...at(x), health })));
    net.settle();
    expect(crates.map(has)).toEqual([false, true, true, false, false, true]);
    const rules = crates.map((crate) => server.explain(peer, crate).rule);
    expect(rules).toEqual(["custom", "distance", "distance", "distance", "distance", "custom"]);
    expect(crates.map(join(-900).has)).toEqual([false, false, true, false, false, true]);
    server.setRelevancyRule(Crate, undefined);
    net.settle();
    expect(crates.map(has)).toEqual([true, true, true, false, false, false]);
  });

  function counted(options) {
    const { server, net, join } = stage(game, Player, { ordered: true });
    const players = [join(), join(), join()];
    const crates = Array.from({ length: 100 }, (_, i) => server.spawn(Crate, at(i < 40 ? 1 : 900)));
    const rule = { calls: 0, allows: true };
    server.setRelevancyRule(
      Crate,
      (_peer, _crate, byDefault) => {
        rule.calls++;
        return byDefault && rule.allows;
      },
      options,
    );
    net.settle();
    server.onTick(() => {
      for (const crate of crates) {
        crate.health++;
        crate.position.z = server.tick % 5;
        crate.net.forceUpdate();
      }
    });
    const callsIn = (ticks) => {
      rule.calls = 0;
      net.step(ticks);
      return rule.calls;
    };
    return { server, players, crates, rule, callsIn };
  }

  test.each([
    [{}, 300 * 4],
    [{ everySeconds: 2 }, 300 * 2],
    [{ onlyHides: true }, 120 * 4],
    [{ everySeconds: Infinity }, 0],
  ])("with %o is asked %d times in four busy seconds, never for every pair in one tick", (options, calls) => {
    const { callsIn } = counted(options);
    const byTick = Array.from({ length: 120 }, () => callsIn(1));
    expect(byTick.reduce((sum, count) => sum + count)).toBe(calls);
    expect(Math.max(...byTick)).toBeLessThanOrEqual(15);
  });

  test("is asked again in that tick for just the entity, or the peer, that is invalidated", () => {
    const { server, players, crates, rule, callsIn } = counted({ everySeconds: Infinity });
    const held = () => players.map(({ client }) => client.count(Crate));
    rule.allows = false;
    server.invalidate(crates[0]);
    expect([callsIn(1), held()]).toEqual([3, [39, 39, 39]]);
    server.invalidate(players[1].peer);
    expect([callsIn(1), held()]).toEqual([100, [39, 0, 39]]);
    server.invalidate();
    expect([callsIn(1), held()]).toEqual([300, [0, 0, 0]]);
  });

  test("takes effect within its interval without being invalidated", () => {
    const { players, rule, callsIn } = counted({ everySeconds: 0.5 });
    rule.allows = false;
    callsIn(15);
    expect(players[0].client.count(Crate)).toBe(0);
  });

  test("is not asked by explain, which gives the answer that is in force", () => {
    const { server, players, crates, rule } = counted({ everySeconds: Infinity });
    Object.assign(rule, { allows: false, calls: 0 });
    expect(server.explain(players[0].peer, crates[0]).relevant).toBe(true);
    expect(rule.calls).toBe(0);
  });

  test.each([
    ["throws", () => JSON.parse("{"), "JSON"],
    ["returns nothing", () => {}, "A rule must return true or false, not undefined"],
    ["is async", async () => true, "A rule must return true or false"],
    ["despawns", (server, crate) => server.despawn(crate), "Crate: despawning is not possible from inside a rule"],
    [
      "hides",
      (_, crate) => Object.assign(crate.net, { hidden: true }),
      "Crate.net.hidden: changing this is not possible",
    ],
  ])("that %s hides the entity and is reported", (_, rule, message) => {
    const { server, net, join } = stage(game, Player, { ordered: true });
    const { has } = join();
    const crate = server.spawn(Crate, at(1));
    net.settle();
    const sources = [];
    server.onError((_, source) => sources.push(source));
    server.setRelevancyRule(Crate, () => rule(server, crate));
    expect(() => net.step()).toThrow(message);
    expect([has(crate), crate.alive, sources]).toEqual([false, true, ["setRelevancyRule(Crate)"]]);
  });
});

describe("explain", () => {
  test("gives the distance, the priority and when the entity was last sent", () => {
    const { server, net, join } = stage(game, Player);
    const { peer } = join();
    const crate = server.spawn(Crate, at(0, -10), { priority: 5 });
    net.step();
    const enteredAt = server.time;
    net.run(4);
    expect(server.explain(peer, crate)).toMatchObject({ lastSentAt: enteredAt, waiting: false, distance: 10 });
    crate.health = 1;
    net.step();
    const changedAt = server.time;
    net.run(3);
    expect(server.explain(peer, crate)).toMatchObject({ lastSentAt: changedAt, base: 5, viewFactor: 2, priority: 30 });
    crate.net.hidden = true;
    net.step();
    expect(server.explain(peer, crate)).toMatchObject({ relevant: false, lastSentAt: undefined });
  });

  test("dates an entity from when it came into view, not from its last change", () => {
    const { server, net, join } = stage(game, Player);
    const { peer } = join();
    const crate = server.spawn(Crate, at(1), { hidden: true });
    net.run(3);
    crate.net.hidden = false;
    net.step();
    const enteredAt = server.time;
    net.run(3);
    expect(server.explain(peer, crate).lastSentAt).toBe(enteredAt);
  });

  test("says that a change is waiting until it is known to have arrived", () => {
    const { server, net, join } = stage(game, Player);
    const { peer, character } = join();
    net.setConditions({ loss: 1 });
    character.health = 3;
    net.step(5);
    expect(server.explain(peer, character).waiting).toBe(true);
    net.heal();
    net.settle();
    expect(server.explain(peer, character).waiting).toBe(false);
  });
});

describe("misuse says what is wrong", () => {
  const elsewhere = createServer(game);
  const set = (entity, settings) => Object.assign(entity.net, settings);
  test.each([
    [({ crate }) => set(crate, { relevancy: "near" }), /Crate: relevancy: "near" is not one of "distance", "always"/],
    [({ crate }) => set(crate, { hidden: 1 }), "Crate.net.hidden: 1 is not true or false"],
    [({ crate }) => set(crate, { cullDistance: -1 }), "Crate.net.cullDistance must be above 0, not -1"],
    [
      ({ server }) => server.spawn(Weapon, {}, { cullDistance: 5 }),
      "Weapon.net.cullDistance: this needs a t.position()",
    ],
    [({ server }) => server.spawn(Crate, {}, { hiden: true }), /an option of spawn: "hiden" is not one of/],
    [({ crate }) => set(crate, { group: elsewhere.createGroup() }), "is not a group of this server"],
    [({ crate }) => set(crate, { group: new Set() }), "use server.createGroup()"],
    [({ crate }) => set(crate, { instigator: null }), "Crate.net.instigator: null is not an entity of this server"],
    [({ crate }) => set(crate, { controller: crate }), /Crate.net.controller: .* is not a peer of this server/],
    [({ crate }) => crate.net.attachTo(crate), "Crate.net.attachTo: an entity cannot follow itself"],
    [({ crate }) => crate.net.attachTo(elsewhere.spawn(Crate)), "is not an entity of this server"],
    [
      ({ server, crate }) => crate.net.attachTo(server.state(Match)),
      "Crate.net.attachTo: expected an entity, not Match",
    ],
    [({ server, crate }) => crate.net.attachTo(server.spawn(Weapon, {}, { owner: crate })), "cannot follow itself"],
    [({ server, crate }) => server.createGroup().add(crate), "is not a peer of this server"],
    [({ server }) => server.setRelevancyRule(Crate, true), "setRelevancyRule(Crate): true is not a function"],
    [({ server }) => server.setRelevancyRule(Crate, () => true, { everySeconds: 0 }), "everySeconds"],
    [({ server }) => server.setRelevancyRule(Match, () => true), "Match is defined with singleton()"],
    [({ server, crate }) => server.explain(crate, crate), "explain needs a peer that has joined"],
    [
      ({ server, crate }) => {
        server.despawn(crate);
        crate.net.hidden = true;
      },
      "Crate.net.hidden: this entity has despawned",
    ],
  ])("case %#", (misuse, message) => {
    const { server } = simulate(game);
    expect(() => misuse({ server, crate: server.spawn(Crate) })).toThrow(message);
    expect(server.count(Crate)).toBeLessThanOrEqual(1);
  });
});

test("an attached entity can turn with its parent, and so can what is attached to it", () => {
  const { server, net, join } = stage(game, Player);
  const { client, character } = join();
  const [rider, passenger, sword] = [0, 1, 2].map(() => server.spawn(Player, { yaw: 3 }));
  rider.net.attachTo(character, undefined, { turns: true });
  passenger.net.attachTo(character);
  sword.net.attachTo(rider, { x: 0, y: 0, z: -1 }, { turns: true });
  net.settle();
  character.yaw = Math.PI / 2;
  net.step();
  expect([rider, passenger, sword].map((one) => client.get(one).yaw.toFixed(1))).toEqual(["1.6", "3.0", "1.6"]);
  expect(client.get(sword).position.x - character.position.x).toBeCloseTo(-1);
  expect(() => server.spawn(Crate).net.attachTo(rider, undefined, { turns: true })).toThrow("to turn together");
});
