import { setting } from "../../core/errors.ts";
import type { EntityDefinition, Hooks, Server, Unsubscribe } from "../../index.ts";
import { DueQueue } from "./due-queue.ts";
import { EntityRespawning, type EntityRespawnOptions } from "./entities.ts";
import type { RespawnRecord } from "./record.ts";

/** Says whether a record that is due may respawn now. `time` is the server's. */
export type RespawnCondition = (record: RespawnRecord, time: number) => boolean;

export interface RespawnerOptions {
  /** The most records that are looked at in a tick (default 256). */
  readonly checksPerTick?: number;
  /** The least wait before a record that a condition blocked is looked at again (default 1). */
  readonly retrySeconds?: number;
}

/** What keeps records of one sort, and brings them back. */
export interface RespawnSource {
  read(id: number): RespawnRecord | undefined;
  /** Removes the record too, unless it returns false. */
  respawn(record: RespawnRecord): boolean;
}

interface Ticket {
  readonly source: RespawnSource;
  readonly id: number;
  /** Tells the record that it was made for from a later one with the same id. */
  readonly time: number;
}

/** Keeps a sum such as 0.1 + 0.2 from waiting a tick too long. */
const ROUNDING_SECONDS = 1e-6;

const byServer = new WeakMap<Server, Respawner>();

/** Brings back what was destroyed, once its time has passed and the game's conditions hold. A server has one. */
export class Respawner {
  private readonly waiting = new DueQueue<Ticket>();
  private readonly blocked = new DueQueue<Ticket>();
  private readonly conditions = new Set<RespawnCondition>();
  private readonly failures: Hooks<[unknown]>;
  private readonly server: Server;
  private entities: EntityRespawning | undefined;
  private checksPerTick = 256;
  private retrySeconds = 1;
  private isRetryTurn = false;

  /** @internal */
  constructor(server: Server) {
    this.server = server;
    this.failures = server.createHooks("a respawn");
    this.failures.add((error) => {
      throw error;
    });
    server.onTick(() => this.run());
    server.monitor.gauge("respawns_waiting", "Records whose time has not come", () => this.waiting.size);
    server.monitor.gauge("respawns_blocked", "Records that a condition holds back", () => this.blocked.size);
  }

  /** Every condition must hold for a record to respawn. Returns a function that removes this one. */
  addCondition(condition: RespawnCondition): Unsubscribe {
    this.conditions.add(condition);
    return () => void this.conditions.delete(condition);
  }

  /** Has each entity of a type leave a record when it is destroyed, and come back from it. */
  manage<D extends EntityDefinition>(definition: D, options: EntityRespawnOptions<D>): void {
    this.entities ??= new EntityRespawning(this.server, this);
    this.entities.manage(definition, options);
  }

  /** The records of a type that is managed. */
  recordsOf(definition: EntityDefinition): RespawnRecord[] {
    return this.entities?.recordsOf(definition) ?? [];
  }

  /** @internal */
  configure({ checksPerTick, retrySeconds }: RespawnerOptions): this {
    this.checksPerTick = Math.floor(setting("checksPerTick", checksPerTick, this.checksPerTick, 1, 1e6));
    this.retrySeconds = setting("retrySeconds", retrySeconds, this.retrySeconds, 0.01, 3600);
    return this;
  }

  /** @internal */
  schedule(source: RespawnSource, id: number, time: number, seconds: number): void {
    if (seconds < Infinity) this.waiting.add(time + seconds, { source, id, time });
  }

  /** Records that have just come due and those that were blocked take turns, so neither can starve the other. */
  private run(): void {
    const now = this.server.time + ROUNDING_SECONDS;
    for (let checks = 0; checks < this.checksPerTick; checks++) {
      const ticket = (this.isRetryTurn && this.blocked.take(now)) || this.waiting.take(now) || this.blocked.take(now);
      if (ticket === undefined) return;
      this.isRetryTurn = !this.isRetryTurn;
      if (!this.settle(ticket)) this.blocked.add(this.server.time + this.retrySeconds, ticket);
    }
  }

  /** Returns whether the ticket is done with. */
  private settle({ source, id, time }: Ticket): boolean {
    const record = source.read(id);
    if (record?.time !== time) return true;
    try {
      for (const condition of this.conditions) if (!condition(record, this.server.time)) return false;
      return source.respawn(record);
    } catch (error) {
      this.failures.call(error);
      return false;
    }
  }
}

/** A server's respawner, which its foliage uses too. Options that are given replace those that it had. */
export function respawnerOf(server: Server, options: RespawnerOptions = {}): Respawner {
  const respawner = byServer.get(server) ?? new Respawner(server);
  byServer.set(server, respawner);
  return respawner.configure(options);
}
