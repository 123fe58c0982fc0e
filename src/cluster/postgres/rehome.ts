import { SaveError } from "../../saves/errors.ts";
import type { Header, Row } from "../../saves/format.ts";
import type { Postgres } from "../../saves/storage/postgres.ts";
import { checked } from "../../saves/storage/records.ts";
import type { Homes } from "../homes.ts";
import { moveOwnedSections } from "../owned-sections.ts";
import { readParcel } from "../parcel.ts";
import { type Owner, putOwners } from "./tables.ts";

const FENCE_ALL = `
  UPDATE wildwire_zones SET epoch = epoch + 1, writer = '', revision = revision + sign(revision) WHERE save = $1
  RETURNING revision, time, version, definitions`;
const MOVE = `
  UPDATE wildwire_records AS records SET zone = moved.zone FROM unnest($2::text[], $3::text[]) AS moved (id, zone)
  WHERE save = $1 AND records.id = moved.id AND records.zone <> moved.zone`;
const INHERIT_HEADER = `
  INSERT INTO wildwire_zones AS zones SELECT $1, zone, 1, '', 1, $3, $4, $5 FROM unnest($2::text[]) AS zone
  ON CONFLICT (save, zone) DO UPDATE SET revision = zones.revision + 1, time = $3, version = $4, definitions = $5`;

/** Gives every record to its zone on a new map, or on the first map of a single server's world. No zone may be running. */
export async function rehome(database: Postgres, save: string, homes: Homes, version: number): Promise<void> {
  const headers = await database.query<Header & { revision: number }>(FENCE_ALL, save);
  const [newest] = headers.filter(({ revision }) => revision > 0).sort((a, b) => b.time - a.time);
  if (newest === undefined) return;
  if (newest.version !== version)
    throw new SaveError(
      "unmapped",
      "its zones and its migrations have both changed; start it once with only one of the changes",
    );
  const parcels = await database.query<{ id: string; data: string }>(
    "DELETE FROM wildwire_parcels WHERE save = $1 RETURNING id, data",
    save,
  );
  await database.put(save, "", checked(parcels.flatMap(({ id, data }) => readParcel(id, data).rows)));

  const rows = await database.query<Row & { from: string }>(
    'SELECT id, account, type, version, data, zone AS "from" FROM wildwire_records WHERE save = $1',
    save,
  );
  const zones = homes.of(rows);
  await database.query(
    MOVE,
    save,
    rows.map(({ id }) => id),
    zones,
  );
  const moved = moveOwnedSections(
    homes.game,
    homes.zones,
    rows.map((row, i) => ({ ...row, to: zones[i] })),
  );
  await database.delete(
    save,
    [...moved.keys()].map(({ id }) => id),
  );
  for (const zone of homes.zones)
    await database.put(save, zone, checked([...moved.values()].filter(({ to }) => to === zone)));
  const owners = new Map<string, Owner>();
  for (const [i, { account, id }] of rows.entries()) {
    if (account !== null) owners.set(`account ${account}`, { kind: "account", name: account, zone: zones[i] });
    else if (homes.isPlaced(rows[i])) owners.set(`placed ${id}`, { kind: "placed", name: id, zone: zones[i] });
  }
  await database.query("DELETE FROM wildwire_owners WHERE save = $1", save);
  await database.query(putOwners("json_to_recordset($2)"), save, JSON.stringify([...owners.values()]));
  await database.query(INHERIT_HEADER, save, homes.zones, newest.time, newest.version, newest.definitions);
}
