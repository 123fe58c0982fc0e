import { setting, show } from "../core/errors.ts";

const RELEVANCIES = ["distance", "always", "as-owner", "owner-only", "group", "group-only"] as const;
/**
 * Who sees an entity besides its owner: those within its cull distance; everyone; whoever sees the entity that owns it;
 * nobody; its group anywhere and others by distance; or only its group.
 */
export type Relevancy = (typeof RELEVANCIES)[number];

/** The usual base priorities. */
export const Priority = { controller: 3, character: 2, other: 1 } as const;

export interface SlowerRate {
  /** Metres from the viewer. */
  readonly beyond: number;
  readonly updatesPerSecond: number;
}

/** Settings that a type gives its entities, and that each entity can override. */
export interface ReplicationOptions {
  /** Clients see the entity within this many metres of their view (default 150). `Infinity` means everywhere. */
  readonly cullDistance?: number;
  /** Default `"distance"`. */
  readonly relevancy?: Relevancy;
  /** The base priority. Default: 3 without a position, 2 for a view target, else 1. */
  readonly priority?: number;
  /** Changes go at most this often (default: every tick). */
  readonly updatesPerSecond?: number;
}

export function checkedDistance(name: string, metres: unknown): number {
  if (typeof metres !== "number" || !(metres > 0)) throw new RangeError(`${name} must be above 0, not ${show(metres)}`);
  return metres;
}

export function checkedChoice<Choice extends string>(name: string, value: unknown, choices: readonly Choice[]): Choice {
  if (choices.includes(value as Choice)) return value as Choice;
  throw new RangeError(`${name}: ${show(value)} is not one of ${choices.map(show).join(", ")}`);
}

export function checkedRelevancy(path: string, relevancy: unknown): Relevancy {
  return checkedChoice(`${path}: relevancy`, relevancy, RELEVANCIES);
}

export function checkedPriority(path: string, priority: number | undefined): number | undefined {
  return priority === undefined ? undefined : setting(`${path}: priority`, priority, 1, 0.001, 1000);
}

export function checkedRate(path: string, updatesPerSecond: number | undefined): number {
  return setting(`${path}: updatesPerSecond`, updatesPerSecond, Infinity, 0.01, Infinity);
}
