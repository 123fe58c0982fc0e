import type { Vec3 } from "wildwire";
import { groundMetres, RUN_METRES_PER_SECOND, type RunnerEntity } from "./world.ts";

/** A step this much shorter than a free one has met a wall: the steepest hill takes away less. */
const BLOCKED_SHARE = 0.5;

/** Where a runner truly was in each tick, and what it did. */
export class Trail {
  metres = 0;
  jumps = 0;
  wallHits = 0;
  readonly runner: RunnerEntity;
  private readonly places = new Map<number, Vec3>();
  private readonly tickRate: number;
  private wasGrounded = false;
  private wasBlocked = false;

  constructor(runner: RunnerEntity, tickRate: number) {
    this.runner = runner;
    this.tickRate = tickRate;
  }

  record(time: number, isCounted: boolean): void {
    const { position, velocity, grounded } = this.runner;
    const tick = Math.round(time * this.tickRate);
    const isBlocked = Math.hypot(velocity.x, velocity.z) < BLOCKED_SHARE * RUN_METRES_PER_SECOND;
    if (isCounted) {
      this.metres += groundMetres(position, this.places.get(tick - 1) ?? position);
      if (this.wasGrounded && !grounded && velocity.y > 1) this.jumps++;
      if (isBlocked && !this.wasBlocked) this.wallHits++;
    }
    this.places.set(tick, { x: position.x, y: position.y, z: position.z });
    this.wasGrounded = grounded;
    this.wasBlocked = isBlocked;
  }

  at(time: number): Vec3 {
    const tick = Math.floor(time * this.tickRate);
    const [from, to] = [this.places.get(tick), this.places.get(tick + 1)];
    if (!from || !to) throw new Error(`A client shows ${time} s, which the server has not recorded`);
    const along = (axis: keyof Vec3): number => from[axis] + (to[axis] - from[axis]) * (time * this.tickRate - tick);
    return { x: along("x"), y: along("y"), z: along("z") };
  }
}
