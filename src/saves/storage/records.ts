import { crc32 } from "node:zlib";
import { SaveError } from "../errors.ts";
import { FORMAT_VERSION, type Row } from "../format.ts";
import type { CheckedRow, Database } from "./database.ts";

const PAGE_ROWS = 5000;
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

  /** Some of the records of all players, in order of id. */
  ofPlayers(save: string, afterId: string): Promise<Row[]> {
    return this.select(`AND id > $2 AND account IS NOT NULL ORDER BY id LIMIT ${PAGE_ROWS}`, save, afterId);
  }

  private async select(condition: string, ...parameters: string[]): Promise<Row[]> {
    const rows = await this.database.query<CheckedRow>(`${SELECT} ${condition}`, ...parameters);
    const damaged = rows.find((row) => row.checksum !== null && row.checksum !== checksumOf(row));
    if (damaged !== undefined) throw new SaveError("corrupt", `the record ${damaged.id} is damaged; restore a backup`);
    return rows;
  }
}

/** Gives rows their checksums, in place. */
export function checked(rows: readonly Row[]): CheckedRow[] {
  return rows.map((row) => Object.assign(row, { checksum: checksumOf(row) }));
}

export async function checkFormat(database: Database): Promise<void> {
  const [format] = await database.query<{ version: number }>("SELECT version FROM wildwire_format");
  if (format?.version > FORMAT_VERSION) {
    const versions = `it is in format ${format.version}, but this Wildwire knows up to ${FORMAT_VERSION}`;
    throw new SaveError("newer", `${versions}; update Wildwire`);
  }
  if (format?.version !== FORMAT_VERSION) throw new SaveError("corrupt", "it does not say which format it is in");
}

function checksumOf({ id, account, type, version, data }: Row): number {
  return crc32(`${id}\n${account ?? ""}\n${type}\n${version}\n${data}`) | 0;
}
