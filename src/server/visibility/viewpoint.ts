import type { Vec3 } from "../../core/vectors.ts";
import { turnWith } from "../../store/attachments.ts";
import type { Handle } from "../../store/handle.ts";
import type { Membership } from "../../store/overrides.ts";

/** A peer, as far as replication cares: what the game has set on it. */
export interface Watcher {
  target: Handle | undefined;
  readonly point: Vec3 | undefined;
  readonly viewDirection: Readonly<Vec3> | undefined;
  readonly budgetBytesPerSecond: number | undefined;
  readonly memberships: Set<Membership & { delete(peer: never): unknown }>;
}

/** Where one viewer looks from, and how far that has moved since it last looked at each layer. */
export class Viewpoint {
  /** False until it has had a place to look from. Once it has, it stays where it last was. */
  isPlaced = false;
  // Fractions, so that the engine stores these as doubles from the start.
  x = 0.5;
  y = 0.5;
  z = 0.5;
  previousX = 0.5;
  previousZ = 0.5;
  /** Since `onViewMove` was last told of it. */
  unreportedMetres = 0.5;
  /** By layer, in metres. A layer that is not listed has never been looked at. */
  readonly travelled: number[] = [];

  /** Moves to where the peer now looks from. Returns whether that is anywhere new. */
  follow({ target, point }: Watcher): boolean {
    this.previousX = this.x;
    this.previousZ = this.z;
    if (target?._page.layer === undefined) return point !== undefined && this.moveTo(point.x, point.y, point.z);
    const { _page: page, _row: row } = target;
    return this.moveTo(page.x(row), page.y(row), page.z(row));
  }

  /** Infinite until it is placed. */
  distanceSquared(x: number, y: number, z: number): number {
    return this.isPlaced ? (x - this.x) ** 2 + (y - this.y) ** 2 + (z - this.z) ** 2 : Infinity;
  }

  private moveTo(x: number, y: number, z: number): boolean {
    const metres = Math.sqrt(this.distanceSquared(x, y, z));
    for (let layer = 0; layer < this.travelled.length; layer++) this.travelled[layer] += metres;
    this.unreportedMetres += metres;
    this.x = x;
    this.y = y;
    this.z = z;
    this.isPlaced = true;
    return metres > 0;
  }
}

/** The unit vector that a peer looks along, or zero if nothing says. As in three.js, an entity that is not turned faces -Z. */
export function viewDirectionOf({ target, viewDirection }: Watcher): Readonly<Vec3> {
  if (viewDirection !== undefined) return viewDirection;
  const isKnown = target?.alive && target._type.facing !== undefined && target._type.place?.field.axes.length === 3;
  return isKnown ? turnWith(target, { x: 0, y: 0, z: -1 }) : { x: 0, y: 0, z: 0 };
}
