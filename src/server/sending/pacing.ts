import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { isInitial } from "../../schema/conditions.ts";
import type { EntityType } from "../../schema/entity-type.ts";
import type { Page } from "../../store/page.ts";
import type { Relevancy } from "../visibility/relevancy.ts";
import type { Viewer } from "./viewer.ts";

/** What is left of `fullRate` at a distance. */
export function rateAt({ slowerWithDistance }: EntityType, fullRate: number, metresSquared: number): number {
  let rate = fullRate;
  for (const { beyond, updatesPerSecond } of slowerWithDistance)
    if (metresSquared > beyond ** 2) rate = Math.min(rate, updatesPerSecond);
  return rate;
}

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
    const rate = page.overridesOf(row)?.updatesPerSecond ?? updatesPerSecond;
    if (slowerWithDistance.length === 0 || !viewer.viewpoint.isPlaced) return rate;
    if (!this.relevancy.showsPlace(viewer, page.main, row)) return rate;
    const squared = page.distanceSquared(row, viewer.viewpoint.x, viewer.viewpoint.y, viewer.viewpoint.z);
    return rateAt(page.type, rate, squared);
  }

  /** Whether a row that was last sent `sentAge` ticks ago may be sent again. */
  isTurn(viewer: Viewer, page: Page, row: number, sentAge: number, tick: number): boolean {
    if (tick - sentAge < (page.overridesOf(row)?.flushedAt ?? -Infinity)) return true;
    const rate = this.updatesPerSecond(viewer, page, row);
    if (sentAge <= this.turnAge(page, rate, tick)) return false;
    this.promiseNext(viewer, page, rate, tick);
    return true;
  }

  /** The rows whose type's rates are all that can hold them back. */
  plainRows({ main, part, type }: Page): number {
    const hasOpenPlace = type.slowerWithDistance.length === 0 || type.place?.part === main.part;
    return hasOpenPlace && !isInitial(part.condition) ? ~(main.overridden | main.placed) : 0;
  }

  /** `isTurn` for some of `plainRows` at once, which are stragglers in `block`. */
  rowsWithTurn(viewer: Viewer, page: Page, rows: number, block: number, tick: number): number {
    const { stragglers } = viewer.holdings;
    const { slowerWithDistance, updatesPerSecond } = page.type;
    const { isPlaced, x, y, z } = viewer.viewpoint;
    let allowed = stragglers.rowsSentBefore(block, rows, tick, this.turnAge(page, updatesPerSecond, tick));
    for (let i = 0; isPlaced && i < slowerWithDistance.length; i++) {
      const slower = slowerWithDistance[i];
      const tooSoon =
        allowed & ~stragglers.rowsSentBefore(block, allowed, tick, this.turnAge(page, slower.updatesPerSecond, tick));
      for (let rest = tooSoon; rest !== 0; rest = withoutLowestBit(rest)) {
        allowed ^= Number(page.distanceSquared(lowestBit(rest), x, y, z) > slower.beyond ** 2) << lowestBit(rest);
      }
      if ((allowed & ~tooSoon) !== 0) this.promiseNext(viewer, page, slower.updatesPerSecond, tick);
    }
    if (allowed !== 0) this.promiseNext(viewer, page, updatesPerSecond, tick);
    return allowed;
  }

  /**
   * How many ticks ago the present turn began. Turns fall on the same ticks for all viewers, so that they share encodings,
   * and on different ones for each page, which spreads the load.
   */
  turnAge(page: Page, updatesPerSecond: number, tick: number): number {
    const turnTicks = this.tickRate / updatesPerSecond;
    const clock = tick + page.main.index + 0.5;
    return turnTicks <= 1 ? 0 : (clock - Math.floor(clock / turnTicks) * turnTicks) | 0;
  }

  /** Has a packet follow when the next update is due, so that the client can tell a mover that stopped from a late one. */
  promiseNext(viewer: Viewer, page: Page, updatesPerSecond: number, tick: number): void {
    if (updatesPerSecond < this.tickRate && page.part.axes.length > 0)
      viewer.deliveries.promise(tick, this.tickRate / updatesPerSecond);
  }
}
