import type { Client } from "../client/client.ts";
import type { ClientEntity } from "../client/entity.ts";
import { setting } from "../core/errors.ts";
import type { Unsubscribe } from "../core/hooks.ts";
import type { EntityDefinition } from "../schema/definitions.ts";
import type { Claim, PredictedSpawn, Verdict } from "./predicted-spawn.ts";

const MOST_WAITING = 256;

/** `"unseen"` is for an entity that the server confirmed, but that is gone already or out of this client's view. */
export type WithdrawReason = "refused" | "timeout" | "unseen" | "disconnected";

export interface StandInOptions<D extends EntityDefinition, StandIn> {
  /** Called as the server's entity enters, so that no frame has both or neither. */
  readonly handOver: (standIn: StandIn, entity: ClientEntity<D>) => void;
  readonly withdraw: (standIn: StandIn, reason: WithdrawReason) => void;
  /** How long a stand-in waits for the server (default 2.5). */
  readonly timeoutSeconds?: number;
}

/** Keys count up for each client, so that a late answer never meets a newer stand-in. */
const lastKeys = new WeakMap<Client, number>();

/** A client's stand-ins for one entity type. Each ends in exactly one call of `handOver` or `withdraw`. */
export class StandIns<D extends EntityDefinition, StandIn> {
  /** Each is timed from the first frame that shows it. */
  private readonly waiting = new Map<number, { readonly standIn: StandIn; shownMs?: number }>();
  private readonly client: Client;
  private readonly options: StandInOptions<D, StandIn>;
  private readonly timeoutMs: number;
  private readonly subscriptions: Unsubscribe[];

  /** @internal */
  constructor(client: Client, spawn: PredictedSpawn<D>, options: StandInOptions<D, StandIn>) {
    this.client = client;
    this.options = options;
    this.timeoutMs = 1000 * setting("timeoutSeconds", options.timeoutSeconds, 2.5, 0, 3600);
    this.subscriptions = [
      client.onEvent(spawn.verdict, (verdict) => {
        const { key, entity, isRefused } = verdict as Verdict;
        if (entity === undefined) this.withdraw(key, isRefused ? "refused" : "unseen");
        else this.handOver(key, entity as ClientEntity<D>);
      }),
      client.onEnter(spawn.entity, (entity) => {
        const claim = Reflect.get(entity, spawn.claimName) as Claim | undefined;
        if (claim?.peer === client.peerId) this.handOver(claim.key, entity);
      }),
      client.onBack((how) => how === "rejoined" && this.withdrawAll()),
      client.onDisconnect(() => this.withdrawAll()),
      client.addOverlay({ advance: (nowMs) => this.expire(nowMs) }),
    ];
  }

  /** How many are waiting for the server. */
  get size(): number {
    return this.waiting.size;
  }

  /** Starts waiting for the server's entity. Returns the key to send in the command that asks for it. */
  add(standIn: StandIn): number {
    const [oldest] = this.waiting.keys();
    if (this.waiting.size >= MOST_WAITING) this.withdraw(oldest, "timeout");
    const key = (lastKeys.get(this.client) ?? 0) + 1;
    lastKeys.set(this.client, key);
    this.waiting.set(key, { standIn });
    return key;
  }

  /** Hands a stand-in over now, if it is still waiting: for an entity that the game itself can tell is the one. */
  handOver(key: number, entity: ClientEntity<D>): void {
    this.end(key, (standIn) => this.options.handOver(standIn, entity));
  }

  /** Withdraws all that are waiting, as `"disconnected"`, and stops following the client. */
  stop(): void {
    for (const unsubscribe of this.subscriptions.splice(0)) unsubscribe();
    this.withdrawAll();
  }

  private expire(nowMs: number): void {
    for (const [key, entry] of this.waiting) {
      entry.shownMs ??= nowMs;
      if (nowMs - entry.shownMs >= this.timeoutMs) this.withdraw(key, "timeout");
    }
  }

  private withdraw(key: number, reason: WithdrawReason): void {
    this.end(key, (standIn) => this.options.withdraw(standIn, reason));
  }

  private withdrawAll(): void {
    for (const key of [...this.waiting.keys()]) this.withdraw(key, "disconnected");
  }

  private end(key: number, tell: (standIn: StandIn) => void): void {
    const entry = this.waiting.get(key);
    this.waiting.delete(key);
    if (entry !== undefined) tell(entry.standIn);
  }
}

/** Keeps a client's stand-ins, which can be anything, until the server answers for each. */
export function standIns<D extends EntityDefinition, StandIn>(
  client: Client,
  spawn: PredictedSpawn<D>,
  options: StandInOptions<D, StandIn>,
): StandIns<D, StandIn> {
  return new StandIns(client, spawn, options);
}
