import type pg from "pg";
import type { Batch } from "../../saves/batch.ts";
import type { Row } from "../../saves/format.ts";
import type { Contents } from "../../saves/storage/storage.ts";
import type { Thread } from "../../saves/storage/thread.ts";
import type { Mail, Registry, Whereabouts } from "../registry.ts";
import { until } from "../until.ts";
import type { Claim } from "./claim.ts";
import type { Lease } from "./lease.ts";
import type { ZoneLedger } from "./zone-ledger.ts";

const READ_PARCELS = `
  SELECT id, CASE WHEN id = ANY($3) THEN NULL ELSE data END AS data FROM wildwire_parcels
  WHERE save = $1 AND zone = $2 ORDER BY serial`;
const ENROL = "INSERT INTO wildwire_owners VALUES ($1, 'account', $2, $3) ON CONFLICT DO NOTHING";
/** One statement, so that both answers are of one moment. */
const LOCATE = `
  SELECT zone, array(SELECT id FROM wildwire_parcels WHERE save = $1 AND accounts ? $2) AS parcels
  FROM wildwire_owners WHERE save = $1 AND kind = 'account' AND name = $2`;

/** A login waits this long for a zone that is not being served, which is less than a handshake may take. */
const TAKEOVER_MS = 8000;

/** A process's connections to the database. */
export interface Connections {
  readonly save: string;
  readonly label: string;
  /** For short queries. */
  readonly pool: pg.Pool;
  readonly thread: Thread<ZoneLedger>;
}

export class PostgresRegistry implements Registry {
  readonly label: string;
  readonly zone: string;
  readonly epoch: number;
  readonly secret: string;
  readonly levelOwners: ReadonlyMap<string, string>;
  readonly contents: Contents;
  readonly unassigned: readonly Row[];
  private readonly firstRevision: number;
  private readonly connections: Connections;
  private readonly lease: Lease;

  constructor(connections: Connections, claim: Claim, lease: Lease, rows: readonly Row[], unassigned: readonly Row[]) {
    this.label = `the zone "${claim.zone}" of ${connections.label}`;
    this.zone = claim.zone;
    this.epoch = claim.epoch;
    this.secret = claim.secret;
    this.levelOwners = claim.levelOwners;
    this.contents = { header: claim.header, rows: [...rows, ...unassigned] };
    this.unassigned = unassigned;
    this.firstRevision = claim.revision;
    this.connections = connections;
    this.lease = lease;
  }

  get urls(): ReadonlyMap<string, string> {
    return this.lease.urls;
  }

  get epochs(): ReadonlyMap<string, number> {
    return this.lease.epochs;
  }

  get isWell(): boolean {
    return this.lease.isWell;
  }

  write(revision: number, batch: Batch, mail: Mail): Promise<void> {
    const { save, thread } = this.connections;
    return thread.call(
      "write",
      { save, zone: this.zone, epoch: this.epoch },
      this.firstRevision + revision,
      batch,
      mail,
    );
  }

  readPlayer(account: string): Promise<Row[]> {
    return this.connections.thread.call("readPlayer", this.connections.save, account);
  }

  async readParcels(known: readonly string[]): Promise<{ id: string; data: string | null }[]> {
    const { save, pool } = this.connections;
    return (await pool.query({ name: "parcels", text: READ_PARCELS, values: [save, this.zone, known] })).rows;
  }

  async locate(account: string): Promise<Whereabouts> {
    const { save, pool } = this.connections;
    const find = async (): Promise<Whereabouts | undefined> =>
      (await pool.query({ name: "locate", text: LOCATE }, [save, account])).rows[0];
    const found = (await find()) ?? ((await pool.query(ENROL, [save, account, this.zone]).then(find)) as Whereabouts);
    await until(() => found.zone === this.zone || this.urls.has(found.zone), TAKEOVER_MS);
    return found;
  }
}
