import type { ClientBase } from "pg";
import { missingPeer } from "../core/errors.ts";
import type { Logger } from "../core/logger.ts";
import { describe } from "../saves/storage/database-storage.ts";
import type { Postgres } from "../saves/storage/postgres.ts";
import { Thread } from "../saves/storage/thread.ts";
import { connectNats, type Nats } from "./nats.ts";
import type { ClusterOptions } from "./options.ts";
import type { Connections } from "./postgres/registry.ts";
import type { ZoneLedger } from "./postgres/zone-ledger.ts";

/** A query that takes longer is given up, and its connection with it, so that the next can try a fresh one. */
const QUERY_MS = 2000;
/** The server would go on with a query that the client has given up, and at a stricter level it would refuse some. */
const SESSION_SETTINGS = `SET statement_timeout = ${QUERY_MS}; SET default_transaction_isolation = 'read committed'`;

/** One process's connections. Each comes back by itself after an outage. */
export interface Services extends Connections {
  readonly nats: Nats;
  /** For claiming, which takes a transaction. */
  readonly database: Postgres;
  /** Its own connection, so that a crowd of logins cannot cost the lease. */
  readonly leasePool: Connections["pool"];
  close(): Promise<void>;
}

export async function openServices(options: ClusterOptions, logger: Logger): Promise<Services> {
  const { postgres: url, save: { name: save = "world" } = {} } = options;
  if (typeof url !== "string" || !/^postgres(ql)?:\/\//i.test(url))
    throw new TypeError('postgres: give a URL such as "postgres://user:password@host/database"');
  const [{ default: pg }, { Postgres }] = await Promise.all([
    import("pg"),
    import("../saves/storage/postgres.ts"),
  ]).catch((cause: unknown) => Promise.reject(missingPeer("cluster", "pg", cause)));
  const nats = await connectNats(options.nats, logger);
  const [pool, leasePool] = [3, 1].map((max) => {
    const limits = { max, connectionTimeoutMillis: QUERY_MS, query_timeout: QUERY_MS, idleTimeoutMillis: 0 };
    const onConnect = (client: ClientBase): Promise<unknown> => client.query(SESSION_SETTINGS);
    // An idle connection that breaks is dropped by the pool, and the lease reports the outage.
    return new pg.Pool({ connectionString: url, fallback_application_name: "wildwire", onConnect, ...limits }).on(
      "error",
      () => {},
    );
  });
  const database = new Postgres(url);
  const thread = new Thread<ZoneLedger>(import.meta.url, url);
  return {
    save,
    label: `the save "${save}" in ${describe({ kind: "postgres", location: url })}`,
    nats,
    pool,
    leasePool,
    database,
    thread,
    async close() {
      await Promise.allSettled([nats.close(), pool.end(), leasePool.end(), database.close(), thread.end()]);
    },
  };
}
