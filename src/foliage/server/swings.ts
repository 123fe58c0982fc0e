import { setting, within } from "../../core/errors.ts";
import type { FoliageInstance } from "../instance.ts";
import type { FoliageKind } from "../kinds.ts";
import { MAX_TARGETS } from "../messages.ts";

/** What someone swings. Only the server knows it, so a client has no say in damage. */
export interface FoliageTool<Kind extends FoliageKind = FoliageKind> {
  /** With 0 for an instance, the tool is of no use on it. */
  readonly damage: number | ((instance: FoliageInstance<Kind>) => number);
  /** From the swinger's position to an instance's collider (default: the foliage's `reachMetres`). */
  readonly reachMetres?: number;
  /** Default 2. */
  readonly swingsPerSecond?: number;
  /** How many instances one swing may hit (default 4). */
  readonly maxTargets?: number;
}

export interface ToolLimits {
  readonly reachMetres: number;
  readonly secondsPerSwing: number;
  readonly maxTargets: number;
}

export function limitsOf<Kind extends FoliageKind>(tool: FoliageTool<Kind>, usualReachMetres: number): ToolLimits {
  if (typeof tool.damage !== "function") within("A tool's damage", tool.damage, 0, Infinity);
  return {
    reachMetres: setting("A tool's reachMetres", tool.reachMetres, usualReachMetres, 0, Infinity),
    secondsPerSwing: 1 / setting("A tool's swingsPerSecond", tool.swingsPerSecond, 2, 0.001, 60),
    maxTargets: setting("A tool's maxTargets", tool.maxTargets, 4, 1, MAX_TARGETS),
  };
}

/** Holds each actor to a rate in game time. */
export class Pace {
  private readonly freeAt = new WeakMap<object, number>();

  /** An action may come up to `earlySeconds` early, as when a delayed packet is followed by a prompt one. */
  allows(actor: object, time: number, seconds: number, earlySeconds: number): boolean {
    const freeAt = Math.max(time, this.freeAt.get(actor) ?? time);
    if (freeAt - time > earlySeconds + 1e-6) return false;
    this.freeAt.set(actor, freeAt + seconds);
    return true;
  }
}
