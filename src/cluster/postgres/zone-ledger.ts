import type { Batch } from "../../saves/batch.ts";
import { rowsOf } from "../../saves/batch.ts";
import { SaveError } from "../../saves/errors.ts";
import type { Row } from "../../saves/format.ts";
import type { Postgres } from "../../saves/storage/postgres.ts";
import { checked, Records } from "../../saves/storage/records.ts";
import { putRecords } from "../../saves/storage/tables.ts";
import type { Mail } from "../registry.ts";
import { type Owner, putOwners } from "./tables.ts";

export interface Fence {
  readonly save: string;
  readonly zone: string;
  readonly epoch: number;
}

/** A larger save takes a transaction of several statements. */
const ROWS_AT_ONCE = 5000;
const ROW_COLUMNS = ["id", "account", "type", "version", "data", "checksum"] as const;

/**
 * A whole save in one statement, so that a handoff waits for one round trip. The zone's row stays locked until the commit,
 * so a successor's claim comes wholly before this write or wholly after it. Nothing is written unless `fence` has a row.
 */
const WRITE = {
  name: "write",
  text: `
    WITH locked AS (SELECT epoch, revision FROM wildwire_zones WHERE save = $1 AND zone = $2 FOR UPDATE),
    fence AS (SELECT FROM locked WHERE epoch = $3 AND revision < $4),
    advanced AS (
      UPDATE wildwire_zones SET revision = $4, time = $5, version = $6, definitions = $7
      FROM fence WHERE save = $1 AND zone = $2
    ),
    deleted AS (DELETE FROM wildwire_records USING fence WHERE save = $1 AND id = ANY($8)),
    opened AS (DELETE FROM wildwire_parcels USING fence WHERE save = $1 AND zone = $2 AND id = ANY($9)),
    sent AS (
      INSERT INTO wildwire_parcels (save, zone, id, accounts, data)
      SELECT $1, zone, id, accounts, data
      FROM fence, json_to_recordset($10) AS given (zone TEXT, id TEXT, accounts JSONB, data TEXT)
    ),
    owned AS (${putOwners("fence, json_to_recordset($11)")}),
    put AS (${putRecords(`
      SELECT $1, id, $2, account, type, version, data, checksum
      FROM fence, unnest($12::text[], $13::text[], $14::text[], $15::int[], $16::text[], $17::int[])
        AS given (id, account, type, version, data, checksum)`)})
    SELECT epoch, revision FROM locked`,
};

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
    const rows = [...checked(rowsOf(batch))];
    const owners = sent.flatMap(({ zone, accounts, placed }): Owner[] => [
      ...accounts.map((name) => ({ kind: "account" as const, name, zone })),
      ...placed.map((name) => ({ kind: "placed" as const, name, zone })),
    ]);
    const first = rows.slice(0, ROWS_AT_ONCE);
    // One statement may not both delete a row and put it.
    const kept = new Set(deleted.length > 0 ? first.map(({ id }) => id) : []);
    const parameters = [
      ...[save, zone, epoch, revision, time, version, definitions],
      ...[deleted.filter((id) => !kept.has(id)), opened, JSON.stringify(sent), JSON.stringify(owners)],
      ...ROW_COLUMNS.map((column) => first.map((row) => row[column])),
    ];
    const write = async (): Promise<void> => {
      const [before] = await database.query<{ epoch: number; revision: number }>(WRITE, ...parameters);
      if (before?.epoch !== epoch) throw new SaveError("taken", "another process has claimed the zone");
      // Otherwise an earlier try was committed, though its answer was lost.
      if (before.revision < revision) await database.put(save, zone, rows.slice(ROWS_AT_ONCE));
    };
    await database.ready();
    await (rows.length > ROWS_AT_ONCE ? database.transaction(write) : write());
  }

  close(): Promise<void> {
    return this.database.close();
  }
}
