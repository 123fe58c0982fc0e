import { describe, expect, test } from "vitest";
import { defineGame, entity, onElements, singleton, struct, t, table } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS, PERFECT } from "./support/links.ts";

const Items = table({}, { wood: {} });
const Stack = struct({ item: t.row(Items), amount: t.int({ min: 1, max: 999 }) });
const word = t.string({ maxLength: 8 });
const Mark = entity({ position: t.position() }, { cullDistance: 20 });
const Box = entity({
  words: t.list(word),
  scores: t.map(word, t.int()),
  allies: t.set(t.ref(Mark)),
  leader: t.ref(Mark),
  shelves: t.list(t.list(word, { maxLength: 4 })),
  spare: t.optional(t.set(word)),
  diary: t.list(word).ownerOnly(),
  count: t.int(),
});
const Chest = entity({ position: t.position(), items: t.list(Stack, { maxLength: 40 }).within(10) });
const Match = singleton({ words: t.list(word) });
const game = defineGame({ entities: { Box, Chest, Mark }, singletons: { Match } });

function logElements(side, Type, name, log = [], show = (value) => value) {
  onElements(side, Type, name, {
    add: (_entity, value, at) => log.push(`add ${show(value)} at ${show(at)}`),
    change: (_entity, value, at, previous) => log.push(`change ${previous} to ${value} at ${at}`),
    remove: (_entity, value, at) => log.push(`remove ${show(value)} at ${show(at)}`),
  });
  return log;
}

/** `play` makes an edit, checks that the server and the client were told the same, and returns that. */
function start(values, listen, link = PERFECT) {
  const net = simulate(game, link);
  const client = net.join({ at: [0, 0, 0] });
  const box = net.server.spawn(Box, values);
  net.settle();
  const logs = [net.server, client].map((side) => {
    const log = [];
    listen(side, log);
    return log;
  });
  const play = (edit = () => {}) => {
    edit();
    net.settle();
    expect(logs[1]).toEqual(logs[0]);
    return logs.map((log) => log.splice(0))[0];
  };
  return { net, server: net.server, client, box, play, first: play() };
}

const elementsOf = (name, show) => (side, log) => logElements(side, Box, name, log, show);

describe.each(LINKS)("server and client are told the same on %s", (_, link) => {
  test("when an element is removed from the middle of a list, the callback names it", () => {
    const { client, box, play } = start({ words: ["a", "b", "c", "d", "e"] }, elementsOf("words"), link);
    expect(play(() => box.words.splice(1, 1))).toEqual(["remove b at 1"]);
    expect(play(() => Object.assign(box, { words: box.words.filter((w) => w !== "d") }))).toEqual(["remove d at 2"]);
    expect(client.get(box).words).toEqual(["a", "c", "e"]);
  });

  test("when a map key is removed and added again in one tick, the client holds the new value", () => {
    const { client, box, play } = start({ scores: [["ann", 1]] }, elementsOf("scores"), link);
    expect(play(() => box.scores.delete("ann") && box.scores.set("ann", 2))).toEqual(["change 1 to 2 at ann"]);
    expect(client.get(box).scores).toEqual(new Map([["ann", 2]]));
  });

  test("of removals from the end, then additions and changes from the front", () => {
    const { box, play } = start({ words: ["a", "b", "c", "d"] }, elementsOf("words"), link);
    const log = play(() => {
      box.words[2] = "C";
      box.words.pop();
      box.words.splice(0, 1, "x", "y");
    });
    expect(log).toEqual(["remove d at 3", "remove a at 0", "add x at 0", "add y at 1", "change c to C at 3"]);
  });

  test("of only the element that a sort moves", () => {
    const { box, play } = start({ words: ["b", "c", "d", "a"] }, elementsOf("words"), link);
    expect(play(() => box.words.sort())).toEqual(["remove a at 3", "add a at 0"]);
  });

  test("of a change inside an element", () => {
    const { box, play } = start({ shelves: [["a"], ["b"]] }, elementsOf("shelves"), link);
    expect(play(() => box.shelves[1].push("c"))).toEqual(["change b to b,c at 1"]);
  });

  test("when a referenced entity despawns", () => {
    const listen = (side, log) => {
      logElements(side, Box, "allies", log, (mark) => mark.id);
      side.onChange(Box, "leader", (_box, leader) => log.push(`leader ${leader?.id}`));
    };
    const { server, box, play } = start({}, listen, link);
    const [ally, leader] = [server.spawn(Mark), server.spawn(Mark)];
    play(() => box.allies.add(ally));
    play(() => Object.assign(box, { leader }));
    expect(play(() => server.despawn(ally))).toEqual([`remove ${ally.id} at ${ally.id}`]);
    expect(play(() => server.despawn(leader))).toEqual(["leader undefined"]);
  });
});

describe("server and client are told the same", () => {
  test("of the elements that are there at first, and those that come and go with an entity", () => {
    const { server, box, play, first } = start({ words: ["a", "b"] }, elementsOf("words"));
    expect(first).toEqual(["add a at 0", "add b at 1"]);
    expect(play(() => server.spawn(Box, { words: ["c"] }))).toEqual(["add c at 0"]);
    expect(play(() => server.despawn(box))).toEqual(["remove b at 1", "remove a at 0"]);
  });

  test("of an optional collection's elements", () => {
    const { box, play } = start({}, elementsOf("spare"));
    expect(play(() => Object.assign(box, { spare: ["a"] }))).toEqual(["add a at a"]);
    expect(play(() => Object.assign(box, { spare: undefined }))).toEqual(["remove a at a"]);
  });

  test("of a singleton's elements", () => {
    const { server, play } = start({}, (side, log) => logElements(side, Match, "words", log));
    expect(play(() => server.state(Match).words.push("a"))).toEqual(["add a at 0"]);
  });

  test("by onChange, once a tick, with values that later edits leave alone", () => {
    const listen = (side, log) => side.onChange(Box, "words", (_box, ...values) => log.push(values));
    const { box, play } = start({ words: ["a"] }, listen);
    const log = play(() => box.words.push("b") && box.words.push("c"));
    box.words.length = 0;
    expect(log).toEqual([[["a", "b", "c"], ["a"]]]);
  });

  test("of nothing when edits cancel out, or another field changes", () => {
    const listen = (side, log) => {
      logElements(side, Box, "words", log);
      side.onChange(Box, "words", () => log.push("changed"));
    };
    const { box, play } = start({ words: ["a"] }, listen);
    expect(play(() => box.words.push("b") && box.words.pop())).toEqual([]);
    expect(play(() => Object.assign(box, { words: ["a"], count: 1 }))).toEqual([]);
  });

  test("of nothing more once cancelled, even between two elements", () => {
    const listen = (side, log) => {
      const stop = onElements(side, Box, "words", { add: (_box, value) => log.push(value) && stop() });
    };
    const { box, play } = start({}, listen);
    expect(play(() => box.words.push("a", "b"))).toEqual(["a"]);
    expect(play(() => box.words.push("c"))).toEqual([]);
  });
});

describe("an element callback", () => {
  test("that throws is reported, and the other elements are still told", () => {
    const { net, server, box } = start({}, () => {});
    const told = [];
    onElements(server, Box, "words", { add: (_box, value) => told.push(value) && JSON.parse(value) });
    server.onError((_error, source) => told.push(source));
    box.words.push("?", "1");
    expect(() => net.step()).toThrow(SyntaxError);
    expect(told).toEqual(["?", "onElements(Box.words)", "1"]);
  });

  test("on the server may edit the collection, and is told of that in the next tick", () => {
    const { server, box, play } = start({}, (side, log) => side.onChange(Box, "count", () => log.push("count")));
    const ticks = [];
    onElements(server, Box, "words", {
      add: (_box, value) => ticks.push(server.tick) && value === "a" && box.words.push("b"),
    });
    play(() => box.words.push("a"));
    expect(ticks).toEqual([ticks[0], ticks[0] + 1]);
  });

  test("is refused for a field that is no collection, or under a misspelt name", () => {
    const { server, client } = start({}, () => {});
    for (const side of [server, client]) {
      expect(() => onElements(side, Box, "count", {})).toThrow("Box.count: only lists, maps and sets have elements");
      expect(() => onElements(side, Box, "words", { added() {} })).toThrow("there are add, change, remove");
    }
  });
});

test("a chest's contents reach only the player beside it", () => {
  const net = simulate(game, { seed: 7, roundTripMs: 100, loss: 0.1 });
  const near = net.join({ at: [2, 0, 0] });
  const far = net.join({ at: [40, 0, 0] });
  const chest = net.server.spawn(Chest, { items: [{ item: Items.wood, amount: 3 }] });
  net.settle();
  expect(near.get(chest).items).toHaveLength(1);
  expect(far.get(chest).items).toBeUndefined();
});

describe.each(LINKS)("on %s", (_, link) => {
  test("a client tells a collection that it may not see from an empty one, and gets the present one on return", () => {
    const net = simulate(game, link);
    const client = net.join({ at: [40, 0, 0] });
    const chest = net.server.spawn(Chest);
    const log = logElements(client, Chest, "items", [], (value) => value.amount ?? value);
    client.onChange(Chest, "items", (_chest, items) => log.push(items?.length ?? "not visible"));
    const visit = (x) => {
      net.peerOf(client).viewFrom({ x, y: 0, z: 0 });
      net.settle();
      return log.splice(0);
    };
    net.settle();
    expect(visit(2)).toEqual([0]);
    chest.items.push({ item: Items.wood, amount: 3 });
    expect(visit(2)).toEqual(["add 3 at 0", 1]);
    expect(visit(40)).toEqual(["remove 3 at 0", "not visible"]);
    chest.items[0] = { ...chest.items[0], amount: 4 };
    expect(visit(40)).toEqual([]);
    expect(visit(2)).toEqual(["add 4 at 0", 1]);
    expect(visit(400).filter((line) => line !== "not visible")).toEqual(["remove 4 at 0"]);
  });

  test("an owner-only collection's elements move with its ownership", () => {
    const net = simulate(game, link);
    const clients = [net.join(), net.join()];
    const logs = clients.map((client) => logElements(client, Box, "diary"));
    net.settle();
    const box = net.server.spawn(Box, { diary: ["a"] }, { owner: net.peerOf(clients[0]) });
    net.settle();
    box.owner = net.peerOf(clients[1]);
    box.diary[0] = "b";
    net.settle();
    expect(logs).toEqual([["add a at 0", "remove a at 0"], ["add b at 0"]]);
    expect(clients.map((client) => client.get(box).diary)).toEqual([undefined, ["b"]]);
  });

  test("a set's member comes and goes as the client sees that entity", () => {
    const net = simulate(game, link);
    const client = net.join({ at: [0, 0, 0] });
    const log = logElements(client, Box, "allies", [], () => "mark");
    const mark = net.server.spawn(Mark, { position: { x: 90, y: 0, z: 0 } });
    const box = net.server.spawn(Box, { allies: [mark] });
    const sizes = [90, 0, 90].map((x) => {
      mark.position.x = x;
      net.settle();
      return client.get(box).allies.size;
    });
    expect([sizes, log]).toEqual([
      [0, 1, 0],
      ["add mark at mark", "remove mark at mark"],
    ]);
  });
});
