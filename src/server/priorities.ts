import { grown } from "../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../core/bits.ts";
import { show } from "../core/errors.ts";
import type { ErrorHandler } from "../core/hooks.ts";
import type { Vec3 } from "../core/vectors.ts";
import type { Page } from "../store/page.ts";
import type { Store } from "../store/store.ts";
import type { Due } from "./due.ts";
import { basePriority, priorityHolder, viewFactor } from "./view-factor.ts";
import type { Viewer } from "./viewer.ts";
import { viewDirectionOf } from "./viewpoint.ts";

/** The default priority is the product of these. */
export interface PriorityFactors {
  readonly base: number;
  readonly secondsSinceSent: number;
  readonly viewFactor: number;
}

export type PriorityRule = (peer: never, entity: never, factors: PriorityFactors) => number;

/** A change that has waited this long outranks all that have not. */
export const LONGEST_WAIT_SECONDS = 1.5;
const HIGHEST_PRIORITY = 2 ** 40;
/** A page's view factors are worked out again once in this many ticks. */
const REWEIGH_TICKS = 4;
/** Scores are sorted into buckets by a float's exponent and first three bits, so each is about 9% wide. */
const BUCKET_SHIFT = 20;

/** Chooses what a client is sent when not all of it fits. */
export class Priorities {
  rule: PriorityRule | undefined = undefined;
  private scores = new Float32Array(0);
  private scoreBits = new Int32Array(0);
  private readonly buckets = new Int32Array(2 ** (31 - BUCKET_SHIFT));
  private readonly store: Store;
  private readonly tickRate: number;
  private readonly report: ErrorHandler;

  constructor(store: Store, tickRate: number, report: ErrorHandler) {
    this.store = store;
    this.tickRate = tickRate;
    this.report = report;
  }

  factorsOf(viewer: Viewer, direction: Readonly<Vec3>, page: Page, row: number, sentAge: number): PriorityFactors {
    const [main, holder] = priorityHolder(page, row);
    return {
      base: basePriority(main, holder),
      secondsSinceSent: sentAge / this.tickRate,
      viewFactor: viewFactor(viewer, direction, main, holder),
    };
  }

  /** A rule that throws, or gives no number, is reported, and the default counts. */
  priorityOf(viewer: Viewer, page: Page, row: number, factors: PriorityFactors): number {
    const byDefault = factors.base * factors.secondsSinceSent * factors.viewFactor;
    try {
      const priority = this.rule ? this.rule(viewer.peer as never, page.handles[row] as never, factors) : byDefault;
      if (typeof priority === "number" && priority >= 0) return priority;
      throw new RangeError(`A priority must be a number from 0 up, not ${show(priority)}`);
    } catch (error) {
      this.report(error, "setPriorityRule");
      return byDefault;
    }
  }

  /** Keeps in `due` only the `quota` rows of the highest priority, out of `count`. It sorts nothing. */
  select(viewer: Viewer, due: Due, count: number, quota: number, tick: number): void {
    const { runs, mixed } = due;
    if (count > this.scores.length) {
      this.scores = grown(this.scores, count);
      this.scoreBits = new Int32Array(this.scores.buffer);
    }
    const direction = viewDirectionOf(viewer.peer);
    mixed.length = 0;
    for (let at = 0, scored = 0; at < runs.length; at += 2) {
      const block = viewer.holdings.leaveOut(runs.items[at], runs.items[at + 1]);
      due.addMixed(at, runs.items[at + 1], block);
      scored = this.score(viewer, direction, this.store.pages[runs.items[at]], runs.items[at + 1], block, tick, scored);
    }

    const { buckets, scoreBits } = this;
    let cut = 0;
    buckets.fill(0);
    for (let i = 0; i < count; i++) {
      buckets[scoreBits[i] >>> BUCKET_SHIFT]++;
      cut = Math.max(cut, scoreBits[i] >>> BUCKET_SHIFT);
    }
    let roomAtCut = quota;
    for (; cut > 0 && buckets[cut] < roomAtCut; cut--) roomAtCut -= buckets[cut];
    this.keepFrom(due, cut, roomAtCut);
  }

  /** Scores some rows of a page into `scores` from `first` on, and returns where they end. */
  private score(
    viewer: Viewer,
    direction: Readonly<Vec3>,
    page: Page,
    rows: number,
    block: number,
    tick: number,
    first: number,
  ): number {
    const { stragglers } = viewer.holdings;
    const { scores, rule } = this;
    const longestWait = Math.floor(LONGEST_WAIT_SECONDS * this.tickRate);
    const isTurn = (tick + page.index + viewer.index) % REWEIGH_TICKS === 0;
    let next = first;
    for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
      const row = lowestBit(rest);
      const sentAge = stragglers.sentAge(block + row, tick);
      if (sentAge > longestWait && stragglers.waitedTicks(block + row, tick) >= longestWait) {
        scores[next++] = 2 * HIGHEST_PRIORITY * stragglers.waitedTicks(block + row, tick) ** 4;
      } else if (rule !== undefined) {
        scores[next++] =
          Math.min(
            HIGHEST_PRIORITY,
            this.priorityOf(viewer, page, row, this.factorsOf(viewer, direction, page, row, sentAge)),
          ) + 0;
      } else {
        if (isTurn || stragglers.weight(block + row) === 0)
          stragglers.setWeight(block + row, weightOf(viewer, direction, page, row));
        scores[next++] = stragglers.weight(block + row) * sentAge;
      }
    }
    return next;
  }

  /** Keeps the rows whose buckets are above `cut`, and the first `roomAtCut` of those in it. */
  private keepFrom({ runs, mixed }: Due, cut: number, roomAtCut: number): void {
    const { scoreBits } = this;
    let room = roomAtCut;
    let kept = 0;
    for (let run = 0, next = 0; 2 * run < runs.length; run++) {
      let chosen = 0;
      for (let rest = runs.items[2 * run + 1]; rest !== 0; rest = withoutLowestBit(rest)) {
        const bucket = scoreBits[next++] >>> BUCKET_SHIFT;
        chosen |= rest & -rest & ((cut - bucket) >> 31);
        if (bucket === cut && room-- > 0) chosen |= rest & -rest;
      }
      if (chosen === 0) continue;
      runs.items[2 * kept] = runs.items[2 * run];
      runs.items[2 * kept + 1] = chosen;
      mixed.items[3 * kept] = 2 * kept;
      mixed.items[3 * kept + 1] = chosen;
      mixed.items[3 * kept + 2] = mixed.items[3 * run + 2];
      kept++;
    }
    runs.length = 2 * kept;
    mixed.length = 3 * kept;
  }
}

function weightOf(viewer: Viewer, direction: Readonly<Vec3>, page: Page, row: number): number {
  if (((page.main.owned >>> row) & 1) === 0)
    return basePriority(page.main, row) * viewFactor(viewer, direction, page.main, row);
  const [main, holder] = priorityHolder(page, row);
  return basePriority(main, holder) * viewFactor(viewer, direction, main, holder);
}
