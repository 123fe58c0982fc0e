import type { Ability } from "./ability.ts";
import { type Attribute, boundIn, clamped, isBoundByOthers } from "./attributes.ts";
import type { Effect, Modifier } from "./effect.ts";
import { countUnder, describes, isUnder, matches, type TagQuery } from "./tags.ts";

/** The most effects that last on one actor, counting its abilities' tags and its timeline. */
export const MAX_EFFECTS = 64;
export const NO_EFFECTS: readonly Applied[] = [];
export const NOTHING: ReadonlyMap<never, never> = new Map<never, never>();

/** One stretch of an effect on an actor. A new stack ends it and begins another, so the past can still be read. */
export interface Applied {
  readonly effect: Effect;
  readonly startTick: number;
  readonly endTick: number;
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

type Source = Pick<Applied, "effect" | "instigator" | "holder">;

/** The parts of a sheet. Each is replaced and never edited, so what has changed shows at a glance. */
export interface Sections {
  /** By the attribute's index. */
  readonly bases: readonly number[];
  /** Those that the game adds and removes itself. */
  readonly tags: ReadonlyMap<string, number>;
  readonly levels: ReadonlyMap<Ability, number>;
  readonly readyTicks: ReadonlyMap<Ability, number>;
  readonly applied: readonly Applied[];
}

/**
 * All that is true of one actor, and the rules for reading and changing it. The server's is the truth. An owner's is the
 * server's last word with its own predictions done again on top.
 */
export class Sheet implements Sections {
  bases: Sections["bases"];
  tags: Sections["tags"];
  levels: Sections["levels"];
  readyTicks: Sections["readyTicks"];
  applied: Sections["applied"];
  private readonly attributes: readonly Attribute[];
  /** The last answer of `lasting` that left something out, and what it was taken from. */
  private filtered = NO_EFFECTS;
  private filteredFrom = NO_EFFECTS;
  /** The last answer of `values`, and the effects that it was for while it still holds. */
  private known: readonly number[];
  private knownFor: readonly Applied[] | undefined = undefined;

  constructor(attributes: readonly Attribute[], sections: Sections) {
    this.attributes = attributes;
    this.bases = sections.bases;
    this.tags = sections.tags;
    this.levels = sections.levels;
    this.readyTicks = sections.readyTicks;
    this.applied = sections.applied;
    this.known = sections.bases;
  }

  /** What has not ended by `tick`. That includes what began later, so a client gains nothing by dating an action back. */
  lasting(tick: number): readonly Applied[] {
    const { applied } = this;
    let count = 0;
    for (const { endTick } of applied) if (endTick > tick) count++;
    if (count === applied.length) return applied;
    if (this.filteredFrom !== applied || this.filtered.length !== count)
      this.filtered = count === 0 ? NO_EFFECTS : applied.filter(({ endTick }) => endTick > tick);
    this.filteredFrom = applied;
    return this.filtered;
  }

  /** What was in force at exactly `tick`. */
  during(tick: number): readonly Applied[] {
    const lasting = this.lasting(tick);
    const hasBegun = ({ startTick }: Applied): boolean => startTick <= tick;
    return lasting.every(hasBegun) ? lasting : lasting.filter(hasBegun);
  }

  tagCount(parent: string, applied: readonly Applied[]): number {
    let count = countUnder(parent, this.tags);
    for (const { effect } of applied) for (const tag of effect.tags) if (isUnder(tag, parent)) count++;
    return count;
  }

  has(query: TagQuery, applied: readonly Applied[]): boolean {
    return matches(query, (tag) => this.tagCount(tag, applied) > 0);
  }

  /** Each attribute's current value. It gives the same list for as long as that cannot have changed. */
  values(applied: readonly Applied[]): readonly number[] {
    if (this.knownFor === applied) return this.known;
    const { attributes, bases } = this;
    const values = this.unclamped(applied);
    for (const each of attributes)
      if (!isBoundByOthers(each)) values[each.index] = clamped(each, values[each.index], values);
    for (const each of attributes)
      if (isBoundByOthers(each)) values[each.index] = clamped(each, values[each.index], values);
    this.known = values.every((value, i) => value === bases[i]) ? bases : values;
    this.knownFor = applied;
    return this.known;
  }

  /** Whether a fatal attribute is at its least. */
  isSpent(applied: readonly Applied[]): boolean {
    const values = this.values(applied);
    for (const { fatal, index, min } of this.attributes)
      if (fatal && min && values[index] <= boundIn(values, min)) return true;
    return false;
  }

  setBase(attribute: Attribute, value: number, tick: number): void {
    const base = clamped(attribute, value, isBoundByOthers(attribute) ? this.values(this.lasting(tick)) : this.bases);
    if (base === this.bases[attribute.index]) return;
    const bases = this.bases.slice();
    bases[attribute.index] = base;
    this.bases = bases;
    this.knownFor = undefined;
  }

  isWorking(effect: Effect, applied: readonly Applied[]): boolean {
    const { options } = effect;
    return options.while === undefined || this.has(options.while, applied);
  }

  isImmuneTo({ tags }: Effect, tick: number): boolean {
    return this.lasting(tick).some(({ effect }) => describes(effect.options.immuneTo, tags));
  }

  /** Changes base values, as an instant effect or a period does. */
  execute(effect: Effect, amounts: readonly number[], stacks: number, tick: number): void {
    for (let i = 0; i < amounts.length; i++) {
      const modifier = effect.modifiers[i];
      this.setBase(
        modifier.attribute,
        modified(this.bases[modifier.attribute.index], modifier, amounts[i], stacks),
        tick,
      );
    }
  }

  add(added: Applied): void {
    const { effect, startTick } = added;
    const stacked = this.stackFor(added, startTick);
    if (stacked === undefined) {
      this.applied = [...this.applied, added];
    } else {
      const stacks = Math.min(stacked.stacks + 1, Math.floor(effect.options.maxStacks as number));
      const ended = this.applied.map((each) =>
        each === stacked ? { ...each, endTick: startTick, paidTick: Infinity } : each,
      );
      this.applied = [...ended, { ...added, stacks, firstTick: stacked.firstTick, paidTick: stacked.paidTick }];
    }
    if (this.applied.length > MAX_EFFECTS) this.applied = this.lasting(startTick);
  }

  hasRoomFor(source: Source, tick: number): boolean {
    return this.lasting(tick).length < MAX_EFFECTS || this.stackFor(source, tick) !== undefined;
  }

  end(isMeant: (applied: Applied) => boolean, tick: number): void {
    const isEnding = (applied: Applied): boolean => applied.endTick > tick && isMeant(applied);
    if (this.applied.some(isEnding))
      this.applied = this.applied.map((each) => (isEnding(each) ? { ...each, endTick: tick } : each));
  }

  addTag(tag: string, times: number): void {
    const count = (this.tags.get(tag) ?? 0) + times;
    this.tags = withEntry(this.tags, tag, count > 0 ? count : undefined);
    this.knownFor = undefined;
  }

  setLevel(ability: Ability, level: number | undefined): void {
    this.levels = withEntry(this.levels, ability, level);
  }

  setReadyTick(ability: Ability, tick: number | undefined): void {
    this.readyTicks = withEntry(this.readyTicks, ability, tick);
  }

  /** Drops what had ended by `tick`. */
  forget(tick: number): void {
    this.applied = this.lasting(tick);
    if (this.filteredFrom !== this.applied) this.filteredFrom = NO_EFFECTS;
    if (this.readyTicks.size === 0) return;
    for (const [ability, readyTick] of this.readyTicks) if (readyTick <= tick) this.setReadyTick(ability, undefined);
  }

  /** What an activation holds stays apart, so that its end takes away no more and no less than that. */
  private stackFor(source: Source, tick: number): Applied | undefined {
    if (source.effect.options.maxStacks === undefined) return undefined;
    return this.lasting(tick).find((other) => other.holder === source.holder && stacksWith(source, other));
  }

  /** The base plus what is added, times what multiplies; or else the newest override. */
  private unclamped(applied: readonly Applied[]): number[] {
    const values = this.bases.slice();
    let factors: number[] | undefined;
    let overrides: Map<number, number> | undefined;
    for (const each of applied) {
      const { effect, amounts } = each;
      if (amounts.length === 0 || effect.options.periodSeconds !== undefined) continue;
      const stacks = countedStacks(each, applied);
      if (stacks === 0 || !this.isWorking(effect, applied)) continue;
      for (let i = 0; i < amounts.length; i++) {
        const { attribute, operation } = effect.modifiers[i];
        if (operation === "add") {
          values[attribute.index] += amounts[i] * stacks;
        } else if (operation === "multiply") {
          factors ??= values.map(() => 1);
          factors[attribute.index] *= amounts[i] ** stacks;
        } else {
          overrides = (overrides ?? new Map()).set(attribute.index, amounts[i]);
        }
      }
    }
    for (let i = 0; i < values.length; i++) values[i] = overrides?.get(i) ?? (values[i] * (factors?.[i] ?? 1) || 0);
    return values;
  }
}

/** How many of its stacks count. Those of all holders share `maxStacks`, and the newest come first. */
export function countedStacks(one: Applied, applied: readonly Applied[]): number {
  const { maxStacks } = one.effect.options;
  if (maxStacks === undefined) return one.stacks;
  let room = Math.floor(maxStacks);
  for (let i = applied.length - 1; i >= 0 && applied[i] !== one; i--)
    if (applied[i].holder !== one.holder && stacksWith(one, applied[i])) room -= applied[i].stacks;
  return Math.max(0, Math.min(one.stacks, room));
}

function stacksWith({ effect, instigator }: Source, other: Applied): boolean {
  return (
    other.effect === effect && (effect.options.stackBy !== "instigator" || other.instigator?.id === instigator?.id)
  );
}

export function modified(value: number, { operation }: Modifier, amount: number, stacks: number): number {
  if (operation === "override") return amount;
  return operation === "add" ? value + amount * stacks : value * amount ** stacks || 0;
}

function withEntry<Key>(map: ReadonlyMap<Key, number>, key: Key, value: number | undefined): ReadonlyMap<Key, number> {
  if (map.get(key) === value) return map;
  const changed = new Map(map);
  if (value === undefined) changed.delete(key);
  else changed.set(key, value);
  return changed.size > 0 ? changed : NOTHING;
}
