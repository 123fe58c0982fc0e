import type { Row } from "../format.ts";

/** A row with the CRC-32 of its other columns. `null` is for one that has been edited by hand. */
export interface CheckedRow extends Row {
  readonly checksum: number | null;
}

/** What differs between SQLite and PostgreSQL. Calls never overlap. */
export interface Database {
  /** Whether reading all of it at the start is cheap enough, and nothing else watches over its bytes. */
  readonly isFile: boolean;
  /** Keeps other processes from a save until `unlock`, or until this one dies. Does nothing if it already does. */
  lock(save: string): Promise<void>;
  unlock(save: string): Promise<void>;
  /** Whether the tables exist. Throws if the database is damaged, or is not for saves. */
  inspect(): Promise<boolean>;
  /** Parameters are written `$1`, `$2` and so on. */
  query<Result>(sql: string, ...parameters: (string | number)[]): Promise<Result[]>;
  /** Nothing is written to the database before the first of these, which creates the tables. */
  transaction(work: () => Promise<void>): Promise<void>;
  put(save: string, zone: string, rows: Iterable<CheckedRow>): Promise<void>;
  delete(save: string, ids: readonly string[]): Promise<void>;
  close(): Promise<void>;
}

/** How long a lock is waited for, since a server that has just died or is just closing may still hold it. */
export const LOCK_WAIT_MS = 2000;
export const IN_USE = "another server has it open; stop that one first";
