import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import pg from "pg";

const DEBIAN = "/usr/lib/postgresql";
const PASSWORD = "only-for-tests";

function findPrograms() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, "bin")) : [];
  const folder = [...versions, ...process.env.PATH.split(delimiter)].find((bin) => existsSync(join(bin, "initdb")));
  if (folder === undefined) throw new Error("PostgreSQL is not installed. On Debian: apt-get install postgresql");
  return folder;
}

/** PostgreSQL will not run as root. */
function userToRunAs() {
  if (process.getuid?.() !== 0) return {};
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: idOf("-u"), gid: idOf("-g") };
}

async function freePort() {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  return port;
}

export async function queryPostgres(url, sql) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(sql)).rows;
  } finally {
    await client.end();
  }
}

/** A PostgreSQL of the test's own, on a free loopback port and in a temporary folder. Call `remove` at the end. */
export async function startPostgres() {
  const [programs, user, port] = [findPrograms(), userToRunAs(), await freePort()];
  const folder = mkdtempSync(join(tmpdir(), "wildwire-postgres-"));
  if (user.uid !== undefined) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(programs, program), ["-D", "data", ...args], { ...user, cwd: folder });
  const urlOf = (database) => `postgres://wildwire:${PASSWORD}@127.0.0.1:${port}/${database}`;
  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories=''`;
  let databases = 0;
  const postgres = {
    start: () => run("pg_ctl", "start", "--wait", "--log", "log", "-o", settings),
    /** As in a crash: nothing is flushed, and the next start recovers. */
    stop: () => run("pg_ctl", "stop", "--wait", "--mode", "immediate"),
    /** The URL of an empty database. */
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
  await postgres.start();
  return postgres;
}
