import { grown } from "../../core/arrays.ts";
import { HISTORY_TICKS } from "../../core/history.ts";
import type { EntityType } from "../../schema/entity-type.ts";
import type { Page } from "../../store/page.ts";
import { type Pacing, rateAt } from "./pacing.ts";

/** A range of squared distances, above one and up to the other, in which a type has one rate. */
export interface Tier {
  readonly above: number;
  readonly upTo: number;
  readonly updatesPerSecond: number;
  /** The most ticks from one turn to the next. */
  readonly turnTicks: number;
}

/** The rates of each type by distance, and the ticks on which each page has had its turns at them. */
export class Tiers {
  /** The most that any type has. */
  readonly most: number;
  private readonly byType: readonly (readonly Tier[])[];
  /** By page and tier: the last answer of `turnsOf`, and its tick. */
  private turns = new Int32Array(0);
  private askedAt = new Float64Array(0);
  private readonly pacing: Pacing;

  constructor(types: readonly EntityType[], pacing: Pacing, tickRate: number) {
    this.pacing = pacing;
    // Two turns must fit the history.
    this.byType = types.map((type) => tiersOf(type, tickRate).filter(({ turnTicks }) => 2 * turnTicks < HISTORY_TICKS));
    this.most = this.byType.reduce((most, tiers) => Math.max(most, tiers.length), 0);
  }

  /** None for a type without a rate. */
  of(type: EntityType): readonly Tier[] {
    return this.byType[type.index];
  }

  /** Bit n says whether a turn began n ticks before `tick`. */
  turnsOf(page: Page, tier: number, tick: number): number {
    const at = page.index * this.most + tier;
    if (at >= this.turns.length || this.turns[at] === 0 || this.askedAt[at] !== tick) this.workOut(page, tier, tick);
    return this.turns[at];
  }

  private workOut(page: Page, tier: number, tick: number): void {
    const at = page.index * this.most + tier;
    this.turns = grown(this.turns, at + 1);
    this.askedAt = grown(this.askedAt, at + 1);
    const { updatesPerSecond } = this.of(page.type)[tier];
    const isNext = this.turns[at] !== 0 && this.askedAt[at] === tick - 1;
    for (let age = isNext ? 0 : HISTORY_TICKS - 1; age >= 0; age--)
      this.turns[at] = (this.turns[at] << 1) | +(this.pacing.turnAge(page, updatesPerSecond, tick - age) === 0);
    this.askedAt[at] = tick;
  }
}

function tiersOf(type: EntityType, tickRate: number): Tier[] {
  const { updatesPerSecond: fullRate, slowerWithDistance } = type;
  if (fullRate === Infinity && slowerWithDistance.length === 0) return [];
  const edges = [-1, ...slowerWithDistance.map(({ beyond }) => beyond ** 2).sort((a, b) => a - b)];
  return edges.map((above, i) => {
    const upTo = edges[i + 1] ?? Infinity;
    const updatesPerSecond = rateAt(type, fullRate, upTo);
    const turnTicks = Math.max(1, Math.ceil(tickRate / updatesPerSecond));
    return { above, upTo, updatesPerSecond, turnTicks };
  });
}
