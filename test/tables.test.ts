import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import {
  command,
  createServer,
  defineGame,
  entity,
  event,
  findRow,
  getRow,
  rowsOf,
  struct,
  t,
  table,
  tableFromJson,
} from "wildwire";
import { simulate } from "wildwire/testing";
import { BitReader, BitWriter } from "../src/core/bit-stream.ts";
import { LINKS } from "./support/links.ts";

const COLUMNS = { weight: t.float({ min: 0, max: 100, precision: 0.1 }), stackable: t.bool().default(true) };
const ROWS = { wood: { weight: 1.5 }, axe: { weight: 3, stackable: false }, stone: { weight: 8 } };
const Items = table(COLUMNS, ROWS);
const manyRows = (count) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`item${i}`, { weight: 1 }]));

describe("a table", () => {
  test("has each row under its name, with defaults filled in and nothing that can be changed", () => {
    expect(Items.wood).toEqual({ name: "wood", id: Items.wood.id, weight: 1.5, stackable: true });
    expect(() => Object.assign(Items.wood, { weight: 2 })).toThrow(TypeError);
    expect(() => Object.assign(Items, { gold: Items.wood })).toThrow(TypeError);
    expect(() => rowsOf(Items).pop()).toThrow(TypeError);
  });

  test("lists its rows in the order given, and finds them by name or id", () => {
    expect([...Items].map((row) => row.name)).toEqual(["wood", "axe", "stone"]);
    expect(rowsOf(Items)).toEqual([...Items]);
    expect(findRow(Items, "axe")).toBe(Items.axe);
    expect(getRow(Items, Items.axe.id)).toBe(Items.axe);
    expect([findRow(Items, "toString"), findRow(Items, 7), Items.constructor]).toEqual(Array(3).fill(undefined));
    expect(() => getRow(Items, "gold")).toThrow('no row called "gold"; it has "wood", "axe", "stone"');
  });

  test("takes any name for a row", async () => {
    const names = ["get", "length", "constructor", "__proto__", "then", "kind", "toJSON", "a.b", "木"];
    const Odd = table(COLUMNS, Object.fromEntries(names.map((name) => [name, { weight: 1 }])));
    expect(names.map((name) => Odd[name].name)).toEqual(names);
    expect(names.map((name) => findRow(Odd, name))).toEqual([...(await Odd)]);
    const Thing = entity({ what: t.row(Odd) });
    const net = simulate(defineGame({ entities: { Thing } }));
    const client = net.join();
    const things = names.map((name) => net.server.spawn(Thing, { what: Odd[name] }));
    net.settle();
    expect(things.map((thing) => client.get(thing).what.name)).toEqual(names);
  });

  test("gives ids by FNV-1a, whatever the other rows and their order", () => {
    const Other = table({}, { foobar: {}, stone: {}, a: {}, wood: {} });
    expect([Other.a.id, Other.foobar.id]).toEqual(
      [0xaf63dc4c8601ec8cn, 0x85944171f73967e8n].map((hash) => Number(hash % 2n ** 53n)),
    );
    expect([Other.wood.id, Other.stone.id]).toEqual([Items.wood.id, Items.stone.id]);
  });

  test("refuses two names with one id, and never finds one for the other", () => {
    const [first, second] = ["gMPflVXtwGDXbIhP73TX", "LtHf1prlU1bCeYZEdqWf"];
    expect(() => table({}, { [first]: {}, [second]: {} })).toThrow(
      `Row "${first}" and Row "${second}" have the same id`,
    );
    expect(findRow(table({}, { [first]: {} }), second)).toBeUndefined();
  });

  test("takes names that would share a hash of 32 bits", () => {
    const Words = table({}, { costarring: {}, liquid: {} });
    expect([...Words].map(({ id }) => getRow(Words, id).name)).toEqual(["costarring", "liquid"]);
  });

  test("holds optionals, enums, structs, vectors and another table's rows", () => {
    const Recipes = table(
      {
        note: t.optional(t.string()),
        bench: t.enum(["hand", "anvil"]),
        cost: struct({ item: t.row(Items), amount: t.int().default(1) }),
        size: t.vector2d(),
      },
      { plank: { bench: "hand", cost: { item: Items.wood }, size: { x: 1, y: 2 } } },
    );
    expect(Recipes.plank).toMatchObject({ note: undefined, cost: { amount: 1 }, size: { x: 1, y: 2 } });
    expect(Recipes.plank.cost.item).toBe(Items.wood);
    expect([Recipes.plank.cost, Recipes.plank.size].every(Object.isFrozen)).toBe(true);
  });

  test.each([
    [COLUMNS, { wood: { weight: 120 } }, 'Row "wood", column weight: 120 is above its max of 100'],
    [COLUMNS, { wood: {} }, 'Row "wood", column weight: a value is needed'],
    [COLUMNS, { wood: { weight: 1, wieght: 1 } }, 'Row "wood".wieght: there is no such field'],
    [COLUMNS, { "": { weight: 1 } }, "a row needs a name"],
    [COLUMNS, { __proto__: { weight: 1 } }, 'write a row called __proto__ as ["__proto__"]'],
    [COLUMNS, [{ weight: 1 }], "tableFromJson() takes arrays"],
    [{ id: t.int() }, {}, "table.id: every row has its own name and id"],
    [{ cost: struct({ payer: t.ref() }) }, {}, "table.cost: a table cannot refer to entities"],
    [{ maker: t.ref(entity({})) }, {}, "table.maker: a table cannot refer to entities"],
    [{ weight: 3 }, {}, "table.weight: 3 is not a field"],
  ])("says what is wrong with its definition (%#)", (columns, rows, message) => {
    expect(() => table(columns, rows)).toThrow(message);
  });
});

describe("a table from JSON", () => {
  test("is the same from an object by name and from an array with names", () => {
    const array = Object.entries(ROWS).map(([Name, cells]) => ({ Name, ...cells }));
    expect([...tableFromJson(COLUMNS, ROWS)]).toEqual([...Items]);
    expect([...tableFromJson(COLUMNS, array)]).toEqual([...Items]);
  });

  test("reads Unreal's export", () => {
    const json = JSON.parse(readFileSync(new URL("fixtures/tables/unreal-items.json", import.meta.url), "utf8"));
    const columns = {
      label: t.string(),
      kind: t.enum(["material", "tool"]),
      grip: t.vector(),
      damage: t.optional(struct({ min: t.int(), max: t.int() })),
    };
    expect([...tableFromJson(columns, json, { ignoreExtraColumns: true })]).toMatchObject([
      { name: "Wood", label: 'Oak "log"', kind: "material", grip: { x: 0, y: 0.25, z: -1 }, damage: undefined },
      { name: "Axe", kind: "tool", damage: { min: 4, max: 9 } },
    ]);
  });

  test("names another table's rows, directly or by Unreal's row handle", () => {
    const json = {
      a: { loot: "axe" },
      b: { loot: { DataTable: "/Game/Items", RowName: "Wood" } },
      c: { loot: "None" },
    };
    const loot = [...tableFromJson({ loot: t.optional(t.row(Items)) }, json)].map((row) => row.loot);
    expect(loot).toEqual([Items.axe, Items.wood, undefined]);
  });

  test.each([
    [[{ Name: "a", weight: "heavy" }], 'Row "a" (item 1), column weight: "heavy" is not a number'],
    [[{ weight: 1 }], 'Item 1: a row in an array needs a "Name"'],
    [Array(2).fill({ Name: "a", weight: 1 }), 'Row "a" (item 1) and Row "a" (item 2) have the same name'],
    [{ a: { weight: 1, colour: 2 } }, 'Row "a": the table has no column "colour"'],
    [{ a: { weight: 1, Weight: 2 } }, "the column weight is there twice"],
    [{ a: 3 }, 'Row "a": expected an object of cells, not 3'],
    ["{}", "as JSON.parse() gives"],
  ])("says what is wrong with the data (%#)", (json, message) => {
    expect(() => tableFromJson(COLUMNS, json)).toThrow(message);
  });
});

function build(items) {
  const Stack = struct({ item: t.row(items), amount: t.int({ min: 1, max: 999 }), uid: t.int() });
  const Player = entity({ hand: t.optional(Stack), favourite: t.row(items) });
  const Use = command({ item: t.row(items) });
  const Found = event({ stack: Stack });
  return {
    Stack,
    Player,
    Use,
    Found,
    game: defineGame({ entities: { Player }, commands: { Use }, events: { Found } }),
  };
}

describe("a row field", () => {
  test.each(LINKS)("gives each side its own table's row in entities, commands and events, on %s", (_, link) => {
    const { Player, Use, Found, game } = build(Items);
    const Theirs = table(COLUMNS, { stone: ROWS.stone, axe: ROWS.axe, wood: ROWS.wood });
    const theirs = build(Theirs);
    const net = simulate(game, link);
    const client = net.join({ game: theirs.game });
    const heard = [];
    net.server.onCommand(Use, (peer, { item }) => {
      heard.push(item);
      peer.send(Found, { stack: { item, amount: 2, uid: 9 } });
    });
    client.onEvent(theirs.Found, ({ stack }) => heard.push(stack.item));
    const player = net.server.spawn(Player, { hand: { item: Items.axe, amount: 1, uid: 7 } });
    net.settle();
    expect(client.get(player).favourite).toBe(Theirs.wood);
    player.favourite = Items.stone;
    client.send(theirs.Use, { item: Theirs.wood });
    net.settle();
    expect(client.get(player).hand.item).toBe(Theirs.axe);
    expect(client.get(player).favourite).toBe(Theirs.stone);
    expect(heard[0]).toBe(Items.wood);
    expect(heard[1]).toBe(Theirs.wood);
  });

  test("makes a stack from 1,000 wordy rows cost 52 bits: 10 for the row, 10 for the amount, 32 for the item", () => {
    const Wordy = table({ ...COLUMNS, story: t.string().default("Long ago. ".repeat(20)) }, manyRows(1000));
    const { Stack } = build(Wordy);
    const writer = new BitWriter();
    Stack.write(writer, Stack.accept({ item: Wordy.item999, amount: 999, uid: 123456 }, "Stack"));
    expect([writer.length, writer.view().length]).toEqual([52, 7]);
    expect(Stack.read(new BitReader().load(writer.view())).item).toBe(Wordy.item999);
  });

  test("refuses another table's row, a copy of a row and a name", () => {
    const { Player, game } = build(Items);
    const player = createServer(game).spawn(Player);
    const assign = (favourite) => () => Object.assign(player, { favourite });
    expect(assign(table(COLUMNS, ROWS).axe)).toThrow(
      'Player.favourite: "axe" is a row of another table; take one from the table that has "wood", "axe", "stone"',
    );
    expect(assign({ ...Items.axe })).toThrow("Player.favourite: an object is not a row");
    expect(assign("axe")).toThrow('Player.favourite: "axe" is not a row');
    expect(player.favourite).toBe(Items.wood);
  });

  test("disconnects a client that sends a row number past the table's end", () => {
    const { Use, game } = build(Items);
    const faulty = build(Items);
    faulty.Use.fields.item.write = (writer) => writer.write(3, 2);
    const net = simulate(game);
    const used = [];
    net.server.onCommand(Use, (_peer, { item }) => used.push(item));
    const client = net.join({ game: faulty.game });
    net.settle();
    client.send(faulty.Use, { item: Items.wood });
    net.settle();
    expect([client.closeReason.code, used]).toEqual(["malformed", []]);
    expect(client.closeReason.message).toContain("item: the table has no row number 3");
  });

  test("needs a table with a row", () => {
    expect(() => t.row(ROWS)).toThrow("t.row: an object is not a table");
    expect(() => build(table(COLUMNS, {}))).toThrow("Player.favourite: its table needs at least one row");
  });
});

describe("a client whose table differs", () => {
  function refusal(serverItems, clientItems) {
    const net = simulate(build(serverItems).game);
    const client = net.join({ game: build(clientItems).game });
    net.settle();
    expect(client.closeReason?.code).toBe("mismatch");
    return client.closeReason.message
      .replace(/^.*?: /, "")
      .replaceAll("Player.favourite.", "")
      .replace(/#\w+/g, "#");
  }

  test("is told which row has other cells, even by less than the column's precision", () => {
    expect(refusal(Items, table(COLUMNS, { ...ROWS, stone: { weight: 8.001 } }))).toBe(
      'table.rows."stone" is # on the server but # on the client',
    );
  });

  test("is told which rows only one side has", () => {
    expect(refusal(Items, table(COLUMNS, { wood: ROWS.wood, axe: ROWS.axe, gold: ROWS.stone }))).toBe(
      'table.rows."stone" is only on the server; table.rows."gold" is only on the client',
    );
  });

  test("is told of a difference in a table that only another table's column uses", () => {
    const recipes = (items) => table({ needs: t.row(items) }, { plank: { needs: items.wood } });
    expect(refusal(recipes(Items), recipes(table(COLUMNS, { ...ROWS, wood: { weight: 2 } })))).toBe(
      'table.columns.needs.table.rows."wood" is # on the server but # on the client',
    );
  });

  test("is told the short run that holds a changed or added row of 10,000, from a manifest under 64 KB", () => {
    const rows = manyRows(10_000);
    const Large = table(COLUMNS, rows);
    expect(JSON.stringify(build(Large).game.manifest).length).toBeLessThan(64_000);
    for (const name of ["item4321", "item4321b"]) {
      const message = refusal(Large, table(COLUMNS, { ...rows, [name]: { weight: 2 } }));
      const runs = [...message.matchAll(/from "(\w+)" is (\d+) rows up to "(\w+)"/g)];
      expect(runs).toHaveLength(1);
      const [, first, count, last] = runs[0];
      expect([first <= "item4321", last >= "item4321", Number(count) < 100]).toEqual([true, true, true]);
    }
  });
});

describe("the tables that a game lists", () => {
  function refusal(serverParts, clientParts) {
    const net = simulate(defineGame(...serverParts));
    const client = net.join({ game: defineGame(...clientParts) });
    net.settle();
    return client.closeReason?.message.replace(/^.*?: /, "").replace(/#\w+/g, "#");
  }

  const crafts = (items) => table({ needs: t.row(items) }, { plank: { needs: items.wood } });

  test("join the handshake under their own names, though no field uses them", () => {
    const Heavier = table(COLUMNS, { ...ROWS, wood: { weight: 2 } });
    const listing = (items) => [{ tables: { Items: items, Crafts: crafts(items) } }];
    expect(refusal(listing(Items), listing(Heavier))).toBe('Items.rows."wood" is # on the server but # on the client');
    expect(refusal([{ tables: { Items } }], [{}])).toContain("Items is only on the server");
  });

  test("can come in any order, and more than once", () => {
    const Crafts = crafts(Items);
    const repeated = [{ tables: { Items, Crafts } }, {}, { tables: { Items } }];
    expect(refusal(repeated, [{ tables: { Crafts, Items } }])).toBeUndefined();
  });

  test("differ if a list, map or set in a cell does", () => {
    const columns = { list: t.list(t.int()), map: t.map(t.row(Items), t.int()), set: t.set(t.string()) };
    const cells = { list: [1, 2], map: [[Items.wood, 1]], set: ["a"] };
    const listing = (changes) => [{ tables: { Kits: table(columns, { kit: { ...cells, ...changes } }) } }];
    expect(refusal(listing({}), listing({}))).toBeUndefined();
    for (const changes of [{ list: [2, 1] }, { map: [[Items.axe, 1]] }, { map: [[Items.wood, 2]] }, { set: ["b"] }])
      expect(refusal(listing({}), listing(changes))).toBe('Kits.rows."kit" is # on the server but # on the client');
  });

  test("need one name each", () => {
    expect(() => defineGame({ tables: { Items, Wares: Items } })).toThrow("Wares: this table is also listed");
    expect(() => defineGame({ tables: { Items } }, { tables: { Items: table({}, {}) } })).toThrow("two tables");
    expect(() => defineGame({ tables: { Items: ROWS } })).toThrow("Items: an object is not a table");
  });
});

test("JSON fills lists and sets from arrays, and maps from objects or pairs", () => {
  const columns = { drops: t.list(t.row(Items)), tags: t.set(t.string()), byLevel: t.map(t.int(), t.row(Items)) };
  const cells = { drops: ["axe", "Wood"], tags: ["a"] };
  const Foes = tableFromJson(columns, {
    rat: { ...cells, byLevel: { 2: "axe" } },
    bat: { ...cells, byLevel: [[2, "axe"]] },
  });
  const expected = [[Items.axe, Items.wood], new Set(["a"]), new Map([[2, Items.axe]])];
  expect([...Foes].map(({ drops, tags, byLevel }) => [drops, tags, byLevel])).toEqual([expected, expected]);
});
