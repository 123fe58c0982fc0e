import { describe, expect, test } from "vitest";
import { command, createServer, defineGame, entity, onElements, struct, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";
import { countRetained } from "./support/retained.ts";

const amount = t.int({ min: 0, max: 999 });
const Store = entity({
  slots: t.list(struct({ item: amount, amount }), { maxLength: 1100 }),
  prices: t.map(t.int({ min: 0, max: 2 ** 20 - 1 }), amount, { maxLength: 1100 }),
  grid: t.list(t.list(amount, { maxLength: 32 }), { maxLength: 32 }),
  count: t.int({ min: 0, max: 1 }),
});
const game = defineGame({ entities: { Store } });
const upTo = (length, make = (i) => i) => Array.from({ length }, (_, i) => make(i));

function stocked(link) {
  const net = simulate(game, link);
  const client = net.join();
  const store = net.server.spawn(Store, {
    slots: upTo(1000, (item) => ({ item, amount: 1 })),
    prices: upTo(1000, (key) => [key, 1]),
    grid: upTo(32, () => upTo(32)),
  });
  net.settle();
  return { net, client, store };
}

/** The size of the largest packet that an edit causes. */
function largestPacket(edit, link) {
  const { net, client, store } = stocked(link);
  const { toClient } = net.record(client);
  edit(store);
  net.settle();
  expect(client.get(store).toJSON()).toEqual(store.toJSON());
  return Math.max(...toClient.map(({ length }) => length));
}

const stack = { item: 500, amount: 2 };
const EDITS = [
  ["changing one slot", 6, ({ slots }) => Object.assign(slots, { 500: stack })],
  ["a push", 9, ({ slots }) => slots.push(stack)],
  ["a removal from the middle", 3, ({ slots }) => slots.splice(500, 1)],
  ["a shift and a push", 9, ({ slots }) => slots.push(slots.shift())],
  [
    "assigning a filtered copy",
    3,
    (store) => Object.assign(store, { slots: store.slots.filter(({ item }) => item !== 500) }),
  ],
  ["a sort that moves one element", 6, ({ slots }) => slots.sort((a, b) => (b.item === 999) - (a.item === 999))],
  ["emptying it", 0, ({ slots }) => Object.assign(slots, { length: 0 })],
  ["setting a map's value", 4, ({ prices }) => prices.set(500, 2)],
  ["deleting a map's key", 3, ({ prices }) => prices.delete(500)],
  ["a change in a nested list", 5, ({ grid }) => grid[16][16]++],
];

describe("in a collection of 1,000, beyond a packet that changes one bit", () => {
  const flip = (store) => store.count++;

  test.each(EDITS)("%s costs %d bytes", (_, bytes, edit) => {
    expect(largestPacket(edit) - largestPacket(flip)).toBe(bytes);
  });

  test.each(LINKS)("changing one slot takes no packet over 32 bytes on %s", (_, link) => {
    expect(largestPacket(EDITS[0][2], link)).toBeLessThanOrEqual(32);
  });
});

describe("a client that was cut off", () => {
  function bytesToCatchUp(editEachTick) {
    const { net, client, store } = stocked({ roundTripMs: 50 });
    net.setConditions({ loss: 1 });
    for (let tick = 0; tick < 200; tick++) {
      editEachTick(store, tick);
      net.step();
    }
    const before = client.bytesReceived;
    net.heal();
    net.settle();
    expect(client.get(store).toJSON()).toEqual(store.toJSON());
    return client.bytesReceived - before;
  }

  test("is sent only the slots that changed, however often they did", () => {
    const edit = ({ slots }, tick) => upTo(20, (i) => Object.assign(slots, { [i % 3]: { item: i, amount: tick } }));
    expect(bytesToCatchUp(edit)).toBeLessThan(400);
  });

  test("is sent all of a collection once it has missed more removals than are remembered", () => {
    const edit = ({ slots }) => upTo(30, () => slots.splice(500, 1, stack));
    expect(bytesToCatchUp(edit)).toBeGreaterThan(2500);
  });
});

test("endless churn leaves a collection's memory bounded", () => {
  const server = createServer(game);
  const store = server.spawn(Store, { slots: upTo(10, () => stack), grid: [[1]] });
  onElements(server, Store, "prices", {});
  const mostOver = (ticks) =>
    Math.max(
      ...upTo(ticks, () => {
        store.slots.push(store.slots.shift());
        store.prices.set(server.tick, 1).delete(server.tick - 10);
        store.grid[0][0] = server.tick % 999;
        server.step();
        return server.tick % 25 === 0 ? countRetained([store.slots, store.prices, store.grid]) : 0;
      }),
    );
  const early = mostOver(1000);
  expect(mostOver(10_000)).toBeLessThan(1.1 * early);
});

describe("a client is disconnected, and its command is not handled, if it sends", () => {
  /** Sends a command whose one field is written by `write`. */
  function refusal(makeField, write) {
    const [Real, Forged] = upTo(2, () => command({ data: makeField() }));
    Forged.fields.data.write = write;
    const net = simulate(defineGame({ commands: { Send: Real } }));
    const handled = [];
    net.server.onCommand(Real, (_peer, { data }) => handled.push(data));
    const client = net.join({ game: defineGame({ commands: { Send: Forged } }) });
    net.settle();
    client.send(Forged, { data: [] });
    net.settle();
    expect([client.closeReason?.code, handled]).toEqual(["malformed", []]);
    return client.closeReason.message;
  }

  const nothing = t.int({ min: 5, max: 5 });
  const many = { maxLength: 40_000 };

  test.each([
    [
      "a list that is too long",
      () => t.list(t.bool(), { maxLength: 4 }),
      [5],
      "a list's length is 5, above its limit of 4",
    ],
    [
      "a length of four billion",
      () => t.set(t.int()),
      [2 ** 32 - 1],
      "a set's length is 4294967295, above its limit of 256",
    ],
    [
      "an inner list that is too long",
      () => t.list(t.list(nothing, { maxLength: 2 })),
      [1, 0, 3],
      "a list's length is 3, above its limit of 2",
    ],
    ["a list with a key twice", () => t.list(nothing), [3, 0, 0, 3], "a list has a key twice"],
    ["a set with a member twice", () => t.set(t.string({ maxLength: 2 })), [2, 0, 0], "a set has a key twice"],
    ["a value out of range", () => t.map(nothing, t.int({ min: 0, max: 2 })), [1, 0, 0], "3 is above its max of 2"],
    ["a count of elements that take no bits", () => t.list(nothing, many), [40_000], "it ends too early"],
    [
      "a count of empty lists",
      () => t.list(t.list(nothing, { maxLength: 0 }), { maxLength: 20_000 }),
      [20_000],
      "it ends too early",
    ],
    ["a count of keys that take no bits", () => t.set(struct({ nothing }), many), [40_000], "a set has a key twice"],
  ])("%s", (_, makeField, smalls, reason) => {
    const write = (writer) => {
      for (const small of smalls) writer.writeSmall(small);
    };
    expect(refusal(makeField, write)).toBe(`Bad packet: Send: data: ${reason}`);
  });
});

describe("a command's elements, however few bits they need,", () => {
  const tiny = t.set(t.int({ min: 0, max: 0 }), { maxLength: 1 });
  const nested = () => command({ data: t.optional(t.list(struct({ tiny }), { maxLength: 2000 })) });
  const data = upTo(2000, (i) => ({ tiny: i < 1000 ? [0] : [] }));

  function send(Real, Sent, payload) {
    const net = simulate(defineGame({ commands: { Send: Real } }));
    const client = net.join({ game: defineGame({ commands: { Send: Sent } }) });
    const handled = [];
    net.server.onCommand(Real, (_peer, received) => handled.push(received.data));
    net.settle();
    const before = client.bytesSent;
    client.send(Sent, payload);
    net.settle();
    return { handled, bytes: client.bytesSent - before, reason: client.closeReason?.message };
  }

  test("cost the client a byte each, and five more for each collection that is not empty", () => {
    const { handled, bytes } = send(nested(), nested(), { data });
    expect(handled).toEqual([data.map(({ tiny }) => ({ tiny: new Set(tiny) }))]);
    expect(bytes).toBeGreaterThan(2000 + 1000 * 6);
    expect(bytes).toBeLessThan(1.05 * (2000 + 1000 * 6));
  });

  test("are refused if the client has not paid that", () => {
    const Forged = nested();
    Forged.fields.data.weigh = () => 0;
    expect(send(nested(), Forged, { data })).toMatchObject({
      handled: [],
      reason: "Bad packet: Send: it ends too early",
    });
  });

  test("fit the longest message that the server takes, even when every collection is full", () => {
    const digit = t.int({ min: 0, max: 3 });
    const full = () => command({ data: t.map(digit, t.set(digit, { maxLength: 4 }), { maxLength: 4 }) });
    const { handled, reason } = send(full(), full(), { data: upTo(4, (key) => [key, upTo(4)]) });
    expect([handled.length, reason]).toEqual([1, undefined]);
  });
});
