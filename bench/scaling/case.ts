import type { Random } from "wildwire";

/** A case at one size, set up and ready to be run many times. A round that uses up its input makes more in `prepare`. */
export interface Trial {
  /** Runs before each round, and is not timed. */
  prepare?(): unknown;
  /** One timed round. Returns how many units of work it did. */
  run(): number | Promise<number>;
  /** Throws unless the rounds gave the right result. It runs after the last, and may free what the trial holds. */
  check(): unknown;
}

export type Start = (size: number, random: Random) => Trial | Promise<Trial>;

/** One job, done through the public API at its usual size and at ten times that. */
export interface Case {
  /** What a round counts, in the singular. */
  readonly unit: string;
  /** The usual size, and what it is a number of. */
  readonly size: readonly [count: number, of: string];
  readonly start: Start;
  /** The same job done by Colyseus's schema, on the same random numbers. */
  readonly colyseus?: Start;
  /** And with a `StateView` for each client, as a room needs once its clients are to see different things. */
  readonly colyseusViews?: Start;
  /** The rounds that a mean must span, if some work is only done now and then (default 1). */
  readonly period?: number;
}

/** What each file of `cases/` exports as `cases`. A case's name starts the keys of its figures, so no two may share one. */
export type Cases = Readonly<Record<string, Case>>;
