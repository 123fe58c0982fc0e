import type { Vec3 } from "../index.ts";
import type { Cut } from "./cut.ts";
import type { CellBits } from "./rows.ts";
import { distanceBetween, type FullPose, nearestOf, normalised, perAxis } from "./space.ts";

/** Longer than any moment that a client may claim to have shown. */
export const PAST_SECONDS = 1.5;
/** A claimed point may be this many cells from the one that it means, for rounding and for a pose that is a little off. */
const CLAIM_CELLS = 2;

/** How one structure has lately been, for judging a shot by what its shooter saw. */
export class RecentPast {
  private readonly cuts: { readonly time: number; readonly cut: Cut }[] = [];
  private readonly poses: { readonly time: number; readonly pose: FullPose }[] = [];

  noteCut(time: number, cut: Cut): void {
    while (this.cuts[0]?.time < time - PAST_SECONDS) this.cuts.shift();
    this.cuts.push({ time, cut });
  }

  /** It was at `before` until the tick before this one. */
  noteMove(time: number, tickSeconds: number, before: FullPose, pose: FullPose): void {
    while (this.poses[1]?.time < time - PAST_SECONDS) this.poses.shift();
    if (!((this.poses.at(-1)?.time ?? -Infinity) > time - 1.5 * tickSeconds))
      this.poses.push({ time: time - tickSeconds, pose: before });
    this.poses.push({ time, pose });
  }

  /** As a client interpolates it; `undefined` if it has not moved since. */
  poseAt(time: number): FullPose | undefined {
    const next = this.poses.findIndex((noted) => noted.time > time);
    if (next <= 0) return this.poses[next]?.pose;
    const [a, b] = [this.poses[next - 1], this.poses[next]];
    const share = (time - a.time) / (b.time - a.time);
    const [p, q] = [a.pose.rotation, b.pose.rotation];
    const toward = p.x * q.x + p.y * q.y + p.z * q.z + p.w * q.w < 0 ? -share : share;
    const turn = (part: keyof typeof p): number => p[part] * (1 - share) + q[part] * toward;
    return {
      position: perAxis((axis) => a.pose.position[axis] * (1 - share) + b.pose.position[axis] * share),
      rotation: normalised({ ...perAxis(turn), w: turn("w") }),
    };
  }

  /** The point nearest to a claimed one of any cell close by that is live, or has gone only since a time. */
  nearestSince(time: number, cells: CellBits, point: Readonly<Vec3>): Vec3 | undefined {
    const low = perAxis((axis) => Math.floor(point[axis]) - CLAIM_CELLS);
    const side = 2 * CLAIM_CELLS + 1;
    const rows = Array.from({ length: side * side }, (_, i) =>
      cells.row(low.x, low.y + Math.floor(i / side), low.z + (i % side)),
    );
    for (const { time: cutTime, cut } of this.cuts) {
      if (cutTime < time || distanceBetween(nearestOf(cut, point), point) > side) continue;
      cut.forEach((_at, mask, x, y, z) => {
        const [up, back] = [y - low.y, z - low.z];
        if (up < 0 || up >= side || back < 0 || back >= side || Math.abs(x - low.x) >= 32) return;
        rows[up * side + back] |= x > low.x ? mask << (x - low.x) : mask >>> (low.x - x);
      });
    }
    let [nearest, least]: [Vec3 | undefined, number] = [undefined, CLAIM_CELLS];
    for (let i = 0; i < rows.length * side; i++) {
      const row = Math.floor(i / side);
      if (((rows[row] >>> (i % side)) & 1) === 0) continue;
      const min = { x: low.x + (i % side), y: low.y + Math.floor(row / side), z: low.z + (row % side) };
      const onCell = nearestOf({ min, max: perAxis((axis) => min[axis] + 1) }, point);
      if (distanceBetween(onCell, point) < least) [nearest, least] = [onCell, distanceBetween(onCell, point)];
    }
    return nearest;
  }
}
