// Starting a cluster, in this process: credentials, TLS, mistakes, and saves from another map.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { connect, createServer, defineGame, entity, mirroredSet, place, singleton, t, tileGrid, zoned } from "wildwire";
import { joinCluster, splitWorld } from "wildwire/cluster";
import { createDestruction, destructible, destructibles, solidGrid } from "wildwire/destruction";
import { listen } from "wildwire/node";
import { openSave } from "wildwire/saves";
import { startNats } from "../../scripts/services/nats.ts";
import { queryPostgres, startPostgres } from "../../scripts/services/postgres.ts";
import { dial } from "../../src/runtime/dial.ts";
import { makeCertificate } from "../sockets/certificate.ts";
import { ball, box } from "../support/ruins.ts";

const grid = tileGrid({ reachMetres: 512 });
const Player = entity({ position: t.position(), coins: t.int() }, { persistent: true });
const Rock = entity({ position: t.position(), mass: t.int() }, { persistent: true });
const Weather = singleton({ rain: t.int() }, { persistent: true });
const Marks = mirroredSet(t.int(), t.int(), { persistent: true });
const definitions = {
  entities: { Player, Rock },
  singletons: { Weather },
  mirroredSets: { Marks },
  level: [place(Rock, [{ position: { x: 300, y: 0, z: 0 } }])],
};
const game = defineGame(definitions, zoned());
const logger = { info() {}, warn() {}, error() {} };
const auth = ({ name }) => ({ name, account: name });
const at = (x) => ({ x, y: 0, z: 0 });

function setUp(server) {
  server.placeSections(Marks, { tileOf: (id) => grid.tileWithId(id), reachMetres: 0 });
  server.onJoin((peer) => {
    peer.viewTarget =
      server.ownedBy(peer, Player).at(0) ?? server.spawn(Player, { position: at(400) }, { owner: peer });
  });
}

const folder = mkdtempSync(join(tmpdir(), "wildwire-tls-"));
const { cert, key } = makeCertificate();
const [certFile, keyFile] = Object.entries({ cert, key }).map(([name, text]) => {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
});
const [postgres, nats] = await Promise.all([startPostgres({ cert, key }), startNats()]);
afterAll(async () => {
  await Promise.all([postgres.remove(), nats.stop()]);
  rmSync(folder, { recursive: true });
});

async function start(options, ofGame = game) {
  const defaults = {
    nats: nats.url,
    map: splitWorld(grid, 1, 1),
    listen: { auth, port: 0 },
    server: { logger },
    setUp,
  };
  const member = await joinCluster(ofGame, {
    ...defaults,
    postgres: options.postgres ?? (await postgres.newDatabase()),
    ...options,
  });
  onTestFinished(() => member.close());
  return member;
}

test("NATS takes a password and a certificate authority, and a wrong one of either is named", async () => {
  const secured = await startNats([
    "--user",
    "game",
    "--pass",
    "p@ss",
    "--tls",
    "--tlscert",
    certFile,
    "--tlskey",
    keyFile,
  ]);
  onTestFinished(() => secured.stop());
  const good = { servers: `localhost:${secured.port}`, user: "game", pass: "p@ss", tls: { caFile: certFile } };
  expect((await start({ nats: good })).zone).toBe("zone-0-0");
  await expect(start({ nats: { ...good, pass: "guess" } })).rejects.toThrow(/Cannot connect to NATS: .*Authorization/);
  await expect(start({ nats: { ...good, tls: {} } })).rejects.toThrow(/Cannot connect to NATS: .*self.signed/);
  await expect(start({ nats: nats.url.replace("nats:", "tls:") })).rejects.toThrow(/Cannot connect to NATS: .*tls/);
});

test("a NATS URL can hold the credentials", async () => {
  const secured = await startNats(["--user", "game", "--pass", "p@ss"]);
  onTestFinished(() => secured.stop());
  expect((await start({ nats: `nats://game:p%40ss@127.0.0.1:${secured.port}` })).zone).toBe("zone-0-0");
});

test.each([
  ["max_payload: 262143", "its max_payload is 262143 bytes"],
  ["max_payload: 262144", undefined],
  [
    'authorization { users: [{ user: a, password: b, permissions: { subscribe: "game.>" } }] }',
    "subscribe to wildwire.>",
  ],
  [
    'authorization { users: [{ user: a, password: b, permissions: { publish: "wildwire.>", subscribe: "wildwire.>" } }] }',
    undefined,
  ],
])("a NATS server that zones could not link through is refused at the start: %s", async (config, message) => {
  writeFileSync(join(folder, "nats.conf"), config);
  const limited = await startNats(["--config", join(folder, "nats.conf")]);
  onTestFinished(() => limited.stop());
  const started = start({ nats: `nats://a:b@127.0.0.1:${limited.port}` });
  if (message === undefined) expect((await started).zone).toBe("zone-0-0");
  else await expect(started).rejects.toThrow(message);
});

test("renewals that wait for a lock do not pile up in PostgreSQL", async () => {
  const url = await postgres.newDatabase();
  await start({ postgres: url });
  const waiting =
    "SELECT count(*)::int FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
  const locked = queryPostgres(url, "LOCK wildwire_leases; SELECT pg_sleep(6)");
  await queryPostgres(url, "SELECT pg_sleep(5.5)");
  expect((await queryPostgres(url, waiting))[0].count).toBeLessThan(2);
  await locked;
});

test("an onClose handler can wait for drain()", async () => {
  const member = await start({});
  const outcome = new Promise((resolve) => member.server.onClose(async () => resolve(await member.drain())));
  expect([await member.close(), await outcome]).toEqual([true, true]);
});

test("a save too large for one statement is written whole", async () => {
  const url = await postgres.newDatabase();
  const first = await start({ postgres: url });
  const rocks = Array.from({ length: 5001 }, () => first.server.spawn(Rock));
  await first.server.transfer(rocks, () => {});
  expect(await queryPostgres(url, "SELECT id FROM wildwire_records WHERE type = 'Rock'")).toHaveLength(5001);
});

test("walls keep their damage when a world is divided, and divided again", async () => {
  const Wall = destructible(solidGrid([box(0.4, 4, 4)]));
  const ruins = defineGame({}, destructibles({ Wall }), zoned());
  const url = await postgres.newDatabase();
  const single = createServer(ruins, { logger });
  await openSave(single, url);
  const kits = new Map([[single, createDestruction(single, { Wall })]]);
  const remaining = new Map();
  function build(server, x, radius) {
    const wall = server.spawn(Wall, { position: at(x) });
    kits.get(server).damage(ball(radius, { x, y: 2, z: 0 }));
    remaining.set(x, kits.get(server).remainingOf(wall));
  }
  for (const [i, x] of [-300, -100, 300].entries()) build(single, x, 0.4 + i / 5);
  single.step();
  single.close();
  await single.finished;

  const setUp = (server) => kits.set(server, createDestruction(server, { Wall }));
  for (const columns of [2, 4, 1]) {
    const members = [];
    for (let i = 0; i < columns; i++)
      members.push(await start({ postgres: url, map: splitWorld(grid, columns, 1), setUp }, ruins));
    const found = members.flatMap(({ server }) =>
      server.query(Wall).map((wall) => [wall.position.x, kits.get(server).remainingOf(wall)]),
    );
    expect(new Map(found)).toEqual(remaining);
    for (const x of [-400 - 10 * columns, 400 + 10 * columns])
      build(members.find(({ server }) => server.owns(at(x))).server, x, 1 + x / 1000);
    for (const member of members) await member.server.transfer([], () => {});
    for (const member of members) await member.close();
  }
  expect(Math.max(...remaining.values())).toBeLessThan(1);
});

test("every connection to PostgreSQL uses the TLS that its URL asks for", async () => {
  const plain = await postgres.newDatabase();
  const secure = `${plain.replace("127.0.0.1", "localhost")}?sslmode=verify-full`;
  await expect(start({ postgres: secure })).rejects.toThrow(/self.signed/);
  await start({ postgres: `${secure}&sslrootcert=${certFile}` });
  const sql =
    "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE application_name = 'wildwire' AND datname = current_database()";
  expect(await queryPostgres(plain, sql)).toEqual([{ ssl: true }]);
});

test("a mistake in starting is named, and leaves the zone free", async () => {
  const options = { postgres: await postgres.newDatabase() };
  await expect(start(options, defineGame(definitions))).rejects.toThrow("needs zoned()");
  await expect(start({ ...options, zones: ["north"] })).rejects.toThrow('"north" is not a zone');
  await expect(start({ ...options, postgres: "world.db" })).rejects.toThrow("postgres: give a URL");
  await expect(start({ ...options, setUp: () => Promise.reject(new Error("no trees")) })).rejects.toThrow("no trees");
  expect((await start(options)).zone).toBe("zone-0-0");
  await expect(start({ ...options, map: splitWorld(grid, 2, 1) })).rejects.toThrow("running with another map");
});

test("a process that starts waits for another that is slow to claim, as when it divides a large world", async () => {
  const url = await postgres.newDatabase();
  await (await start({ postgres: url })).close();
  const slow = queryPostgres(url, "LOCK wildwire_leases; SELECT pg_sleep(4)");
  const sleepers = "SELECT 1 FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
  await expect.poll(() => queryPostgres(url, sleepers), { timeout: 3000 }).toHaveLength(1);
  expect((await start({ postgres: url })).zone).toBe("zone-0-0");
  await slow;
});

test("a forged ticket is refused", async () => {
  const { url } = await start({});
  const reason = await new Promise((resolve) =>
    dial(new URL(url), { ticket: "key.999999.signature" }, resolve, resolve),
  );
  expect([reason.code, reason.message]).toEqual(["unauthorised", "The ticket is not for this zone"]);
});

test("a single server's world is divided into zones, and divided again, with nothing lost", async () => {
  const url = await postgres.newDatabase();
  const single = createServer(game, { logger });
  await openSave(single, url);
  setUp(single);
  single.state(Weather).rain = 4;
  single.query(Rock)[0].mass = 3;
  for (const x of [-300, 100]) {
    single.spawn(Rock, { position: at(x), mass: 1 });
    single.mirroredSet(Marks, grid.tileAt(at(x)).id).set(x, 1);
  }
  const listener = await listen(single, { auth, port: 0 });
  await connect(game, listener.url, { name: "Ada", reconnectSeconds: 0 });
  single.query(Player)[0].coins = 9;
  await expect(start({ postgres: url })).rejects.toThrow("another server has it open");
  await listener.close();

  for (const [columns, rocks] of [
    [2, [[-300], [100, 300]]],
    [4, [[-300], [], [100], [300]]],
    [1, [[-300, 100, 300]]],
  ]) {
    const members = [];
    for (let i = 0; i < columns; i++) members.push(await start({ postgres: url, map: splitWorld(grid, columns, 1) }));
    const servers = members.map(({ server }) => server);
    const xsOf = (server) =>
      server
        .query(Rock)
        .map(({ position }) => position.x)
        .sort((a, b) => a - b);
    expect(servers.map(xsOf)).toEqual(rocks);
    expect([
      servers[0].state(Weather).rain,
      servers
        .at(-1)
        .query(Rock)
        .find(({ position }) => position.x === 300).mass,
    ]).toEqual([4, 3]);
    for (const x of [-300, 100])
      expect(
        servers
          .find((server) => server.owns(at(x)))
          .mirroredSet(Marks, grid.tileAt(at(x)).id)
          .get(x),
      ).toBe(1);
    const client = await connect(game, members[0].url, { name: "Ada" });
    expect([client.viewTarget.coins, servers.at(-1).peers.length]).toEqual([9, 1]);
    client.close();
    for (const member of members) expect(await member.close()).toBe(true);
  }
  await expect(openSave(createServer(game), url)).rejects.toThrow("it is divided into zones");
});
