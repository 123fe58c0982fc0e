import { setting } from "../../core/errors.ts";
import type { EntityDefinition, Hooks, Server, Unsubscribe } from "../../index.ts";
import { DueQueue } from "./due-queue.ts";
import { EntityRespawning, type EntityRespawnOptions } from "./entities.ts";
import type { RespawnRecord } from "./record.ts";

/** Says whether a record that is due may respawn now. `time` is the server's. */
export type RespawnCondition = (record: RespawnRecord, time: number) => boolean;

export interface RespawnerOptions {
  /** The most records that are looked at in a tick (default 4,096). */
  readonly maxChecksPerTick?: number;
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

/** A tick looks at more only when so many have just come due that they would wait over `RUSH_SECONDS`. */
const USUAL_CHECKS = 256;
const RUSH_SECONDS = 0.9;

const byServer = new WeakMap<Server, Respawner>();

/** Brings back what was destroyed, once its time has passed and the game's conditions hold. A server has one. */
export class Respawner {
  private readonly waiting = new DueQueue<Ticket>();
  private readonly blocked = new DueQueue<Ticket>();
  private readonly conditions = new Set<RespawnCondition>();
  private readonly failures: Hooks<[unknown]>;
  private readonly server: Server;
  private entities: EntityRespawning | undefined;
  private maxChecksPerTick = 4096;
  /** While a crowd of records is due: how many more of them each tick looks at, and until when. */
  private rush = { checks: 0, untilTime: 0 };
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
  configure({ maxChecksPerTick, retrySeconds }: RespawnerOptions): this {
    this.maxChecksPerTick = Math.floor(setting("maxChecksPerTick", maxChecksPerTick, this.maxChecksPerTick, 1, 1e6));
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
    const usualChecks = Math.min(USUAL_CHECKS, this.maxChecksPerTick);
    for (let checks = 0; checks < usualChecks; checks++) {
      const ticket = (this.isRetryTurn && this.blocked.take(now)) || this.waiting.take(now) || this.blocked.take(now);
      if (ticket === undefined) {
        this.rush.untilTime = 0;
        return;
      }
      this.isRetryTurn = !this.isRetryTurn;
      this.check(ticket);
    }
    if (now >= this.rush.untilTime) {
      const checks = this.waiting.countDue(now) / (RUSH_SECONDS * this.server.settings.tickRate);
      this.rush = { checks, untilTime: checks > 0 ? now + RUSH_SECONDS : 0 };
    }
    for (let left = Math.min(this.rush.checks, this.maxChecksPerTick - usualChecks); left > 0; left--) {
      const ticket = this.waiting.take(now);
      if (ticket === undefined) return;
      this.check(ticket);
    }
  }

  private check(ticket: Ticket): void {
    if (!this.settle(ticket)) this.blocked.add(this.server.time + this.retrySeconds, ticket);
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
