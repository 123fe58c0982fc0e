import { bitsUpTo, lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { HISTORY_TICKS } from "../../core/history.ts";
import { usefulBaselines } from "../../protocol/motion.ts";
import type { Page } from "../../store/page.ts";
import type { Due } from "./due.ts";
import type { Holdings } from "./holdings.ts";
import { BLOCK, COHORTS, PAGE } from "./page-entries.ts";
import type { Tier } from "./tiers.ts";
import type { Viewer, World } from "./viewer.ts";

/**
 * Being in step, for entities with a rate. A cohort is the rows of one page, in one tier, that have been sent to a client
 * at each of their turns. Any turn that wholly arrives is a baseline for all of them, so a mask is all there is to keep.
 */
export class Cohorts {
  private readonly world: World;
  private readonly viewer: Viewer;
  private readonly holdings: Holdings;

  constructor(world: World, viewer: Viewer, holdings: Holdings) {
    this.world = world;
    this.viewer = viewer;
    this.holdings = holdings;
  }

  /** The last turn that was sent of a row in a cohort, or the last that is known to have arrived. */
  lastTurn(at: number, row: number, which: "sent" | "arrived"): number {
    const { items, collectedTick } = this.holdings;
    let tier = 0;
    while (((items[at + COHORTS + tier] >>> row) & 1) === 0) tier++;
    const turns = this.world.tiers.turnsOf(this.pageOf(at), tier, collectedTick);
    return collectedTick - lowestBit(which === "sent" ? turns : this.arrivedOf(turns));
  }

  /** Makes stragglers of those of `rows` that are in a cohort. This tick's turn does not count as sent. */
  dissolve(at: number, rows: number): void {
    const { holdings } = this;
    const { collectedTick } = holdings;
    const lag = this.world.store.capturedTick - collectedTick;
    for (let tier = 0; tier < holdings.entrySize - COHORTS; tier++) {
      const leaving = holdings.items[at + COHORTS + tier] & rows;
      if (leaving === 0) continue;
      const turns = this.world.tiers.turnsOf(this.pageOf(at), tier, collectedTick);
      const arrived = this.arrivedOf(turns);
      const sent = lowestBit(lag === 0 ? turns & ~1 : turns);
      holdings.straggle(at, leaving, lag + lowestBit(arrived), lag + secondBit(arrived), lag + sent, turns >>> sent);
    }
  }

  /**
   * Lists the cohorts of an entry whose turn it is. Of the stragglers that are due, those that have kept up join them, and
   * members that have stopped or changed tier take their place. Returns the stragglers that are then to be sent.
   */
  collect(at: number, dueStragglers: number, tick: number, due: Due): number {
    const page = this.pageOf(at);
    const { tiers } = this.world;
    let toSend = dueStragglers;
    for (let tier = 0; tier < tiers.of(page.type).length; tier++) {
      if ((this.holdings.items[at + COHORTS + tier] | toSend) !== 0 && (tiers.turnsOf(page, tier, tick) & 1) === 1)
        toSend = this.takeTurn(at, page, tier, toSend, due);
    }
    return toSend;
  }

  private takeTurn(at: number, page: Page, index: number, toSend: number, due: Due): number {
    const { holdings, viewer } = this;
    const { tiers, changes, pacing } = this.world;
    const { collectedTick: tick, items } = holdings;
    const tier = tiers.of(page.type)[index];
    const turns = tiers.turnsOf(page, index, tick);
    const arrived = this.arrivedOf(turns);
    const members = items[at + COHORTS + index];
    const moving = changes.changedWithin(lowestBit(turns & ~1))[page.index] & pacing.plainRows(page);
    // The newer baseline must still be in the history at the next turn.
    const isFresh = arrived !== 0 && lowestBit(arrived) + tier.turnTicks < HISTORY_TICKS;
    // Behind a single baseline, a late ack could add one from before the row was keeping up.
    const candidates = holdings.mayCatchUp && withoutLowestBit(arrived) !== 0 ? toSend : 0;
    const steady = isFresh ? this.rowsIn(tier, page, (members | candidates) & moving) : 0;
    const sinceOlder = turns & bitsUpTo(secondBit(arrived));
    const joining = holdings.stragglers.rowsThatKeptUp(items[at + BLOCK], candidates & steady, tick, sinceOlder);
    const leaving = members & ~steady;
    if (leaving !== 0) this.dissolve(at, leaving);
    if (joining !== 0) holdings.release(at, joining);
    const cohort = (members & steady) | joining;
    items[at + COHORTS + index] = cohort;
    if (cohort !== 0) due.addCohort(page.index, cohort, usefulBaselines(lowestBit(arrived), secondBit(arrived)));
    if ((cohort | (leaving & moving)) !== 0) pacing.promiseNext(viewer, page, tier.updatesPerSecond, tick);
    return (toSend & ~joining) | (leaving & moving);
  }

  private rowsIn({ above, upTo }: Tier, page: Page, rows: number): number {
    const { isPlaced, x, y, z } = this.viewer.viewpoint;
    if (!isPlaced || (above < 0 && upTo === Infinity)) return above < 0 ? rows : 0;
    let inside = 0;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const squared = page.distanceSquared(lowestBit(rest), x, y, z);
      inside |= (+(squared > above) & +(squared <= upTo)) << lowestBit(rest);
    }
    return inside;
  }

  /** Those of some turns, as of the last tick collected, that wholly arrived. */
  private arrivedOf(turns: number): number {
    return turns & this.viewer.deliveries.arrivedAsOf(this.holdings.collectedTick);
  }

  private pageOf(at: number): Page {
    return this.world.store.pages[this.holdings.items[at + PAGE]];
  }
}

/** The lowest bit but one, or the only one. */
function secondBit(mask: number): number {
  return lowestBit(withoutLowestBit(mask) || mask);
}
