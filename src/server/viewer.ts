import type { BitWriter } from "../core/bit-stream.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { Link } from "../link/link.ts";
import { BULK_LANE } from "../link/messages.ts";
import { OWNED, VIEW_TARGET } from "../protocol/state.ts";
import type { Changes } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import type { Store } from "../store/store.ts";
import { Deliveries, type DeliveryListener, type SentState } from "./deliveries.ts";
import { type Due, Holdings } from "./holdings.ts";
import { type EntitySource, Presence } from "./presence.ts";
import type { Records } from "./records.ts";
import type { RunWriter } from "./run-writer.ts";
import type { StatePackets } from "./state-packets.ts";

/** What all the viewers of one server share. */
export interface World {
  readonly store: Store;
  readonly changes: Changes;
  readonly records: Records;
  readonly due: Due;
  readonly packets: StatePackets;
  readonly runWriter: RunWriter;
  readonly tickRate: number;
}

/** A peer, as far as replication cares: what the game has told it to look from. */
export interface Watcher {
  target: Handle | undefined;
  readonly point: Vec3 | undefined;
}

/** Replication to one client: each tick, it writes what enters, what leaves and what changed. */
export class Viewer implements EntitySource, DeliveryListener {
  readonly peer: Watcher;
  readonly presence: Presence;
  readonly holdings: Holdings;
  /** The view target that the client is being told of. */
  target: Handle | undefined = undefined;
  private readonly deliveries: Deliveries;
  private readonly world: World;
  private readonly link: Link;

  constructor(world: World, peer: Watcher, link: Link) {
    this.world = world;
    this.peer = peer;
    this.link = link;
    this.deliveries = new Deliveries(this, world.store.capturedTick);
    this.holdings = new Holdings(world.store, world.changes, this.deliveries);
    this.presence = new Presence(this.holdings, this, link.lane(BULK_LANE), world.tickRate);
  }

  replicate(tick: number, nowMs: number): void {
    // A client that is behind is sent nothing and costs nothing; the newest values go once it has caught up.
    if (!this.link.hasRoom) return;
    const { due, packets, runWriter } = this.world;
    const usual = this.deliveries.usualBaselines(tick);
    this.holdings.collect(tick, usual, due);
    packets.begin(this.link, this.deliveries, tick, usual, nowMs);
    this.presence.write(packets, nowMs);
    packets.endNotices();
    runWriter.write(due, this.holdings.stragglers, this.presence);
    packets.end();
    if (due.runs.length === 0) this.deliveries.skip(tick);
  }

  resolved(sent: SentState, delivered: boolean): void {
    if (delivered) this.holdings.acknowledge(sent.tick, sent.runs);
    this.presence.resolve(sent.notices, sent.tick, delivered);
  }

  /** What the entity is to this client. */
  roleOf(slot: number): number {
    const { store } = this.world;
    const mayBeOwned = (store.pages[slot >>> 5].owned & (1 << slot)) !== 0;
    const isOwned = mayBeOwned && store.ownership.peerOf(store.handleAt(slot) as Handle) === this.peer;
    return (isOwned ? OWNED : 0) | (slot === this.target?._slot ? VIEW_TARGET : 0);
  }

  writeWhole(writer: BitWriter, slot: number): void {
    this.world.records.writeWhole(writer, slot, this.roleOf(slot));
  }

  changedAt(slot: number): number {
    return this.world.store.pages[slot >>> 5].changedAt[slot & 31];
  }
}
