import type { Batch } from "../../saves/batch.ts";
import { rowsOf } from "../../saves/batch.ts";
import { SaveError } from "../../saves/errors.ts";
import type { Row } from "../../saves/format.ts";
import type { Postgres } from "../../saves/storage/postgres.ts";
import { checked, Records } from "../../saves/storage/records.ts";
import type { Mail } from "../registry.ts";
import { type Owner, putOwners } from "./tables.ts";

export interface Fence {
  readonly save: string;
  readonly zone: string;
  readonly epoch: number;
}

/** The row stays locked until the commit, so a successor's claim comes wholly before this write or wholly after it. */
const ADVANCE = `
  WITH locked AS (SELECT epoch, revision FROM wildwire_zones WHERE save = $1 AND zone = $2 FOR UPDATE),
  advanced AS (
    UPDATE wildwire_zones SET revision = $4, time = $5, version = $6, definitions = $7
    WHERE save = $1 AND zone = $2 AND (SELECT epoch = $3 AND revision < $4 FROM locked)
  )
  SELECT epoch, revision FROM locked`;
const POST = `
  WITH opened AS (DELETE FROM wildwire_parcels WHERE save = $1 AND zone = $2 AND id = ANY($3)),
  sent AS (
    INSERT INTO wildwire_parcels (save, zone, id, accounts, data)
    SELECT $1, zone, id, accounts, data
    FROM json_to_recordset($4) AS given (zone TEXT, id TEXT, accounts JSONB, data TEXT)
  )
  ${putOwners("$5")}`;

/** Reads and writes zones' records. It runs on a thread of its own. */
export class ZoneLedger {
  private readonly database: Postgres;
  private readonly records: Records;

  constructor(database: Postgres) {
    this.database = database;
    this.records = new Records(database);
  }

  async readZone(save: string, zone: string): Promise<Row[]> {
    await this.database.ready();
    return this.records.ofZone(save, zone);
  }

  async readPlayer(save: string, account: string): Promise<Row[]> {
    await this.database.ready();
    return this.records.ofAccount(save, account);
  }

  async readPlayers(save: string, afterId: string): Promise<Row[]> {
    await this.database.ready();
    return this.records.ofPlayers(save, afterId);
  }

  async write({ save, zone, epoch }: Fence, revision: number, batch: Batch, { sent, opened }: Mail): Promise<void> {
    const { database } = this;
    const { time, version, definitions, deleted } = batch;
    const rows = checked(rowsOf(batch));
    const owners = sent.flatMap(({ zone, accounts, placed }): Owner[] => [
      ...accounts.map((name) => ({ kind: "account" as const, name, zone })),
      ...placed.map((name) => ({ kind: "placed" as const, name, zone })),
    ]);
    await database.ready();
    await database.transaction(async () => {
      const parameters = [save, zone, epoch, revision, time, version, definitions];
      const [before] = await database.query<{ epoch: number; revision: number }>(ADVANCE, ...parameters);
      if (before?.epoch !== epoch) throw new SaveError("taken", "another process has claimed the zone");
      // An earlier try was committed, though its answer was lost. Its parcels may have been opened since.
      if (before.revision >= revision) return;
      await database.delete(save, deleted);
      await database.put(save, zone, rows);
      if (sent.length + opened.length > 0)
        await database.query(POST, save, zone, opened, JSON.stringify(sent), JSON.stringify(owners));
    });
  }

  close(): Promise<void> {
    return this.database.close();
  }
}
