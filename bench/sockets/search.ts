import { type Load, TICK_LIMIT_MS, type Trial } from "./trial.ts";

/** No step starts after this long. */
const SEARCH_MS = 18_000;
/** The search ends once a count that failed is within this factor of one that was held. */
const CLOSE_ENOUGH = 1.08;
const MOST_GROWTH = 4;
/** A server could keep its ticks short by sending less. Clients must get this share of what the last held count got. */
const LEAST_BYTES_SHARE = 0.85;

export interface Capacity {
  /** The most clients that were held, if any were. */
  readonly held?: Load;
  /** The fewest that were not. Without it, `held` is only a lower bound. */
  readonly failed?: Load;
}

/** Looks for the most clients that a server holds, starting from a load that has been measured. */
export async function searchCapacity(trial: Trial, first: Load, mostClients: number): Promise<Capacity> {
  const deadlineMs = performance.now() + SEARCH_MS;
  let held: Load | undefined;
  let failed: Load | undefined;
  for (let load = first; ; ) {
    const isStarved = held !== undefined && load.kBps < LEAST_BYTES_SHARE * held.kBps;
    if (load.p99Ms < TICK_LIMIT_MS && !isStarved) held = load;
    else failed = load;
    const clients = Math.min(Math.round(nextCount(held, failed)), mostClients);
    const isClose = held !== undefined && failed !== undefined && failed.clients <= CLOSE_ENOUGH * held.clients;
    const isTried = clients === held?.clients || clients === failed?.clients;
    if (isClose || isTried || performance.now() > deadlineMs) return { held, failed };
    load = await trial.measure(clients, true);
  }
}

function nextCount(held: Load | undefined, failed: Load | undefined): number {
  if (held === undefined) return (failed as Load).clients / 2;
  if (failed !== undefined) return Math.sqrt(held.clients * failed.clients);
  // Beyond where the ticks so far point, so as to find a count that fails.
  return held.clients * Math.min(MOST_GROWTH, (1.25 * TICK_LIMIT_MS) / held.p99Ms);
}
