import type { Cargo } from "../borders/cargo.ts";
import type { Job, PeerAddress } from "../borders/notes.ts";
import { messageOf, SaveError } from "../saves/errors.ts";
import type { Row } from "../saves/format.ts";
import type { PeerParcel } from "../zones/crossing/crossings.ts";

/** What one zone hands to another. */
export interface Parcel {
  /** As in a save's header. Under other definitions, only `rows` are of use. */
  readonly definitions: string;
  /** The epoch of the zone that it is for, as the sender knew it before the commit, or 0. */
  readonly epoch: number;
  /** The sender's tick. */
  readonly tick: number;
  /** Orders this change of owner among the entities' others, for zones that hold copies. */
  readonly term: number;
  readonly cargo: readonly Cargo[];
  /** For each of those that a peer owns: that peer's place in `peers`, or where it is if it does not come along. */
  readonly owners: readonly (number | PeerAddress | null)[];
  /** Each with the key under which its client is expected. */
  readonly peers: readonly (PeerParcel & { readonly key: string })[];
  /** The records of those entities that are saved. */
  readonly rows: readonly Row[];
  /** From a zone's last process to its next: the errands and commands that were waiting. */
  readonly jobs?: readonly Job[];
}

/** Rows can be kept for a later login without being unpacked, and saves take their columns on trust. */
function isWholeRow({ id, account, type, version, data }: Row): boolean {
  const texts = [id, account === null ? "" : account, type, data];
  return texts.every((text) => typeof text === "string") && Number.isSafeInteger(version);
}

/** Throws unless it has the outline of a parcel. What is inside is checked as it is unpacked. */
export function readParcel(id: string, data: string): Parcel {
  try {
    const parcel: Parcel = JSON.parse(data);
    const { cargo, peers, rows, jobs = [], owners, tick } = parcel;
    const hasObjects = [cargo, peers, rows, jobs].every((list) =>
      list.every((it) => typeof it === "object" && it !== null),
    );
    if (hasObjects && rows.every(isWholeRow) && Array.isArray(owners) && Number.isSafeInteger(tick)) return parcel;
    throw new TypeError("a part is missing");
  } catch (error) {
    throw new SaveError("corrupt", `the parcel ${id} is damaged (${messageOf(error)}); restore a backup`);
  }
}
