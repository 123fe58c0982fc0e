import type { Page } from "../store/page.ts";
import type { Relevancy } from "./relevancy.ts";
import type { Viewer } from "./viewer.ts";

/** When an entity's changes may go to a client: its rate, and its dormancy. */
export class Pacing {
  private readonly relevancy: Relevancy;
  private readonly tickRate: number;

  constructor(relevancy: Relevancy, tickRate: number) {
    this.relevancy = relevancy;
    this.tickRate = tickRate;
  }

  /** Changes after this tick are held back from the viewer. It is infinite if none are. */
  heldAfter(viewer: Viewer, page: Page, row: number): number {
    const { audience } = page.part.condition;
    if (audience === "initial only" || (audience === "initial or owner" && !viewer.owns(page.main, row)))
      return -Infinity;
    if (this.relevancy.isBackdrop(viewer, page.main, row)) return -Infinity;
    const overrides = page.overridesOf(row);
    if (overrides?.dormancy === "dormant") return overrides.flushedAt;
    const dormantSince = overrides?.dormancy === "partial" ? overrides.dormantFor.get(viewer.peer) : undefined;
    return overrides === undefined || dormantSince === undefined
      ? Infinity
      : Math.max(dormantSince, overrides.flushedAt);
  }

  updatesPerSecond(viewer: Viewer, page: Page, row: number): number {
    const { slowerWithDistance, updatesPerSecond } = page.type;
    let rate = page.overridesOf(row)?.updatesPerSecond ?? updatesPerSecond;
    if (slowerWithDistance.length === 0 || !viewer.viewpoint.isPlaced) return rate;
    if (!this.relevancy.showsPlace(viewer, page.main, row)) return rate;
    const squared = page.distanceSquared(row, viewer.viewpoint.x, viewer.viewpoint.y, viewer.viewpoint.z);
    for (const slower of slowerWithDistance)
      if (squared > slower.beyond ** 2) rate = Math.min(rate, slower.updatesPerSecond);
    return rate;
  }

  /**
   * Whether a row that was last sent at `sentTick` may be sent again. Turns fall on the same ticks for all viewers, so that
   * they share encodings, and on different ones for each page, which spreads the load.
   */
  isTurn(viewer: Viewer, page: Page, row: number, sentTick: number, tick: number): boolean {
    if (sentTick < (page.overridesOf(row)?.flushedAt ?? -Infinity)) return true;
    const rate = this.updatesPerSecond(viewer, page, row);
    if (this.turnAt(page, rate, tick) <= this.turnAt(page, rate, sentTick)) return false;
    if (page.part.axes.length > 0 && rate < this.tickRate) viewer.deliveries.promise(tick, this.tickRate / rate);
    return true;
  }

  /** The number of a page's last turn up to `tick`. */
  turnAt(page: Page, updatesPerSecond: number, tick: number): number {
    return Math.floor((tick + page.main.index + 0.5) * Math.min(1, updatesPerSecond / this.tickRate));
  }
}
