import type { FoliageClientEntity } from "../entity.ts";

const NEVER = -1;

/**
 * What a client has heard of one instance. Entities, the mirrored set and events each keep their own order but not each
 * other's, so everything that they say has a stamp from the instance's tile, and the highest stamp wins.
 */
export class Knowledge {
  /** Its entity, if that is in view and nothing newer has been heard. */
  entity: FoliageClientEntity | undefined = undefined;
  /** It is gone, but the set has not said so yet. The set may never say so, if a respawn cancels the felling. */
  isAheadOfSet = false;
  /** The newest stamp at which it was gone. */
  goneAt = NEVER;
  private stoodAt = NEVER;
  private entityAt = NEVER;
  private recordAt = NEVER;
  /** It was gone on the server that the client had before, which counts until this one has listed the tile. */
  private wasGone = false;

  get isGone(): boolean {
    return this.recordAt > this.stoodAt || this.isAheadOfSet || this.wasGone;
  }

  recordAdded(stamp: number): void {
    this.recordAt = stamp;
    this.wasGone = false;
    if (stamp >= this.goneAt) this.isAheadOfSet = false;
    this.markGone(stamp);
  }

  recordRemoved(): void {
    this.recordAt = NEVER;
  }

  entered(entity: FoliageClientEntity): void {
    const { stamp } = entity.origin;
    // Only one that the game has spawned itself has no stamp.
    if (stamp === 0 || stamp <= this.goneAt || stamp < this.entityAt) return;
    this.entity = entity;
    this.entityAt = stamp;
    this.markStanding(stamp);
  }

  left(entity: FoliageClientEntity, isDestroyed: boolean): void {
    if (entity !== this.entity) return;
    this.entity = undefined;
    if (!isDestroyed) return;
    this.isAheadOfSet = true;
    this.markGone(this.entityAt);
  }

  /** The server has answered a hit with the stamp of the felling. */
  felled(stamp: number): void {
    if (stamp <= this.goneAt || stamp <= this.stoodAt) return;
    this.isAheadOfSet = true;
    this.markGone(stamp);
  }

  /** The server has answered a doubt about `goneAt`: as of `now`, it stands. */
  stands(doubted: number, now: number): void {
    if (this.isAheadOfSet && doubted === this.goneAt) this.markStanding(now);
  }

  tileListed(): void {
    this.wasGone = false;
  }

  /** What to start from with a server whose stamps have nothing to do with these. */
  carriedOver(): Knowledge {
    const next = new Knowledge();
    next.wasGone = this.isGone;
    return next;
  }

  private markGone(stamp: number): void {
    this.goneAt = Math.max(this.goneAt, stamp);
    if (this.entityAt <= stamp) this.entity = undefined;
  }

  private markStanding(stamp: number): void {
    this.stoodAt = Math.max(this.stoodAt, stamp);
    this.isAheadOfSet = false;
    this.wasGone = false;
  }
}
