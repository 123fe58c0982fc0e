import type { Vec3 } from "../../core/vectors.ts";
import type { StructField } from "../../schema/composite-fields.ts";
import type { MessageType } from "../../schema/message-type.ts";
import type { Handle } from "../../store/handle.ts";
import type { Emission } from "../clients/events.ts";
import type { Peer } from "../peer.ts";
import type { SetContents } from "../streams/mirrored-set.ts";

/** Whether a query or a hook covers the read-only copies that a zone has of other zones' entities. */
export interface CopyOptions {
  /** `true` covers them too, and `"only"` nothing else (default `false`). */
  readonly copies?: boolean | "only";
}

export function covers({ copies = false }: CopyOptions, isCopy: boolean): boolean {
  return copies === true || isCopy === (copies === "only");
}

/** Where a mirrored set's sections lie in the world. Each belongs to the zone that its middle is in. */
export interface SectionPlaces<Key = never> {
  /** Such as a tile. A section that has none belongs to the first zone, and is copied to all. */
  tileOf(
    section: number,
  ): { readonly minX: number; readonly minZ: number; readonly maxX: number; readonly maxZ: number } | undefined;
  /** Zones this near a section keep a copy of it. */
  readonly reachMetres: number;
  /** Called when an entry of such a copy has been added, changed or removed. */
  onCopy?(section: number, key: Key): unknown;
}

/** Every zone runs the same set-up, so those that share a name can be told apart by their order. */
export function unusedName(taken: ReadonlyMap<string, unknown>, name: string): string {
  let unused = name;
  for (let count = 2; taken.has(unused); count++) unused = `${name} ${count}`;
  return unused;
}

/** An errand or a bulletin. */
export interface Errand {
  readonly name: string;
  readonly payload: StructField;
  readonly handler: (payload: unknown, entity: Handle | undefined) => unknown;
}

/** What a server asks of the zones around it. A single server has none. */
export interface Borders {
  readonly name: string;
  readonly ownsWorld: boolean;
  owns(x: number, z: number): boolean;
  /** `load` makes these entities from their records, in place of any copies that linger. */
  reclaim(names: readonly string[], load: () => void): void;
  beforeTick(): void;
  /** Before it is decided who sees what. */
  afterCapture(): void;
  afterTick(): void;
  /** To a copy's owner, a place's, or the first zone. */
  sendErrand(errand: Errand, to: Handle | Vec3 | undefined, payload: unknown): void;
  sendBulletin(bulletin: Errand, about: Handle | { near: Vec3; radius: number }, payload: unknown): void;
  readonly events: {
    broadcast(type: MessageType, payload: unknown): void;
    sendToViewers(entity: Handle, type: MessageType, payload: unknown): void;
    emit(type: MessageType, payload: unknown, emission: Emission): void;
  };
  readonly commands: {
    forward(peer: Peer, type: MessageType, payload: unknown, copy: Handle, answer?: (answer: unknown) => void): void;
  };
  readonly sets: { place(contents: SetContents, places: SectionPlaces<unknown>): void };
}
