// Fields other than motion, beside Colyseus's schema.

import { t as c, schema } from "@colyseus/schema";
import { type Random, struct, t } from "wildwire";
import type { Case, Cases } from "../case.ts";
import { type Job, onColyseus, onWildwire, type Reading } from "../duel.ts";

/** Of lists and maps. Each is edited once a tick. */
const HOLDERS = 50;
const WORDS = ["wolf", "Ann", "iron sword", "Größe", "the north gate is open", "橋", "quest", "of", "ready"];

const below = (random: Random, count: number): number => Math.floor(random.next() * count);
const short = () => t.int({ min: 0, max: 65_535 });

function duel<Thing>(
  ours: (size: number) => object,
  theirs: (size: number) => object,
  job: Job<Thing>,
  reading?: Reading<Thing>,
): Pick<Case, "start" | "colyseus" | "colyseusViews"> {
  return {
    start: onWildwire(ours, job, reading),
    colyseus: onColyseus(theirs, job, reading),
    colyseusViews: reading ? undefined : onColyseus(theirs, job, undefined, true),
  };
}

/** `size` entities, of which every fifth is edited in a tick. */
function scattered<Thing>(edit: (thing: Thing, random: Random) => void, fill?: (thing: Thing) => void): Job<Thing> {
  return ({ all, add }, size, random) => {
    for (let i = 0; i < size; i++) add();
    if (fill) all.forEach(fill);
    return () => {
      for (let i = below(random, 5); i < size; i += 5) edit(all[i], random);
      return size / 5;
    };
  };
}

/** A few entities with collections of `size`. */
function holders<Thing>(
  fill: (thing: Thing, index: number) => void,
  edit: (thing: Thing, random: Random, size: number) => number,
  count = HOLDERS,
): Job<Thing> {
  return ({ all, add }, size, random) => {
    for (let i = 0; i < count; i++) add();
    for (const thing of all) for (let index = 0; index < size; index++) fill(thing, index);
    return () => all.reduce((edits, thing) => edits + edit(thing, random, size), 0);
  };
}

type Listed = { items: number[] };
type Mapped = { scores: Map<string, number> };

const KEYS = Array.from({ length: 4096 }, (_, i) => `key ${i}`);

const list = (
  edit: (thing: Listed, random: Random, size: number) => number,
  reading?: Reading<Listed>,
  count?: number,
) =>
  duel(
    (size) => ({ items: t.list(short(), { maxLength: size + 1 }) }),
    () => ({ items: c.array("uint16") }),
    holders<Listed>(({ items }, index) => items.push(index), edit, count),
    reading,
  );

const map = (edit: (thing: Mapped, random: Random, size: number) => number, reading?: Reading<Mapped>) =>
  duel(
    (size) => ({ scores: t.map(t.string({ maxLength: 12 }), short(), { maxLength: size + 1 }) }),
    () => ({ scores: c.map("uint16") }),
    holders<Mapped>(({ scores }, index) => scores.set(KEYS[index], index), edit),
    reading,
  );

function setItem({ items }: Listed, random: Random, size: number): number {
  items[below(random, size)] = below(random, 65_536);
  return 1;
}

function setScore({ scores }: Mapped, random: Random, size: number): number {
  scores.set(KEYS[below(random, size)], below(random, 65_536));
  return 1;
}

const named = (count: number, field: () => object): object =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`stat${i}`, field()]));

type Stack = { item: number; amount: number; wear: number };
const TheirStack = schema({ item: c.uint16(), amount: c.uint16(), wear: c.uint16() }, "Stack");

export const cases: Cases = {
  manyFields: {
    unit: "field changed",
    size: [6, "fields in a type"],
    ...duel<Record<string, number>>(
      (size) => named(size, short),
      (size) => named(size, () => c.uint16()),
      (things, size, random) => {
        const names = Object.keys(named(size, short));
        const edit = (thing: Record<string, number>): void => {
          thing[random.pick(names)] = below(random, 65_536);
        };
        return scattered(edit)(things, 2000, random);
      },
    ),
  },
  strings: {
    unit: "string changed",
    size: [500, "entities"],
    ...duel(
      () => ({ status: t.string({ maxLength: 64 }) }),
      () => ({ status: c.string() }),
      scattered<{ status: string }>((thing, random) => {
        thing.status = `${random.pick(WORDS)} ${random.pick(WORDS)}`;
      }),
    ),
  },
  structs: {
    unit: "member changed",
    size: [500, "entities"],
    start: onWildwire(
      () => ({ hand: struct({ item: short(), amount: short(), wear: short() }) }),
      scattered<{ hand: Stack }>((thing, random) => {
        thing.hand = { ...thing.hand, amount: below(random, 1000) };
      }),
    ),
    colyseus: onColyseus(
      () => ({ hand: TheirStack }),
      scattered<{ hand: Stack }>(
        (thing, random) => {
          thing.hand.amount = below(random, 1000);
        },
        (thing) => {
          thing.hand = new TheirStack({ item: 0, amount: 0, wear: 0 });
        },
      ),
    ),
  },
  listElement: { unit: "element changed", size: [200, "in a list"], ...list(setItem) },
  listQueue: {
    unit: "push or shift",
    size: [200, "in a list"],
    ...list(({ items }, random) => {
      items.shift();
      items.push(below(random, 65_536));
      return 2;
    }),
  },
  listSplice: {
    unit: "splice or push",
    size: [200, "in a list"],
    ...list(({ items }, random, size) => {
      items.splice(below(random, size), 1);
      items.push(below(random, 65_536));
      return 2;
    }),
  },
  listAssignment: {
    unit: "element of a list that is assigned whole with one changed",
    size: [200, "in a list"],
    ...list(
      (thing, random, size) => {
        const at = below(random, size);
        thing.items = thing.items.map((item, index) => (index === at ? below(random, 65_536) : item));
        return size;
      },
      undefined,
      5,
    ),
  },
  listScan: {
    unit: "element read",
    size: [200, "in a list"],
    ...list(
      (thing, random, size) => {
        let sum = 0;
        for (const item of thing.items) sum += item;
        for (let i = 0; i < size; i++) sum += thing.items[i];
        thing.items[below(random, size)] = sum % 65_536;
        return 2 * size;
      },
      undefined,
      5,
    ),
  },
  listDecoding: {
    unit: "change that a client decodes and reads",
    size: [200, "in a list"],
    ...list(setItem, ({ items }) => items[0]),
  },
  mapElement: { unit: "value changed", size: [200, "in a map"], ...map(setScore) },
  mapKeys: {
    unit: "key added or deleted",
    size: [200, "in a map"],
    ...map(({ scores }, random, size) => {
      const at = below(random, size);
      const [gone, come] = scores.has(KEYS[at]) ? [at, at + size] : [at + size, at];
      scores.delete(KEYS[gone]);
      scores.set(KEYS[come], at);
      return 2;
    }),
  },
  mapDecoding: {
    unit: "change that a client decodes and reads",
    size: [200, "in a map"],
    ...map(setScore, ({ scores }) => scores.get(KEYS[0])),
  },
  churn: {
    unit: "spawn and despawn",
    size: [500, "entities, of which 4% go in a tick"],
    ...duel<{ health: number; kind: number; name: string }>(
      () => ({ health: short(), kind: t.int({ min: 0, max: 255 }), name: t.string({ maxLength: 32 }) }),
      () => ({ health: c.uint16(), kind: c.uint8(), name: c.string() }),
      ({ add, replace }, size, random) => {
        const values = () => ({ health: below(random, 1000), kind: below(random, 256), name: random.pick(WORDS) });
        for (let i = 0; i < size; i++) add(values());
        return () => {
          for (let i = below(random, 25); i < size; i += 25) replace(i, values());
          return size / 25;
        };
      },
    ),
  },
};
