import type { Batch } from "../batch.ts";
import type { Header, Row } from "../format.ts";

/** A database answers later. Memory answers at once, so that simulated tests need no `await`. */
export type Eventually<Value> = Value | Promise<Value>;

/** A save as it was found. `rows` are the world's, without those of players. */
export interface Contents {
  readonly header: Header | undefined;
  readonly rows: readonly Row[];
}

/** A save that this server has to itself. */
export interface Storage {
  /** What messages call it. */
  readonly label: string;
  readPlayer(account: string): Eventually<readonly Row[]>;
  /** The records of the next few accounts, with each one's together. A zone's storage has none: its players may be elsewhere. */
  readAccounts?(after: string | undefined): Eventually<readonly Row[]>;
  /** Writes all of it or none. Writing the same batch again does no harm. */
  write(batch: Batch): Eventually<void>;
  release(): Eventually<void>;
}

export function whenDone<Value>(
  attempt: () => Eventually<Value>,
  succeed: (value: Value) => void,
  fail: (error: unknown) => void,
): void {
  let result: Eventually<Value>;
  try {
    result = attempt();
  } catch (error) {
    fail(error);
    return;
  }
  if (result instanceof Promise) void result.then(succeed, fail);
  else succeed(result);
}

/** Goes through the records of all players. `readAfter` gives the next few, in order of id. */
export async function visitPlayers(
  readAfter: (id: string) => Promise<Row[]>,
  visit: (rows: Row[]) => unknown,
): Promise<void> {
  for (let rows = await readAfter(""); rows.length > 0; rows = await readAfter(rows[rows.length - 1].id)) visit(rows);
}

/** Whether every database can index `text` and give it back as it was. PostgreSQL has 2,704 bytes for a name and an account. */
export function isStorableKey(text: string): boolean {
  return Buffer.byteLength(text) <= 512 && text.isWellFormed() && !text.includes("\0");
}

export function checkAccount(account: string): void {
  if (typeof account !== "string" || !isStorableKey(account))
    throw new RangeError("an account must be well-formed text of up to 512 bytes, with no NUL");
}
