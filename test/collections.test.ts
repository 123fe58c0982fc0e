import { inspect } from "node:util";
import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, place, singleton, struct, t, table } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS, PERFECT, ROUGH_DATAGRAMS } from "./support/links.ts";

const Items = table({ tags: t.set(t.string()).default([]) }, { wood: { tags: ["fuel"] }, stone: {} });
const Mark = entity({});
const Stack = struct({
  item: t.row(Items),
  amount: t.int({ min: 1, max: 999 }).default(1),
  runes: t.list(t.string(), { maxLength: 3 }).default([]),
  maker: t.ref(Mark),
});
const Cell = struct({ x: t.int(), y: t.int() });
const Box = entity({
  numbers: t.list(t.int({ min: 0, max: 99 }), { maxLength: 5 }).default([1, 2, 3]),
  bag: t.list(Stack, { maxLength: 4 }),
  scores: t.map(t.string({ maxLength: 8 }), t.int({ min: 0, max: 99 }), { maxLength: 3 }),
  tags: t.set(t.enum(["a", "b", "c"]), { maxLength: 2 }),
  threat: t.map(t.ref(Mark), t.int(), { maxLength: 2 }),
  tiles: t.map(Cell, t.int()),
  spots: t.set(t.float({ min: 0, max: 9, precision: 0.1 })),
  shelves: t.map(t.int(), t.list(t.int(), { maxLength: 9 })),
  spare: t.optional(t.list(t.int())),
  stats: struct({ level: t.int(), perks: t.set(t.string({ maxLength: 8 })) }),
});
const Match = singleton({ order: t.list(t.ref(Mark)) });
const payload = {
  bag: t.list(Stack, { maxLength: 4 }),
  allies: t.set(t.ref(Mark)),
  prices: t.map(t.row(Items), t.int()),
};
const Offer = command(payload);
const Offered = event(payload);
const definitions = { entities: { Box, Mark }, singletons: { Match }, commands: { Offer }, events: { Offered } };
const game = defineGame(definitions);

function start(values = {}, link = PERFECT) {
  const net = simulate(game, link);
  const client = net.join();
  const box = net.server.spawn(Box, values);
  net.settle();
  return { net, server: net.server, client, box, seen: client.get(box) };
}

const wood = { item: Items.wood, amount: 3, runes: ["fire"] };
const stone = { item: Items.stone, amount: 5, runes: ["ice", "air"] };

describe("a client", () => {
  test("reads lists, maps and sets as arrays, Maps and Sets", () => {
    const { seen } = start({ bag: [{ item: Items.wood }], scores: [["ann", 3]], tags: ["b"] });
    expect(seen.bag).toStrictEqual([{ item: Items.wood, amount: 1, runes: [], maker: undefined }]);
    expect([seen.scores, seen.tags, seen.spare]).toEqual([new Map([["ann", 3]]), new Set(["b"]), undefined]);
  });

  test.each(LINKS)("has a map's keys in the server's order, on %s", (_, link) => {
    const { net, box, seen } = start({ scores: Object.entries({ a: 1, b: 2, c: 3 }) }, link);
    box.scores.delete("a");
    box.scores.set("a", 1);
    net.settle();
    expect([...seen.scores.keys()]).toEqual(["b", "c", "a"]);
  });

  test("finds a key that is a struct or a float by its value, as the server does", () => {
    const { box, seen } = start({ tiles: [[{ x: 1, y: 2 }, 7]], spots: [0.3] });
    for (const { tiles, spots } of [box, seen]) {
      expect([tiles.get({ x: 1, y: 2 }), tiles.has({ y: 2, x: 1 }), tiles.get({ x: 2, y: 1 })]).toEqual([
        7,
        true,
        undefined,
      ]);
      expect([spots.has(0.1 + 0.2), spots.has(0.4), spots.has("far")]).toEqual([true, false, false]);
    }
  });

  test("keeps the same object until a collection changes, and an old one never changes", () => {
    const { net, box, seen } = start({ tags: ["a"] });
    const { numbers, tags } = seen;
    box.numbers.push(4);
    net.settle();
    expect(seen.tags).toBe(tags);
    expect([numbers.length, seen.numbers.length]).toEqual([3, 4]);
  });

  test("cannot write to its arrays, Maps and Sets, nor to a table's", () => {
    const { seen } = start({ bag: [wood], scores: [["ann", 3]], tags: ["a"], shelves: [[1, [1]]] });
    const writes = [
      () => seen.numbers.push(1),
      () => seen.numbers.sort(),
      () => Object.assign(seen.numbers, { 0: 9 }),
      () => seen.bag[0].amount--,
      () => seen.bag[0].runes.pop(),
      () => seen.shelves.get(1).push(2),
      () => seen.scores.set("bob", 1),
      () => seen.scores.delete("ann"),
      () => seen.scores.clear(),
      () => seen.tags.add("b"),
      () => seen.tags.delete("a"),
      () => seen.tags.clear(),
      () => Items.wood.tags.add("wet"),
    ];
    for (const write of writes) expect(write, String(write)).toThrow(TypeError);
  });
});

describe("collections also work", () => {
  test("as defaults, of which each entity has its own copy", () => {
    const { net, server, client, box, seen } = start();
    box.numbers.pop();
    const second = server.spawn(Box);
    net.settle();
    expect([seen.numbers, client.get(second).numbers]).toEqual([
      [1, 2],
      [1, 2, 3],
    ]);
  });

  test("in singletons", () => {
    const { net, server, client } = start();
    const mark = server.spawn(Mark);
    server.state(Match).order.push(mark, undefined);
    net.settle();
    expect(client.state(Match).order).toEqual([client.get(mark), undefined]);
  });

  test.each(LINKS)("in commands and events, on %s", (_, link) => {
    const { net, server, client } = start({}, link);
    const [mark, doomed] = [server.spawn(Mark), server.spawn(Mark)];
    net.settle();
    const heard = [];
    server.onCommand(Offer, (peer, offer) => {
      heard.push(offer);
      peer.send(Offered, offer);
    });
    client.onEvent(Offered, (offer) => heard.push(offer));
    client.send(Offer, { bag: [stone], allies: client.query(Mark), prices: [[Items.wood, 4]] });
    server.despawn(doomed);
    net.settle();
    const offerWith = (ally) => ({ bag: [stone], allies: new Set([ally]), prices: new Map([[Items.wood, 4]]) });
    expect(heard).toEqual([offerWith(mark), offerWith(client.get(mark))]);
  });

  test.each(LINKS)("in entities of the level, for clients that join before and after an edit, on %s", (_, link) => {
    const net = simulate(defineGame(definitions, { level: [place(Box, [{ bag: [wood, stone] }])] }), link);
    const early = net.join();
    net.settle();
    expect(early.query(Box)[0].bag).toEqual([wood, stone]);
    const [box] = net.server.query(Box);
    box.bag.shift();
    box.bag[0].runes.shift();
    const late = net.join();
    net.settle();
    for (const client of [early, late]) expect(client.get(box).bag).toEqual([{ ...stone, runes: ["air"] }]);
  });

  test("in JSON and on the console", () => {
    const { box, seen } = start({ scores: [["ann", 3]], tags: ["a"] });
    expect(box.toJSON()).toMatchObject({ numbers: [1, 2, 3], scores: [["ann", 3]], tags: ["a"] });
    expect(seen.toJSON()).toEqual(box.toJSON());
    expect([JSON.stringify(box.numbers), inspect(box.scores)]).toEqual(["[1,2,3]", "Map(1) { 'ann' => 3 }"]);
  });
});

describe("the server's collections", () => {
  test("read like arrays, Maps and Sets", () => {
    const { numbers, scores, tags } = start({ numbers: [10, 9, 2], scores: [["ann", 3]], tags: ["b"] }).box;
    expect([numbers.at(-1), numbers[3], numbers.map((n) => n + 1), numbers.with(0, 1)]).toEqual([
      2,
      undefined,
      [11, 10, 3],
      [1, 9, 2],
    ]);
    expect([[...numbers.keys()], [...numbers.entries()].at(1)]).toEqual([
      [0, 1, 2],
      [1, 9],
    ]);
    expect([...numbers.sort()]).toEqual([10, 9, 2].sort());
    const visits = [];
    for (const keyed of [scores, tags]) keyed.forEach((...visit) => void visits.push(visit));
    expect([visits, [...scores.values()], [...tags.values()]]).toEqual([[[3, "ann"], ["b"]], [3], ["b"]]);
  });

  test("give the same object for an element until it changes, so indexOf finds it", () => {
    const { server, box } = start({ bag: [wood, stone] });
    const maker = server.spawn(Mark);
    box.bag.push({ ...wood, maker });
    expect(box.bag.map((stack) => box.bag.indexOf(stack))).toEqual([0, 1, 2]);
    server.despawn(maker);
    expect(box.bag[2].maker).toBeUndefined();
  });

  test("copy what they are given", () => {
    const { box } = start();
    const given = { ...wood, runes: ["fire"] };
    box.bag.push(given);
    given.runes.push("ice");
    expect([...box.bag[0].runes]).toEqual(["fire"]);
  });

  test("can be swapped or handed on, since one that is replaced keeps its contents", () => {
    const { net, server, client, box, seen } = start({ bag: [wood, stone] }, ROUGH_DATAGRAMS);
    const other = server.spawn(Box, { numbers: [7] });
    [box.numbers, other.numbers] = [other.numbers, box.numbers];
    [box.bag[0], box.bag[1]] = [box.bag[1], box.bag[0]];
    const loot = box.bag;
    box.bag = [];
    other.bag = loot;
    net.settle();
    expect(seen).toMatchObject({ numbers: [7], bag: [] });
    expect(client.get(other)).toMatchObject({ numbers: [1, 2, 3], bag: [stone, wood] });
  });

  test("stay writable when only other members of their struct are replaced", () => {
    const { net, box, seen } = start({ bag: [wood] });
    const [{ runes }, { perks }] = [box.bag[0], box.stats];
    box.bag[0] = { ...box.bag[0], amount: 2 };
    box.stats = { ...box.stats, level: 2 };
    runes.push("air");
    perks.add("swift");
    net.settle();
    expect([seen.bag[0].runes, seen.stats]).toEqual([["fire", "air"], { level: 2, perks: new Set(["swift"]) }]);
  });

  test("drop a key that has despawned, which frees its place", () => {
    const { net, server, client, box, seen } = start();
    const [dead, kept, added] = [server.spawn(Mark), server.spawn(Mark), server.spawn(Mark)];
    box.threat.set(dead, 1).set(kept, 2);
    server.despawn(dead);
    expect([box.threat.size, box.threat.has(dead), [...box.threat]]).toEqual([1, false, [[kept, 2]]]);
    box.threat.set(added, 3).set(dead, 4);
    net.settle();
    expect([...seen.threat]).toEqual([
      [client.get(kept), 2],
      [client.get(added), 3],
    ]);
    expect([box.threat.size, box.threat.has(undefined)]).toEqual([2, false]);
  });
});

describe("a write is never lost", () => {
  test.each([
    ["replaced", (box) => box.numbers, (box) => Object.assign(box, { numbers: [9] })],
    ["made absent", (box) => box.spare, (box) => Object.assign(box, { spare: undefined })],
    ["in an element that was removed", (box) => box.bag[0].runes, (box) => box.bag.pop()],
    ["in an element that was replaced", (box) => box.bag[0].runes, (box) => Object.assign(box.bag, { 0: stone })],
    ["under a key that was deleted", (box) => box.shelves.get(1), (box) => box.shelves.delete(1)],
    ["inside one that was cleared", (box) => box.shelves.get(1), (box) => box.shelves.clear()],
  ])("one to a collection that was %s throws", (_, read, remove) => {
    const { box } = start({ bag: [wood], spare: [1], shelves: [[1, [1]]] });
    const stale = read(box);
    const contents = [...stale];
    remove(box);
    expect(() => stale.pop()).toThrow(/^Box\..*: this collection has been replaced or removed/);
    expect([...stale]).toEqual(contents);
  });

  test("one to a despawned entity's collection throws, and never reaches the slot's next entity", () => {
    const { net, server, client, box } = start({ bag: [wood], scores: [["ann", 3]], tags: ["a"] });
    const { numbers, scores, tags, bag } = box;
    const before = box.toJSON();
    server.despawn(box);
    net.settle();
    const next = server.spawn(Box);
    const writes = [
      () => numbers.push(4),
      () => numbers.reverse(),
      () => numbers[0]++,
      () => numbers.length--,
      () => bag[0].runes.pop(),
      () => scores.set("ann", 4),
      () => scores.delete("ann"),
      () => tags.add("b"),
      () => tags.clear(),
      () => Object.assign(box, { numbers: [] }),
    ];
    for (const write of writes) expect(write, String(write)).toThrow("this entity has despawned");
    net.settle();
    expect([box.toJSON(), client.get(next).numbers]).toEqual([before, [1, 2, 3]]);
  });

  const assign = (target, values) => Object.assign(target, values);

  test.each([
    [(box) => assign(box.numbers, { 4: 1 }), "Box.numbers: there is no index 4 in a list of 3; use push()"],
    [(box) => assign(box.numbers, { 70000: 1 }), "there is no index 70000"],
    [(box) => assign(box.numbers, { [-1]: 1 }), "there is no index -1"],
    [(box) => assign(box.numbers, { stray: 1 }), 'a list has no property "stray"'],
    [(box) => delete box.numbers[0], "a list has no holes, so delete cannot work; use splice()"],
    [(box) => assign(box.scores, { bob: 1 }), "not extensible"],
    [(box) => box.numbers.length++, "Box.numbers: a length of 3 cannot be set to 4; use push()"],
    [(box) => box.bag[0].amount--, "read only"],
    [(box) => box.numbers.push(4, 100), "Box.numbers[4]: 100 is above its max of 99"],
    [(box) => box.numbers.unshift(4, 5, 6), "Box.numbers: a length of 6 is above its maxLength of 5"],
    [(box) => box.numbers.splice(0, 2, 7, Number.NaN), "Box.numbers[1]: NaN"],
    [(box) => box.numbers.splice(0.5, 1), "Box.numbers: 0.5 is not an index"],
    [(box) => box.numbers.sort(() => JSON.parse("?")), "JSON"],
    [(box) => assign(box, { numbers: [7, 8, "9"] }), 'Box.numbers[2]: "9" is not a number'],
    [(box) => assign(box, { numbers: Array(80).fill(1) }), "a length of 80 is above its maxLength of 5"],
    [(box) => assign(box, { numbers: "123" }), 'Box.numbers: expected an array, not "123"'],
    [(box) => box.bag[0].runes.push("a", "b", "c"), "Box.bag[].runes: a length of 4 is above its maxLength of 3"],
    [(box) => assign(box.bag, { 0: { ...stone, runes: [1] } }), "Box.bag[0].runes[0]: 1 is not a string"],
    [(box) => box.scores.set("ann", -1), 'Box.scores["ann"]: -1 is below its min of 0'],
    [(box) => box.scores.set(7, 1), "Box.scores (a key): 7 is not a string"],
    [(box) => assign(box, { scores: { bob: 1 } }), "Box.scores: expected a Map or [key, value] pairs, not an object"],
    [(box) => assign(box, { scores: [["bob"]] }), "Box.scores: expected [key, value] pairs"],
    [(box) => box.tags.add("c"), "Box.tags: a length of 3 is above its maxLength of 2"],
    [(box) => box.threat.set(undefined, 1), "Box.threat: a key must be an entity, not undefined"],
  ])("a refused edit changes nothing: %s", (write, message) => {
    const { net, box, seen } = start({ bag: [wood], scores: [["ann", 3]], tags: ["a", "b"] });
    const before = box.toJSON();
    expect(() => write(box)).toThrow(message);
    net.settle();
    expect([box.toJSON(), seen.toJSON()]).toEqual([before, before]);
  });

  test("a sort whose comparison edits the list throws, and the edit replicates", () => {
    const { net, box, seen } = start({ numbers: [2, 1] });
    expect(() => box.numbers.sort(() => -box.numbers.push(5))).toThrow("a sort's comparison may not edit the list");
    net.settle();
    expect(seen.numbers).toEqual([2, 1, 5]);
  });
});

test.each([
  [t.list(t.int(), { maxLength: -1 }), "Bad.field: maxLength must be a whole number"],
  [t.set(t.bool(), { maxLength: 65_537 }), "Bad.field: maxLength may be at most 65536"],
  [t.list(t.list(t.string())), "above the limit of 262144; lower a maxLength"],
  [t.list(Mark), "Bad.field: t.list() needs a field for its values"],
  [t.list(t.int().ownerOnly()), "Bad.field.values: only a whole field of an entity or singleton can be owner only"],
  [t.list(t.int(), { maxLength: 1 }).default([1, 2]), "Bad.field: a length of 2 is above its maxLength of 1"],
  [t.set(t.list(t.bool())), "Bad.field: a key cannot hold a collection"],
  [t.set(struct({ who: t.ref() })), "Bad.field: a key can be a t.ref(), but cannot hold one"],
  [t.set(struct({ turn: t.optional(t.quaternion()) })), "Bad.field: a key cannot hold a quaternion"],
])("a faulty definition throws at start-up (%#)", (field, message) => {
  expect(() => createServer(defineGame({ entities: { Bad: entity({ field }) } }))).toThrow(message);
});
