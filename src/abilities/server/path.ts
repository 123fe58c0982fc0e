import { geometry, type Vec3 } from "../../index.ts";
import type { Footing } from "../scenery.ts";

const { lengthOf, minus, nearestIn } = geometry;

/** A longer move in one tick is a jump to another place, and nothing between was ever stood on. */
const LONGEST_STEP_METRES = 5;

/** Where a player's actor has stood and looked lately. A claim's origin must lie on it. */
export class Path {
  readonly footings: (Footing & { readonly tick: number })[];

  constructor(footings: Path["footings"] = []) {
    this.footings = footings;
  }

  add(footing: Footing, tick: number, keptTicks: number): void {
    const last = this.footings.at(-1);
    if (last && lengthOf(minus(footing.origin, last.origin)) > LONGEST_STEP_METRES) this.footings.length = 0;
    this.footings.push({ origin: footing.origin, forward: footing.forward, tick });
    while (this.footings[0].tick < tick - keptTicks) this.footings.shift();
  }

  /** The point of the path since a tick that is nearest to `claimed`, and each way that the actor has faced since then. */
  since(tick: number, claimed: Vec3): { stood: Vec3; forwards: Vec3[] } {
    const recent = this.footings.filter((footing, i, all) => footing.tick >= tick || i === all.length - 1);
    const metresTo = (point: Vec3): number => lengthOf(minus(point, claimed));
    const stood = recent
      .map(({ origin }, i) => nearestIn({ from: (recent[i - 1] ?? recent[0]).origin, to: origin, radius: 0 }, claimed))
      .reduce((best, point) => (metresTo(point) < metresTo(best) ? point : best));
    return { stood, forwards: recent.flatMap(({ forward }) => forward ?? []) };
  }
}
