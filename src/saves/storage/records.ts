import { crc32 } from "node:zlib";
import { show } from "../../core/errors.ts";
import { SaveError } from "../errors.ts";
import { FORMAT_VERSION, type Row } from "../format.ts";
import type { CheckedRow, Database } from "./database.ts";

const PAGE_ROWS = 5000;
const PAGE_ACCOUNTS = 500;
const SELECT = "SELECT id, account, type, version, data, checksum FROM wildwire_records WHERE save = $1";

/** Reads a database's records, and refuses any that is damaged. */
export class Records {
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  /** Without those of players. */
  ofZone(save: string, zone: string): Promise<Row[]> {
    return this.select("AND zone = $2 AND account IS NULL", save, zone);
  }

  ofAccount(save: string, account: string): Promise<Row[]> {
    return this.select("AND account = $2", save, account);
  }

  /** Some of the records of the world, in order of id. */
  ofWorld(save: string, afterId: string): Promise<Row[]> {
    return this.page("account IS NULL", save, afterId);
  }

  /** Some of the records of all players, in order of id. */
  ofPlayers(save: string, afterId: string): Promise<Row[]> {
    return this.page("account IS NOT NULL", save, afterId);
  }

  /** The records of the next few accounts, in their order. */
  ofAccounts(save: string, after: string | undefined): Promise<Row[]> {
    const accounts = `
      SELECT DISTINCT account FROM wildwire_records WHERE save = $1 AND account ${after === undefined ? ">=" : ">"} $2
      ORDER BY account LIMIT ${PAGE_ACCOUNTS}`;
    return this.select(`AND account IS NOT NULL AND account IN (${accounts}) ORDER BY account`, save, after ?? "");
  }

  private async page(condition: string, save: string, afterId: string): Promise<Row[]> {
    const rows = await this.select(`AND id > $2 AND ${condition} ORDER BY id LIMIT ${PAGE_ROWS}`, save, afterId);
    // An id that is not UTF-8 reads as an earlier one, and would be found for ever.
    if (rows.at(-1)?.id === afterId) throw damagedRecord(afterId);
    return rows;
  }

  private async select(condition: string, ...parameters: string[]): Promise<Row[]> {
    const rows = await this.database.query<CheckedRow>(`${SELECT} ${condition}`, ...parameters);
    for (const row of rows) if (!isSound(row)) throw damagedRecord(row.id);
    return rows;
  }
}

/** Gives rows their checksums. */
export function* checked(rows: Iterable<Row>): Generator<CheckedRow> {
  for (const row of rows) {
    const { id, account, type, version, data } = row;
    yield { id, account, type, version, data, checksum: checksumOf(row) };
  }
}

export async function checkFormat(database: Database): Promise<void> {
  const [format] = await database.query<{ version: number }>("SELECT version FROM wildwire_format");
  if (format?.version > FORMAT_VERSION) {
    const versions = `it is in format ${format.version}, but this Wildwire knows up to ${FORMAT_VERSION}`;
    throw new SaveError("newer", `${versions}; update Wildwire`);
  }
  if (format?.version !== FORMAT_VERSION) throw new SaveError("corrupt", "it does not say which format it is in");
}

/** A column of SQLite can hold a value of any type. */
function isSound(row: CheckedRow): boolean {
  const { id, account, type, data, checksum } = row;
  const isText = typeof id === "string" && typeof type === "string" && typeof data === "string";
  return isText && typeof (account ?? "") === "string" && (checksum === null || checksum === checksumOf(row));
}

function damagedRecord(id: unknown): SaveError {
  return new SaveError("corrupt", `the record ${show(id)} is damaged; restore a backup`);
}

function checksumOf({ id, account, type, version, data }: Row): number {
  return crc32(`${id}\n${account ?? ""}\n${type}\n${version}\n${data}`) | 0;
}
