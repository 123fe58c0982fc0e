// What games and clients get wrong around a handoff.

import { expect, test, vi } from "vitest";
import { defineGame, entity, singleton, t, tileGrid, zoned } from "wildwire";
import { simulateCluster, splitWorld } from "wildwire/cluster";
import { NO_TRANSPORT } from "../../src/link/transport.ts";
import { Invited } from "../../src/zones/crossing/messages.ts";
import { at, Chest, Horse, Note, Player, ranch } from "./ranch.ts";

/** Lets time pass, and returns the messages of what was reported meanwhile. */
function errorsDuring(run, seconds) {
  const messages = [];
  for (let left = 30 * seconds; left > 0; left--) {
    try {
      run(1 / 30);
    } catch (error) {
      messages.push(error.message);
    }
  }
  return messages;
}

function damageParcels({ database }, damage) {
  const post = database.post.bind(database);
  database.post = (parcel) => post(Object.assign(parcel, { data: damage(parcel.data) }));
}

test("a player crosses without the members of its data that are not JSON, and each is named once", async () => {
  const { net, join, run } = await ranch();
  const data = { team: "red" };
  const ada = join("Ada", { data });
  Object.assign(data, { id: 5n, loop: { data } });
  ada.entity().bag.push(5);
  ada.entity().position.x = 10;
  const named = [];
  net.server("west").onError(({ message }) => named.push(message.split(" ")[0]));
  errorsDuring(run, 2);
  expect(named).toEqual(["peer.data.id", "peer.data.loop"]);
  expect([net.zoneOf(ada.client), [...ada.entity().bag], ada.comebacks]).toEqual(["east", [5], []]);
  expect(net.peerOf(ada.client).data).toEqual({ team: "red" });
});

test("an entity crosses without what is carried for it, if that is not JSON", async () => {
  const setUp = (server) => server.carry("count", { pack: () => 5n, unpack() {} });
  const { net, run, ownersOf } = await ranch({ setUp });
  net.server("west").spawn(Horse, { position: at(10) });
  expect(errorsDuring(run, 2)).toEqual([expect.stringContaining("BigInt")]);
  expect(ownersOf(Horse)).toEqual(["east"]);
});

test("a parcel that cannot be unpacked fails its zone once, and the next process keeps what was saved of it", async () => {
  const { net, run, ownersOf } = await ranch();
  damageParcels(net, (data) => data.replace('"x":10', '"x":true'));
  net.server("west").spawn(Horse, { position: at(10) });
  expect(errorsDuring(run, 1)).toEqual([expect.stringContaining("Horse.position")]);
  await net.restart("east");
  run(1);
  expect(ownersOf(Horse)).toEqual(["east"]);
});

test("a parcel whose records cannot be mapped stops the load, as any other record does", async () => {
  const { net, run } = await ranch();
  damageParcels(net, (data) => data.replace('\\"x\\":10', '\\"x\\":true'));
  net.server("west").spawn(Horse, { position: at(10) });
  net.server("west").onDespawn(Horse, () => net.stop("east"));
  run(0.5);
  await expect(net.restart("east")).rejects.toMatchObject({ code: "unmapped" });
});

test("a parcel that is not JSON fails its zone, and is named when the zone is loaded", async () => {
  const { net, run } = await ranch();
  const parcel = { id: "p1", zone: "east", accounts: [], placed: [], data: '{"cargo":[' };
  net.database.post(parcel);
  expect(errorsDuring(run, 1)).toEqual([expect.stringContaining("the parcel p1 is damaged")]);
  await expect(net.restart("east")).rejects.toMatchObject({ code: "corrupt" });
});

test.each(["id", "account", "type", "version", "data"])(
  "so does one with a record whose %s is damaged",
  async (column) => {
    const { net, join, run } = await ranch();
    damageParcels(net, (data) => {
      const parcel = JSON.parse(data);
      parcel.rows[0][column] = true;
      return JSON.stringify(parcel);
    });
    join().entity().position.x = 10;
    expect(errorsDuring(run, 2)).toEqual([expect.stringMatching(/the parcel .* is damaged/)]);
    await expect(net.restart("east")).rejects.toMatchObject({ code: "corrupt" });
  },
);

test.each([
  ["west", "onDepart"],
  ["east", "onArrive"],
])("a save that the %s asks for in %s has the player once, though it is the zone's last", async (zone, hook) => {
  const { net, join, run } = await ranch({ setUp: (server, save) => server[hook](() => void save.flush()) });
  const ada = join();
  const { registry } = net.zones.get(zone).context;
  const write = registry.write;
  const counts = new Set();
  vi.spyOn(registry, "write").mockImplementation((...saved) => {
    write(...saved);
    counts.add(net.database.parcels.size + registry.readPlayer("Ada").length);
  });
  ada.entity().position.x = 10;
  run(1);
  expect([net.zoneOf(ada.client), [...counts]]).toEqual(["east", [1]]);
});

test("a nudge that the bus repeats, at any time and to any later process, brings nothing twice", async () => {
  const { net, run, ownersOf } = await ranch();
  const { notes } = net.zones.get("west").context;
  const send = vi.spyOn(notes, "send");
  net.server("west").spawn(Horse, { position: at(10) });
  while (net.server("east").count(Horse) === 0) run(1 / 30);
  const nudge = send.mock.calls.find(([, kind]) => kind === "nudge");
  const repeat = () => {
    notes.send(...nudge);
    expect(ownersOf(Horse)).toEqual([]);
  };
  net.server("east").despawn(net.server("east").query(Horse)[0]);
  run(0.7, repeat);
  await net.restart("east");
  run(0.7, repeat);
  net.server("west").spawn(Horse, { position: at(10) });
  send.mockClear();
  while (net.server("east").count(Horse) === 0) run(1 / 30);
  Object.assign(
    nudge,
    send.mock.calls.find(([, kind]) => kind === "nudge"),
  );
  net.server("east").despawn(net.server("east").query(Horse)[0]);
  run(5, repeat);
});

test("what is given to a peer that has just crossed follows it", async () => {
  const { net, join, run, ownersOf } = await ranch();
  const [ada, west] = [join(), net.server("west")];
  west.onDepart((peer) => {
    for (const seconds of [0, 3]) west.after(seconds, () => west.spawn(Note, { text: `${seconds}` }, { owner: peer }));
  });
  ada.entity().position.x = 10;
  run(5);
  expect([ownersOf(Note), ada.client.query(Note).map(({ text }) => text)]).toEqual([
    ["east", "east"],
    ["0", "3"],
  ]);
});

test("a player who is kicked in the tick of its crossing does not get away", async () => {
  const { net, join, run, hooks } = await ranch();
  const [ada, west] = [join(), net.server("west")];
  west.onTick(() => {
    for (const peer of west.peers) {
      peer.viewTarget.position.x = 10;
      peer.kick();
    }
  });
  run(2);
  expect([hooks, ada.client.closeReason.code]).toEqual([["west onJoin Ada", "west onLeave Ada"], "kicked"]);
});

test("what a player took from the level is not there again after a handoff that its client missed", async () => {
  const { net, join, run, ownersOf } = await ranch();
  const ada = join();
  const west = net.server("west");
  const [chest] = west.query(Chest, { copies: true });
  void west.transfer([chest], () => Object.assign(chest, { owner: ada.entity() }));
  run(3);
  west.onDepart(() => {
    ada.client.close();
    net.stop("east");
  });
  ada.entity().position.x = 10;
  run(2);
  await net.restart("east");
  run(11);
  expect(ownersOf(Chest)).toEqual([]);
  await net.restart("east");
  run(1);
  expect(ownersOf(Chest)).toEqual([]);
  const again = join();
  const chests = net.server("east").query(Chest);
  expect(chests.map(({ items, owner }) => [[...items], owner])).toEqual([[[1, 2, 3], again.entity()]]);
});

test("a client that saves up tickets still has one place in the next zone", async () => {
  const { net, join, run } = await ranch();
  const ada = join();
  const tickets = [];
  ada.client.onEvent(Invited, ({ ticket }) => tickets.push(ticket));
  ada.client.lifecycle.host.dialAhead = () => () => {};
  ada.entity().position.x = -100;
  run(4);
  ada.entity().position.x = -10;
  run(10);
  const { server, doorkeeper } = net.zones.get("east");
  const connections = tickets.map((ticket) => {
    const { identity, onAdmitted } = doorkeeper.redeem(ticket);
    const connection = server.admit(NO_TRANSPORT, identity);
    onAdmitted(connection);
    return connection;
  });
  run(0.1);
  expect([connections.length, server.clientCount]).toEqual([3, 1]);
});

test("one player's transfers leave room for others', and ask for an entity once", async () => {
  const { net, join, run } = await ranch();
  const [ada, bo, west] = [join(), join("Bo"), net.server("west")];
  const [chest] = west.query(Chest, { copies: true });
  const send = vi.spyOn(net.zones.get("west").context.notes, "send");
  const take = (player) => west.transfer([player.entity(), chest], () => "done").catch(({ message }) => message);
  const outcomes = [...Array.from({ length: 5000 }, () => take(ada)), take(bo)];
  run(1);
  expect((await Promise.all(outcomes)).slice(-2)).toEqual([
    "transfer: 64 are already waiting with this Player",
    "done",
  ]);
  expect(send.mock.calls.filter(([, kind]) => kind === "borrow").length).toBeLessThan(5);
  expect(west.count(Player)).toBe(2);
});

test("a singleton stays in its zone when what it owns is asked for", async () => {
  const Bank = singleton({ gold: t.int() }, { persistent: true });
  const Vault = entity({ position: t.position() }, { persistent: true });
  const game = defineGame({ entities: { Vault }, singletons: { Bank } }, zoned());
  const net = await simulateCluster(game, { map: splitWorld(tileGrid(), 2, 1), setUp() {} });
  const [first, second] = ["zone-0-0", "zone-1-0"].map((zone) => net.server(zone));
  first.spawn(Vault, { position: at(-2) }, { owner: first.state(Bank) });
  net.run(2);
  const outcome = second.transfer(second.query(Vault, { copies: true }), () => {}).catch(({ message }) => message);
  net.run(6);
  first.state(Bank).gold = 1;
  expect(await outcome).toContain("did not hand its entity over");
});

test("a note from a zone that is not on the map is refused, and no later tick trips over it", async () => {
  const { net, run, ownersOf } = await ranch();
  const note = ["borrow", { name: "Chest@8,0,0", sinceTick: 0 }];
  net.bus.send("west", "east", Buffer.from(`\x01${JSON.stringify(["north", note])}`));
  expect(errorsDuring(run, 1)).toEqual(['"north" is not a zone of this map']);
  expect(ownersOf(Chest)).toEqual(["east"]);
});

test("a neighbour that gives entities of two types one name is refused, and mends", async () => {
  const { net, join, run } = await ranch();
  const { client } = join();
  const [neighbour] = net.zones.get("east").borders.frontage.post.neighbours.values();
  const tell = neighbour.tell.bind(neighbour);
  vi.spyOn(neighbour, "tell").mockImplementationOnce((note) => tell({ ...note, name: "Chest@8,0,0", term: 999 }));
  net.server("east").spawn(Horse, { position: at(3) });
  expect(errorsDuring(run, 3)).toEqual([expect.stringContaining("one name to entities of two types")]);
  expect([client.connected, client.count(Horse), client.query(Chest)[0].items]).toEqual([true, 1, [1, 2, 3]]);
});
