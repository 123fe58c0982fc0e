import { expect, test } from "vitest";
import { createServer, defineGame, entity, mirroredSet, struct, t } from "wildwire";

const Chest = entity({ gold: t.int() }, { persistent: true });
const Door = entity({ isOpen: t.bool().persistent(), creak: t.int() });
const Copy = entity({ isOpen: t.bool().persistent() }, { persistent: false });
const Spark = entity({ heat: t.int() });
const Notes = mirroredSet(t.int(), t.string(), { persistent: true });
const game = defineGame({ entities: { Chest, Door, Copy, Spark }, mirroredSets: { Notes } });

test("an entity is persistent if its type or one of its fields is marked so", () => {
  const server = createServer(game);
  expect([Chest, Door, Copy, Spark].map((type) => server.spawn(type).persistent)).toEqual([true, true, false, false]);
});

test("one entity can opt out, which the next in its slot does not inherit", () => {
  const server = createServer(game);
  const chest = server.spawn(Chest, {}, { persistent: false });
  server.despawn(chest);
  server.step();
  expect([chest.persistent, server.spawn(Chest).persistent]).toEqual([false, true]);
});

test("an entity cannot opt in unless its type is persistent", () => {
  expect(() => createServer(game).spawn(Spark, {}, { persistent: true })).toThrow("Spark.persistent: define its type");
});

test("a member of a struct cannot be marked", () => {
  const Bag = entity({ stack: struct({ amount: t.int().transient() }) });
  expect(() => defineGame({ entities: { Bag } })).toThrow("Bag.stack.amount: only a whole field");
});

test("a set lists the sections that have entries", () => {
  const server = createServer(game);
  server.mirroredSet(Notes, 7).set(1, "one");
  expect(server.sectionsOf(Notes)).toEqual([7]);
});
