import type { Ability } from "../ability.ts";
import type { Arena } from "../arena.ts";
import type { ActorEntity, Numbers, StoredEffect } from "../fields.ts";
import type { Applied, Sections, Sheet } from "../sheet.ts";
import { type Shown, UNMARKED } from "../shown.ts";

const NO_VALUES: readonly number[] = [];

/** Writes what has changed in a sheet to its entity's fields. Its own members are what those hold. */
export class Publisher {
  private bases: Sections["bases"];
  private tags: Sections["tags"];
  private levels: Sections["levels"];
  private readyTicks: Sections["readyTicks"];
  private applied: Sections["applied"];
  private values = NO_VALUES;
  private shown: Shown | undefined;

  constructor({ bases, tags, levels, readyTicks, applied }: Sheet, { abilityShown }: ActorEntity) {
    this.bases = bases;
    this.tags = tags;
    this.levels = levels;
    this.readyTicks = readyTicks;
    this.applied = applied;
    this.shown = abilityShown === undefined ? UNMARKED : undefined;
  }

  publish(
    { system, tickRate }: Arena,
    entity: ActorEntity,
    sheet: Sheet,
    values: readonly number[],
    shown: Shown,
  ): void {
    const { bases, tags, levels, readyTicks, applied } = sheet;
    if (bases !== this.bases || values !== this.values) {
      for (const { index, field, baseField } of system.attributes) {
        if (bases[index] !== this.bases[index]) (entity as unknown as Numbers)[baseField] = bases[index];
        if (this.values === NO_VALUES || values[index] !== this.values[index])
          (entity as unknown as Numbers)[field] = values[index];
      }
    }
    if (tags !== this.tags) entity.abilityTags = tags;
    if (levels !== this.levels) writeByAbility(entity, "abilityLevels", this.levels, levels, 1);
    if (readyTicks !== this.readyTicks)
      writeByAbility(entity, "abilityCooldowns", this.readyTicks, readyTicks, tickRate);
    if (applied !== this.applied) writeEffects(entity, this.applied, applied, tickRate);
    if (shown !== this.shown) entity.abilityShown = shown === UNMARKED ? undefined : shown;
    this.bases = bases;
    this.tags = tags;
    this.levels = levels;
    this.readyTicks = readyTicks;
    this.applied = applied;
    this.values = values;
    this.shown = shown;
  }
}

function writeByAbility(
  entity: ActorEntity,
  field: "abilityLevels" | "abilityCooldowns",
  before: ReadonlyMap<Ability, number>,
  after: ReadonlyMap<Ability, number>,
  divisor: number,
): void {
  if (after.size === 0) {
    entity[field] = undefined;
    return;
  }
  entity[field] ??= { all: new Map() };
  const live = entity[field].all as Map<string, number>;
  for (const ability of before.keys()) if (!after.has(ability)) live.delete(ability.name);
  for (const [ability, value] of after) if (before.get(ability) !== value) live.set(ability.name, value / divisor);
}

/** Effects that stay keep their order, so only those that come and go are touched. */
function writeEffects(
  entity: ActorEntity,
  before: readonly Applied[],
  after: readonly Applied[],
  tickRate: number,
): void {
  const hasSecrets = after.some(({ effect }) => effect.hasSecrets);
  if (hasSecrets || entity.abilityAmounts !== undefined)
    entity.abilityAmounts = hasSecrets ? after.map(({ amounts }) => amounts) : undefined;
  const live = entity.abilityEffects?.all as StoredEffect[] | undefined;
  if (live === undefined || after.length === 0) {
    entity.abilityEffects = after.length > 0 ? { all: after.map((each) => stored(each, tickRate)) } : undefined;
    return;
  }
  for (let i = before.length - 1; i >= 0; i--)
    if (before[i] !== after[i] && !after.includes(before[i])) live.splice(i, 1);
  for (let i = 0; i < after.length; i++)
    if (before[i] !== after[i] && !before.includes(after[i])) live.splice(i, 0, stored(after[i], tickRate));
}

function stored(applied: Applied, tickRate: number): StoredEffect {
  const { effect, startTick, endTick, firstTick, stacks, amounts, holder, instigator } = applied;
  return {
    name: effect.name,
    start: startTick / tickRate,
    end: endTick === Infinity ? undefined : endTick / tickRate,
    first: firstTick / tickRate,
    stacks,
    amounts: amounts.map((amount, i) => (effect.modifiers[i].attribute.isSecret ? 0 : amount)),
    holder,
    instigator,
  };
}
