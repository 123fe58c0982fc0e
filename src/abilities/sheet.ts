import type { Ability } from "./ability.ts";
import type { Attribute } from "./attributes.ts";
import type { Effect, Modifier } from "./effect.ts";
import { countUnder, describes, isUnder, matches, type TagQuery } from "./tags.ts";

/** The most effects that last on one actor, counting its abilities' tags and its timeline. */
export const MOST_EFFECTS = 64;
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
  readonly bases: Readonly<Record<string, number>>;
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
  private readonly attributes: ReadonlyMap<string, Attribute>;

  constructor(attributes: ReadonlyMap<string, Attribute>, sections: Sections) {
    this.attributes = attributes;
    this.bases = sections.bases;
    this.tags = sections.tags;
    this.levels = sections.levels;
    this.readyTicks = sections.readyTicks;
    this.applied = sections.applied;
  }

  get sections(): Sections {
    const { bases, tags, levels, readyTicks, applied } = this;
    return { bases, tags, levels, readyTicks, applied };
  }

  /** What has not ended by `tick`. That includes what began later, so a client gains nothing by dating an action back. */
  lasting(tick: number): readonly Applied[] {
    const { applied } = this;
    for (const { endTick } of applied) if (endTick <= tick) return applied.filter((each) => each.endTick > tick);
    return applied;
  }

  /** What was in force at exactly `tick`. */
  during(tick: number): readonly Applied[] {
    return this.applied.filter(({ startTick, endTick }) => startTick <= tick && endTick > tick);
  }

  tagCount(parent: string, applied: readonly Applied[]): number {
    let count = countUnder(parent, this.tags);
    for (const { effect } of applied) for (const tag of effect.tags) if (isUnder(tag, parent)) count++;
    return count;
  }

  has(query: TagQuery, applied: readonly Applied[]): boolean {
    return matches(query, (tag) => this.tagCount(tag, applied) > 0);
  }

  /** The base plus what is added, times what multiplies; or else the newest override. */
  value(name: string, applied: readonly Applied[]): number {
    let sum = this.bases[name];
    let factor = 1;
    let override: number | undefined;
    for (const each of applied) {
      const { effect, amounts } = each;
      if (effect.options.periodSeconds !== undefined) continue;
      for (let i = 0; i < amounts.length; i++) {
        const { attribute, operation } = effect.modifiers[i];
        const stacks = attribute === name ? countedStacks(each, applied) : 0;
        if (stacks === 0 || !this.isWorking(effect, applied)) continue;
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
    const base = this.clamped(name, value, this.lasting(tick));
    if (base !== this.bases[name]) this.bases = { ...this.bases, [name]: base };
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
    for (const [i, modifier] of effect.modifiers.entries())
      this.setBase(modifier.attribute, modified(this.bases[modifier.attribute], modifier, amounts[i], stacks), tick);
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
    if (this.applied.length > MOST_EFFECTS) this.applied = this.lasting(startTick);
  }

  hasRoomFor(source: Source, tick: number): boolean {
    return this.lasting(tick).length < MOST_EFFECTS || this.stackFor(source, tick) !== undefined;
  }

  end(isMeant: (applied: Applied) => boolean, tick: number): void {
    const isEnding = (applied: Applied): boolean => applied.endTick > tick && isMeant(applied);
    if (this.applied.some(isEnding))
      this.applied = this.applied.map((each) => (isEnding(each) ? { ...each, endTick: tick } : each));
  }

  addTag(tag: string, times: number): void {
    const count = (this.tags.get(tag) ?? 0) + times;
    this.tags = withEntry(this.tags, tag, count > 0 ? count : undefined);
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
    for (const [ability, readyTick] of this.readyTicks) if (readyTick <= tick) this.setReadyTick(ability, undefined);
  }

  /** What an activation holds stays apart, so that its end takes away no more and no less than that. */
  private stackFor(source: Source, tick: number): Applied | undefined {
    if (source.effect.options.maxStacks === undefined) return undefined;
    return this.lasting(tick).find((other) => other.holder === source.holder && stacksWith(source, other));
  }

  private clamped(name: string, value: number, applied: readonly Applied[]): number {
    const { min, max } = this.attributes.get(name) as Attribute;
    const most = Math.min(value, this.bound(max, applied) ?? Number.MAX_SAFE_INTEGER);
    return Math.max(most, this.bound(min, applied) ?? -Number.MAX_SAFE_INTEGER);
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
  return changed;
}
