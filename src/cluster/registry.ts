// What a zone needs from the database that the whole cluster shares.

import type { Batch } from "../saves/batch.ts";
import type { Row } from "../saves/format.ts";
import type { Contents, Eventually } from "../saves/storage/storage.ts";

/** Entities and players on their way to a zone. While it is in the database, they are that zone's and no other's. */
export interface SealedParcel {
  readonly id: string;
  readonly zone: string;
  readonly accounts: readonly string[];
  /** The names of the level's entities among them. */
  readonly placed: readonly string[];
  /** A `Parcel` as JSON. */
  readonly data: string;
}

/** What is committed together with one save. */
export interface Mail {
  readonly sent: SealedParcel[];
  /** The ids of the parcels whose contents that save holds. */
  readonly opened: string[];
}

export interface Whereabouts {
  readonly zone: string;
  /** The ids of the parcels that hold the account. */
  readonly parcels: readonly string[];
}

/** One zone's view of the database, for one epoch. */
export interface Registry {
  readonly label: string;
  readonly zone: string;
  readonly epoch: number;
  /** What every zone signs tickets with. */
  readonly secret: string;
  /** The zone's save as it was found. */
  readonly contents: Contents;
  /** Those of its rows that every zone loads, until the one that owns them has written them again. */
  readonly unassigned: readonly Row[];
  /** The zones of the level's entities that have ever been handed over, by name, as of then. */
  readonly levelOwners: ReadonlyMap<string, string>;
  /** By zone: the URLs of those that are being served. */
  readonly urls: ReadonlyMap<string, string>;
  /** By zone: the epochs of those. */
  readonly epochs: ReadonlyMap<string, number>;
  /** Whether the database has answered of late. */
  readonly isWell: boolean;
  /** All of it or none, and none once a later epoch has begun. Repeating a `revision` does nothing. */
  write(revision: number, batch: Batch, mail: Mail): Eventually<void>;
  readPlayer(account: string): Eventually<readonly Row[]>;
  /** All that are addressed to the zone, oldest first, without the data of those that are `known`. */
  readParcels(known: readonly string[]): Eventually<readonly { id: string; data: string | null }[]>;
  /** An account that is new belongs to this zone from now on. */
  locate(account: string): Eventually<Whereabouts>;
}
