// What zones tell each other beside the replication protocol, as JSON. Values and entities go by name, as in a save.

import type { Vec3 } from "../core/vectors.ts";
import type { NetData, SavedValue } from "../saves/format.ts";

/** A peer of some zone. */
export interface PeerAddress {
  readonly zone: number;
  readonly epoch: number;
  readonly id: number;
  readonly name: string;
  readonly account?: string;
}

/** All of an entity that is not a field. */
export interface Description {
  readonly kind: "description";
  /** On the server that sends it. */
  readonly id: number;
  readonly name: string;
  /** The zone that owns it. Its term grows with each change of zone, and says which of two feeds to believe. */
  readonly zone: number;
  readonly term: number;
  readonly owner?: string | PeerAddress;
  readonly net?: NetData;
  readonly isFlushed?: boolean;
}

/** Where an errand or a command is to be run. */
export type Destination =
  | { readonly zone: number; readonly name?: undefined }
  /** `isAhead` if the entity may still be on its way to that zone. */
  | { readonly zone: number; readonly name: string; readonly term: number; readonly isAhead: boolean };

export interface ErrandNote {
  readonly kind: "errand";
  readonly to: Destination;
  readonly errand: string;
  readonly payload: SavedValue;
}

export interface BulletinNote {
  readonly kind: "bulletin";
  readonly bulletin: string;
  readonly about?: string;
  readonly payload: SavedValue;
}

export interface CommandNote {
  readonly kind: "command";
  readonly to: Destination;
  readonly command: number;
  readonly payload: SavedValue;
  readonly peer: PeerAddress;
  readonly data?: unknown;
  readonly viewTarget?: string;
  /** For a request: what its answer is to quote. */
  readonly ticket?: number;
}

export type Job = ErrandNote | CommandNote;

export interface AnswerNote {
  readonly kind: "answer";
  readonly peer: PeerAddress;
  readonly ticket: number;
  /** With neither, the handler failed. */
  readonly reply?: SavedValue;
  readonly error?: string;
}

export interface EventNote {
  readonly kind: "event";
  /** Unless it is for one peer: the zone that sent it, and a number that rises with each of that zone's. */
  readonly origin?: { readonly zone: number; readonly order: number };
  readonly event: number;
  readonly payload: SavedValue;
  /** With none of these, it is for everyone. */
  readonly peer?: PeerAddress;
  readonly viewersOf?: string;
  readonly around?: {
    readonly at: Vec3;
    /** As text, since they can be infinite. */
    readonly within: string;
    readonly reliableWithin: string;
    readonly source?: string;
    /** Whether anything but distance can keep the source from a peer. */
    readonly isSecret: boolean;
  };
}

export interface EntriesNote {
  readonly kind: "entries";
  readonly set: number;
  readonly section: number;
  /** A key without a value has been removed. */
  readonly entries: readonly (readonly [key: SavedValue, value?: SavedValue])[];
}

export type Note =
  | Description
  | ErrandNote
  | BulletinNote
  | CommandNote
  | AnswerNote
  | EventNote
  | EntriesNote
  /** What the sender's ids in references stand for. With `isAll`, these replace all that it has named before. */
  | {
      readonly kind: "names";
      readonly names: readonly (readonly [id: number, name: string])[];
      readonly isAll: boolean;
    }
  /** An entity has despawned that the receiver may hold without a feed of it. */
  | { readonly kind: "gone"; readonly name: string; readonly term: number }
  /** The session has now carried all the entities, or all the entries, that there were at its start. */
  | { readonly kind: "all-entities" | "all-entries" }
  /** The sender is about to stop, and sends no more jobs; the answer says that the receiver keeps its own for the next. */
  | { readonly kind: "leaving" | "holding" }
  | { readonly kind: "kick"; readonly peer: PeerAddress; readonly message: string }
  /** For the first zone to pass on. */
  | { readonly kind: "relay"; readonly zones: readonly number[]; readonly note: Note };
