import { grown } from "../../core/arrays.ts";
import { lowestBit, withoutLowestBit } from "../../core/bits.ts";
import { show } from "../../core/errors.ts";
import type { ErrorHandler } from "../../core/hooks.ts";
import type { Vec3 } from "../../core/vectors.ts";
import type { Page } from "../../store/page.ts";
import type { Store } from "../../store/store.ts";
import { viewDirectionOf } from "../visibility/viewpoint.ts";
import type { Due } from "./due.ts";
import { basePriority, factorAt, priorityPatron, viewFactor } from "./view-factor.ts";
import type { Viewer } from "./viewer.ts";

/** The default priority is the product of these. */
export interface PriorityFactors {
  readonly base: number;
  readonly secondsSinceSent: number;
  readonly viewFactor: number;
}

export type PriorityRule = (peer: never, entity: never, factors: PriorityFactors) => number;

/** A change that has waited this long outranks all that have not. */
const LONGEST_WAIT_SECONDS = 1.5;
const HIGHEST_PRIORITY = 2 ** 40;
/** A page's view factors are worked out again once in this many ticks. */
const REWEIGH_TICKS = 12;
/** Scores are sorted into buckets by a float's exponent and first three bits, so each is about 9% wide. */
const BUCKET_SHIFT = 20;
const BUCKETS_PER_DOUBLING = 8;
const FLOAT_BIAS = 127;
const FLOOR_SHARE = 0.7;
/**
 * Where most of many entities must wait, pages take turns, and only urgent rows are looked at in between. Baselines then
 * fall on the same ticks for all viewers, which share their encodings, and each run carries more rows for its header.
 */
const TURN_TICKS = 4;
const LEAST_PAGES_FOR_TURNS = 16;

/** Chooses what a client is sent when not all of it fits. */
export class Priorities {
  rule: PriorityRule | undefined = undefined;
  private scores = new Float32Array(0);
  private scoreBits = new Int32Array(0);
  private readonly buckets = new Int32Array(2 ** (31 - BUCKET_SHIFT));
  private readonly store: Store;
  private readonly tickRate: number;
  private readonly longestWaitTicks: number;
  private readonly report: ErrorHandler;

  constructor(store: Store, tickRate: number, report: ErrorHandler) {
    this.store = store;
    this.tickRate = tickRate;
    this.longestWaitTicks = Math.floor(LONGEST_WAIT_SECONDS * tickRate);
    this.report = report;
  }

  factorsOf(viewer: Viewer, direction: Readonly<Vec3>, page: Page, row: number, sentAge: number): PriorityFactors {
    const patron = priorityPatron(page, row);
    const main = patron?._page ?? page.main;
    const holder = patron?._row ?? row;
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
    if (count > this.scores.length) {
      this.scores = grown(this.scores, count);
      this.scoreBits = new Int32Array(this.scores.buffer);
    }
    const direction = viewDirectionOf(viewer.peer);
    const { runs, mixed } = due;
    if (!due.isAllStragglers) {
      mixed.length = 0;
      for (let at = 0; at < runs.length; at += 2)
        due.addMixed(at, 0, viewer.holdings.leaveOut(runs.items[at], runs.items[at + 1]));
    }
    for (let run = 0, turn = (tick % TURN_TICKS) | 0; 2 * run < runs.length; run++) {
      if ((turn + runs.items[2 * run]) % TURN_TICKS === 0)
        viewer.holdings.stragglers.prefetch(mixed.items[3 * run + 2]);
    }
    const reweighTurn = (tick + TURN_TICKS * viewer.index) % REWEIGH_TICKS;
    for (let run = 0; 2 * run < runs.length; run++) {
      const page = runs.items[2 * run];
      if ((page + reweighTurn) % REWEIGH_TICKS !== 0) continue;
      reweigh(viewer, direction, this.store.pages[page], runs.items[2 * run + 1], mixed.items[3 * run + 2]);
    }
    const takesTurns =
      this.rule === undefined && count >= TURN_TICKS * quota && runs.length / 2 >= LEAST_PAGES_FOR_TURNS;
    // The cut moves little from tick to tick, so what is well below the last one need not be ranked. A rule is asked only once.
    const floor = this.rule === undefined ? FLOOR_SHARE * viewer.lastCut : 0;
    let scored = this.scoreCandidates(viewer, direction, due, takesTurns, floor, tick);
    if (scored < quota && floor > 0) scored = this.scoreCandidates(viewer, direction, due, takesTurns, 0, tick);
    if (scored < quota) scored = this.scoreCandidates(viewer, direction, due, false, 0, tick);

    const { buckets, scoreBits } = this;
    let cut = 0;
    for (let i = 0; i < scored; i++) {
      buckets[scoreBits[i] >>> BUCKET_SHIFT]++;
      cut = Math.max(cut, scoreBits[i] >>> BUCKET_SHIFT);
    }
    let roomAtCut = quota;
    for (; cut > 0 && buckets[cut] < roomAtCut; cut--) roomAtCut -= buckets[cut];
    viewer.lastCut = Math.min(2 ** (cut / BUCKETS_PER_DOUBLING - FLOAT_BIAS), HIGHEST_PRIORITY);
    this.keepFrom(due, cut, roomAtCut);
  }

  /** Scores the rows that have their turn, notes in `mixed` those that reach `floor`, and returns how many they are. */
  private scoreCandidates(
    viewer: Viewer,
    direction: Readonly<Vec3>,
    { runs, mixed }: Due,
    takesTurns: boolean,
    floor: number,
    tick: number,
  ): number {
    const { stragglers } = viewer.holdings;
    const { scores, rule, longestWaitTicks: longestWait } = this;
    const turn = (tick % TURN_TICKS) | 0;
    let next = 0;
    for (let run = 0; 2 * run < runs.length; run++) {
      const page = runs.items[2 * run];
      const block = mixed.items[3 * run + 2];
      let rows = runs.items[2 * run + 1];
      if (takesTurns && (turn + page) % TURN_TICKS !== 0) rows &= stragglers.urgentRows(block);
      let kept = 0;
      for (let rest = rows; rest !== 0; rest = withoutLowestBit(rest)) {
        const row = lowestBit(rest);
        const sentAge = stragglers.sentAge(block + row, tick);
        let score = stragglers.weight(block + row) * sentAge;
        if (sentAge > longestWait || !(score < HIGHEST_PRIORITY) || rule !== undefined)
          score = this.scoreWithCare(viewer, direction, this.store.pages[page], block, row, tick);
        const isKept = +(score >= floor);
        scores[next] = score;
        next += isKept;
        kept |= isKept << row;
      }
      mixed.items[3 * run + 1] = kept;
    }
    return next;
  }

  private scoreWithCare(
    viewer: Viewer,
    direction: Readonly<Vec3>,
    page: Page,
    block: number,
    row: number,
    tick: number,
  ): number {
    const { stragglers } = viewer.holdings;
    const overdue = stragglers.waitedTicks(block + row, tick) / this.longestWaitTicks;
    // The power spreads waits that differ by a tick or two over several buckets.
    if (overdue >= 1) return 2 * HIGHEST_PRIORITY * (overdue * overdue) ** 2;
    if (stragglers.weight(block + row) === Infinity) reweigh(viewer, direction, page, 1 << row, block);
    const sentAge = stragglers.sentAge(block + row, tick);
    const priority = this.rule
      ? Math.abs(this.priorityOf(viewer, page, row, this.factorsOf(viewer, direction, page, row, sentAge)))
      : stragglers.weight(block + row) * sentAge;
    return Math.min(HIGHEST_PRIORITY, priority);
  }

  /** Keeps the rows whose buckets are above `cut`, and the first `roomAtCut` of those in it, and empties the buckets. */
  private keepFrom({ runs, mixed }: Due, cut: number, roomAtCut: number): void {
    const { scoreBits, buckets } = this;
    let room = roomAtCut;
    let kept = 0;
    for (let run = 0, next = 0; 2 * run < runs.length; run++) {
      let chosen = 0;
      for (let rest = mixed.items[3 * run + 1]; rest !== 0; rest = withoutLowestBit(rest)) {
        const bucket = scoreBits[next++] >>> BUCKET_SHIFT;
        buckets[bucket] = 0;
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

function reweigh(viewer: Viewer, direction: Readonly<Vec3>, page: Page, rows: number, block: number): void {
  const { stragglers } = viewer.holdings;
  const { main } = page;
  const target = viewer.targetSlot >>> 5 === main.index ? 1 << viewer.targetSlot : 0;
  const special =
    main.type.place?.part !== main.part || !viewer.viewpoint.isPlaced ? -1 : main.owned | main.overridden | target;
  const { x, y, z } = viewer.viewpoint;
  // Such a row would be sent at least twice between its page's turns.
  const urgentFrom = (2 * viewer.lastCut) / TURN_TICKS;
  let urgent = 0;
  for (let rest = rows & ~special; rest !== 0; rest = withoutLowestBit(rest)) {
    const row = lowestBit(rest);
    const weight = basePriority(main, row) * factorAt(main.x(row) - x, main.y(row) - y, main.z(row) - z, direction);
    stragglers.setWeight(block + row, weight);
    urgent |= +(weight >= urgentFrom) << row;
  }
  for (let rest = rows & special; rest !== 0; rest = withoutLowestBit(rest)) {
    const row = lowestBit(rest);
    const weight = weightOf(viewer, direction, page, row);
    stragglers.setWeight(block + row, weight);
    urgent |= +(weight >= urgentFrom) << row;
  }
  stragglers.setUrgent(block, rows, urgent);
}

function weightOf(viewer: Viewer, direction: Readonly<Vec3>, page: Page, row: number): number {
  const patron = priorityPatron(page, row);
  const main = patron?._page ?? page.main;
  return basePriority(main, patron?._row ?? row) * viewFactor(viewer, direction, main, patron?._row ?? row);
}
