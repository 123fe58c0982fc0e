import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, singleton, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";

const TURN = 2 * Math.PI;
const FLOAT32_MAX = 3.4028234663852886e38;

// A kind is a field, values for it, and a test of whether what arrived stands for what was given.
const kind = (field, values, matches) => ({ field, values, matches });
const exact = (got, given) => got === given;
const within = (step) => (got, given) => Math.abs(got - given) <= step * 0.500001;
const asFloat32 = (got, given) => got === Math.fround(given) || got === given;
const eachPart = (matches) => (got, given) =>
  Object.keys(got).join() === Object.keys(given).sort().join() &&
  Object.keys(given).every((part) => matches(got[part], given[part]));
const between = (min, max) =>
  fc.oneof(
    fc.constantFrom(min, max),
    fc.double({ min, max, noNaN: true }),
    fc.nat(1e6).map((share) => Math.min(max, min + (max / 1e6 - min / 1e6) * share)),
  );
const whole = (min, max) => fc.oneof(fc.constantFrom(min, max), fc.integer({ min, max }));
const vector = (part, names = "xyz") => fc.record(Object.fromEntries([...names].map((name) => [name, part])));
const int = (min, max) => kind(t.int({ min, max }), whole(min, max), exact);
const stepped = (min, max, precision) =>
  kind(t.float({ min, max, precision }), between(min, max), (got, given) => {
    return within(precision)(got, given) && got >= min && got <= max;
  });
const angle = (bits) =>
  kind(t.angle({ bits }), between(-100, 100), (got, given) => {
    const apart = Math.abs(Math.atan2(Math.sin(got - given), Math.cos(got - given)));
    return Math.abs(got) <= Math.PI && apart <= (TURN / 2 ** bits) * 0.5001;
  });
const quaternion = (precision) =>
  kind(
    t.quaternion({ precision }),
    vector(between(-3, 3), "xyzw").filter((parts) => Object.values(parts).some(Boolean)),
    (got, given) => {
      const largest = Math.max(...Object.values(given).map(Math.abs));
      const length = Math.hypot(...Object.values(given).map((part) => part / largest));
      const isUnit = Math.abs(Math.hypot(got.x, got.y, got.z, got.w) - 1) < 1e-9;
      return isUnit && [..."xyzw"].every((n) => Math.abs(got[n] - given[n] / largest / length) < 2 * precision);
    },
  );
const optional = ({ field, values, matches }) =>
  kind(t.optional(field), fc.option(values, { nil: undefined, freq: 3 }), (got, given) =>
    given === undefined ? got === undefined : matches(got, given),
  );

const KINDS = {
  bool: kind(t.bool(), fc.boolean(), exact),
  int: kind(t.int(), whole(-(2 ** 31), 2 ** 31 - 1), exact),
  unsignedInt: int(0, 2 ** 32 - 1),
  farInt: int(2 ** 52, 2 ** 52 + 5),
  constantInt: int(-7, -7),
  float32: kind(t.float(), between(-FLOAT32_MAX, FLOAT32_MAX), asFloat32),
  rangedFloat32: kind(t.float({ min: 0.1, max: 0.7 }), between(0.1, 0.7), within(1e-7)),
  float64: kind(t.float64(), between(-Number.MAX_VALUE, Number.MAX_VALUE), exact),
  stepped: stepped(-50, 50, 0.01),
  offGrid: stepped(0.13, 9.95, 0.3),
  widest: stepped(-(2 ** 31) + 2, 2 ** 31 - 2, 1),
  constantFloat: stepped(2.5, 2.5, 1),
  position: kind(t.position(), vector(between(-10_000, 10_000)), eachPart(within(0.01))),
  flatPosition: kind(
    t.position2d({ min: 0, max: 64, precision: 1 }),
    vector(between(0, 64), "xy"),
    eachPart(within(1)),
  ),
  vector: kind(t.vector(), vector(between(-FLOAT32_MAX, FLOAT32_MAX)), eachPart(asFloat32)),
  flatVector: kind(
    t.vector2d({ min: -2e6, max: 2e6, precision: 0.001 }),
    vector(between(-2e6, 2e6), "xy"),
    eachPart(within(0.001)),
  ),
  angle: angle(10),
  coarsestAngle: angle(2),
  finestAngle: angle(30),
  quaternion: quaternion(0.001),
  coarsestQuaternion: quaternion(0.1),
  enum: kind(t.enum(["z", "a", "m"]), fc.constantFrom("z", "a", "m"), exact),
  onlyChoice: kind(t.enum(["one"]), fc.constant("one"), exact),
  string: kind(
    t.string({ maxLength: 40 }),
    fc.oneof(fc.string({ unit: "binary", maxLength: 20 }), fc.constantFrom("", "\ufeffx", "\0", "€".repeat(40))),
    exact,
  ),
  bytes: kind(t.bytes({ maxLength: 300 }), fc.uint8Array({ maxLength: 300, size: "max" }), (got, given) => {
    return got instanceof Uint8Array && got.join() === given.join();
  }),
};
KINDS.optionalBool = optional(KINDS.bool);
KINDS.optionalPosition = optional(KINDS.position);

const pluck = (key) => Object.fromEntries(Object.entries(KINDS).map(([name, one]) => [name, one[key]]));
const FIELDS = pluck("field");
const VALUES = fc.record(pluck("values"));

function expectArrived(got, given, where) {
  for (const [name, { matches }] of Object.entries(KINDS)) {
    if (!matches(got[name], given[name])) expect(got[name], `${where}.${name}`).toBe(given[name]);
  }
}

const Every = struct(FIELDS);
const Flat = entity(FIELDS, { cullDistance: Infinity });
const Nested = entity({ inner: Every });
const Shared = singleton(FIELDS);
const Up = command(FIELDS);
const Down = event({ outer: t.optional(struct({ inner: Every })) });
const game = defineGame({ entities: { Flat, Nested }, singletons: { Shared }, commands: { Up }, events: { Down } });

describe.each(LINKS)("on %s", (_, link) => {
  test("every field type round-trips in entities, singletons, structs, commands and events", () => {
    const property = fc.property(fc.integer(), VALUES, VALUES, (seed, first, second) => {
      const net = simulate(game, { ...link, seed });
      const { server } = net;
      const client = net.join();
      const heard = [];
      server.onCommand(Up, (_peer, payload) => heard.push(payload));
      client.onEvent(Down, ({ outer }) => heard.push(outer.inner));
      const flat = server.spawn(Flat, first);
      const nested = server.spawn(Nested, { inner: first });
      net.settle();
      expectArrived(client.get(flat), first, "spawned");
      expectArrived(client.get(nested).inner, first, "spawned struct");

      Object.assign(flat, second);
      Object.assign(server.state(Shared), second);
      nested.inner = second;
      client.send(Up, second);
      server.broadcast(Down, { outer: { inner: second } });
      net.settle();
      expect(heard).toHaveLength(2);
      for (const [i, got] of [client.get(flat), client.get(nested).inner, client.state(Shared), ...heard].entries()) {
        expectArrived(got, second, `copy ${i}`);
      }
    });
    fc.assert(property, { seed: 1, numRuns: 60 });
  });

  test("under jerky motion between extremes, a client only ever holds a state that the server had", () => {
    const script = fc.array(fc.tuple(VALUES, fc.constantFrom(1, 1, 1, 2, 5, 40)), { minLength: 15, maxLength: 25 });
    const property = fc.property(fc.integer(), script, (seed, states) => {
      const net = simulate(game, { ...link, seed });
      const flat = net.server.spawn(Flat, { ...states[0][0], int: 0 });
      const client = net.join();
      net.settle();
      for (const [index, [values, ticks]] of states.entries()) {
        Object.assign(flat, values, { int: index });
        for (let tick = 0; tick < ticks; tick++) {
          net.step();
          const mirrored = client.get(flat);
          expectArrived(mirrored, { ...states[mirrored.int][0], int: mirrored.int }, `state ${mirrored.int}`);
        }
      }
      net.settle();
      expect(client.get(flat).int).toBe(states.length - 1);
    });
    fc.assert(property, { seed: 2, numRuns: 15 });
  });
});

/** A server with one entity type, and a client that sees all of it. */
function scene(fields) {
  const Thing = entity(fields);
  const Say = command(fields);
  const net = simulate(defineGame({ entities: { Thing }, commands: { Say } }));
  const client = net.join({ at: [0, 0, 0] });
  const heard = [];
  net.server.onCommand(Say, (_peer, payload) => heard.push(payload));
  return {
    server: net.server,
    spawn: (values) => net.server.spawn(Thing, values),
    seen(thing) {
      net.settle();
      return client.get(thing);
    },
    say(payload) {
      client.send(Say, payload);
      net.settle();
      return heard.at(-1);
    },
  };
}

describe("defaults", () => {
  test("a field without one starts at the value nearest to nothing", () => {
    const { spawn, seen } = scene(FIELDS);
    const thing = spawn();
    for (const side of [thing, seen(thing)]) {
      expect(side.toJSON()).toMatchObject({
        bool: false,
        int: 0,
        farInt: 2 ** 52,
        constantInt: -7,
        offGrid: 0.13,
        position: { x: 0, y: 0, z: 0 },
        quaternion: { x: 0, y: 0, z: 0, w: 1 },
        enum: "z",
        string: "",
        bytes: new Uint8Array(0),
        optionalBool: undefined,
      });
    }
  });

  test("they fill in what a spawn, a struct or a command leaves out", () => {
    const { spawn, seen, say } = scene({
      health: t.int().default(100),
      home: t.position().default({ x: 1, y: 2, z: 3 }),
      bag: struct({ item: t.string(), amount: t.int().default(1) }).default({ item: "stick" }),
    });
    const expected = { health: 100, home: { x: 1, y: 2, z: 3 }, bag: { item: "stick", amount: 1 } };
    expect(seen(spawn()).toJSON()).toMatchObject(expected);
    expect(say()).toEqual(expected);
    expect(say({ health: 0, bag: { item: "axe" } })).toMatchObject({ health: 0, bag: { item: "axe", amount: 1 } });
  });

  test("giving one leaves the field it was made from alone", () => {
    const plain = t.int();
    const thing = scene({ a: plain.default(5), b: plain }).spawn();
    expect([thing.a, thing.b]).toEqual([5, 0]);
  });

  test("a command or struct must give each field that has none", () => {
    const { spawn, say } = scene({ bag: struct({ item: t.string() }) });
    expect(() => say()).toThrow("Say.bag: a value is needed");
    expect(() => spawn({ bag: {} })).toThrow("Thing.bag.item: a value is needed");
  });

  test("an optional member with a default can still be made absent", () => {
    const limit = t.optional(t.int()).default(5);
    const { spawn, say } = scene({ limit, rules: struct({ limit }).default({}) });
    const thing = spawn();
    expect(thing.rules.limit).toBe(5);
    thing.rules = { limit: undefined };
    expect(thing.rules.limit).toBeUndefined();
    expect([say({}).limit, say({ limit: undefined }).limit]).toEqual([5, undefined]);
  });

  test("a member named like a method of every object can be left out", () => {
    expect(scene({ valueOf: t.int().default(3) }).say({}).valueOf).toBe(3);
  });
});

describe("assignment", () => {
  test("a clamping field stores the nearest bound, but still refuses NaN", () => {
    const { spawn, seen, say } = scene({
      health: t.int({ min: 0, max: 100, clamp: true }),
      heat: t.float({ min: -1, max: 1, precision: 0.1, clamp: true }),
      position: t.position({ min: { x: -5, y: 0, z: -5 }, max: 5, clamp: true }),
    });
    const thing = spawn({ health: 500 });
    thing.heat = -Infinity;
    thing.position = { x: -9, y: -9, z: 1 };
    thing.position.z += 99;
    const clamped = { health: 100, heat: -1, position: { x: -5, y: 0, z: 5 } };
    expect(seen(thing).toJSON()).toMatchObject(clamped);
    expect(say({ health: 101, heat: -2, position: { x: -6, y: -1, z: 6 } })).toEqual(clamped);
    expect(() => (thing.health = Number.NaN)).toThrow("Thing.health: NaN is not a number");
  });

  test.each([
    ["bool", 1, "1 is not true or false"],
    ["int", 1.5, "1.5 is not a whole number"],
    ["int", "1", '"1" is not a number'],
    ["float32", 1e39, "1e+39 is above its max"],
    ["float64", Infinity, "Infinity is not a finite number"],
    ["position", [1, 2, 3], "expected { x, y, z }, not an array"],
    ["quaternion", { x: 0, y: 0, z: 0, w: 0 }, "a quaternion of length 0"],
    ["enum", "b", '"b" is not one of "z", "a", "m"'],
    ["string", "x".repeat(41), "a length of 41 is above its maxLength of 40"],
    ["bytes", [1], "an array is not a Uint8Array"],
    ["optionalBool", null, "null is not true or false"],
  ])("a wrong value for %s throws and names the field (%#)", (name, value, message) => {
    const thing = scene(FIELDS).spawn();
    expect(() => (thing[name] = value)).toThrow(`Thing.${name}: ${message}`);
  });

  test("a misspelt field in a spawn or a payload throws", () => {
    const { spawn, say } = scene({ health: t.int().default(1) });
    expect(() => spawn({ helth: 1 })).toThrow("Thing.helth: there is no such field; there are health");
    expect(() => say({ helth: 1 })).toThrow("Say.helth: there is no such field");
  });

  test("steps smaller than the precision add up", () => {
    const { server, spawn, seen } = scene({ position: t.position() });
    const thing = spawn();
    for (let tick = 0; tick < 100; tick++) {
      thing.position.x += 0.004;
      server.step();
    }
    expect(seen(thing).position.x).toBe(0.4);
  });

  test("vectors, structs and bytes are copied, so later edits of the original change nothing", () => {
    const { spawn, seen } = scene({ at: t.position(), bag: struct({ n: t.int() }), data: t.bytes() });
    const given = { at: { x: 1, y: 1, z: 1 }, bag: { n: 1 }, data: Uint8Array.of(1) };
    const thing = Object.assign(spawn(), given);
    given.at.x = given.bag.n = given.data[0] = 9;
    expect([seen(thing).at.x, seen(thing).bag.n, seen(thing).data[0]]).toEqual([1, 1, 1]);
  });

  test("a write that would not replicate throws", () => {
    const { spawn, seen } = scene({ at: t.position(), bag: struct({ n: t.int() }), turn: t.quaternion() });
    const thing = spawn();
    expect(() => thing.bag.n++).toThrow(TypeError);
    expect(() => (thing.turn.x = 1)).toThrow("Thing.turn.x: assign the whole quaternion");
    expect(() => seen(thing).at.x++).toThrow("Thing.at: a client cannot write");
    expect(() => (seen(thing).bag = { n: 1 })).toThrow("Thing.bag: a client cannot write");
  });

  test("half of a surrogate pair is replaced on both sides alike", () => {
    const { spawn, seen } = scene({ name: t.string() });
    const thing = spawn({ name: "a😀".slice(0, 2) });
    expect([thing.name, seen(thing).name]).toEqual(["a\ufffd", "a\ufffd"]);
  });
});

test("references round-trip in entities, structs, commands and events, and check their target's type", () => {
  const Key = entity({});
  const fields = { key: t.ref(Key), any: t.ref(), held: t.optional(struct({ key: t.ref(Key) })) };
  const [Door, Use, Used] = [entity(fields), command(fields), event(fields)];
  const net = simulate(defineGame({ entities: { Key, Door }, commands: { Use }, events: { Used } }));
  const { server } = net;
  const client = net.join();
  const key = server.spawn(Key);
  const door = server.spawn(Door, { key, any: key, held: { key } });
  const heard = [];
  server.onCommand(Use, (peer, payload) => {
    heard.push(payload);
    peer.send(Used, payload);
  });
  client.onEvent(Used, (payload) => heard.push(payload));
  net.settle();
  const seen = client.get(door);
  client.send(Use, { key: seen.key, any: seen.any, held: seen.held });
  net.settle();
  for (const target of [heard[0].key, heard[0].any, heard[0].held.key]) expect(target).toBe(key);
  for (const target of [heard[1].key, heard[1].any, heard[1].held.key]) expect(target).toBe(client.get(key));
  expect(() => (door.key = door)).toThrow("Door.key: expected Key, not Door");
  expect(() => (door.key = seen.key)).toThrow("Door.key: an object is not an entity of this server");
  expect(() => client.send(Use, { key })).toThrow("Use.key: an object is not an entity of this client");
});

test("an optional field with a default can be spawned absent", () => {
  const Thing = entity({ limit: t.optional(t.int()).default(5) });
  const server = createServer(defineGame({ entities: { Thing } }));
  expect([server.spawn(Thing).limit, server.spawn(Thing, { limit: undefined }).limit]).toEqual([5, undefined]);
});
