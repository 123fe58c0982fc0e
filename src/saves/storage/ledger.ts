import { type Batch, rowsOf } from "../batch.ts";
import { SaveError } from "../errors.ts";
import type { Header, Row } from "../format.ts";
import type { Database } from "./database.ts";
import { type FlatRows, flattened } from "./flat-rows.ts";
import { checked, checkFormat, Records } from "./records.ts";
import { visitPlayers } from "./storage.ts";

/** One server's right to write a save: the save is still at the revision that this server last read or wrote. */
export interface Claim {
  readonly save: string;
  readonly writer: string;
  readonly revision: number;
}

/** A single server's world is one zone. */
const ZONE = "";
const MAX_REVISION = 2 ** 52;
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
  private readonly records: Records;

  constructor(database: Database) {
    this.database = database;
    this.records = new Records(database);
  }

  async open(save: string): Promise<{ readonly header: Header | undefined; readonly revision: number }> {
    const { database } = this;
    await database.lock(save);
    this.hasTables = await database.inspect();
    if (!this.hasTables) return { header: undefined, revision: 0 };
    await checkFormat(database);
    const zones = await database.query("SELECT zone FROM wildwire_zones WHERE save = $1 AND zone <> $2", save, ZONE);
    if (zones.length > 0)
      throw new SaveError("in-use", "it is divided into zones; open it with joinCluster, whose map can have one zone");
    const [header] = await database.query<Header & { revision: number }>(
      "SELECT epoch, writer, revision, time, version, definitions FROM wildwire_zones WHERE save = $1 AND zone = $2",
      save,
      ZONE,
    );
    if (header === undefined) {
      const rows = await database.query("SELECT 1 FROM wildwire_records WHERE save = $1 LIMIT 1", save);
      if (rows.length > 0) throw new SaveError("corrupt", "it has records but no header; restore a backup");
      return { header, revision: 0 };
    }
    if (!Number.isSafeInteger(header.revision) || header.revision < 0 || header.revision >= MAX_REVISION)
      throw new SaveError("corrupt", "its header is damaged; restore a backup");
    // Reading a record checks it.
    if (database.isFile)
      await visitPlayers(
        (id) => this.readPlayers(save, id),
        () => {},
      );
    return { header, revision: header.revision };
  }

  /** Some of the records of the world, in order of id. */
  async readWorld(save: string, afterId: string): Promise<FlatRows> {
    return flattened(await this.records.ofWorld(save, afterId));
  }

  /** Some of the records of all players, in order of id. */
  readPlayers(save: string, afterId: string): Promise<Row[]> {
    return this.records.ofPlayers(save, afterId);
  }

  async readPlayer(save: string, account: string): Promise<Row[]> {
    return (await this.isReadable(save)) ? this.records.ofAccount(save, account) : [];
  }

  async readAccounts(save: string, after: string | undefined): Promise<Row[]> {
    return (await this.isReadable(save)) ? this.records.ofAccounts(save, after) : [];
  }

  async write({ save, writer, revision }: Claim, batch: Batch): Promise<void> {
    const { database } = this;
    const { time, version, definitions, deleted } = batch;
    const rows = checked(rowsOf(batch));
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

  private async isReadable(save: string): Promise<boolean> {
    await this.database.lock(save);
    this.hasTables ||= await this.database.inspect();
    return this.hasTables;
  }
}
