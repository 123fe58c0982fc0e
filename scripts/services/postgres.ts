import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";
import { folderWith, freePort, notInstalled } from "./programs.ts";

const DEBIAN = "/usr/lib/postgresql";
const PASSWORD = "only-for-tests";

export interface LocalPostgres {
  start(): Promise<unknown>;
  /** As in a crash: nothing is flushed, and the next start recovers. */
  stop(): Promise<unknown>;
  /** The URL of an empty database. */
  newDatabase(): Promise<string>;
  remove(): Promise<void>;
}

export function findPostgres(): string {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const folder = folderWith("initdb", versions);
  if (folder === undefined) throw notInstalled("PostgreSQL", "postgresql", "postgresql");
  return folder;
}

/** PostgreSQL will not run as root. */
function userToRunAs(): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  const idOf = (flag: string): number => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

export async function queryPostgres<Row>(url: string, sql: string): Promise<Row[]> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/** A PostgreSQL of the caller's own, on a free loopback port and in a temporary folder. Call `remove` at the end. */
export async function startPostgres(tls?: { readonly cert: string; readonly key: string }): Promise<LocalPostgres> {
  const [programs, user, port] = [findPostgres(), userToRunAs(), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), "wildwire-postgres-"));
  const giveToUser = (path: string): void => chownSync(path, user.uid ?? -1, user.gid ?? -1);
  giveToUser(folder);
  const run = (program: string, ...args: string[]): Promise<unknown> =>
    promisify(execFile)(join(programs, program), ["-D", "data", ...args], { ...user, cwd: folder });
  const urlOf = (database: string): string => `postgres://wildwire:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c ssl=${tls !== undefined}`;
  let databases = 0;
  const postgres: LocalPostgres = {
    start: () => run("pg_ctl", "start", "--wait", "--log", "log", "-o", settings),
    stop: () => run("pg_ctl", "stop", "--wait", "--mode", "immediate"),
    async newDatabase() {
      const name = `test_${++databases}`;
      await queryPostgres(urlOf("postgres"), `CREATE DATABASE ${name}`);
      return urlOf(name);
    },
    async remove() {
      if (existsSync(join(folder, "data/postmaster.pid"))) await postgres.stop();
      rmSync(folder, { recursive: true });
    },
  };
  await run("initdb", "--username", "wildwire", "--auth", "trust", "--encoding", "UTF8", "--no-sync");
  for (const [name, text] of Object.entries(tls ? { "server.crt": tls.cert, "server.key": tls.key } : {})) {
    writeFileSync(join(folder, "data", name), text, { mode: 0o600 });
    giveToUser(join(folder, "data", name));
  }
  await postgres.start();
  return postgres;
}
