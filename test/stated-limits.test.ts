// The limits that the manual states for definitions, servers, collections, tables and measures, from both sides.

import { expect, test } from "vitest";
import { command, createServer, defineGame, entity, event, request, t, table } from "wildwire";
import { tableFromCsv } from "wildwire/csv";
import { simulate } from "wildwire/testing";

const empty = defineGame({});
const withField = (field) => defineGame({ entities: { Thing: entity({ field }) } });
const withCommand = (Go) => defineGame({ commands: { Go } });
const monitor = () => createServer(empty).monitor;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
/** What the count before some bytes can take. */
const LENGTH_BYTES = 6;

function ruleEvery(everySeconds) {
  const Thing = entity({});
  createServer(defineGame({ entities: { Thing } })).setRelevancyRule(Thing, () => true, { everySeconds });
}

test.each([
  [
    "an entity's size",
    (n) => withField(t.bytes({ maxLength: n - LENGTH_BYTES })),
    2 ** 18,
    2 ** 18 + 1,
    "above the limit",
  ],
  [
    "a command's size",
    (n) => withCommand(command({ text: t.string({ maxLength: n }) })),
    87_379,
    87_380,
    "above the limit",
  ],
  [
    "an event's size",
    (n) => defineGame({ events: { Big: event({ data: t.bytes({ maxLength: n - LENGTH_BYTES }) }) } }),
    2 ** 18,
    2 ** 18 + 1,
    "above the limit",
  ],
  ["an int's range", (max) => withField(t.int({ min: 0, max })), 2 ** 32 - 1, 2 ** 32, "over 32 bits"],
  [
    "a bound's steps",
    (max) => withField(t.float({ min: 0, max, precision: 1 })),
    2 ** 31 - 2,
    2 ** 31 - 1,
    "steps from zero",
  ],
  ["an angle's fewest bits", (bits) => withField(t.angle({ bits })), 2, 1, "from 2 to 30"],
  ["an angle's most bits", (bits) => withField(t.angle({ bits })), 30, 31, "from 2 to 30"],
  ["a quaternion's precision", (precision) => withField(t.quaternion({ precision })), 0.1, 0.101, "0.1 or finer"],
  [
    "a collection's maxLength",
    (maxLength) => withField(t.set(t.int({ min: 0, max: 65_535 }), { maxLength })),
    65_536,
    65_537,
    "at most 65536",
  ],
  ["a command's rate", (maxPerSecond) => withCommand(command({}, { maxPerSecond })), 10_000, 10_001, "maxPerSecond"],
  [
    "a request's timeout",
    (timeoutSeconds) => withCommand(request({}, { timeoutSeconds })),
    3600,
    3601,
    "timeoutSeconds",
  ],
  ["a rule's interval", ruleEvery, 0.1, 0.099, "everySeconds"],
  ["a measure's name", (n) => monitor().counter("x".repeat(n), "Help"), 64, 65, "up to 64 characters"],
  ["a label's values", (n) => monitor().counterBy("x", "Help", "kind", times(n, String)), 64, 65, "at most 64 values"],
  [
    "a server's measures",
    (n, own = monitor()) => times(n, (i) => own.counter(`x${i}`, "Help")),
    256,
    257,
    "at most 256 measures",
  ],
  [
    "the row of a CSV header",
    (n) => tableFromCsv({}, `${"Title\n".repeat(n - 1)}Name\nwood`),
    100,
    101,
    "have no header",
  ],
])("%s is allowed at its limit, and refused just beyond", (_, make, allowed, refused, message) => {
  make(allowed);
  expect(() => make(refused)).toThrow(message);
});

test.each([
  ["tickRate", 1, 240],
  ["maxClients", 1, 65_536],
  ["budgetBytesPerSecond", 1000, 1e9],
  ["timeoutSeconds", 1, 120],
  ["handshakeSeconds", 0.1, 120],
  ["resumeSeconds", 0, 1051],
  ["startTick", 0, 2 ** 48],
])("%s can be from %d to %d", (name, min, max) => {
  for (const value of [min, max]) expect(createServer(empty, { [name]: value }).settings[name]).toBe(value);
  for (const value of [min - 0.01, max + 1]) expect(() => createServer(empty, { [name]: value })).toThrow(name);
});

test.each([
  ["a string", t.string(), (n) => "橋".repeat(n), 256],
  ["bytes", t.bytes(), (n) => Uint8Array.from({ length: n }, (_, i) => 255 - i), 1024],
  ["a list", t.list(t.int()), (n) => times(n, Number), 256],
  ["a map", t.map(t.int(), t.bool()), (n) => times(n, (i) => [i, true]), 256],
  ["the largest set", t.set(t.int({ min: 0, max: 70_000 }), { maxLength: 65_536 }), (n) => times(n, Number), 65_536],
  ["the largest entity", t.bytes({ maxLength: 2 ** 18 - 6 }), (n) => new Uint8Array(n).fill(7), 2 ** 18 - 6],
])("%s reaches a client at its full length, and takes no more", (_, field, make, maxLength) => {
  const Thing = entity({ field });
  const net = simulate(defineGame({ entities: { Thing } }));
  const client = net.join();
  const thing = net.server.spawn(Thing, { field: make(maxLength) });
  expect(() => Object.assign(thing, { field: make(maxLength + 1) })).toThrow(`above its maxLength of ${maxLength}`);
  net.settle();
  expect([...client.get(thing).field].join()).toBe([...make(maxLength)].join());
});

test("a server holds 2²² entities, counting each once more for each condition, and has room again after a despawn", () => {
  const Thing = entity(Object.fromEntries(times(63, (i) => [`secret${i}`, t.bool().byRule()])));
  const server = createServer(defineGame({ entities: { Thing } }));
  const [first] = times(2 ** 22 / 64, () => server.spawn(Thing));
  expect(() => server.spawn(Thing)).toThrow("at most 4194304 entities");
  server.despawn(first);
  server.step();
  expect(server.spawn(Thing).alive).toBe(true);
});

test.each([
  [640, 'Items.rows."item7"'],
  [641, "Items.runsOf16.from"],
  [10_240, "Items.runsOf16.from"],
  [10_241, "Items.runsOf256.from"],
])("a client whose table of %d rows differs in a cell is told of %s", (count, place) => {
  const gameWith = (price) => {
    const rows = Object.fromEntries(times(count, (i) => [`item${i}`, { price: i === 7 ? price : 0 }]));
    return defineGame({ tables: { Items: table({ price: t.int() }, rows) } });
  };
  const net = simulate(gameWith(1));
  const client = net.join({ game: gameWith(2) });
  net.settle();
  expect(client.closeReason.message).toContain(place);
});
