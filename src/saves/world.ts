import { show } from "../core/errors.ts";
import type { Peer } from "../server/peer.ts";
import type { Server } from "../server/server.ts";
import type { Handle } from "../store/handle.ts";
import type { Batch } from "./batch.ts";
import { EntityChanges, type Pending } from "./entity-changes.ts";
import { Entries } from "./entries.ts";
import { explained, SaveError } from "./errors.ts";
import type { Header, Row } from "./format.ts";
import type { EntityPlan, Planner, Plans } from "./planner.ts";
import type { SaveSettings } from "./settings.ts";
import { Unpacker } from "./unpack.ts";

/** Keeps a product such as 0.1 × 30 from being rounded up to the next tick. */
const ROUNDING_TICKS = 1e-6;
const MAX_TICK = 2 ** 48;

function raise(error: SaveError): never {
  throw error;
}

/** All of a server that is saved: it is filled from records, and gives what has changed as batches. */
export class SavedWorld {
  private readonly pending: Pending = new Map();
  readonly changes: EntityChanges;
  private readonly unpacker: Unpacker;
  private readonly sets: Entries[] = [];
  private readonly server: Server;
  private readonly settings: SaveSettings;
  private readonly planner: Planner;

  /** While it loads: what cannot be made until all records are there. */
  private waiting: Plans = { entities: [], entries: [], dropped: [] };
  /** While it loads: the entities whose spawn hooks have yet to run. */
  private readonly unannounced: Handle[][] = [];

  constructor(server: Server, settings: SaveSettings, planner: Planner, header: Header | undefined) {
    this.server = server;
    this.settings = settings;
    this.planner = planner;
    const savedTick = header && Math.ceil(header.time * server.settings.tickRate - ROUNDING_TICKS) + 0;
    if (header && !(typeof header.time === "number" && header.time >= 0 && (savedTick as number) <= MAX_TICK))
      throw new SaveError("corrupt", `its time is ${show(header.time)}; restore a backup`);
    // A zone's clock is shared, and has gone on since its last save.
    if (savedTick !== undefined) server.startAt(Math.max(savedTick, server.replication.borders ? server.tick : 0));
    this.changes = new EntityChanges(server, this.pending, settings.migrations.length);
    this.unpacker = new Unpacker(server, this.changes, this.pending, planner);
  }

  /**
   * Takes some of the world's records, and throws if they cannot be mapped. An entity that depends on no other is made at
   * once, so that its record is let go.
   */
  add(rows: readonly Row[]): void {
    const { waiting, unpacker } = this;
    const { entities, entries, dropped } = this.planner.plan(rows);
    const alone: EntityPlan[] = [];
    for (const plan of entities) (unpacker.standsAlone(plan) ? alone : waiting.entities).push(plan);
    for (const plan of entries) waiting.entries.push(plan);
    for (const id of dropped) waiting.dropped.push(id);
    this.unannounced.push(unpacker.unpack({ entities: alone, dropped: [] }, undefined, raise));
  }

  /** Call it once all records have been added. Spawn hooks run last, when everything is whole. */
  complete(): void {
    const { waiting, server } = this;
    this.waiting = { entities: [], entries: [], dropped: [] };
    for (const contents of server.streams.sets.values()) {
      if (!contents.type.definition.options.persistent) continue;
      const entries = new Entries(contents, this.pending, this.changes.identities);
      entries.load(waiting.entries.filter(({ type }) => type === contents.type.name));
      this.sets.push(entries);
    }
    try {
      this.unannounced.push(this.unpacker.unpack(waiting, undefined, raise));
    } catch (error) {
      throw error instanceof SaveError ? error : explained("its records do not fit together", error, "unmapped");
    }
    for (const entities of this.unannounced.splice(0)) this.announce(entities);
  }

  bringBack(peer: Peer | undefined, plans: Plans, report: (error: SaveError) => void): void {
    const { borders } = this.server.replication;
    const unpack = (): void => this.announce(this.unpacker.unpack(plans, peer, report));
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

  /** Has the next batch delete these rows, but for any whose entity is in the world. */
  discard(rows: readonly Row[]): void {
    for (const { id } of rows) if (this.changes.identities.find(id) === undefined) this.pending.set(id, undefined);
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
    this.server.lifetimes.saveHooks.call();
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

  private announce(entities: readonly Handle[]): void {
    for (const entity of entities) this.server.lifetimes.spawned(entity);
  }
}
