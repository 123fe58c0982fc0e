import { FORMAT_VERSION } from "../format.ts";

/** Both databases have the same tables. `recordsOptions` is how one of them keeps the largest. */
export function createTables(recordsOptions: string): string {
  return `
    CREATE TABLE wildwire_format (version INTEGER NOT NULL);
    INSERT INTO wildwire_format VALUES (${FORMAT_VERSION});
    CREATE TABLE wildwire_zones (
      save TEXT NOT NULL,
      zone TEXT NOT NULL,
      epoch INTEGER NOT NULL,
      writer TEXT NOT NULL,
      revision DOUBLE PRECISION NOT NULL,
      time DOUBLE PRECISION NOT NULL,
      version INTEGER NOT NULL,
      definitions TEXT NOT NULL,
      PRIMARY KEY (save, zone)
    );
    CREATE TABLE wildwire_records (
      save TEXT NOT NULL,
      id TEXT NOT NULL,
      zone TEXT NOT NULL,
      account TEXT,
      type TEXT NOT NULL,
      version INTEGER NOT NULL,
      data TEXT NOT NULL,
      checksum INTEGER,
      PRIMARY KEY (save, id)
    ) ${recordsOptions};
    CREATE INDEX wildwire_players ON wildwire_records (save, account) WHERE account IS NOT NULL;`;
}

/** `source` gives the columns in their order in the table. */
export function putRecords(source: string): string {
  return `
    INSERT INTO wildwire_records ${source}
    ON CONFLICT (save, id) DO UPDATE SET zone = excluded.zone, account = excluded.account, type = excluded.type,
      version = excluded.version, data = excluded.data, checksum = excluded.checksum`;
}
