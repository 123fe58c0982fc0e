// The tests that SQLite and PostgreSQL both pass. `database` has `create()`, which gives a location, `query(location, sql)`,
// `fingerprint(location)`, which changes if anything is written, and `refuseWrites(location)`, which returns its undoing.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { connect, connectLocal, createRooms, createServer, defineGame, entity, t } from "wildwire";
import { listen } from "wildwire/node";
import { openSave } from "wildwire/saves";
import {
  at,
  Calendar,
  Chest,
  CURIO,
  Curio,
  Door,
  Items,
  Notes,
  Player,
  quiet,
  valuesOf,
  village,
  welcomePlayers,
} from "./village.ts";

export async function open(location, options = {}, game = village) {
  const server = createServer(game, { logger: quiet });
  const save = await openSave(server, location, options);
  if (game === village) welcomePlayers(server);
  const close = () => {
    server.close();
    return server.finished;
  };
  onTestFinished(close);
  const join = async (account) => {
    await connectLocal(server, { account, name: account });
    return server.peers.at(-1).viewTarget;
  };
  return { server, save, close, join };
}

export function startTrader(location, seed, env = {}) {
  const program = fileURLToPath(new URL("trader.ts", import.meta.url));
  const options = { stdio: ["ignore", "pipe", "inherit"], env: { ...process.env, ...env } };
  const child = spawn(process.execPath, ["--conditions=wildwire-source", program, location, seed], options);
  const closed = once(child, "close");
  const kill = () => {
    child.kill("SIGKILL");
    return closed;
  };
  onTestFinished(kill);
  return { output: child.stdout, kill };
}

export function testDatabase(database) {
  async function filled() {
    const location = await database.create();
    const { server, join, close } = await open(location);
    server.spawn(Chest, { gold: 500 });
    (await join("ann")).gold = 700;
    await close();
    return location;
  }

  async function expectRefusal(location, code, message, ...how) {
    const before = await database.fingerprint(location);
    await expect(open(location, ...how)).rejects.toMatchObject({ code, message: expect.stringContaining(message) });
    expect(await database.fingerprint(location)).toEqual(before);
  }

  test("a world and its players come back, with changes and despawns since the first save", async () => {
    const location = await database.create();
    const first = await open(location);
    const curio = valuesOf(first.server.spawn(Curio, CURIO));
    const doomed = first.server.spawn(Chest);
    const ann = await first.join("ann'; --");
    const chest = first.server.spawn(Chest, { builder: ann });
    first.server.mirroredSet(Notes, 3).set("\0\"'".repeat(1000), { item: Items.wood, amount: 2 });
    await first.save.flush();
    first.server.despawn(doomed);
    chest.gold = ann.gold = 12;
    expect([first.save.isNew, await first.close()]).toEqual([true, true]);

    const { server, save, join } = await open(location);
    expect([save.isNew, server.time, server.count(Player)]).toEqual([false, first.server.time, 0]);
    expect(server.query(Curio).map(valuesOf)).toEqual([curio]);
    expect(server.mirroredSet(Notes, 3).get("\0\"'".repeat(1000)).amount).toBe(2);
    const back = await join("ann'; --");
    expect(server.query(Chest).map(({ gold, builder }) => [gold, builder === back, back.gold])).toEqual([
      [12, true, 12],
    ]);
  });

  test("a world of several pages comes back whole before any spawn hook runs, and so do all of its deletions", async () => {
    const location = await database.create();
    const Rock = entity({ size: t.int() }, { persistent: true });
    const Sign = entity({ rock: t.ref(Rock) }, { persistent: true });
    const game = defineGame({ entities: { Rock, Sign } });
    const first = await open(location, {}, game);
    const sign = first.server.spawn(Sign);
    for (let size = 1; size <= 5001; size++) sign.rock = first.server.spawn(Rock, { size });
    sign.rock.owner = sign;
    await first.save.flush();
    await first.close();

    const server = createServer(game);
    const counts = new Set();
    server.onSpawn(Rock, () => counts.add(server.count(Rock) + server.count(Sign)));
    const save = await openSave(server, location);
    const [{ rock }] = server.query(Sign);
    expect([[...counts], rock.size, rock.owner.is(Sign)]).toEqual([[5002], 5001, true]);
    for (const each of server.query(Rock)) server.despawn(each);
    await save.flush();
    server.close();
    await server.finished;
    expect(await database.query(location, "SELECT type FROM wildwire_records")).toEqual([{ type: "Sign" }]);
  });

  test("offline players are read, listed over several pages and deleted, but never one who is online", async () => {
    const location = await filled();
    const guests = Array.from({ length: 501 }, (_, i) => `guest:${i}`);
    const rows = guests.map((account, i) => `('world', 'g${i}', '', '${account}', 'Player', 0, '{"fields":{}}', NULL)`);
    await database.query(location, `INSERT INTO wildwire_records VALUES ${rows}`);
    const { save, join, close } = await open(location);
    const listed = async () => (await Array.fromAsync(save.readPlayers())).map(({ account }) => account).sort();
    expect((await save.readPlayer("ann")).entities).toMatchObject([{ type: "Player", fields: { gold: 700 } }]);
    expect(await listed()).toEqual(["ann", ...guests].sort());
    await join("guest:7");
    expect(await save.deletePlayers([...guests, "nobody"])).toBe(500);
    expect([await listed(), await save.readPlayer("guest:8")]).toEqual([["ann", "guest:7"], undefined]);
    await close();
    await expect(save.readPlayer("ann")).rejects.toThrow("This server has closed");
  });

  test("an account or a name of 512 bytes is kept, and one more, a NUL or half a character is refused", async () => {
    const location = await database.create();
    const letters = Array.from({ length: 170 }, (_, i) => String.fromCharCode(0x4e00 + ((i * 7919) % 20_000))).join("");
    const longest = `${letters}ab`;
    const { server, save, join } = await open(location, { name: longest });
    const reversed = [...longest].reverse().join("");
    (await join(reversed)).gold = 3;
    server.mirroredSet(Notes).set(longest.slice(0, 126), { item: Items.wood, amount: 1 });
    await save.flush();
    expect((await save.readPlayer(reversed)).entities[0].fields.gold).toBe(3);
    for (const text of [`${longest}x`, "a\0b", "a\ud83c"]) {
      await expect(open(location, { name: text })).rejects.toThrow("512 bytes");
      await expect(save.readPlayer(text)).rejects.toThrow("512 bytes");
    }
  });

  test("a save in format 1 still opens", async () => {
    const location = await database.create();
    await database.query(location, readFileSync(new URL("../fixtures/saves/format-1.sql", import.meta.url), "utf8"));
    await expectFixture(location);
  });

  test("closing the listener saves first, and a guest finds its bag after the restart", async () => {
    const location = await database.create();
    for (const expected of [0, 1]) {
      const { server, save } = await open(location, { autosaveSeconds: Infinity });
      const listener = await listen(server, { port: 0, auth: "guests" });
      const client = await connect(village, listener.url, { guestSecret: "the secret of this test" });
      expect(client.query(Player)[0].bag).toHaveLength(expected);
      server.query(Player)[0].bag.push({ item: Items.sword, amount: 1 });
      await listener.close();
      expect(save.savedTime).toBe(server.time);
    }
  });

  test("each room has a save of its own, also when it is asked for again as it closes", async () => {
    const location = await database.create();
    const rooms = createRooms(village, async (server, { name }) => {
      await openSave(server, location, { name });
      server.onJoin(() => server.state(Calendar).day++);
    });
    const visit = async (room) => (await connectLocal(rooms, { room })).state(Calendar).day;
    expect([await visit("../a"), await visit("b"), await visit("b")]).toEqual([1, 1, 2]);
    for (const { server } of rooms.all()) server.close();
    expect(await Promise.all([visit("../a"), visit("b")])).toEqual([2, 3]);
    rooms.close();
    expect(await rooms.finished).toBe(true);
  });

  test("a server that closes before its first tick leaves the save as it was, migrations and all", async () => {
    const location = await filled();
    const before = await database.fingerprint(location);
    const { server, close } = await open(location, { migrations: { 1: { entity: () => "drop" } } });
    server.spawn(Curio);
    await close();
    expect(await database.fingerprint(location)).toEqual(before);
  });

  test("a second server is refused, in this process or another, until the first has closed or been killed", async () => {
    const location = await filled();
    const first = await open(location);
    await expectRefusal(location, "in-use", "another server has it open");
    await first.close();

    const busy = await database.create();
    const trader = startTrader(busy, "1");
    await once(trader.output, "data");
    trader.output.resume();
    await expect(open(busy)).rejects.toMatchObject({ code: "in-use" });
    await trader.kill();
    expect((await open(busy)).save.isNew).toBe(false);
  });

  test("a newer format, a newer game and a damaged record each stop the load", async () => {
    const location = await filled();
    await database.query(location, "UPDATE wildwire_format SET version = 2");
    await expectRefusal(location, "newer", "it is in format 2, but this Wildwire knows up to 1");
    await database.query(location, "UPDATE wildwire_format SET version = 1; UPDATE wildwire_zones SET version = 3");
    await expectRefusal(location, "newer", "it has been through migration 3, but this game has 0");
    await database.query(
      location,
      "UPDATE wildwire_zones SET version = 0; UPDATE wildwire_records SET data = replace(data, ':500', ':501')",
    );
    await expectRefusal(location, "corrupt", "is damaged; restore a backup");
    await database.query(location, "UPDATE wildwire_records SET checksum = NULL");
    expect((await open(location)).server.query(Chest)[0].gold).toBe(501);
  });

  test("a value that no longer fits stops the load, even that of a player who is offline", async () => {
    const location = await filled();
    const Poor = entity({ gold: t.int({ min: 0, max: 100 }) }, { persistent: true });
    await expectRefusal(
      location,
      "unmapped",
      "Chest.gold: 500 is above",
      {},
      defineGame({ entities: { Chest: Poor } }),
    );
    await expectRefusal(location, "unmapped", 'of the account "ann"', {}, defineGame({ entities: { Player: Poor } }));
  });

  test("a write that fails halfway changes nothing, is reported, and goes through later", async () => {
    const location = await filled();
    const { server, save, close } = await open(location);
    const errors = [];
    server.onError((error) => errors.push(error.message));
    server.despawn(server.query(Chest)[0]);
    server.spawn(Chest, { gold: 1 });
    const allowWrites = await database.refuseWrites(location);
    await expect(save.flush()).rejects.toThrow("no room");
    expect(errors).toEqual([expect.stringContaining("Writing to the save")]);
    expect(await database.query(location, "SELECT 1 FROM wildwire_records WHERE data LIKE '%:500%'")).toHaveLength(1);
    await allowWrites();
    await close();
    expect((await open(location)).server.query(Chest).map(({ gold }) => gold)).toEqual([1]);
  });

  test.each([
    ["gone back to a backup", "UPDATE wildwire_zones SET revision = revision - 1", false],
    ["been emptied", "DELETE FROM wildwire_zones", false],
    ["its next write already, whose answer was lost", "UPDATE wildwire_zones SET revision = revision + 1", true],
  ])("a save that has %s is only written to if that is safe", async (_, sql, isSafe) => {
    const location = await filled();
    const { save, close } = await open(location);
    await save.flush();
    await database.query(location, sql);
    expect(await close()).toBe(isSafe);
  });

  test("a server whose save another has written to closes instead of overwriting it", async () => {
    const location = await filled();
    const { server, save } = await open(location);
    await database.query(location, "UPDATE wildwire_zones SET writer = 'another', revision = revision + 1");
    server.despawn(server.query(Chest)[0]);
    await expect(save.flush()).rejects.toMatchObject({ code: "taken" });
    expect([server.closed, await server.finished]).toEqual([true, false]);
    expect((await open(location)).server.count(Chest)).toBe(1);
  });
}

/** What the fixtures of format 1 hold. They are never written again: a later format has to go on reading them. */
export async function expectFixture(location) {
  const { server, save, join } = await open(location);
  const expected = valuesOf(createServer(village).spawn(Curio, CURIO));
  expect([server.time, save.unused, server.query(Curio).map(valuesOf)]).toEqual([10, [], [expected]]);
  expect(server.query(Door).map(({ position, isOpen }) => [position.x, isOpen])).toEqual([
    [1, true],
    [3, false],
  ]);
  expect([...server.mirroredSet(Notes, 7)]).toEqual([
    ["b", { item: Items.wood, amount: 1 }],
    ["a", { item: Items.stone, amount: 2 }],
  ]);
  const ann = await join("ann");
  const [pack] = server.ownedBy(ann, Chest);
  expect(valuesOf(ann)).toMatchObject({
    name: "Ann",
    position: at(1.5, 2, -3),
    bag: [{ item: { name: "sword" }, amount: 1 }],
  });
  expect([pack.net.parent === ann, pack.net.cullDistance, pack.debts.get(ann)]).toEqual([true, Infinity, 3]);
  expect([server.state(Calendar).day, server.state(Calendar).mayor === ann]).toEqual([4, true]);
}
