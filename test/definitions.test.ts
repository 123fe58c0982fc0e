import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, place, singleton, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";

describe("a mistake in a definition throws at start-up and names the field", () => {
  const Chain = struct({
    get next() {
      return t.optional(Chain);
    },
  });

  test.each([
    ["its min of 5 is above its max of 1", t.int({ min: 5, max: 1 })],
    ["min and max must be whole numbers", t.int({ min: 0.5, max: 1 })],
    ["its range is over 32 bits", t.int({ min: 0, max: 2 ** 32 })],
    ["min and max must both be finite", t.float({ precision: 0.1 })],
    ["precision must be above 0", t.float({ min: 0, max: 1, precision: 0 })],
    ["over 2³¹ steps from zero", t.position({ precision: 1e-9 })],
    ["must both be finite", t.position({ min: { x: 0, y: 0 } })],
    ["too large for a float", t.float({ max: 1e300 })],
    ["bits must be a whole number from 2 to 30", t.angle({ bits: 31 })],
    ["precision must be 0.1 or finer", t.quaternion({ precision: 0.5 })],
    ["at least one name", t.enum([])],
    ["none twice", t.enum(["a", "a"])],
    ["maxLength must be a whole number", t.string({ maxLength: -1 })],
    ["maxLength must be a whole number", t.bytes({ maxLength: Infinity })],
    ["a function is not a field", t.int],
    ["needs a field", t.optional(5)],
    ["defineGame does not list", t.ref(entity({}))],
    ["11 is above its max of 10", t.int({ max: 10 }).default(11)],
    ["11 is above its max of 10", t.optional(struct({ deep: t.int({ max: 10 }).default(11) }))],
    ["11 is above its max of 10", struct({ deep: t.int({ max: 10 }).default(11) }).default({ deep: 1 })],
    ["its min of 5 is above", struct({ deep: struct({ deeper: t.int({ min: 5, max: 1 }) }) })],
    ["cannot contain itself", Chain],
  ])("%s (%#)", (message, bad) => {
    for (const [group, define] of Object.entries({
      entities: entity,
      singletons: singleton,
      commands: command,
      events: event,
    })) {
      const make = () => defineGame({ [group]: { Thing: define({ bad }) } });
      expect(make).toThrow(/^Thing\.bad/);
      expect(make).toThrow(message);
    }
  });

  const Safe = entity({ code: t.int().serverOnly(), wires: t.int().byRule() });
  const Shared = entity({});
  const position = t.position();
  test.each([
    ["Thing.id: id, alive, owner", { entities: { Thing: entity({ id: t.int() }) } }],
    ["Thing._x: ", { entities: { Thing: entity({ _x: t.int() }) } }],
    ["Thing: from and to are positions", { entities: { Thing: entity({ from: position, to: position }) } }],
    ["Thing: cullDistance needs a t.position()", { entities: { Thing: entity({}, { cullDistance: 5 }) } }],
    ["Thing: cullDistance must be above 0", { entities: { Thing: entity({ position }, { cullDistance: 0 }) } }],
    ["Thing: teleportDistance must be above", { entities: { Thing: entity({ position }, { teleportDistance: -1 }) } }],
    ["above the limit of 262144; lower a maxLength", { events: { Big: event({ a: t.bytes({ maxLength: 3e5 }) }) } }],
    [
      'Thing: an option of entity(): "relevency" is not',
      { entities: { Thing: entity({}, { relevency: "owner-only" }) } },
    ],
    ['Go: an option of command(): "within" is not', { commands: { Go: command({}, { within: 5 }) } }],
    [
      "code is server only, but every client has the whole level",
      { entities: { Safe }, level: [place(Safe, [{ code: 7 }])] },
    ],
    ["wires is by rule, but every client has", { entities: { Safe }, level: [place(Safe, [{}, { wires: 2 }])] }],
    ["Go: maxPerSecond: 0 is not", { commands: { Go: command({}, { maxPerSecond: 0 }) } }],
    ["Go: this does not belong in events", { events: { Go: command({}) } }],
    ["Go: two definitions have this name", { events: { Go: event({}) }, commands: { Go: command({}) } }],
    ["B: this definition is also listed as A", { entities: { A: Shared, B: Shared } }],
    ['"entitys" is not one of entities', { entitys: {} }],
  ])("%s", (message, definitions) => {
    expect(() => defineGame(definitions)).toThrow(message);
  });
});

test("using a definition that the game does not list, or one of the wrong kind, says so", () => {
  const Score = singleton({});
  const server = createServer(defineGame({ singletons: { Score } }));
  expect(() => server.spawn(entity({}))).toThrow("list it in defineGame({ entities })");
  expect(() => server.onCommand(command({}), () => {})).toThrow("list it in defineGame({ commands })");
  expect(() => server.spawn(Score)).toThrow("Score is defined with singleton(), but this needs entity()");
});

test("sets of definitions combine, and may share one", () => {
  const [A, B] = [entity({}), entity({})];
  const server = createServer(defineGame({ entities: { A } }, { entities: { A, B } }));
  expect([server.spawn(A).is(A), server.spawn(B).is(A)]).toEqual([true, false]);
});

describe("a client with other definitions", () => {
  const build = (player = {}, rest = {}) =>
    defineGame({ entities: { Player: entity({ health: t.int({ min: 0, max: 100 }), ...player }) } }, rest);

  function refusal(clientGame, serverGame = build(), link = {}) {
    const net = simulate(serverGame, link);
    let joins = 0;
    net.server.onJoin(() => joins++);
    const client = net.join({ game: clientGame });
    net.settle();
    expect([client.closeReason?.code, joins, net.server.clientCount]).toEqual(["mismatch", 0, 0]);
    return client.closeReason.message.replace("The client's definitions differ from the server's: ", "");
  }

  test.each(LINKS)("is refused with the field that differs, on %s", (_, link) => {
    expect(refusal(build({ health: t.int({ min: 0, max: 200 }) }), build(), link)).toBe(
      "Player.health is int (0 to 100) on the server but int (0 to 200) on the client",
    );
  });

  test("is told of fields and definitions that only one side has, without their members", () => {
    const extended = build({ bag: struct({ n: t.int() }) }, { commands: { Jump: command({ high: t.bool() }) } });
    expect(refusal(extended)).toBe("Player.bag is only on the client; Jump is only on the client");
    expect(refusal(build(), extended)).toBe("Player.bag is only on the server; Jump is only on the server");
  });

  test.each([
    [t.enum(["a", "b"]), t.enum(["a", "c"]), 'enum ["a","c"]'],
    [t.position(), t.position({ precision: 0.1 }), "by 0.1"],
    [t.angle(), t.angle({ bits: 8 }), "angle (8 bits)"],
    [t.string(), t.bytes(), "bytes (up to 1024)"],
    [t.bool(), t.optional(t.bool()), "optional"],
    [struct({ a: t.bool() }), struct({ a: t.int() }), "Player.x.a is bool"],
  ])("is told how a field's type differs (%#)", (onServer, onClient, words) => {
    expect(refusal(build({ x: onClient }), build({ x: onServer }))).toContain(words);
  });

  test("gets a short list when much differs", () => {
    const many = Object.fromEntries(Array.from({ length: 500 }, (_, i) => [`field${i}`, t.bool()]));
    expect(refusal(build(), build(many))).toMatch(/; and 492 more$/);
  });

  test("is accepted if only order, defaults and the server's own options differ", () => {
    const Theirs = entity({ position: t.position(), mood: t.enum(["sad", "glad"]), n: t.int() }, { cullDistance: 9 });
    const Ours = entity({ n: t.int().default(4), mood: t.enum(["glad", "sad"]), position: t.position() });
    const net = simulate(defineGame({ entities: { Player: Theirs, Rock: entity({}) } }));
    const client = net.join({ at: [0, 0, 0], game: defineGame({ entities: { Rock: entity({}), Player: Ours } }) });
    net.server.spawn(Theirs, { n: 7 });
    net.settle();
    expect(client.query(Ours).map(({ mood, n }) => [mood, n])).toEqual([["sad", 7]]);
  });
});
