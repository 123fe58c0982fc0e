// The saving thread of one database.

import { missingPeer } from "../../core/errors.ts";
import type { Ledger } from "./ledger.ts";
import { type Address, answerCalls } from "./thread.ts";

async function openLedger({ kind, location }: Address): Promise<Ledger> {
  const database = await (kind === "postgres"
    ? import("./postgres.ts").then(
        ({ Postgres }) => new Postgres(location),
        (error) => Promise.reject(missingPeer("Saving to PostgreSQL", "pg", error)),
      )
    : import("./sqlite.ts").then(
        ({ Sqlite }) => new Sqlite(location),
        () => Promise.reject(new Error(`SQLite needs Node 22.13 or later, and this is ${process.version}`)),
      ));
  const { Ledger } = await import("./ledger.ts");
  return new Ledger(database);
}

answerCalls(openLedger);
