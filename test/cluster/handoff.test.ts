import { describe, expect, test, vi } from "vitest";
import { createRecorder, openPlayback } from "wildwire/recording";
import { Invited } from "../../src/zones/crossing/messages.ts";
import { at, Bang, Chest, game, Horse, News, Note, Pat, Player, ranch, Scroll, Take, Tool } from "./ranch.ts";

describe("a player who walks over a border", () => {
  test("keeps its objects, its prediction, its fields and all that it owns", async () => {
    const { net, join, hooks, ownersOf } = await ranch();
    const [ada, bo] = [join(), join("Bo")];
    const player = ada.entity();
    Object.assign(player, { mood: 7 }).bag.push(5);
    net.server("west").spawn(Tool, { holder: player }, { owner: player }).net.attachTo(player, at(1));
    ada.walk(1, 0.5);
    const { corrections } = ada.prediction;
    const own = ada.client.viewTarget;
    const comings = [];
    for (const { client } of [ada, bo])
      for (const type of [Player, Tool, Chest]) client.onLeave(type, () => comings.push("left"));
    ada.walk(1, 4, () => expect([...own.bag]).toEqual([5]));

    expect([net.zoneOf(ada.client), ownersOf(Player), ownersOf(Tool)]).toEqual(["east", ["west", "east"], ["east"]]);
    expect(ada.client.viewTarget).toBe(own);
    expect([comings, ada.comebacks, ada.prediction.corrections]).toEqual([[], [], corrections]);
    const [tool] = net.server("east").query(Tool);
    expect([tool.holder, tool.owner, ada.entity().mood]).toEqual([ada.entity(), ada.entity(), 7]);
    expect(tool.position.x).toBeCloseTo(ada.entity().position.x + 1);
    expect(bo.client.query(Player).find(({ name }) => name === "Ada").bag).toBeUndefined();
    expect(hooks).toEqual(["west onJoin Ada", "west onJoin Bo"]);
  });

  test("gets its own position in every tick, and is sent little by a zone that it is only near", async () => {
    const { net, join, run } = await ranch();
    const [ada, east] = [join(), net.server("east")];
    const horse = east.spawn(Horse, { position: at(10) });
    east.onTick(() => horse.position.z++);
    const [{ connection }] = east.clients.expected;
    const packets = vi.spyOn(connection.link, "endBody");
    const inputs = vi.spyOn(connection, "readMessage");
    run(2);
    expect([packets.mock.calls.length < 12, inputs.mock.calls.length]).toEqual([true, 0]);
    ada.walk(1, 0.5);
    const xs = [];
    ada.walk(1, 4, () => xs.push(ada.client.viewTarget.position.x));
    expect([net.zoneOf(ada.client), new Set(xs).size]).toEqual(["east", xs.length]);
  });

  test.each([4, 15, 50, 75])("is not pulled back by a handoff that takes %d ticks", async (ticks) => {
    const { net, join } = await ranch();
    const ada = join();
    ada.walk(1, 0.5);
    const before = ada.prediction.corrections;
    const opening = vi.spyOn(net.zones.get("east").arrivals, "openHeld").mockImplementation(() => {});
    net.server("west").onDepart(() => net.server("east").after(ticks / 30, () => opening.mockRestore()));
    ada.walk(1, 7);
    expect([net.zoneOf(ada.client), ada.prediction.corrections - before]).toEqual(["east", 0]);
  });

  test("is not pulled back if its inputs reach the new zone late", async () => {
    const { net, join } = await ranch();
    const [ada, east] = [join(), net.server("east")];
    ada.walk(1, 0.5);
    const before = ada.prediction.corrections;
    const [{ connection }] = east.clients.expected;
    net.server("west").onDepart(() => {
      const held = [];
      const stall = vi.spyOn(connection, "receive").mockImplementation((packet) => held.push(packet.slice()));
      east.after(0.7, () => {
        stall.mockRestore();
        for (const packet of held) connection.receive(packet, east.nowMs);
      });
    });
    ada.walk(1, 7);
    expect([net.zoneOf(ada.client), ada.prediction.corrections - before]).toEqual(["east", 0]);
  });

  test("stays in its zone until it is beyond the hysteresis", async () => {
    const { net, join, run } = await ranch();
    const ada = join();
    const zones = [3.5, 4.5, -3.5, -4.5].map((x) => {
      ada.entity().position.x = x;
      run(2);
      return net.zoneOf(ada.client);
    });
    expect(zones).toEqual(["west", "east", "east", "west"]);
  });

  test("is sent to its new zone when it logs in again", async () => {
    const { net, join, run, hooks, ownersOf } = await ranch();
    const ada = join();
    ada.entity().bag.push(5);
    ada.walk(1, 4);
    ada.client.close();
    run(1);
    const again = join();
    expect([net.zoneOf(again.client), [...again.entity().bag], ownersOf(Player)]).toEqual(["east", [5], ["east"]]);
    expect(hooks).toEqual(["west onJoin Ada", "east onLeave Ada", "east onJoin Ada"]);
  });

  test("is recorded on both sides of it, without the ticket", async () => {
    const { join, run } = await ranch();
    const recorder = createRecorder();
    const ada = join("Ada", { recorder });
    ada.walk(1, 4);
    run(1);
    const playback = openPlayback(game, recorder.save());
    playback.seek(playback.durationSeconds);
    expect(playback.client.viewTarget.position.x).toBe(ada.client.viewTarget.position.x);
    playback.seek(1);
    expect(playback.client.viewTarget.position.x).toBe(-10);
    const tickets = [];
    playback.client.onEvent(Invited, ({ ticket }) => tickets.push(ticket));
    playback.step(20);
    expect([tickets, playback.client.connected]).toEqual([[], true]);
  });

  test.each([1, 2, 3, 4, 5, 6])("hears each event for the whole world once, with seed %d", async (seed) => {
    const { net, join, run } = await ranch({
      seed,
      bus: { roundTripMs: 10 * seed, jitterMs: 20, loss: seed > 3 ? 0.1 : 0 },
    });
    const ada = join();
    const heard = [];
    let number = 0;
    ada.client.onEvent(News, (news) => heard.push(news.number));
    for (const x of [1, -1])
      ada.walk(x, 5, () => ["west", "east"].map((zone) => net.server(zone).broadcast(News, { number: number++ })));
    run(3);
    expect(heard.toSorted((a, b) => a - b)).toEqual(Array.from({ length: number }, (_, i) => i));
  });

  test.each([4096, 4097])(
    "catches up on the last 4,096 of %i broadcasts, and of other events, that it missed",
    async (count) => {
      const { net, join, run } = await ranch();
      const ada = join();
      const [news, bangs] = [[], []];
      ada.client.onEvent(News, ({ number }) => news.push(number));
      ada.client.onEvent(Bang, ({ number }) => bangs.push(number));
      net.server("west").onDepart(() => {
        for (let number = 1; number <= count; number++) {
          net.server("east").broadcast(News, { number });
          net.server("east").emit(Bang, { number, at: at(10) }, { within: 100, reliableWithin: 100 });
        }
      });
      ada.entity().position.x = 10;
      run(5);
      for (const heard of [news, bangs]) expect([heard.length, heard.at(-1)]).toEqual([4096, count]);
      expect(ada.comebacks).toEqual([]);
    },
  );

  test.each([1, 2, 3, 4])("hears each event of a place or an entity once, with seed %d", async (seed) => {
    const { net, join, run } = await ranch({
      seed,
      bus: { roundTripMs: 30 * seed, jitterMs: 20, loss: seed > 2 ? 0.1 : 0 },
    });
    const horses = [
      net.server("west").spawn(Horse, { position: at(-3) }),
      net.server("east").spawn(Horse, { position: at(3) }),
    ];
    const ada = join();
    const heard = [];
    let number = 0;
    for (const event of [News, Bang]) ada.client.onEvent(event, (payload) => heard.push(payload.number));
    const sound = (zone, i) => {
      net.server(zone).emit(Bang, { number: number++, at: at(0) }, { within: 100, reliableWithin: 100 });
      net.server(zone).sendToViewers(horses[i], News, { number: number++ });
    };
    for (const x of [1, -1]) ada.walk(x, 5, () => ["west", "east"].map(sound));
    run(3);
    expect(heard.toSorted((a, b) => a - b)).toEqual(Array.from({ length: number }, (_, i) => i));
  });

  test("is not handed over in the middle of a short stream", async () => {
    const { net, join, run } = await ranch();
    const ada = join();
    let count = 0;
    ada.client.onStream(Scroll, { record: () => void count++ });
    const peer = net.peerOf(ada.client);
    peer.budgetBytesPerSecond = 8000;
    peer.stream(
      Scroll,
      Array.from({ length: 2000 }, (_, i) => ({ number: 1e6 + i })),
    );
    ada.entity().position.x = 10;
    run(3);
    expect([count, net.zoneOf(ada.client)]).toEqual([2000, "east"]);
  });

  test("plays on in its own zone while the next is full, and crosses once it is not", async () => {
    const { net, join, run } = await ranch({ server: { maxClients: 2 } });
    const residents = ["Bo", "Cy"].map((name) => {
      const player = join(name);
      net.server("west").teleport(player.entity(), at(500));
      run(2);
      return player;
    });
    const ada = join();
    ada.entity().position.x = 10;
    run(25);
    expect([net.zoneOf(ada.client), ada.client.away, ada.comebacks]).toEqual(["west", false, []]);
    residents[0].client.close();
    run(2);
    expect([net.zoneOf(ada.client), ada.comebacks]).toEqual(["east", []]);
  });

  test("takes the last place in the next zone from one who is only near it", async () => {
    const { net, join, run } = await ranch({ server: { maxClients: 3 } });
    const [near, bo, cy] = [join("Di"), join("Bo"), join("Cy")];
    for (const player of [bo, cy]) net.server("west").teleport(player.entity(), at(500));
    run(3);
    const ada = join();
    ada.entity().position.x = 10;
    run(3);
    expect([near, bo, cy, ada].map(({ client }) => net.zoneOf(client))).toEqual(["west", "east", "east", "east"]);
  });
});

test("a player who is teleported far into another zone follows", async () => {
  const { net, join, run } = await ranch();
  const ada = join();
  net.server("east").spawn(Horse, { position: at(2010) });
  net.server("west").teleport(ada.entity(), at(2000));
  run(2);
  expect([net.zoneOf(ada.client), ada.comebacks, ada.client.count(Horse)]).toEqual(["east", [], 1]);
});

test("an entity that crosses keeps its references and those to it, also through restarts", async () => {
  const { net, run, ownersOf } = await ranch();
  const west = net.server("west");
  const [stays, goes] = [-5, -3].map((x) => west.spawn(Horse, { position: at(x) }));
  [stays.friend, goes.friend] = [goes, stays];
  goes.position.x = 10;
  run(1);
  expect([ownersOf(Horse), goes.isCopy, stays.friend]).toEqual([["west", "east"], true, goes]);
  for (const zone of ["west", "east"]) await net.restart(zone);
  run(3);
  const [arrived] = net.server("east").query(Horse);
  expect([arrived.position.x, arrived.friend.position.x, arrived.friend.friend]).toEqual([10, -5, arrived]);
  expect(ownersOf(Horse)).toEqual(["west", "east"]);
});

test("a rider and its mount cross together", async () => {
  const { net, join, run, ownersOf } = await ranch();
  const [ada, bo] = [join(), join("Bo")];
  const horse = net.server("west").spawn(Horse, { position: at(-10) });
  for (const rider of [ada, bo]) {
    rider.prediction.stop();
    rider.entity().net.controller = undefined;
    rider.entity().net.attachTo(horse, at(0, 1));
  }
  horse.position.x = 12;
  run(3);
  expect([ownersOf(Horse), ownersOf(Player), ada.comebacks, bo.comebacks]).toEqual([
    ["east"],
    ["east", "east"],
    [],
    [],
  ]);
});

test("what a forwarded command spawns for its sender goes to the sender's zone", async () => {
  const { net, join, run, ownersOf } = await ranch();
  net.server("east").spawn(Horse, { position: at(10) });
  const ada = join();
  ada.client.send(Pat, { horse: ada.client.query(Horse)[0] });
  run(2);
  expect([ownersOf(Note), ada.client.query(Note).map(({ text }) => text)]).toEqual([["west"], ["patted"]]);
});

describe("a transfer", () => {
  const chestOf = ({ client }) => client.query(Chest)[0];

  test("takes from a chest across the border, which then goes home", async () => {
    const { net, join, run, ownersOf } = await ranch();
    const ada = join();
    ada.client.send(Take, { chest: chestOf(ada) });
    run(0.5);
    expect([[...ada.client.viewTarget.bag], [...chestOf(ada).items], ownersOf(Chest)]).toEqual([[1], [2, 3], ["west"]]);
    run(2);
    expect([ownersOf(Chest), [...net.server("east").query(Chest)[0].items]]).toEqual([["east"], [2, 3]]);
  });

  test.each(["west", "east"])("has saved both sides if the %s dies straight after it", async (zone) => {
    const { net, join, run, ownersOf } = await ranch();
    const ada = join();
    ada.client.send(Take, { chest: chestOf(ada) });
    run(0.5);
    await net.restart(zone);
    run(5);
    expect([[...ada.entity().bag], [...chestOf(ada).items], ownersOf(Chest)]).toEqual([[1], [2, 3], ["east"]]);
  });

  test("gives each item to one of the players who reach for it from both sides", async () => {
    const { join, run, failures } = await ranch();
    const [ada, bo] = [join(), join("Bo")];
    bo.walk(1, 4);
    for (let times = 0; times < 3; times++) {
      for (const player of [ada, bo]) player.client.send(Take, { chest: chestOf(player) });
      run(0.1);
    }
    run(3);
    expect([...ada.entity().bag, ...bo.entity().bag].sort()).toEqual([1, 2, 3]);
    await Promise.resolve();
    expect(failures).toEqual([]);
  });

  test("between two players, asked for from both sides at once, runs on both", async () => {
    const { net, join, run } = await ranch();
    const [ada, bo] = [join(), join("Bo")];
    bo.walk(1, 4);
    const done = ["west", "east"].map((zone) => {
      const both = net.server(zone).query(Player, { copies: true });
      return net.server(zone).transfer(both, () => both.map(({ bag }) => bag.push(1)).length);
    });
    run(5);
    expect([[...ada.entity().bag], [...bo.entity().bag], ada.comebacks, bo.comebacks]).toEqual([
      [1, 1],
      [1, 1],
      [],
      [],
    ]);
    expect(await Promise.all(done)).toEqual([2, 2]);
  });

  test("fails, and changes nothing, while the other zone cannot be reached", async () => {
    const { net, join, run, failures } = await ranch();
    const ada = join();
    net.cut("east");
    ada.client.send(Take, { chest: chestOf(ada) });
    run(6);
    await expect.poll(() => failures).toEqual(["transfer: another zone did not hand its entity over within 5 s"]);
    expect([...ada.entity().bag]).toEqual([]);
  });
});

test.each([
  ["the bus", (net) => net.cut("west")],
  ["the database", (net) => net.failDatabase()],
])("while %s is away, play goes on and the handoff waits", async (_service, fail) => {
  const { net, join, run } = await ranch();
  const ada = join();
  fail(net);
  ada.walk(1, 5);
  expect([net.zoneOf(ada.client), Math.round(ada.client.viewTarget.position.x / 5)]).toEqual(["west", 4]);
  net.heal();
  run(8);
  expect([net.zoneOf(ada.client), ada.comebacks]).toEqual(["east", []]);
});

test("an errand for a player waits while its zone is drained", async () => {
  const gifts = new Map();
  const setUp = (server) =>
    gifts.set(
      server.zone,
      server.errand("Gift", {}, (_, player) => player.bag.push(1)),
    );
  const { net, join, run } = await ranch({ setUp, clients: { roundTripMs: 300 } });
  const ada = join();
  run(2);
  const [copy] = net.server("east").query(Player, { copies: true });
  await net.drain("west");
  gifts.get("east")(copy);
  run(4);
  expect([...ada.entity().bag]).toEqual([1]);
});

test("a drained zone's players carry on with its next process", async () => {
  const { net, join, run, hooks, ownersOf } = await ranch();
  const ada = join();
  const [own, former] = [ada.client.viewTarget, net.server("west")];
  ada.entity().mood = 3;
  await net.drain("west");
  ada.walk(-1, 3);
  expect([ada.client.viewTarget === own, ada.comebacks, ada.entity().mood, former.closed]).toEqual([true, [], 3, true]);
  expect([hooks, ownersOf(Player)]).toEqual([["west onJoin Ada"], ["west"]]);
  expect(own.position.x).toBeLessThan(-20);
  await net.restart("west");
  run(3);
  expect(ownersOf(Player)).toEqual(["west"]);
});
