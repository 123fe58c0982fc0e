import { IntList } from "../core/arrays.ts";
import type { BitWriter } from "../core/bit-stream.ts";
import { countBits, lowestBit, withoutLowestBit } from "../core/bits.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { Link } from "../link/link.ts";
import { BULK_LANE } from "../link/messages.ts";
import { NO_BASELINES, writeBaselines } from "../protocol/motion.ts";
import { OWNED, VIEW_TARGET } from "../protocol/state.ts";
import type { Changes } from "../store/changes.ts";
import type { Handle } from "../store/handle.ts";
import { PAGE_ROWS } from "../store/page.ts";
import type { Store } from "../store/store.ts";
import { DUE_SIZE, Holdings } from "./holdings.ts";
import { type EntitySource, Presence } from "./presence.ts";
import type { Records } from "./records.ts";
import { StatePackets } from "./state-packets.ts";

/** What all the viewers of one server share. */
export interface World {
  readonly store: Store;
  readonly changes: Changes;
  readonly records: Records;
  readonly tickRate: number;
}

/** A peer, as far as replication cares: what the game has told it to look from. */
export interface Watcher {
  target: Handle | undefined;
  readonly point: Vec3 | undefined;
}

const due = new IntList();

/** Replication to one client: each tick, it writes what enters, what leaves and what changed. */
export class Viewer implements EntitySource {
  readonly peer: Watcher;
  readonly presence: Presence;
  readonly holdings: Holdings;
  /** The view target that the client is being told of. */
  target: Handle | undefined = undefined;
  private readonly packets: StatePackets;
  private readonly world: World;
  private readonly link: Link;

  constructor(world: World, peer: Watcher, link: Link) {
    this.world = world;
    this.peer = peer;
    this.link = link;
    this.holdings = new Holdings(world.store, world.changes);
    this.presence = new Presence(this.holdings, this, link.lane(BULK_LANE), world.tickRate);
    this.packets = new StatePackets(link, (sent, delivered) => {
      this.holdings.resolve(sent.tick, sent.runs, sent.entries, delivered);
      this.presence.resolve(sent.notices, sent.tick, delivered);
    });
  }

  replicate(tick: number, nowMs: number): void {
    const { packets } = this;
    packets.chooseBaselines(tick);
    this.holdings.collect(tick, packets.usual, due);
    this.presence.tidy();
    // For a client that is behind, changes only set bits, and the newest values go once it has caught up.
    if (!this.link.hasRoom) return;
    packets.begin(tick, nowMs);
    this.presence.write(packets, nowMs);
    packets.endNotices();
    const runs = due.items;
    for (let at = 0; at < due.length; at += DUE_SIZE) this.writeRun(runs[at], runs[at + 1], runs[at + 2], runs[at + 3]);
    packets.end();
  }

  /** What the entity is to this client. */
  roleOf(slot: number): number {
    const { store } = this.world;
    const entity = store.handleAt(slot) as Handle;
    const mayBeOwned = (store.pages[slot >>> 5].owned & (1 << slot)) !== 0;
    return (
      (mayBeOwned && store.ownership.peerOf(entity) === this.peer ? OWNED : 0) |
      (entity === this.target ? VIEW_TARGET : 0)
    );
  }

  writeWhole(writer: BitWriter, slot: number): void {
    this.world.records.writeWhole(writer, slot, this.roleOf(slot));
  }

  changedAt(slot: number): number {
    return this.world.store.pages[slot >>> 5].changedAt[slot & 31];
  }

  private writeRun(entry: number, page: number, rows: number, exceptions: number): void {
    const { packets } = this;
    const { writer, sent } = packets;
    const start = writer.length;
    if (!packets.canContinue) return;
    packets.cursor.write(writer, page, rows, exceptions);
    if (exceptions === 0) this.world.records.writeChanges(writer, page, rows, packets.usual);
    else this.writeMixedRecords(entry, page, rows, exceptions);
    if (packets.isOverfull) {
      this.rewriteRun(start, entry, page, rows, exceptions);
      return;
    }
    sent.runs.push(page);
    sent.runs.push(rows);
    sent.entries.push(entry);
    this.holdings.markSent(entry, rows);
  }

  private writeMixedRecords(entry: number, page: number, rows: number, exceptions: number): void {
    const { writer, usual, sent } = this.packets;
    const { records } = this.world;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      let pair = usual;
      if ((exceptions >>> row) & 1) {
        pair = this.holdings.baselinesOf(entry, row, sent.tick);
        writeBaselines(writer, pair);
      }
      const slot = page * PAGE_ROWS + row;
      if (pair === NO_BASELINES) records.writeWithoutBaselines(writer, slot, this.holdings.lastHeldTick(slot));
      else records.writeChanges(writer, page, 1 << row, pair);
    }
  }

  /** A run did not fit. It gets a packet of its own; failing that it is halved, down to one entity that goes in bulk. */
  private rewriteRun(start: number, entry: number, page: number, rows: number, exceptions: number): void {
    const wasAlone = this.packets.isEmpty;
    this.packets.retreat(start);
    if (!wasAlone) {
      this.writeRun(entry, page, rows, exceptions);
    } else if (withoutLowestBit(rows) === 0) {
      this.presence.resend(page * PAGE_ROWS + lowestBit(rows), 0);
    } else {
      let upper = rows;
      for (let left = countBits(rows) >>> 1; left > 0; left--) upper = withoutLowestBit(upper);
      for (const half of [rows & ~upper, upper]) this.writeRun(entry, page, half, exceptions & half);
    }
  }
}
