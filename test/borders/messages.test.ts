import { describe, expect, test } from "vitest";
import { type Client, createServer, type Server, t } from "wildwire";
import {
  Aim,
  at,
  Feed,
  game,
  grid,
  Howl,
  halves,
  Laws,
  Marks,
  Pet,
  Player,
  quarters,
  ROUGH,
  row,
  Wolf,
} from "./plains.ts";

function listen(client: Client) {
  const pitches: number[] = [];
  client.onEvent(Howl, ({ pitch }) => pitches.push(pitch));
  return pitches;
}

const hurter = (server: Server) =>
  server.errand("hurt", { amount: t.int({ min: 0, max: 9 }) }, ({ amount }, wolf) => {
    if (wolf?.is(Wolf)) wolf.health -= amount;
  });

describe("events", () => {
  test("a broadcast reaches every zone's peers once and in order, on a rough bus", () => {
    const net = row({ bus: ROUGH });
    const heard = [-800, -300, 300, 800].map((x) => listen(net.join({ at: [x, 0, 0] })));
    net.run(2);
    const pitches = Array.from({ length: 40 }, (_, pitch) => pitch);
    for (const pitch of pitches) {
      net.server("d").broadcast(Howl, { pitch });
      net.step();
    }
    net.run(3);
    expect(heard).toEqual(Array(4).fill(pitches));
  });

  test("an event at a place reaches as far across a border as it would within a zone", () => {
    const net = halves();
    const clients = [20, 250, 400].map((x) => net.join({ at: [x, 0, 0] }));
    const heard = clients.map(listen);
    const sources: unknown[] = [];
    clients[0].onEvent(Howl, ({ source }) => sources.push(source?.is(Wolf)));
    const west = net.server("west");
    const [near, far] = [-10, -250].map((x) => west.spawn(Wolf, { position: at(x) }));
    const hidden = [-10, -250].map((x) => west.spawn(Wolf, { position: at(x) }, { hidden: true }));
    net.run(1);
    for (const [pitch, source] of [near, far, ...hidden].entries()) west.emit(Howl, { source, pitch });
    net.run(0.5);
    expect(heard.map((pitches) => pitches.sort())).toEqual([[0, 1], [0], []]);
    expect(sources.sort()).toEqual([true, undefined]);
  });

  test("an entity's viewers on both sides get its event, even as it despawns", () => {
    const net = halves();
    const heard = [-20, 20, 400].map((x) => listen(net.join({ at: [x, 0, 0] })));
    const wolf = net.server("west").spawn(Wolf, { position: at(-10) });
    net.run(1);
    net.server("east").sendToViewers(net.find("east", wolf) as typeof wolf, Howl, { pitch: 1 });
    net.run(0.2);
    net.server("west").sendToViewers(wolf, Howl, { pitch: 2 });
    net.server("west").despawn(wolf);
    net.run(0.5);
    expect(heard).toEqual([[1, 2], [1, 2], []]);
  });
});

describe("commands", () => {
  function petting(options: Parameters<typeof halves>[0] = {}) {
    const handled: unknown[] = [];
    const net = halves({
      ...options,
      setUp(server, { name }) {
        server.onJoin((peer) => {
          peer.viewTarget = server.spawn(Player, { gold: 7 }, { owner: peer });
        });
        server.onCommand(Aim, (peer, { wolf }) => handled.push([name, peer.isVisitor, wolf?.isCopy]));
        server.onCommand(Pet, (peer, { wolf }) => {
          const [player] = server.ownedBy(peer, Player);
          handled.push([name, peer.name, peer.account, peer.data, player.gold, peer.viewTarget === player]);
          if (wolf) wolf.health++;
          peer.send(Howl, { pitch: wolf?.health });
        });
        server.onRequest(Feed, (_, { wolf }) => {
          if (wolf === undefined || wolf.health > 100) return "full";
          wolf.health += 10;
          return { wolf };
        });
      },
    });
    const client = net.join({ at: [5, 0, 0], name: "Ada", account: "ada", data: { rank: 2 } });
    const wolf = net.server("west").spawn(Wolf, { position: at(-5) });
    net.run(2);
    return { net, client, wolf, handled, seen: client.query(Wolf)[0] };
  }

  test("one that names a copy is handled once by the owner, for a visitor who can be answered", () => {
    const { net, client, wolf, seen, handled } = petting({ bus: ROUGH });
    const heard = listen(client);
    for (let count = 0; count < 20; count++, net.step()) client.send(Pet, { wolf: seen });
    net.run(3);
    expect(handled).toEqual(Array(20).fill(["west", "Ada", "ada", { rank: 2 }, 7, true]));
    expect([wolf.health, heard.length, heard.at(-1)]).toEqual([120, 20, 120]);
  });

  test("one that is not to be forwarded is handled where its sender is", () => {
    const { net, client, seen, handled } = petting();
    client.send(Aim, { wolf: seen });
    net.run(0.2);
    expect(handled).toEqual([["east", false, true]]);
  });

  test("a request is answered by the owner, after what it wrote", async () => {
    const { net, client, seen } = petting();
    const first = client.request(Feed, { wolf: seen });
    const second = client.request(Feed, { wolf: seen });
    let health: number | undefined;
    void first.then(() => (health = seen.health));
    for (let tick = 0; tick < 10; tick++) await Promise.resolve(net.step());
    expect([await first, health]).toEqual([{ ok: true, reply: { wolf: seen } }, 110]);
    expect(await second).toEqual({ ok: false, error: "full" });
  });

  test("the owner can kick a visitor", () => {
    const { net, client, seen } = petting();
    net.server("west").onCommand(Pet, (peer) => peer.kick("No petting"));
    client.send(Pet, { wolf: seen });
    net.run(0.5);
    expect(client.closeReason).toMatchObject({ code: "kicked", message: "No petting" });
  });
});

describe("errands", () => {
  test("on a single server one runs at once, with its payload checked", () => {
    const server = createServer(game);
    const hurt = hurter(server);
    const wolf = server.spawn(Wolf);
    hurt(wolf, { amount: 3 });
    expect([wolf.health, server.owns(at(5000)), server.ownsWorld]).toEqual([97, true, true]);
    expect(() => hurt(wolf, { amount: 10 })).toThrow("hurt.amount");
  });

  test("one for a place runs in its zone, and one for neither in the first", () => {
    const ran: string[] = [];
    const errands = new Map<string, (to: { x: number; y: number } | undefined) => void>();
    const net = row({
      setUp: (server, { name }) =>
        errands.set(
          name,
          server.errand("note", {}, () => ran.push(name)),
        ),
    });
    for (const to of [at(900), undefined, at(300), at(-300)]) {
      errands.get("d")?.(to);
      net.run(0.2);
    }
    expect(ran).toEqual(["d", "a", "c", "b"]);
  });

  test.each([1, 2, 3])("each is run exactly once on an entity that keeps changing zones (seed %i)", (seed) => {
    const hurts = new Map<string, ReturnType<typeof hurter>>();
    const net = quarters({ seed, bus: ROUGH, setUp: (server, { name }) => hurts.set(name, hurter(server)) });
    let wolf = net.server("zone-0-0").spawn(Wolf, { health: 1000 });
    net.run(2);
    for (let round = 1; round <= 20; round++) {
      const to = net.map.names[(round * (seed === 2 ? 3 : 1)) % 4];
      net.move(wolf, to, (round % 4) / 30);
      for (let tick = 0; tick < 5; tick++, net.step())
        for (const [zone, hurt] of hurts) hurt(net.server(zone).query(Wolf, { copies: true })[0], { amount: 1 });
      [wolf] = net.server(to).query(Wolf);
    }
    net.run(6);
    expect(wolf.health).toBe(1000 - 20 * 5 * 4);
  });

  test("one waits out a cut, and is dropped for an entity that has despawned", () => {
    const hurts = new Map<string, ReturnType<typeof hurter>>();
    const net = halves({ setUp: (server, { name }) => hurts.set(name, hurter(server)) });
    const [kept, doomed] = [1, 2].map(() => net.server("west").spawn(Wolf));
    net.run(0.2);
    net.cut("west");
    for (const copy of net.server("east").query(Wolf, { copies: true })) hurts.get("east")?.(copy, { amount: 5 });
    net.server("west").despawn(doomed);
    net.run(8);
    net.heal();
    net.run(2);
    expect([kept.health, doomed.health]).toEqual([95, 100]);
  });
});

describe("mirrored sets", () => {
  const section = (x: number) => grid.tileAt(at(x)).id;
  function marked() {
    const copied: number[] = [];
    const net = halves({
      server: { logger: { info() {}, warn() {}, error() {} } },
      setUp: (server) =>
        server.placeSections(Marks, {
          tileOf: (id) => grid.tileWithId(id),
          reachMetres: 100,
          onCopy: (_, key) => copied.push(key),
        }),
    });
    return { net, copied, marks: (zone: string, x: number) => net.server(zone).mirroredSet(Marks, section(x)) };
  }

  test("a placed section is written in one zone, and copied to those near it and their clients", () => {
    const { net, marks, copied } = marked();
    const client = net.join({ at: [5, 0, 0] });
    marks("west", -10).set(1, 5);
    marks("west", -500).set(2, 5);
    net.run(1);
    expect([...client.mirroredSet(Marks, section(-10))]).toEqual([[1, 5]]);
    expect([marks("east", -500).size, copied]).toEqual([0, [1]]);
    expect(() => marks("east", -10).set(1, 6)).toThrow("read-only copy");
    expect(() => marks("east", -10).delete(1)).toThrow("read-only copy");
    marks("west", -10).delete(1);
    net.run(0.5);
    expect(client.mirroredSet(Marks, section(-10)).size).toBe(0);
  });

  test("a copy is put right after a long cut, and only its differences are told", () => {
    const { net, marks, copied } = marked();
    for (let key = 0; key < 20_000; key++) marks("west", -10).set(key, 1);
    net.run(0.5);
    net.cut("west");
    net.run(20);
    marks("west", -10).delete(5);
    marks("west", -10).set(6, 2);
    copied.length = 0;
    net.heal();
    net.run(2);
    expect([marks("east", -10).size, marks("east", -10).get(6), copied.sort()]).toEqual([19_999, 2, [5, 6]]);
  });

  test("a set that is not placed is the first zone's, and reaches all", () => {
    const net = row();
    const client = net.join({ at: [800, 0, 0] });
    net.server("a").mirroredSet(Laws).set("tax", true);
    net.run(1);
    expect([client.mirroredSet(Laws).get("tax"), net.server("d").mirroredSet(Laws).isCopy]).toEqual([true, true]);
  });

  test("a reach beyond the linked zones is refused", () => {
    const setUp = (server: Server) => server.placeSections(Marks, { tileOf: () => undefined, reachMetres: 600 });
    expect(() => row({ setUp })).toThrow("give the cluster a reachMetres of at least 600");
    expect(row({ setUp, reachMetres: 600 }).zone("d").neighbours).toEqual(["a", "b", "c"]);
  });
});
