import type { Ability } from "./ability.ts";
import type { Attribute } from "./attributes.ts";
import type { Effect, Modifier } from "./effect.ts";
import { DEAD, describes, isUnder, matches, type TagQuery } from "./tags.ts";

/** The most effects that last on one actor, counting its abilities' tags and its timeline. */
export const MOST_EFFECTS = 64;

/** One stretch of an effect on an actor. A new stack ends it and begins another, so the past can still be read. */
export interface Applied {
  readonly effect: Effect;
  readonly startTick: number;
  endTick: number;
  /** Periods count from here. */
  readonly firstTick: number;
  /** Its periods have been taken up to here. */
  paidTick: number;
  readonly stacks: number;
  /** One for each of the effect's modifiers. */
  readonly amounts: readonly number[];
  /** The activation that it ends with, or 0. */
  readonly holder: number;
  readonly instigator: { readonly id: number } | undefined;
}

/**
 * All that is true of one actor, and the rules for reading and changing it. The server's is the truth. An owner's is the
 * server's last word with its own predictions done again on top.
 */
export class Sheet {
  readonly bases = new Map<string, number>();
  /** Those that the game adds and removes itself. */
  readonly tags = new Map<string, number>();
  readonly levels = new Map<Ability, number>();
  readonly readyTicks = new Map<Ability, number>();
  applied: Applied[] = [];
  private readonly attributes: ReadonlyMap<string, Attribute>;

  constructor(attributes: ReadonlyMap<string, Attribute>) {
    this.attributes = attributes;
  }

  /** What has not ended by `tick`. That includes what began later, so a client gains nothing by dating an action back. */
  lasting(tick: number): Applied[] {
    return this.applied.filter(({ endTick }) => endTick > tick);
  }

  /** What was in force at exactly `tick`. */
  during(tick: number): Applied[] {
    return this.applied.filter(({ startTick, endTick }) => startTick <= tick && endTick > tick);
  }

  tagCount(parent: string, applied: readonly Applied[]): number {
    let count = 0;
    for (const [tag, times] of this.tags) if (isUnder(tag, parent)) count += times;
    for (const { effect } of applied) for (const tag of effect.tags) if (isUnder(tag, parent)) count++;
    return count;
  }

  tagCounts(applied: readonly Applied[]): Map<string, number> {
    const counts = new Map(this.tags);
    for (const { effect } of applied) for (const tag of effect.tags) counts.set(tag, (counts.get(tag) ?? 0) + 1);
    return counts;
  }

  has(query: TagQuery, applied: readonly Applied[]): boolean {
    return matches(query, (tag) => this.tagCount(tag, applied) > 0);
  }

  /** The base plus what is added, times what multiplies; or else the newest override. */
  value(name: string, applied: readonly Applied[]): number {
    let [sum, factor] = [this.bases.get(name) as number, 1];
    let override: number | undefined;
    for (const { effect, amounts, stacks } of applied) {
      if (effect.options.periodSeconds !== undefined) continue;
      for (const [i, { attribute, operation }] of effect.modifiers.entries()) {
        if (attribute !== name || !this.isWorking(effect, applied)) continue;
        if (operation === "add") sum += amounts[i] * stacks;
        else if (operation === "multiply") factor *= amounts[i] ** stacks;
        else override = amounts[i];
      }
    }
    return this.clamped(name, override ?? (sum * factor || 0), applied);
  }

  bound(bound: Attribute["min"], applied: readonly Applied[]): number | undefined {
    return typeof bound === "string" ? this.value(bound, applied) : bound;
  }

  setBase(name: string, value: number, tick: number): void {
    this.bases.set(name, this.clamped(name, value, this.lasting(tick)));
  }

  isWorking({ options }: Effect, applied: readonly Applied[]): boolean {
    return options.while === undefined || this.has(options.while, applied);
  }

  isImmuneTo({ tags }: Effect, tick: number): boolean {
    return this.lasting(tick).some(({ effect }) => describes(effect.options.immuneTo, tags));
  }

  /** Changes base values, as an instant effect or a period does. */
  execute({ modifiers }: Effect, amounts: readonly number[], stacks: number, tick: number): void {
    for (const [i, modifier] of modifiers.entries())
      this.setBase(
        modifier.attribute,
        modified(this.bases.get(modifier.attribute) as number, modifier, amounts[i], stacks),
        tick,
      );
  }

  add(added: Applied): void {
    const { effect, startTick } = added;
    const stacked = this.stackFor(effect, added.instigator, startTick);
    if (stacked === undefined) {
      this.applied.push({ ...added });
    } else {
      const stacks = Math.min(stacked.stacks + 1, Math.floor(effect.options.maxStacks as number));
      stacked.endTick = startTick;
      this.applied.push({ ...added, stacks, firstTick: stacked.firstTick, paidTick: stacked.paidTick });
      stacked.paidTick = Infinity;
    }
    if (this.applied.length > MOST_EFFECTS) this.applied = this.lasting(startTick);
  }

  hasRoomFor(effect: Effect, instigator: Applied["instigator"], tick: number): boolean {
    return this.lasting(tick).length < MOST_EFFECTS || this.stackFor(effect, instigator, tick) !== undefined;
  }

  end(isEnding: (applied: Applied) => boolean, tick: number): void {
    for (const applied of this.lasting(tick)) if (isEnding(applied)) applied.endTick = tick;
  }

  addTag(tag: string, times: number): void {
    const count = (this.tags.get(tag) ?? 0) + times;
    if (count > 0) this.tags.set(tag, count);
    else this.tags.delete(tag);
  }

  isDead(applied: readonly Applied[]): boolean {
    return this.tagCount(DEAD, applied) > 0;
  }

  private stackFor(effect: Effect, instigator: Applied["instigator"], tick: number): Applied | undefined {
    const { maxStacks, stackBy } = effect.options;
    if (maxStacks === undefined) return undefined;
    return this.lasting(tick).find(
      (other) => other.effect === effect && (stackBy !== "instigator" || other.instigator?.id === instigator?.id),
    );
  }

  private clamped(name: string, value: number, applied: readonly Applied[]): number {
    const { min, max } = this.attributes.get(name) as Attribute;
    const most = Math.min(value, this.bound(max, applied) ?? Number.MAX_SAFE_INTEGER);
    return Math.max(most, this.bound(min, applied) ?? -Number.MAX_SAFE_INTEGER);
  }
}

export function modified(value: number, { operation }: Modifier, amount: number, stacks: number): number {
  if (operation === "override") return amount;
  return operation === "add" ? value + amount * stacks : value * amount ** stacks || 0;
}

export function stacksIn(applied: readonly { effect: Effect; stacks: number }[], effect: Effect): number {
  return applied.reduce((sum, other) => sum + (other.effect === effect ? other.stacks : 0), 0);
}
