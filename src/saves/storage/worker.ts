// The saving thread of one database. It takes calls in order, one at a time.

import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { missingPeer } from "../../core/errors.ts";
import { messageOf, SaveError } from "../errors.ts";
import type { Ledger } from "./ledger.ts";
import type { Address, Call, Reply } from "./thread.ts";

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

const port = parentPort as MessagePort;
let ledger: Ledger | undefined;
let queue = Promise.resolve();

async function answer({ method, parameters }: Call): Promise<Reply> {
  try {
    ledger ??= await openLedger(workerData);
    return { result: await Reflect.apply(ledger[method], ledger, parameters) };
  } catch (error) {
    return { error: { code: error instanceof SaveError ? error.code : "unavailable", message: messageOf(error) } };
  }
}

port.on("message", (call: Call) => {
  queue = queue.then(async () => port.postMessage(await answer(call)));
});
