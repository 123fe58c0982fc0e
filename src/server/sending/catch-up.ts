import { bitsUpTo, lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { type Baselines, NO_BASELINES, olderAge } from "../../protocol/motion.ts";
import { PAGE_ROWS, type Page } from "../../store/page.ts";
import type { Holdings } from "./holdings.ts";
import { BLOCK, IN_STEP, PAGE, STRAGGLING } from "./page-entries.ts";
import type { Viewer, World } from "./viewer.ts";

/** Decides in each tick which of a client's stragglers are sent, and which need straggle no more. */
export class CatchUp {
  private readonly world: World;
  private readonly viewer: Viewer;
  private readonly holdings: Holdings;

  constructor(world: World, viewer: Viewer, holdings: Holdings) {
    this.world = world;
    this.viewer = viewer;
    this.holdings = holdings;
  }

  /** Returns an entry's stragglers that are to be sent. Those that have caught up fall into step, or asleep. */
  collect(at: number, tick: number, usual: Baselines): number {
    const { items, stragglers } = this.holdings;
    const { store, changes } = this.world;
    const page = store.pages[items[at + PAGE]];
    const { changedAt } = page;
    const metered = this.viewer.border === undefined ? page.metered : 0;
    const mayCatchUp = this.holdings.mayCatchUp && usual !== NO_BASELINES ? items[at + STRAGGLING] & ~metered : 0;
    const caughtUp = stragglers.rowsThatKeptUp(items[at + BLOCK], mayCatchUp, tick, bitsUpTo(olderAge(usual)));
    let toSend = items[at + STRAGGLING] & changes.changed[page.index] & ~caughtUp;
    if (toSend === items[at + STRAGGLING] && (toSend & metered) === 0) return toSend;
    let upToDate = 0;
    for (let rest = items[at + STRAGGLING] & ~toSend & ~caughtUp; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const straggler = items[at + BLOCK] + row;
      if (changedAt[row] <= stragglers.heldTick(straggler, tick)) {
        stragglers.markUpToDate(straggler, tick);
        upToDate |= 1 << row;
      } else if (this.needsSending(straggler, changedAt[row], tick)) {
        toSend |= 1 << row;
      }
    }
    items[at + IN_STEP] |= caughtUp;
    this.retire(at, page, caughtUp | (upToDate & ~changes.awake[page.index]), tick);
    return (toSend & metered) === 0 ? toSend : (toSend & ~metered) | this.meter(at, page, toSend & metered, tick);
  }

  /** Unless it has changed again, a row is only sent again once the last copy is lost, or its ack is overdue. */
  private needsSending(straggler: number, changedAt: number, tick: number): boolean {
    const sentTick = tick - this.holdings.stragglers.sentAge(straggler, tick);
    if (changedAt > sentTick || sentTick <= this.viewer.deliveries.decidedTick) return true;
    return this.holdings.mayCatchUp && tick - sentTick > this.viewer.patienceTicks;
  }

  /** Returns those of `rows` that their rate and dormancy let through. Those that are held back are parked. */
  private meter(at: number, page: Page, rows: number, tick: number): number {
    const { holdings, viewer } = this;
    const { items, stragglers } = holdings;
    const { pacing } = this.world;
    const plain = rows & pacing.plainRows(page);
    let allowed = plain === 0 ? 0 : pacing.rowsWithTurn(viewer, page, plain, items[at + BLOCK], tick);
    for (let rest = rows & ~plain; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const straggler = items[at + BLOCK] + row;
      const heldAfter = pacing.heldAfter(viewer, page, row);
      if (heldAfter === Infinity) {
        if (pacing.isTurn(viewer, page, row, stragglers.sentAge(straggler, tick), tick)) allowed |= 1 << row;
      } else if (stragglers.heldTick(straggler, tick) < heldAfter) {
        if (this.needsSending(straggler, heldAfter, tick)) allowed |= 1 << row;
      } else {
        holdings.park(at, row);
      }
    }
    return allowed;
  }

  /** Ends the straggling of rows that are up to date, and logs those whose last change went late. */
  private retire(at: number, page: Page, rows: number, tick: number): void {
    const { items, stragglers } = this.holdings;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const sentTick = tick - stragglers.sentAge(items[at + BLOCK] + row, tick);
      if (sentTick > page.changedAt[row]) this.viewer.sendLog.add(page.index * PAGE_ROWS + row, sentTick);
    }
    this.holdings.release(at, rows);
  }
}
