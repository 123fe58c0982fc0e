import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { fileURLToPath, pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { defineGame, entity, t } from "wildwire";
import { simulate } from "wildwire/testing";
import { describe } from "../../src/saves/storage/database-storage.ts";
import { expectFixture, open, startTrader, testDatabase } from "./database-suite.ts";
import { sqlite } from "./sqlite.ts";
import { Chest } from "./village.ts";

function fixture() {
  const path = sqlite.create();
  copyFileSync(new URL("../fixtures/saves/format-1.db", import.meta.url), path);
  return path;
}

testDatabase(sqlite);

test.each(["postgres://ann:12/secret@db/game", "postgres://ann:secret@db/game", "postgres://db/game?password=secret"])(
  "messages about %s leave its password out",
  (location) => expect(describe({ kind: "postgres", location })).toMatch(/^PostgreSQL( at db\/game)?$/),
);

test("a file in format 1 still opens", () => expectFixture(fixture()));

test("a player who joins behind a slow save waits for it, beyond the time for a handshake", async () => {
  const { server, save } = await open(sqlite.create());
  const net = simulate(server);
  const written = save.flush();
  const client = net.join({ account: "ann" });
  // The saving thread cannot be heard from until this returns.
  net.run(2 * server.settings.handshakeSeconds);
  await written;
  await expect.poll(() => net.run(0.1) ?? client.closeReason ?? client.connected).toBe(true);
});

test.each([
  ["cut short", (bytes) => bytes.subarray(0, bytes.length / 2)],
  ["text", () => Buffer.from("chests: 3\n".repeat(50))],
  [
    "without a column that only a write needs",
    (bytes) => bytes.fill("E", bytes.indexOf("epoch") + 1, bytes.indexOf("epoch") + 2),
  ],
  [
    "changed in the save of a record",
    (bytes) => bytes.fill("v", bytes.indexOf("worldCalendar"), bytes.indexOf("worldCalendar") + 1),
  ],
  ["overwritten in the middle", (bytes) => bytes.fill(0xff, 8192, 8300)],
  [
    "changed in one letter of an offline player",
    (bytes) => bytes.fill("E", bytes.indexOf('"Ann"') + 1, bytes.indexOf('"Ann"') + 2),
  ],
])("a file that is %s stops the load and keeps its bytes", async (_, damage) => {
  const path = fixture();
  const bytes = damage(readFileSync(path));
  writeFileSync(path, bytes);
  await expect(open(path)).rejects.toMatchObject({ code: "corrupt", message: expect.stringContaining(path) });
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test.each([
  ["a column too many", "wildwire_zones", "definitions TEXT NOT NULL,\n  ", "definitions TEXT NOT NULL, a,"],
  ["a column of another type", "wildwire_records", "account TEXT", "account REAL"],
  ["a column that must not be null", "wildwire_records", "checksum INTEGER,\n      ", "checksum INT NOT NULL,  "],
  ["another key", "wildwire_zones", "PRIMARY KEY (save, zone)", "UNIQUE      (save, zone)"],
])("a file whose table has %s is refused before anyone plays", async (_, table, was, now) => {
  const path = fixture();
  const bytes = readFileSync(path);
  bytes.write(now, bytes.indexOf(was));
  writeFileSync(path, bytes);
  await expect(open(path)).rejects.toMatchObject({ code: "corrupt", message: expect.stringContaining(table) });
  expect(readFileSync(path).equals(bytes)).toBe(true);
});

test("a file that cannot be written is refused before anyone plays", async () => {
  const path = fixture();
  // SQLite only reads a file whose version for writing it does not know.
  writeFileSync(path, readFileSync(path).fill(3, 18, 19));
  await expect(open(path)).rejects.toThrow("readonly");
});

test("another program's database is not taken for a save", async () => {
  const path = sqlite.create();
  sqlite.query(path, "CREATE TABLE recipes (name TEXT)");
  await expect(open(path)).rejects.toThrow("it is a SQLite database, but not a save");
});

test("a refusal after a crash leaves the file and its log as they were", async () => {
  const path = sqlite.create();
  const trader = startTrader(path, "1");
  await once(trader.output, "data");
  await trader.kill();
  const bytes = () => Buffer.concat([readFileSync(path), readFileSync(`${path}-wal`)]);
  const before = bytes();
  const changed = defineGame({ entities: { Chest: entity({ items: t.int() }, { persistent: true }) } });
  await expect(open(path, {}, changed)).rejects.toMatchObject({ code: "unmapped" });
  expect(bytes().equals(before)).toBe(true);
});

test("a save can be backed up while it runs, and a link to it is the same save", async () => {
  const [path, backup, link] = [sqlite.create(), sqlite.create(), sqlite.create()];
  const { server, save } = await open(path);
  server.spawn(Chest, { gold: 3 });
  await save.flush();
  sqlite.query(path, `VACUUM INTO '${backup}'`);
  expect((await open(backup)).server.query(Chest)[0].gold).toBe(3);
  symlinkSync(path, link);
  await expect(open(link)).rejects.toMatchObject({ code: "in-use" });
});

test.each([
  ["deleted", (path) => rmSync(path)],
  ["replaced", (path) => renameSync(fixture(), path)],
])("a server whose file is %s closes, instead of saving where nobody can find it", async (_, change) => {
  const path = sqlite.create();
  const { server, save } = await open(path);
  await save.flush();
  change(path);
  await expect(save.flush()).rejects.toMatchObject({ code: "taken" });
  expect(server.closed).toBe(true);
});

test("a write fails while another program is writing, and goes through once that is done", async () => {
  const path = sqlite.create();
  const { server, save } = await open(path);
  await save.flush();
  const other = new DatabaseSync(path);
  other.exec("BEGIN IMMEDIATE");
  server.spawn(Chest, { gold: 3 });
  await expect(save.flush()).rejects.toMatchObject({ code: "unavailable", message: expect.stringContaining("locked") });
  other.close();
  await save.flush();
  expect(sqlite.query(path, "SELECT 1 FROM wildwire_records WHERE type = 'Chest'")).toHaveLength(1);
});

test.each([0, 1])(
  "a disk that fills up after %d saves keeps those whole, and players can still be read",
  async (saves) => {
    const path = sqlite.create();
    const program = fileURLToPath(new URL("hoarder.ts", import.meta.url));
    const command = ['ulimit -f 400; exec "$@"', "sh", process.execPath, "--conditions=wildwire-source", program];
    const output = execFileSync("sh", ["-c", ...command, path, `${saves}`], { encoding: "utf8" });
    expect(JSON.parse(output)).toEqual({ code: "unavailable", joined: true, finished: false });
    expect((await open(path)).server.count(Chest)).toBe(saves);
  },
);

test("missing folders are made, and the file only by the first save", async () => {
  const path = join(sqlite.create(), "säves #1", "world.db");
  const { save } = await open(pathToFileURL(path));
  expect(existsSync(path)).toBe(false);
  await save.flush();
  expect(existsSync(path)).toBe(true);
});

test.each([undefined, "", ":memory:", "mysql://root:secret@localhost/game"])(
  "%j is refused as a location",
  async (location) => {
    await expect(open(location)).rejects.toThrow(/^(?!.*secret).*a file's path or a postgres:\/\/ URL/);
  },
);
