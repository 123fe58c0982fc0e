import type { Vec3 } from "../index.ts";
import type { RecentPast } from "./recent-past.ts";
import type { ServerStructure } from "./server-structure.ts";
import { distanceBetween, type FullPose, toCells, ZERO } from "./space.ts";

/** A change can reach a client this much later than the state of its tick, when it has to be sent again. */
const RESEND_SECONDS = 0.5;
/** A frame shows a platform between two steps. These are tried in turn, the likeliest first. */
const DRAWN_TICKS_BEHIND = [0.5, 0, 1, -0.5, 1.5];

/** Where and when a client says that it hit a structure. */
export interface CellClaim {
  readonly point: Readonly<Vec3>;
  readonly shownTime: number;
  readonly actionTime: number;
  readonly tickRate: number;
}

/** The point of a cell that a claim can have meant, in the grid's space. */
export function claimedCell(
  structure: ServerStructure,
  past: RecentPast,
  poseAt: (time: number) => FullPose,
  { point, shownTime, actionTime, tickRate }: CellClaim,
): Vec3 | undefined {
  const { grid, cells, type } = structure;
  const poses = type.rules.poseAt
    ? DRAWN_TICKS_BEHIND.map((ticks) => poseAt(actionTime - ticks / tickRate))
    : [past.poseAt(shownTime) ?? structure.fieldPose];
  for (const seen of poses) {
    const claimed = toCells(grid, seen, point);
    const found = distanceBetween(claimed, ZERO) < 1e6 && past.nearestSince(shownTime - RESEND_SECONDS, cells, claimed);
    if (found) return found;
  }
  return undefined;
}
