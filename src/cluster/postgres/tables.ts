// The tables that a cluster keeps beside those of the save. docs/cluster.md describes them.

export const CREATE_TABLES = `
  CREATE TABLE IF NOT EXISTS wildwire_clusters (
    save TEXT PRIMARY KEY,
    secret TEXT NOT NULL,
    map TEXT NOT NULL,
    origin TIMESTAMPTZ NOT NULL
  );
  CREATE TABLE IF NOT EXISTS wildwire_leases (
    save TEXT NOT NULL,
    zone TEXT NOT NULL,
    holder TEXT NOT NULL,
    url TEXT NOT NULL,
    state TEXT NOT NULL,
    successor TEXT,
    expires TIMESTAMPTZ NOT NULL,
    PRIMARY KEY (save, zone)
  );
  CREATE TABLE IF NOT EXISTS wildwire_owners (
    save TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    zone TEXT NOT NULL,
    PRIMARY KEY (save, kind, name)
  );
  CREATE TABLE IF NOT EXISTS wildwire_parcels (
    save TEXT NOT NULL,
    zone TEXT NOT NULL,
    id TEXT NOT NULL,
    serial BIGINT GENERATED ALWAYS AS IDENTITY,
    accounts JSONB NOT NULL,
    data TEXT NOT NULL,
    PRIMARY KEY (save, zone, id)
  )`;

/** Takes the save as `$1`, and `{ kind, name, zone }` objects from `source`. */
export const putOwners = (source: string): string => `
  INSERT INTO wildwire_owners
  SELECT $1, kind, name, zone FROM ${source} AS given (kind TEXT, name TEXT, zone TEXT)
  ON CONFLICT (save, kind, name) DO UPDATE SET zone = excluded.zone`;

export interface Owner {
  readonly kind: "account" | "placed";
  readonly name: string;
  readonly zone: string;
}
