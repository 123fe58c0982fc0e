import { expect, test } from "vitest";
import { defineGame, entity, mirroredSet, place, singleton, struct, t, table } from "wildwire";
import { at, savedWorld, valuesOf } from "./village.ts";

const saved = (fields) => entity(fields, { persistent: true });
const itemsOf = (...names) => table({}, Object.fromEntries(names.map((name) => [name, {}])));
const gameOf = (entities, more = {}) => defineGame({ entities, ...more });

/** A world that has one `Box` with these values. */
function withBox(fields, values) {
  const Box = saved(fields);
  const world = savedWorld(gameOf({ Box }));
  world.server.spawn(Box, values);
  const restartWith = (nextFields, options) => {
    const Next = saved(nextFields);
    return world.restart(gameOf({ Box: Next }), options).query(Next);
  };
  return { world, restartWith };
}

test("fields, members, names and rows can be added and reordered, and ranges widened", () => {
  const [Old, New] = [itemsOf("axe", "bow"), itemsOf("cup", "bow", "adze", "axe")];
  const { world, restartWith } = withBox(
    { gold: t.int({ min: 0, max: 9 }), mood: t.enum(["calm", "sad"]), hand: struct({ item: t.row(Old) }) },
    { gold: 9, mood: "sad", hand: { item: Old.bow } },
  );
  const [box] = restartWith({
    added: t.int().default(3),
    hand: t.optional(struct({ wear: t.int().default(1), item: t.row(New) })),
    mood: t.enum(["sad", "angry", "calm"]).ownerOnly(),
    gold: t.float(),
  });
  expect([box.added, box.gold, box.mood, box.hand]).toEqual([3, 9, "sad", { wear: 1, item: New.bow }]);
  expect(world.save.unused).toEqual([]);
});

test("a removed field is reported and kept through later saves, and comes back with its definition", () => {
  const fields = { gold: t.int(), note: t.string() };
  const { world, restartWith } = withBox(fields, { gold: 1, note: "keep me" });
  restartWith({ gold: t.int() })[0].gold = 2;
  expect(world.save.unused).toEqual(["Box.note is no longer a saved field (1 record)"]);
  expect(restartWith(fields).map(valuesOf)).toEqual([{ gold: 2, note: "keep me" }]);
});

test("a removed type or set stays in the save, with what it owns and references to it", () => {
  const [Cart, Box, Sign] = [saved({}), saved({}), saved({ at: t.ref(), reads: t.int() })];
  const Log = mirroredSet(t.int(), t.int(), { persistent: true });
  const full = gameOf({ Cart, Box, Sign }, { mirroredSets: { Log } });
  const world = savedWorld(full);
  const cart = world.server.spawn(Cart);
  world.server.spawn(Box, {}, { owner: cart });
  world.server.spawn(Sign, { at: cart });
  world.server.mirroredSet(Log).set(1, 2);
  world.restart(gameOf({ Box, Sign })).query(Sign)[0].reads++;
  expect(world.server.count(Box)).toBe(0);
  expect(world.save.unused).toHaveLength(3);
  const server = world.restart(full);
  expect([server.query(Box)[0].owner.is(Cart), server.query(Sign)[0].at.is(Cart)]).toEqual([true, true]);
  expect(server.mirroredSet(Log).get(1)).toBe(2);
});

test("a removed row never turns into another: its elements are set aside, and return with it", () => {
  const fieldsFor = (Items) => ({
    bag: t.list(struct({ item: t.row(Items), amount: t.int() })),
    prices: t.map(t.row(Items), t.int()),
    hand: t.optional(t.row(Items)),
  });
  const [All, Fewer] = [itemsOf("axe", "bow"), itemsOf("axe")];
  const [axe, bow] = [
    { item: All.axe, amount: 1 },
    { item: All.bow, amount: 2 },
  ];
  const { world, restartWith } = withBox(fieldsFor(All), { bag: [bow, axe], prices: [[All.bow, 5]], hand: All.bow });
  for (let i = 0; i < 2; i++) {
    const [box] = restartWith(fieldsFor(Fewer));
    expect([box.bag.length, box.prices.size, box.hand]).toEqual([1, 0, undefined]);
    expect(world.save.unused[0]).toContain('Box.bag[].item has the row "bow", which is no longer in its table');
    box.hand = undefined;
  }
  for (let i = 0; i < 2; i++) {
    const [box] = restartWith(fieldsFor(All));
    expect([[...box.bag], box.prices.get(All.bow)]).toEqual([[axe, bow], 5]);
    box.hand = undefined;
  }
  expect(world.disk.dump()).toContain(String.raw`{\"field\":\"hand\",\"value\":\"bow\"}`);
});

test("an entity that cannot do without a removed row waits in the save, unless its field has a default", () => {
  const [All, Fewer] = [itemsOf("axe", "bow"), itemsOf("axe")];
  const { restartWith } = withBox({ item: t.row(All) }, { item: All.bow });
  expect(restartWith({ item: t.row(Fewer) })).toEqual([]);
  expect(restartWith({ item: t.row(Fewer).default(Fewer.axe) })[0].item).toBe(Fewer.axe);
  expect(restartWith({ item: t.row(All) })[0].item).toBe(All.bow);
});

test("a removed member of a struct is reported, and the old value is set aside", () => {
  const { world, restartWith } = withBox({ hand: struct({ a: t.int(), b: t.int() }) }, { hand: { a: 1, b: 777 } });
  const fewer = { hand: struct({ a: t.int() }) };
  restartWith(fewer)[0].hand = { a: 2 };
  expect(world.save.unused).toEqual(["Box.hand.b is no longer a member (1 record)"]);
  expect(restartWith(fewer)[0].hand).toEqual({ a: 2 });
  expect(world.disk.dump()).toContain(":777");
});

test("an entry of a set keeps what was removed from its value, also once it is set again", () => {
  const setOf = (fields) => mirroredSet(t.int(), struct(fields), { persistent: true });
  const [Old, New] = [setOf({ a: t.int(), b: t.int() }), setOf({ a: t.int() })];
  const world = savedWorld(gameOf({}, { mirroredSets: { Log: Old } }));
  world.server.mirroredSet(Old).set(1, { a: 1, b: 777 });
  for (const a of [2, 3, 4])
    world
      .restart(gameOf({}, { mirroredSets: { Log: New } }))
      .mirroredSet(New)
      .set(1, { a });
  expect(world.disk.dump().match(/:777/g)).toHaveLength(1);
});

test.each([
  ["a narrower range", t.int(), 50, t.int({ min: 0, max: 9 }), "50 is above its max of 9"],
  ["a narrower range that clamps", t.int(), 50, t.int({ min: 0, max: 9, clamp: true }), "50 would have to become 9"],
  ["a smaller world", t.position(), at(50), t.position({ min: -9, max: 9, clamp: true }), "would have to become"],
  ["a lost axis", t.position(), at(1, 2, 3), t.position2d(), "would have to become"],
  ["a fraction", t.float(), 0.5, t.int(), "0.5 is not a whole number"],
  ["another kind", t.int(), 5, t.string(), "5 is not a string"],
  ["text for a reference", t.string(), "x", t.ref(), '"x" is not a reference'],
  ["a removed name", t.enum(["a", "b"]), "b", t.enum(["a"]), '"b" is not one of "a"'],
  ["a shorter list", t.list(t.int()), [1, 2], t.list(t.int(), { maxLength: 1 }), "above its maxLength of 1"],
  ["a list with repeats as a set", t.list(t.int()), [1, 1], t.set(t.int()), "two of its keys are now the same"],
  ["a value that is now needed", t.optional(t.int()), undefined, t.int(), "null is not a number"],
])("%s stops the load, names the field and leaves the save alone", async (_, field, value, next, message) => {
  const { world, restartWith } = withBox({ value: field }, { value });
  world.net.step();
  world.server.close();
  const before = world.disk.dump();
  expect(() => restartWith({ value: next })).toThrow(new RegExp(`Box\\.value.*${message}.*add a migration`));
  expect(world.disk.dump()).toBe(before);
});

test("migrations run in order and once for each record, for players who were offline too", () => {
  const Old = saved({ hp: t.int() });
  const New = saved({ health: t.int() });
  const world = savedWorld(gameOf({ Orc: Old }));
  world.server.spawn(Old, { hp: 1 });
  world.server.spawn(Old, { hp: 2 }, { owner: world.join("ann").peer });
  const rename = { entity: (record) => Object.assign(record, { type: "Troll", fields: { health: record.fields.hp } }) };
  const scale = { entity: ({ fields }) => Object.assign(fields, { health: 10 * fields.health }) };
  const next = gameOf({ Troll: New });
  world.restart(next, { migrations: { 1: rename } });
  for (let i = 0; i < 2; i++) world.restart(next, { migrations: { 1: rename, 2: scale } });
  world.join("ann").leave();
  world.join("ann");
  expect(world.server.query(New).map(({ health }) => health)).toEqual([10, 20]);
  expect(() => world.restart(next, { migrations: { 1: rename } })).toThrow("been through migration 2");
});

test("a migration can drop an entity with all that it owns, rename a singleton, and move a set's entries", () => {
  const [Cart, Box] = [saved({}), saved({})];
  const Score = singleton({ points: t.int() }, { persistent: true });
  const Log = mirroredSet(t.int(), t.int(), { persistent: true });
  const world = savedWorld(gameOf({ Cart, Box }, { singletons: { Score }, mirroredSets: { Log } }));
  world.server.spawn(Box, {}, { owner: world.server.spawn(Cart) });
  world.server.state(Score).points = 4;
  for (const key of [1, 2, 3]) world.server.mirroredSet(Log).set(key, 10 * key);
  const migration = {
    entity: (record) =>
      record.type === "Cart" ? "drop" : Object.assign(record, { type: record.type.replace("Score", "Tally") }),
    entry: (record) => (record.key === 3 ? "drop" : record.key++),
  };
  const next = gameOf({ Box }, { singletons: { Tally: Score }, mirroredSets: { Log } });
  for (let i = 0; i < 2; i++) world.restart(next, { migrations: { 1: migration } });
  expect([world.server.state(Score).points, world.save.unused]).toEqual([4, []]);
  expect([...world.server.mirroredSet(Log)]).toEqual([
    [2, 10],
    [3, 20],
  ]);
  expect(world.disk.dump()).not.toMatch(/Cart|Box|Score.*Score/);
});

test.each([
  [{ 2: {} }, "number them from 1, with no gaps"],
  [{ 1: () => {} }, "must be an object with the functions entity, entry or both"],
  [{ 1: { entity: ({ fields }) => fields.missing.length } }, "migration 1 failed"],
  [{ 1: { entity: async () => {} } }, "cannot be async"],
])("faulty migrations %# stop the load", (migrations, message) => {
  expect(() => withBox({}, {}).restartWith({}, { migrations })).toThrow(message);
});

test("the level can grow and be reordered, but moving what has saved state takes a migration", () => {
  const Door = entity({ position: t.position(), opened: t.int().persistent() });
  const levelOf = (...xs) =>
    gameOf(
      { Door },
      {
        level: [
          place(
            Door,
            xs.map((x) => ({ position: at(x) })),
          ),
        ],
      },
    );
  const doors = (server) => server.query(Door).map(({ position, opened }) => `${position.x}:${opened}`);
  const world = savedWorld(levelOf(1, 2, 3));
  world.server.query(Door)[0].opened = 5;
  world.server.despawn(world.server.query(Door)[1]);
  expect(doors(world.restart(levelOf(9, 2, 1)))).toEqual(["9:0", "1:5"]);
  expect(() => world.restart(levelOf(2, 4))).toThrow("the level no longer has one at 1,0,0");

  const moves = { "1,0,0": "4,0,0", "2,0,0": "5,0,0" };
  const migrations = { 1: { entity: (record) => Object.assign(record, { placed: moves[record.placed] }) } };
  world.restart(levelOf(1, 2, 4, 5), { migrations }).query(Door)[0].opened = 1;
  expect(doors(world.restart(levelOf(1, 2, 4, 5), { migrations }))).toEqual(["1:1", "2:0", "4:5"]);
});
