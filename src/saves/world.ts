import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Batch } from "./batch.ts";
import { EntityChanges, type Pending } from "./entity-changes.ts";
import { Entries } from "./entries.ts";
import type { SaveError } from "./errors.ts";
import type { Row } from "./format.ts";
import type { Planner, Plans } from "./planner.ts";
import type { SaveSettings } from "./settings.ts";
import type { Contents } from "./storage/storage.ts";
import { Unpacker } from "./unpack.ts";

/** Keeps a product such as 0.1 × 30 from being rounded up to the next tick. */
const ROUNDING_TICKS = 1e-6;

/** All of a server that is saved: it is filled from records, and gives what has changed as batches. */
export class SavedWorld {
  private readonly pending: Pending = new Map();
  readonly changes: EntityChanges;
  private readonly unpacker: Unpacker;
  private readonly sets: Entries[] = [];
  private readonly server: Server;
  private readonly settings: SaveSettings;
  private readonly planner: Planner;

  /** Throws if the records cannot be mapped. */
  constructor(server: Server, settings: SaveSettings, planner: Planner, { header, rows }: Contents) {
    const plans = planner.plan(rows);
    this.server = server;
    this.settings = settings;
    this.planner = planner;
    const savedTick = header && Math.ceil(header.time * server.settings.tickRate - ROUNDING_TICKS) + 0;
    // A zone's clock is shared, and has gone on since its last save.
    if (savedTick !== undefined) server.startAt(Math.max(savedTick, server.replication.borders ? server.tick : 0));
    this.changes = new EntityChanges(server, this.pending, settings.migrations.length);
    this.unpacker = new Unpacker(server, this.changes, this.pending, planner);
    for (const contents of server.streams.sets.values()) {
      if (!contents.type.definition.options.persistent) continue;
      const entries = new Entries(contents, this.pending, this.changes.identities);
      entries.load(plans.entries.filter(({ type }) => type === contents.type.name));
      this.sets.push(entries);
    }
    this.unpacker.unpack(plans, undefined, (error) => {
      throw error;
    });
  }

  bringBack(peer: Peer | undefined, plans: Plans, report: (error: SaveError) => void): void {
    const { borders } = this.server.replication;
    const unpack = (): void => this.unpacker.unpack(plans, peer, report);
    if (borders === undefined) unpack();
    else
      borders.reclaim(
        plans.entities.map(({ row }) => row.id),
        unpack,
      );
  }

  /** Has the next batch write these rows as they are. */
  keep(rows: readonly Row[]): void {
    for (const row of rows) if (!this.pending.has(row.id) || row.account !== null) this.pending.set(row.id, row);
  }

  /** Throws if the rows cannot be mapped. */
  check(rows: readonly Row[]): void {
    this.planner.plan(rows);
  }

  /** Makes entities of the world from rows that storage does not have. */
  load(rows: readonly Row[]): void {
    this.bringBack(undefined, this.planner.plan(rows), (error) => this.server.errors.report(error, "loading"));
    for (const row of rows) {
      const entity = this.changes.identities.find(row.id);
      if (entity === undefined) this.keep([row]);
      else this.changes.markChanged(entity);
    }
  }

  /** Returns the rows of what the peer owns, which the next batch will hold too. */
  putAway(peer: Peer): Row[] {
    const rows = this.changes.pack(peer);
    this.keep(rows);
    return rows;
  }

  /** All that has changed since the last batch, as of now. */
  takeBatch(): Batch {
    const { definitions, migrations } = this.settings;
    const columns = this.changes.take();
    for (const entries of this.sets) entries.take(migrations.length);
    const rows: Row[] = [];
    const deleted: string[] = [];
    for (const [id, row] of this.pending) {
      if (row === undefined) deleted.push(id);
      else rows.push(row);
    }
    this.pending.clear();
    return { time: this.server.time, version: migrations.length, definitions, columns, rows, deleted };
  }
}
