import { dirname } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { Random } from "wildwire";
import { queryPostgres, startPostgres } from "../../scripts/services/postgres.ts";
import { open, startTrader, testDatabase } from "../saves/database-suite.ts";
import { sqlite } from "../saves/sqlite.ts";
import { Chest } from "../saves/village.ts";

const KILLS = 50;
const ITEMS = Array.from({ length: 600 }, (_, i) => i + 1);
const REFUSE = `
  CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no room'; END $$;
  CREATE TRIGGER is_full BEFORE INSERT ON wildwire_records FOR EACH ROW EXECUTE FUNCTION refuse()`;

let cluster: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  cluster = await startPostgres();
});
afterAll(() => cluster?.remove());

const postgres = {
  create: () => cluster.newDatabase(),
  query: queryPostgres,
  // `xmin` changes with any write to a row.
  fingerprint: (url) =>
    Promise.all(
      ["format", "zones", "records"].map((table) => queryPostgres(url, `SELECT xmin::text, * FROM wildwire_${table}`)),
    ),
  async refuseWrites(url) {
    await queryPostgres(url, REFUSE);
    return () => queryPostgres(url, "DROP TRIGGER is_full ON wildwire_records");
  },
};

describe("PostgreSQL", () => {
  testDatabase(postgres);

  test("a database that cannot hold every name is refused", async () => {
    const url = await postgres.create();
    await queryPostgres(url, "CREATE DATABASE latin ENCODING 'LATIN1' LOCALE 'C' TEMPLATE template0");
    await expect(open(new URL("/latin", url))).rejects.toThrow("its encoding is LATIN1");
  });

  test("a database that cannot be written is refused before anyone plays", async () => {
    const url = new URL(await postgres.create());
    await queryPostgres(url.href, `ALTER DATABASE ${url.pathname.slice(1)} SET default_transaction_read_only = on`);
    await expect(open(url)).rejects.toThrow("it is read-only");
  });

  test("a save waits for the disk even in a database whose commits do not", async () => {
    const url = await postgres.create();
    const { save, close } = await open(url);
    await save.flush();
    await close();
    await queryPostgres(url, `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET synchronous_commit = off`);
    await queryPostgres(
      url,
      "ALTER TABLE wildwire_zones ADD CHECK (current_setting('synchronous_commit') <> 'off') NOT VALID",
    );
    await expect((await open(url)).save.flush()).resolves.toBeUndefined();
  });

  test("while the database is away play goes on and nobody new joins; once it is back, all is saved", async () => {
    const url = await postgres.create();
    const { server, save, join, close } = await open(url);
    const ann = await join("ann");
    await save.flush();
    await cluster.stop();
    ann.gold = 5;
    server.spawn(Chest);
    await expect(save.flush()).rejects.toMatchObject({ code: "unavailable" });
    await expect(join("bob")).rejects.toThrow("could not load this player");
    await expect(open(url, { name: "other" })).rejects.toThrow(/^(?!.*only-for-tests)Cannot open .*ECONNREFUSED/);
    server.peers[0].kick();
    expect((await join("ann")).gold).toBe(5);
    await cluster.start();
    expect(await close()).toBe(true);
    const next = await open(url);
    expect([next.server.count(Chest), (await next.join("ann")).gold]).toEqual([1, 5]);
  });
});

test.each([
  ["SQLite", sqlite],
  ["PostgreSQL", postgres],
])(
  `after each of ${KILLS} kills during saving on %s, every item is in one place and no confirmed save is lost`,
  async (_, database) => {
    const location = await database.create();
    const env = { NODE_COMPILE_CACHE: dirname(sqlite.create()) };
    const random = new Random(9);
    let [confirmed, kills] = [0, 0];
    for (let round = 0; ; round++) {
      expect(round).toBeLessThan(2 * KILLS);
      const { output, kill } = startTrader(location, `${round}`, env);
      const lines = [];
      const savesToAllow = Math.floor(random.between(1, 6));
      for await (const line of createInterface(output))
        if (lines.push(line) === 2 * savesToAllow + 2) setTimeout(kill, random.between(0, 15));
      expect(await kill()).toEqual([null, "SIGKILL"]);
      const { day, ...loaded } = JSON.parse(lines[0]);
      expect(loaded).toEqual({ chests: 600, players: 4, items: ITEMS });
      expect([confirmed, confirmed + 1]).toContain(day);
      if (kills === KILLS) return;
      confirmed = Number(lines.findLast((line) => line.startsWith("saved")).split(" ")[1]);
      if (lines.at(-1).startsWith("saving")) kills++;
    }
  },
);
