import { randomBytes } from "node:crypto";
import type pg from "pg";
import { show } from "../../core/errors.ts";
import { SaveError } from "../../saves/errors.ts";
import type { Header } from "../../saves/format.ts";
import type { Postgres } from "../../saves/storage/postgres.ts";
import { checkFormat } from "../../saves/storage/records.ts";
import type { Homes } from "../homes.ts";
import { rehome } from "./rehome.ts";
import { CREATE_TABLES } from "./tables.ts";

/** A process that asks for a zone. */
export interface Applicant {
  readonly save: string;
  readonly holder: string;
  readonly url: string;
  readonly leaseSeconds: number;
  /** The zones that it would take, in order. */
  readonly zones: readonly string[];
  readonly homes: Homes;
  /** How many migrations its game has. */
  readonly version: number;
}

export interface Claim {
  readonly zone: string;
  readonly epoch: number;
  readonly revision: number;
  readonly secret: string;
  readonly header: Header | undefined;
  readonly levelOwners: ReadonlyMap<string, string>;
}

/** Game time stands still while the whole world is down for longer than this. */
const DOWN_SECONDS = 30;

const SET_CLOCK = `
  UPDATE wildwire_clusters SET origin = CASE
    WHEN EXISTS (SELECT FROM wildwire_leases WHERE save = $1 AND expires > now() - interval '${DOWN_SECONDS} s')
    THEN least(origin, saved.since) ELSE saved.since END
  FROM (SELECT now() - coalesce(max(time), 0) * interval '1 s' AS since FROM wildwire_zones WHERE save = $1) AS saved
  WHERE save = $1`;
/** The condition is asked again once the row is locked, since its holder may have renewed it meanwhile. */
const TAKE_LEASE = `
  INSERT INTO wildwire_leases AS leases VALUES ($1, $2, $3, $4, 'loading', NULL, now() + $5 * interval '1 s')
  ON CONFLICT (save, zone) DO UPDATE
  SET holder = $3, url = $4, state = 'loading', successor = NULL, expires = excluded.expires
  WHERE leases.expires <= now()
  RETURNING zone`;
const BEGIN_EPOCH = `
  INSERT INTO wildwire_zones AS zones VALUES ($1, $2, 1, $3, 0, 0, 0, '')
  ON CONFLICT (save, zone) DO UPDATE SET epoch = zones.epoch + 1, writer = $3
  RETURNING epoch, revision, time, version, definitions`;
const COUNT_SERVED = `
  SELECT count(*)::int AS served FROM wildwire_leases
  WHERE save = $1 AND zone = ANY($2) AND expires > now() AND state <> 'draining'`;
const VOLUNTEER = "UPDATE wildwire_leases SET successor = $3 WHERE save = $1 AND zone = $2";

interface Lease {
  readonly zone: string;
  readonly state: string;
  readonly successor: string | null;
  readonly isLive: boolean;
}

/** Whether `claimZone` may find something to do. It takes no lock, so any number of spares can keep asking. */
export async function isWanted(pool: pg.Pool, { save, zones }: Applicant): Promise<boolean> {
  const { rows } = await pool.query<{ served: number }>({ name: "served", text: COUNT_SERVED }, [save, zones]);
  return rows[0].served < new Set(zones).size;
}

/** Takes a zone that nobody holds, if there is one, and otherwise offers to follow a process that is draining. */
export async function claimZone(database: Postgres, applicant: Applicant): Promise<Claim | undefined> {
  const { save, holder, url, leaseSeconds, zones } = applicant;
  let claim: Claim | undefined;
  await database.ready();
  await database.transaction(async () => {
    await database.lockForTransaction(save);
    await checkFormat(database);
    await database.query(CREATE_TABLES);
    const leases = await database.query<Lease>(
      `SELECT zone, state, successor, expires > now() AS "isLive" FROM wildwire_leases WHERE save = $1`,
      save,
    );
    const secret = await agreeOnMap(database, applicant, leases);
    const promised = leases.find(({ successor }) => successor === holder);
    const isFree = (zone: string): boolean => !leases.some((lease) => lease.zone === zone && lease.isLive);
    const zone = (promised ? [promised.zone] : zones).find(isFree);
    if (zone === undefined) {
      const draining = leases.find((it) => it.state === "draining" && it.successor === null && zones.includes(it.zone));
      if (draining && !promised) await database.query(VOLUNTEER, save, draining.zone, holder);
      return;
    }
    await database.query(SET_CLOCK, save);
    if ((await database.query(TAKE_LEASE, save, zone, holder, url, leaseSeconds)).length === 0) return;
    const [row] = await database.query<Header & { epoch: number; revision: number }>(BEGIN_EPOCH, save, zone, holder);
    const owners = await database.query<{ name: string; zone: string }>(
      "SELECT name, zone FROM wildwire_owners WHERE save = $1 AND kind = 'placed'",
      save,
    );
    const levelOwners = new Map(owners.map(({ name, zone }) => [name, zone]));
    claim = {
      zone,
      epoch: row.epoch,
      revision: row.revision,
      secret,
      header: row.revision > 0 ? row : undefined,
      levelOwners,
    };
  });
  return claim;
}

/** Returns the cluster's secret. */
async function agreeOnMap(
  database: Postgres,
  { save, homes, version }: Applicant,
  leases: readonly Lease[],
): Promise<string> {
  const [known] = await database.query<{ secret: string; map: string }>(
    "SELECT secret, map FROM wildwire_clusters WHERE save = $1",
    save,
  );
  if (known?.map === homes.fingerprint) return known.secret;
  const live = leases.find(({ isLive }) => isLive);
  if (live !== undefined)
    throw new SaveError("in-use", `the zone ${show(live.zone)} is running with another map; stop every zone first`);
  await rehome(database, save, homes, version);
  const secret = known?.secret ?? randomBytes(32).toString("base64url");
  await database.query(
    "INSERT INTO wildwire_clusters VALUES ($1, $2, $3, now()) ON CONFLICT (save) DO UPDATE SET map = $3",
    save,
    secret,
    homes.fingerprint,
  );
  return secret;
}
