import { describe, expect, test } from "vitest";
import { createServer, defineGame, entity, place, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { LINKS } from "./support/links.ts";
import { at, comingsAndGoings, packetsOf, stage } from "./support/stage.ts";

const Player = entity({ position: t.position() });
const Door = entity({ position: t.position(), knocks: t.int(), sign: t.string(), key: t.int().within(20) });
const Tree = entity(
  {
    position: t.position(),
    wood: t.int().default(10),
    species: t.enum(["pine", "oak"]).initialOnly(),
    nest: t.int().within(10),
  },
  { cullDistance: 50 },
);
const entities = { Player, Door, Tree };
const game = defineGame({ entities });
const forest = (trees) => defineGame({ entities, level: [place(Tree, trees)] });
const level = forest([{ ...at(1), species: "oak", nest: 3 }, at(2), { ...at(900), species: "oak", wood: 4 }]);

describe.each(LINKS)("on %s", (_, link) => {
  function start(dormancy) {
    const { server, net, join } = stage(game, Player, link);
    const [ann, bob] = [join(), join()];
    const door = server.spawn(Door, at(1), { dormancy });
    net.settle();
    const knocks = (...players) => {
      net.settle();
      return players.map(({ client }) => client.get(door).knocks);
    };
    return { server, net, join, ann, bob, door, knocks };
  }

  test.each(["awake", "never"])(
    "a write to an entity that is %s is sent, however long it has been still",
    (dormancy) => {
      const { net, ann, door, knocks } = start(dormancy);
      net.run(10);
      door.knocks = 1;
      expect([knocks(ann), door.net.dormancy]).toEqual([[1], dormancy]);
    },
  );

  test.each([0, 5])("a dormant entity holds back all its fields until it wakes, %d s later", (seconds) => {
    const { net, ann, door } = start("dormant");
    const shown = () => {
      net.settle();
      const { knocks, key, position } = ann.client.get(door);
      return [knocks, key, position.x];
    };
    Object.assign(door, { knocks: 1, key: 2, ...at(3) });
    net.run(seconds);
    expect(shown()).toEqual([0, 0, 1]);
    door.net.dormancy = "awake";
    expect(shown()).toEqual([1, 2, 3]);
  });

  test.each([
    ["the write comes first", ["write", "flush"]],
    ["the flush comes first", ["flush", "write"]],
    ["the write came long before", ["write", "wait", "flush"]],
  ])("a flush sends once when %s", (_, order) => {
    const { net, ann, door, knocks } = start("dormant");
    const steps = { write: () => door.knocks++, flush: () => door.net.flush(), wait: () => net.run(5) };
    for (const step of order) steps[step]();
    expect(knocks(ann)).toEqual([1]);
    door.knocks++;
    expect([knocks(ann), door.net.dormancy]).toEqual([[1], "dormant"]);
  });

  test("what was written before an entity became dormant arrives, even if its packet is lost", () => {
    const { net, ann, door, knocks } = start("awake");
    net.setConditions({ loss: 1 });
    door.knocks = 1;
    net.step();
    door.net.dormancy = "dormant";
    net.step(3);
    net.setConditions({ loss: link.loss ?? 0 });
    expect(knocks(ann)).toEqual([1]);
  });

  test("an entity can be dormant for one peer and awake for another", () => {
    const { server, net, ann, bob, door, knocks } = start("awake");
    door.net.setDormantFor(ann.peer, true);
    net.settle();
    door.knocks = 1;
    expect([knocks(ann, bob), door.net.dormancy]).toEqual([[0, 1], "partial"]);
    expect([ann, bob].map(({ peer }) => server.explain(peer, door).dormant)).toEqual([true, false]);
    door.net.flush();
    expect(knocks(ann, bob)).toEqual([1, 1]);
    door.knocks = 2;
    expect(knocks(ann, bob)).toEqual([1, 2]);
    door.net.setDormantFor(ann.peer, false);
    expect([knocks(ann, bob), door.net.dormancy]).toEqual([[2, 2], "awake"]);
  });

  test("a dormant entity comes into view with its present values, and its despawning is not held back", () => {
    const { server, net, join, ann, door, knocks } = start("dormant");
    door.knocks = 1;
    expect(knocks(ann, join())).toEqual([0, 1]);
    server.despawn(door);
    net.settle();
    expect(ann.has(door)).toBe(false);
  });

  describe("an entity of the level", () => {
    function start() {
      const { server, net, join } = stage(level, Player, link);
      const [oak, pine, far] = server.query(Tree);
      return { server, net, join, oak, pine, far };
    }

    test("is on every client with its placed values, however far away", () => {
      const { server, join, oak, far } = start();
      const { client, peer } = join();
      expect(client.query(Tree).map(({ species, wood, nest }) => [species, wood, nest])).toEqual([
        ["oak", 10, 3],
        ["pine", 10, 0],
        ["oak", 4, undefined],
      ]);
      expect(oak.net.dormancy).toBe("initial");
      expect(server.explain(peer, far)).toMatchObject({ relevant: false, rule: "level", lastSentAt: undefined });
    });

    test("is sent once it is written, to those who join later too", () => {
      const { net, join, oak, pine } = start();
      pine.wood = 8;
      const early = join();
      oak.wood = 9;
      oak.position.x = 3;
      net.run(5);
      for (const { client } of [early, join()])
        expect([client.get(oak).wood, client.get(oak).position.x, client.get(pine).wood]).toEqual([9, 3, 8]);
    });

    test("becomes dormant for all through a flush, which reaches those who join later", () => {
      const { net, join, oak } = start();
      const early = join();
      oak.wood = 9;
      oak.net.flush();
      net.settle();
      expect(join().client.get(oak).wood).toBe(9);
      oak.wood = 8;
      net.settle();
      expect([oak.net.dormancy, early.client.get(oak).wood]).toEqual(["dormant", 9]);
    });

    test("that was destroyed or hidden is gone by the time a late joiner connects", () => {
      const { server, net, join, oak, pine, far } = start();
      const log = comingsAndGoings(join().client, Tree);
      server.despawn(far);
      oak.net.hidden = true;
      net.run(5);
      const sapling = server.spawn(Tree, at(900));
      const late = net.join({ at: [0, 0, 0] });
      let atConnect = [];
      late.onConnect(() => {
        atConnect = late.query(Tree).map(({ id }) => id);
      });
      net.settle();
      expect([log.sort(), atConnect]).toEqual([["destroyed", "out-of-range"], [pine.id]]);
      expect(late.get(sapling)).toBeUndefined();
    });

    test("stays as it was while it is far away, and catches up when the viewer comes near", () => {
      const { server, net, join, far } = start();
      const { client, character, has } = join();
      const log = comingsAndGoings(client, Tree);
      const sign = server.spawn(Door);
      sign.net.attachTo(far);
      far.wood = 1;
      net.run(5);
      expect([client.get(far).wood, has(sign)]).toEqual([4, false]);
      character.position.x = 880;
      net.settle();
      expect([client.get(far).wood, has(sign), log]).toEqual([1, true, []]);
    });

    test("that stops being hidden is not sent to those who are far away", () => {
      const { net, join, far } = start();
      const { has } = join();
      far.net.hidden = true;
      net.settle();
      far.net.hidden = false;
      net.settle();
      expect(has(far)).toBe(false);
    });

    test("is kept up to date from afar if a rule reveals it", () => {
      const { server, net, join, far } = start();
      server.setRelevancyRule(Tree, () => true);
      const { client } = join();
      far.wood = 1;
      net.settle();
      expect(client.get(far).wood).toBe(1);
    });
  });
});

test("a flush is one update, and writes to a dormant entity are none", () => {
  const { server, net, join } = stage(game, Player, { ordered: true });
  const { client } = join();
  const door = server.spawn(Door, at(1), { dormancy: "dormant" });
  net.settle();
  server.onTick(() => {
    door.sign = `${server.tick}`.padEnd(200);
  });
  const { toClient } = net.record(client);
  net.run(3);
  door.net.flush();
  net.run(3);
  expect(toClient.filter(({ length }) => length > 200)).toHaveLength(1);
});

test("a level of 5,000 unchanged entities sends the same bytes as one of none", () => {
  const Rock = entity({ position: t.position(), shape: t.int().initialOnly() });
  const rocks = Array.from({ length: 5000 }, (_, i) => ({ ...at(i % 500, i / 50), shape: i }));
  const [full, empty] = [rocks, []].map((placed) => {
    const net = simulate(defineGame({ entities: { Rock }, level: [place(Rock, placed)] }));
    const client = net.join({ at: [0, 0, 0] });
    const packets = packetsOf(net, client, () => {
      net.run(2);
      net.peerOf(client).viewFrom(at(400).position);
      net.run(2);
    });
    expect(client.query(Rock).map(({ shape }) => shape)).toEqual(placed.map(({ shape }) => shape));
    return packets;
  });
  expect(full).toEqual(empty);
});

test("a client with another level is refused", () => {
  const net = simulate(forest([at(1)]));
  const client = net.join({ game: forest([at(2)]) });
  net.run(1);
  expect(client.closeReason).toMatchObject({ code: "mismatch", message: expect.stringContaining("Tree in the level") });
});

test("two servers of one game do not share the state of its level", () => {
  const Shelf = entity({ books: t.list(t.int(), { maxLength: 4 }) });
  const library = defineGame({ entities: { Shelf }, level: [place(Shelf, [{ books: [1] }])] });
  createServer(library).query(Shelf)[0].books.push(2);
  expect([...createServer(library).query(Shelf)[0].books]).toEqual([1]);
});

test("a bad value in a level is an error that says which entity has it", () => {
  expect(() => forest([at(1), { wood: 0.5 }])).toThrow(/^Tree 1 of the level: Tree.wood: 0.5/);
});

test.each([
  ["awake", "partial", 'Door.net.dormancy: "partial" is not assigned; call setDormantFor'],
  ["awake", "initial", "put the entity in defineGame({ level })"],
  ["awake", "asleep", '"asleep" is not one of "never", "awake", "dormant"'],
  ["never", "dormant", 'it is "never"; set it to "awake" first'],
])("going from %s to %s is an error that says what to do", (dormancy, next, message) => {
  const door = createServer(game).spawn(Door, {}, { dormancy });
  expect(() => Object.assign(door.net, { dormancy: next })).toThrow(message);
  expect(door.net.dormancy).toBe(dormancy);
});
