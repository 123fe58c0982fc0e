import { MathUtils, type Object3D, Vector3 } from "three";

const SETTLE_PER_SECOND = 12;

/** A walk cycle that is driven by how far something is seen to move, so none of it needs replicating. */
export class Stride {
  private readonly cycleMetres: number;
  private readonly lastPosition = new Vector3();
  private lastMs: number | undefined = undefined;
  private radians = 0;
  private effort = 0;

  constructor(cycleMetres: number) {
    this.cycleMetres = cycleMetres;
  }

  /** Takes this frame's position. Returns how far the limbs have swung, from -1 to 1, which eases to 0 at rest. */
  swingAt(position: Vector3): number {
    const nowMs = performance.now();
    if (this.lastMs !== undefined) {
      const metres = position.distanceTo(this.lastPosition);
      this.radians += (2 * Math.PI * metres) / this.cycleMetres;
      this.effort = MathUtils.damp(this.effort, Math.sign(metres), SETTLE_PER_SECOND, (nowMs - this.lastMs) / 1000);
    }
    this.lastPosition.copy(position);
    this.lastMs = nowMs;
    return this.effort * Math.sin(this.radians);
  }

  /** Swings each limb against the one before it. */
  swingLimbs(limbs: readonly Object3D[], position: Vector3, maxRadians: number): void {
    const radians = maxRadians * this.swingAt(position);
    for (const [index, { rotation }] of limbs.entries()) rotation.x = index % 2 === 0 ? radians : -radians;
  }
}
