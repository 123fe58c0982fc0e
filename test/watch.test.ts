import { expect, test, vi } from "vitest";
import { defineGame, entity, mirroredSet, singleton, struct, t, watch, watchConnection } from "wildwire";
import { simulate } from "wildwire/testing";

const Player = entity(
  {
    position: t.position(),
    name: t.string(),
    score: t.int(),
    bag: t.list(struct({ amount: t.int() })),
    get friend() {
      return t.ref(Player);
    },
  },
  { cullDistance: Infinity },
);
const Match = singleton({ phase: t.enum(["lobby", "play"]) });
const Flags = mirroredSet(t.int(), t.string());
const game = defineGame({ entities: { Player }, singletons: { Match }, mirroredSets: { Flags } });

function start(options = {}) {
  const net = simulate(game, options);
  const client = net.join();
  const [ann, bob, cy] = ["Ann", "Bob", "Cy"].map((name) => net.server.spawn(Player, { name }));
  net.settle();
  const follow = (select) => {
    const { subscribe, getSnapshot } = watch(client, select);
    const listener = vi.fn();
    return { getSnapshot, listener, stop: subscribe(listener) };
  };
  return { net, client, ann, bob, cy, follow };
}

test("a snapshot is the same object until something in it changes, and an old one never changes", () => {
  const { net, client, ann, follow } = start();
  const { getSnapshot, listener } = follow(() => client.get(ann));
  const first = getSnapshot();
  net.run(1);
  expect(getSnapshot()).toBe(first);
  expect(listener).not.toHaveBeenCalled();

  ann.position.x = 5;
  net.settle();
  expect(listener.mock.calls).toEqual([[getSnapshot()]]);
  expect(getSnapshot()).toMatchObject({ id: ann.id, name: "Ann", position: { x: 5 }, owned: false });
  expect(first.position.x).toBe(0);
  expect(getSnapshot().bag).toBe(first.bag);

  const { position } = getSnapshot();
  ann.bag.push({ amount: 2 });
  net.settle();
  expect(getSnapshot().bag).toEqual([{ amount: 2 }]);
  expect(getSnapshot().position).toBe(position);

  net.server.despawn(ann);
  net.settle();
  expect(getSnapshot()).toBeUndefined();
});

test("fields that were not selected wake nobody", () => {
  const { net, client, ann, follow } = start();
  const { listener } = follow(() => client.query(Player).map(({ id, score }) => ({ id, score })));
  ann.position.x = 5;
  net.settle();
  expect(listener).not.toHaveBeenCalled();
});

test("a row stays the same object while others change, overtake it or leave, and one packet is one call", () => {
  const { net, client, ann, bob, cy, follow } = start();
  const { getSnapshot, listener } = follow(() => client.query(Player).sort((a, b) => b.score - a.score));
  const row = getSnapshot().find(({ id }) => id === bob.id);
  cy.score = 3;
  net.server.despawn(ann);
  net.settle();
  expect(getSnapshot().map(({ name }) => name)).toEqual(["Cy", "Bob"]);
  expect(getSnapshot()[1]).toBe(row);
  expect(listener).toHaveBeenCalledTimes(1);
});

test("entities that refer to each other can be watched", () => {
  const { net, client, ann, bob, follow } = start();
  [ann.friend, bob.friend] = [bob, ann];
  const whole = follow(() => client.get(ann));
  const score = follow(() => client.get(ann).friend?.score);
  bob.score = 4;
  net.settle();
  expect(whole.getSnapshot().friend).toBe(client.get(bob));
  expect(score.getSnapshot()).toBe(4);
});

test("singletons, ownership, mirrored sets and the time are followed", () => {
  const { net, client, bob, follow } = start();
  const { getSnapshot, listener } = follow(() => ({
    match: client.state(Match),
    mine: new Set(client.query(Player).flatMap(({ owned, name }) => (owned ? [name] : []))),
    flags: new Map(client.mirroredSet(Flags)),
  }));
  const seconds = follow(() => Math.floor(client.serverTime));
  net.run(3);
  expect(seconds.listener).toHaveBeenCalledTimes(3);
  expect(listener).not.toHaveBeenCalled();

  net.server.state(Match).phase = "play";
  bob.owner = net.peerOf(client);
  net.server.mirroredSet(Flags).set(1, "red");
  net.settle();
  expect(getSnapshot()).toMatchObject({
    match: { phase: "play" },
    mine: new Set(["Bob"]),
    flags: new Map([[1, "red"]]),
  });
});

test("without subscribers it selects only when asked, and is still current and stable", () => {
  const { net, client, ann, follow } = start();
  const select = vi.fn(() => [client.get(ann).score]);
  const { getSnapshot, stop } = follow(select);
  stop();
  stop();
  select.mockClear();
  ann.score = 2;
  net.settle();
  expect(select).not.toHaveBeenCalled();
  expect(getSnapshot()).toEqual([2]);
  expect(getSnapshot()).toBe(getSnapshot());
});

test("members that come, go or are undefined count as changes, whatever they are called", () => {
  const { client } = start();
  const shapes = [{ a: 1 }, { a: 1, b: undefined }, { a: 1, c: undefined }, {}, { constructor: undefined }, [], {}];
  shapes.push(JSON.parse('{ "__proto__": { "a": 1 } }'), {});
  let shape = {};
  const { getSnapshot } = watch(client, () => shape);
  for (shape of shapes) {
    expect(Object.entries(getSnapshot())).toStrictEqual(Object.entries(shape));
    expect(getSnapshot()).toBe(getSnapshot());
  }
});

test("many updates in one frame select twice at most, and the frame shows the last of them", () => {
  const { net, client, follow } = start();
  const local = { value: 0 };
  const select = vi.fn(() => local.value);
  const { getSnapshot } = follow(select);
  net.run(0.02);
  select.mockClear();
  for (local.value = 0; local.value < 10; local.value++) client.update();
  client.frame();
  client.frame();
  expect(getSnapshot()).toBe(10);
  expect(select.mock.calls.length).toBeLessThanOrEqual(2);
});

test("a listener that throws is reported and does not stop the others", () => {
  const { net, client, ann } = start();
  const score = watch(client, () => client.get(ann).score);
  const listener = vi.fn();
  score.subscribe(() => {
    throw new Error("no such element");
  });
  score.subscribe(listener);
  ann.score = 1;
  expect(() => net.settle()).toThrow("no such element");
  expect(listener).toHaveBeenCalledWith(1);
});

test("the connection's state goes through connecting, connected, away and closed", () => {
  const net = simulate(game, { reconnect: true });
  const client = net.join();
  const { subscribe, getSnapshot } = watchConnection(client);
  const seen = [getSnapshot().status];
  subscribe(({ status }) => status === seen.at(-1) || seen.push(status));
  net.settle();
  net.drop(client, { seconds: 1 });
  net.run(3);
  client.close();
  expect(seen).toEqual(["connecting", "connected", "away", "connected", "closed"]);
  expect(getSnapshot().closeReason.code).toBe("left");
});
