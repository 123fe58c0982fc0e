import { setting, show } from "../../core/errors.ts";
import type { ErrorHandler } from "../../core/hooks.ts";
import type { Part } from "../../schema/part.ts";
import type { Store } from "../../store/store.ts";

export interface RuleOptions {
  /** How often the rule is asked again without being invalidated (default 1). `Infinity` means never. */
  readonly everySeconds?: number;
}

export interface RelevancyRuleOptions extends RuleOptions {
  /** The rule is only asked where the default answer is yes, which costs far less in a large world. */
  readonly onlyHides?: boolean;
}

export interface Rule {
  readonly allows: (peer: never, entity: never, byDefault: boolean) => boolean;
  /** Whether it is asked where the default answer is no. */
  readonly canReveal: boolean;
  readonly everyTicks: number;
  readonly source: string;
}

/** The game's own rules on who sees what, and when each must be asked again. */
export class Rules {
  readonly byPart: (Rule | undefined)[];
  /** The slots that a rule has been asked about since they were last due. For all others, no rule matters. */
  readonly asked = new Set<number>();
  private readonly dueByTick = new Map<number, number[]>();
  private readonly store: Store;
  private readonly tickRate: number;
  private readonly report: ErrorHandler;

  constructor(store: Store, tickRate: number, report: ErrorHandler) {
    this.byPart = store.histories.map(() => undefined);
    this.store = store;
    this.tickRate = tickRate;
    this.report = report;
  }

  /** Replaces a part's rule, or removes it. */
  set(part: Part, source: string, allows: Rule["allows"] | undefined, options: RelevancyRuleOptions): void {
    this.store.checkUnlocked(source);
    if (allows !== undefined && typeof allows !== "function")
      throw new TypeError(`${source}: ${show(allows)} is not a function; pass undefined to remove the rule`);
    const everyTicks = Math.ceil(
      setting(`${source}: everySeconds`, options.everySeconds, 1, 0.1, Infinity) * this.tickRate,
    );
    this.byPart[part.index] = allows && {
      allows,
      canReveal: part.position === 0 && !options.onlyHides,
      everyTicks,
      source,
    };
    for (const entity of this.store.all(part.type)) {
      this.asked.delete(entity._slot + 32 * part.position);
      this.store.reconfigured.add(entity);
    }
  }

  /** A rule that throws, or gives no clear answer, hides. */
  ask(rule: Rule, peer: object, slot: number, byDefault: boolean): boolean {
    this.schedule(rule, slot);
    try {
      const answer = rule.allows(peer as never, this.store.handleAt(slot) as never, byDefault);
      if (typeof answer !== "boolean") throw new TypeError(`A rule must return true or false, not ${show(answer)}`);
      return answer;
    } catch (error) {
      this.report(error, rule.source);
      return false;
    }
  }

  /** The slots whose rules must be asked again in this tick. */
  takeDue(tick: number): number[] | undefined {
    const due = this.dueByTick.get(tick);
    this.dueByTick.delete(tick);
    return due?.filter((slot) => this.asked.delete(slot));
  }

  // Each slot has its own turn within the interval, which spreads the work.
  private schedule({ everyTicks }: Rule, slot: number): void {
    if (this.asked.has(slot)) return;
    this.asked.add(slot);
    if (everyTicks === Infinity) return;
    const tick = this.store.capturedTick + everyTicks - ((this.store.capturedTick + slot) % everyTicks);
    const due = this.dueByTick.get(tick);
    if (due === undefined) this.dueByTick.set(tick, [slot]);
    else due.push(slot);
  }
}
