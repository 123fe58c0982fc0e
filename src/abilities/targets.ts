import type { geometry, Peer, Vec3 } from "../index.ts";

/** Where a trace meets one thing of a kind. */
export interface Touch {
  /** A safe integer that means the same thing on both sides. A swing hits each id once. */
  readonly id: number;
  readonly point: Vec3;
}

/** Who claims a hit, and what they were looking at. */
export interface Claimant {
  readonly peer: Peer;
  /** The moment that the client showed, on the clock of `server.time`. */
  readonly shownTime: number;
  /** The time at which it acted, which is when it drew whatever is a function of time. */
  readonly actionTime: number;
}

/**
 * Things other than entities that traces can meet, such as trees or the cells of a wall. Give one to `addTargets` on each
 * side. All points are in the world's axes.
 */
export interface Targets {
  /** `true` if the ids are those of entities, which differ from one zone's server to the next. */
  readonly idsAreEntities?: boolean;
  /** The first thing that a ray with a unit `direction` meets. */
  ray(origin: Readonly<Vec3>, direction: Readonly<Vec3>, maxMetres: number): Touch | undefined;
  /** Each thing that a capsule or sphere overlaps, with its point that is nearest to the axis. */
  overlap(volume: geometry.Capsule): Iterable<Touch>;
  /**
   * The server's check of a claim, in which `id` and `point` can be anything. It gives the thing's own point that is nearest
   * to `point`, or says why it cannot be hit. Range, direction, sight and repeats are then checked from that point.
   */
  locate(id: number, point: Readonly<Vec3>, claimant: Claimant): Vec3 | "dead" | "unseen" | "missed";
  /** Whether these hide what is behind them, as `ray` finds them (default `true`). */
  readonly blocksSight?: boolean;
  /** Whether an entity's physics collider only stands for these things, so that `ray` alone says what they hide. */
  ownsCollider?(entity: { readonly id: number }): boolean;
  /** How far a thing's own physics collider can stand out from the points given here (default 0.1). */
  readonly colliderMarginMetres?: number;
}
