import { crc32 } from "node:zlib";
import { type Batch, rowsOf } from "../batch.ts";
import { SaveError } from "../errors.ts";
import { FORMAT_VERSION, type Header, type Row } from "../format.ts";
import type { CheckedRow, Database } from "./database.ts";
import type { Contents } from "./storage.ts";

/** One server's right to write a save: the save is still at the revision that this server last read or wrote. */
export interface Claim {
  readonly save: string;
  readonly writer: string;
  readonly revision: number;
}

/** A single server's world is one zone. */
const ZONE = "";
const PAGE_ROWS = 5000;
const SELECT_RECORDS = "SELECT id, account, type, version, data, checksum FROM wildwire_records WHERE save = $1";
/** The second case is a retry of a write that went through, although its answer was lost. */
const ADVANCE_ZONE = `
  INSERT INTO wildwire_zones AS zones VALUES ($1, $2, 1, $3, 1, $4, $5, $6)
  ON CONFLICT (save, zone) DO UPDATE SET
    epoch = zones.epoch + CASE WHEN zones.writer = excluded.writer THEN 0 ELSE 1 END, writer = excluded.writer,
    revision = $8, time = excluded.time, version = excluded.version, definitions = excluded.definitions
  WHERE zones.revision = $7 OR (zones.revision = $8 AND zones.writer = excluded.writer)
  RETURNING revision`;

/** The saves in one database. It runs on the saving thread, and remembers nothing that a new one could not find out. */
export class Ledger {
  private hasTables = false;
  private readonly database: Database;

  constructor(database: Database) {
    this.database = database;
  }

  async open(save: string): Promise<Contents & { readonly revision: number }> {
    const { database } = this;
    await database.lock(save);
    this.hasTables = await database.inspect();
    if (!this.hasTables) return { header: undefined, rows: [], revision: 0 };
    await this.checkFormat();
    const [header] = await database.query<Header & { revision: number }>(
      "SELECT revision, time, version, definitions FROM wildwire_zones WHERE save = $1 AND zone = $2",
      save,
      ZONE,
    );
    const rows = await this.select("AND zone = $2 AND account IS NULL", save, ZONE);
    if (header === undefined && rows.length > 0) throw new SaveError("corrupt", "it has records but no header");
    if (database.isFile) {
      for (let page = await this.readPlayers(save, ""); page.length > 0; )
        page = await this.readPlayers(save, page[page.length - 1].id);
    }
    return { header, rows, revision: header?.revision ?? 0 };
  }

  /** Some of the records of all players, in order of id. */
  readPlayers(save: string, afterId: string): Promise<Row[]> {
    return this.select(`AND id > $2 AND account IS NOT NULL ORDER BY id LIMIT ${PAGE_ROWS}`, save, afterId);
  }

  async readPlayer(save: string, account: string): Promise<Row[]> {
    await this.database.lock(save);
    this.hasTables ||= await this.database.inspect();
    return this.hasTables ? this.select("AND account = $2", save, account) : [];
  }

  async write({ save, writer, revision }: Claim, batch: Batch): Promise<void> {
    const { database } = this;
    const { time, version, definitions, deleted } = batch;
    const rows = rowsOf(batch).map((row) => Object.assign(row, { checksum: checksumOf(row) }));
    await database.lock(save);
    await database.transaction(async () => {
      const values = [save, ZONE, writer, time, version, definitions, revision, revision + 1];
      const [advanced] = await database.query<{ revision: number }>(ADVANCE_ZONE, ...values);
      // A batch holds only changes, which make sense on top of no other state.
      if (advanced?.revision !== revision + 1)
        throw new SaveError("taken", "another server has written to it, or it has been replaced, since this one did");
      await database.delete(save, deleted);
      await database.put(save, ZONE, rows);
    });
  }

  release(save: string): Promise<void> {
    return this.database.unlock(save);
  }

  close(): Promise<void> {
    return this.database.close();
  }

  private async checkFormat(): Promise<void> {
    const [format] = await this.database.query<{ version: number }>("SELECT version FROM wildwire_format");
    if (format?.version > FORMAT_VERSION) {
      const versions = `it is in format ${format.version}, but this Wildwire knows up to ${FORMAT_VERSION}`;
      throw new SaveError("newer", `${versions}; update Wildwire`);
    }
    if (format?.version !== FORMAT_VERSION) throw new SaveError("corrupt", "it does not say which format it is in");
  }

  private async select(condition: string, ...parameters: string[]): Promise<Row[]> {
    const rows = await this.database.query<CheckedRow>(`${SELECT_RECORDS} ${condition}`, ...parameters);
    const damaged = rows.find((row) => row.checksum !== null && row.checksum !== checksumOf(row));
    if (damaged !== undefined) throw new SaveError("corrupt", `the record ${damaged.id} is damaged; restore a backup`);
    return rows;
  }
}

function checksumOf({ id, account, type, version, data }: Row): number {
  return crc32(`${id}\n${account ?? ""}\n${type}\n${version}\n${data}`) | 0;
}
