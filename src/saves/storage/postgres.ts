import { createHash } from "node:crypto";
import pg from "pg";
import { SaveError } from "../errors.ts";
import { type CheckedRow, type Database, IN_USE, LOCK_WAIT_MS } from "./database.ts";
import { createTables, putRecords } from "./tables.ts";

const LOCK_NOT_AVAILABLE = "55P03";
const CONNECT_MS = 5000;
const QUERY_MS = 60_000;
/** A process that is paused in the middle of a transaction must not keep its successor waiting. */
const STALLED_MS = 5000;
const ROWS_PER_STATEMENT = 5000;
/** A message to PostgreSQL holds at most 1 GB, and `pg` makes each array of it as one string. */
const CHARACTERS_PER_STATEMENT = 2 ** 24;
/**
 * With keepalives, the server drops the locks of a machine that has vanished within 25 s. Whatever the database's defaults, a
 * statement sees what was committed while it waited for a lock, and a commit is on disk when it is answered.
 */
const SESSION_SETTINGS = `
  SET lock_timeout = ${LOCK_WAIT_MS};
  SET idle_in_transaction_session_timeout = ${STALLED_MS};
  SET default_transaction_isolation = 'read committed';
  SELECT set_config('synchronous_commit', 'local', false) WHERE current_setting('synchronous_commit') = 'off';
  SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3`;
const FACTS = `
  SELECT current_schema() AS schema, getdatabaseencoding() AS encoding, current_setting('transaction_read_only') AS readonly`;
const PUT = putRecords(`
  SELECT $1, id, $2, account, type, version, data, checksum
  FROM unnest($3::text[], $4::text[], $5::text[], $6::int[], $7::text[], $8::int[])
    AS given (id, account, type, version, data, checksum)`);
const PUT_COLUMNS = ["id", "account", "type", "version", "data", "checksum"] as const;

interface Session {
  readonly client: pg.Client;
  /** Advisory locks belong to the session. Two saves of one name in different schemas do not share one. */
  readonly locked: Set<string>;
  readonly schema: string;
}

/** Saves in one PostgreSQL database, over one connection, which is made again whenever it has been lost. */
export class Postgres implements Database {
  readonly isFile = false;
  private session: Session | undefined = undefined;
  private readonly url: string;

  constructor(url: string) {
    this.url = url;
  }

  /** Connects, unless it is connected. */
  async ready(): Promise<Session> {
    return this.session ?? this.connect();
  }

  /** Until the transaction ends, keeps out other zones that ask the same. Throws if a single server has the save. */
  async lockForTransaction(save: string): Promise<void> {
    const { schema } = await this.ready();
    // Another may be dividing a large world, or be paused until its transaction is ended for it.
    await this.query(`SET LOCAL lock_timeout = ${QUERY_MS}`);
    const [{ isFree }] = await this.query<{ isFree: boolean }>(
      'SELECT pg_advisory_xact_lock($1), pg_try_advisory_xact_lock_shared($2) AS "isFree"',
      lockKey(),
      lockKey(schema, save),
    );
    if (!isFree) throw new SaveError("in-use", IN_USE);
  }

  async lock(save: string): Promise<void> {
    const session = await this.ready();
    if (session.locked.has(save)) return;
    try {
      await this.query("SELECT pg_advisory_lock($1)", lockKey(session.schema, save));
    } catch (error) {
      throw error instanceof pg.DatabaseError && error.code === LOCK_NOT_AVAILABLE
        ? new SaveError("in-use", IN_USE)
        : error;
    }
    session.locked.add(save);
  }

  async unlock(save: string): Promise<void> {
    const { session } = this;
    if (session?.locked.delete(save)) await this.query("SELECT pg_advisory_unlock($1)", lockKey(session.schema, save));
  }

  async inspect(): Promise<boolean> {
    const found = await this.query(
      "SELECT 1 FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'wildwire_format'",
    );
    return found.length > 0;
  }

  /** A statement with a name is planned once for each connection. */
  async query<Result>(sql: string | { name: string; text: string }, ...parameters: unknown[]): Promise<Result[]> {
    // Connecting here would carry on outside the transaction, and without the lock.
    if (this.session === undefined) throw new Error("the connection to PostgreSQL was lost");
    try {
      return (await this.session.client.query(sql, parameters)).rows;
    } catch (error) {
      // After a timeout, nobody knows what the connection is doing.
      if (!(error instanceof pg.DatabaseError)) void this.close();
      throw error;
    }
  }

  async transaction(work: () => Promise<void>): Promise<void> {
    await this.query("BEGIN");
    try {
      if (!(await this.inspect())) {
        // Another process may be creating them for another save.
        await this.query("SELECT pg_advisory_xact_lock($1)", lockKey());
        if (!(await this.inspect())) await this.query(createTables("WITH (fillfactor = 70)"));
      }
      await work();
      await this.query("COMMIT");
    } catch (error) {
      await this.query("ROLLBACK").catch(() => this.close());
      throw error;
    }
  }

  async put(save: string, zone: string, rows: Iterable<CheckedRow>): Promise<void> {
    for (const some of statementsOf(rows))
      await this.query(PUT, save, zone, ...PUT_COLUMNS.map((column) => some.map((row) => row[column])));
  }

  async delete(save: string, ids: readonly string[]): Promise<void> {
    for (let first = 0; first < ids.length; first += ROWS_PER_STATEMENT) {
      const some = ids.slice(first, first + ROWS_PER_STATEMENT);
      await this.query("DELETE FROM wildwire_records WHERE save = $1 AND id = ANY($2)", save, some);
    }
  }

  async close(): Promise<void> {
    const { session } = this;
    this.session = undefined;
    await session?.client.end();
  }

  private async connect(): Promise<Session> {
    const client = new pg.Client({
      connectionString: this.url,
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: QUERY_MS,
      keepAlive: true,
      fallback_application_name: "wildwire",
    });
    client.on("error", () => {
      if (this.session?.client === client) void this.close();
    });
    try {
      await client.connect();
      await client.query(SESSION_SETTINGS);
      const facts = await client.query(FACTS);
      const [{ schema, encoding, readonly }] = facts.rows;
      if (readonly === "on") throw new Error("it is read-only, as a replica is");
      // One name that it could not hold would make every save from then on fail.
      if (encoding !== "UTF8" && encoding !== "SQL_ASCII")
        throw new Error(`its encoding is ${encoding}; create it as UTF8`);
      this.session = { client, locked: new Set(), schema };
      return this.session;
    } catch (error) {
      void client.end();
      throw error;
    }
  }
}

function* statementsOf(rows: Iterable<CheckedRow>): Generator<CheckedRow[]> {
  let some: CheckedRow[] = [];
  let characters = 0;
  for (const row of rows) {
    characters += row.data.length;
    if (some.push(row) < ROWS_PER_STATEMENT && characters < CHARACTERS_PER_STATEMENT) continue;
    yield some;
    some = [];
    characters = 0;
  }
  if (some.length > 0) yield some;
}

function lockKey(...names: string[]): string {
  return `${createHash("sha256")
    .update(JSON.stringify(["wildwire", ...names]))
    .digest()
    .readBigInt64BE()}`;
}
