// An actor's fields. Times in them are seconds of `server.time`, so a save can be loaded at another tick rate.
// A collection is absent until it is first needed, which keeps an actor that nothing has happened to small.
//
//   abilityBases, …Tags, …Levels,   the owner   all that the owner predicts from, without the values that it may not know
//   …Cooldowns, …Effects
//   abilityAck                      the owner   how far the server has got. It shares their condition, so it arrives with them
//   abilityValues                   nobody      every base and amount, so that a save does not depend on who may know them
//   abilityShown                    everyone    tag counts, effects with a lasting cue, and the timeline
//   …Attribute                      by choice   one attribute's current value

import { struct, t } from "../index.ts";
import { Ability } from "./ability.ts";
import type { Arena } from "./arena.ts";
import { type Attribute, checkedAmount } from "./attributes.ts";
import { MOST_MODIFIERS, MOST_STACKS } from "./effect.ts";
import type { Vocabulary } from "./names.ts";
import { type Applied, MOST_EFFECTS, NOTHING, type Sections, Sheet } from "./sheet.ts";
import type { Shown } from "./shown.ts";
import type { AbilitySystem } from "./system.ts";

/** The most abilities that one actor can be granted, and the most cooldowns. */
export const MOST_ABILITIES = 256;
export const OWNER_FIELDS = [
  "abilityBases",
  "abilityTags",
  "abilityLevels",
  "abilityCooldowns",
  "abilityEffects",
  "abilityAck",
];

/** What the actors of one type start with. */
export interface ActorDefaults<V extends Vocabulary = Vocabulary> {
  readonly attributes?: { readonly [Name in V["attribute"]]?: number };
  readonly tags?: readonly V["tag"][];
}

type OpaqueField = ReturnType<typeof struct<Record<never, never>>>;

/** The fields of an actor's entity that a game can name, as for `setFieldRule`. Their values are the kit's own. */
export type ActorFields<V extends Vocabulary = Vocabulary> = {
  readonly [Name in "abilityShown" | `${V["attribute"]}Attribute`]: OpaqueField;
};

interface StoredEffect {
  readonly name: string;
  readonly start: number;
  readonly end: number | undefined;
  readonly first: number;
  readonly stacks: number;
  readonly amounts: readonly number[];
  readonly holder: number;
  readonly instigator: { readonly id: number } | undefined;
}

export interface Ack {
  readonly peer: number;
  /** The state includes that peer's orders up to this one, and what their abilities did up to `tick`. */
  readonly order: number;
  readonly tick: number;
}

type ByName = ReadonlyMap<string, number>;

/** An actor's entity, as the server and its owner have it. Other clients have no `abilityAck`. */
export interface ActorEntity {
  readonly id: number;
  readonly alive: boolean;
  abilityBases: Sections["bases"];
  abilityTags: ByName | undefined;
  abilityLevels: { readonly all: ByName | undefined };
  abilityCooldowns: { readonly all: ByName | undefined };
  abilityEffects: { readonly all: readonly StoredEffect[] | undefined };
  abilityValues: { readonly bases: Sections["bases"]; readonly amounts: readonly (readonly number[])[] | undefined };
  abilityAck: Ack | undefined;
  abilityShown: Shown;
}

/** @internal */
export function actorFields({ attributes, tags, catalogue }: AbilitySystem, defaults: ActorDefaults): object {
  const initialOf = ({ name, initial }: Attribute): number =>
    checkedAmount(name, defaults.attributes?.[name] ?? initial);
  const all = [...attributes.values()];
  const bases = (some: Attribute[]): OpaqueField =>
    struct(Object.fromEntries(some.map((each) => [each.name, t.float64().default(initialOf(each))])));
  const tagCounts = t.optional(t.map(t.enum([...tags]), t.int({ min: 1 }), { maxLength: tags.size }));
  const amounts = t.list(t.float64(), { maxLength: MOST_MODIFIERS });
  const stacks = t.int({ min: 1, max: MOST_STACKS });
  // The getters put off naming effects and abilities until `defineGame`, since those can refer to this entity type.
  const byAbility = struct({
    get all() {
      return t.optional(t.map(catalogue.nameField, t.float64(), { maxLength: MOST_ABILITIES }));
    },
  });
  const effects = struct({
    get all() {
      const times = { start: t.float64(), end: t.optional(t.float64()), first: t.float64() };
      const effect = { name: catalogue.nameField, ...times, stacks, amounts, holder: t.int(), instigator: t.ref() };
      return t.optional(t.list(struct(effect), { maxLength: MOST_EFFECTS }));
    },
  });
  const shown = struct({
    tags: tagCounts,
    get stacks() {
      return t.optional(t.map(catalogue.nameField, t.int({ min: 1 }), { maxLength: MOST_EFFECTS }));
    },
    get timeline() {
      return t.optional(struct({ name: catalogue.nameField, start: t.float64() }));
    },
  });
  const values = struct({ bases: bases(all), amounts: t.optional(t.list(amounts, { maxLength: MOST_EFFECTS })) });
  return {
    abilityBases: bases(all.filter(({ isSecret }) => !isSecret))
      .ownerOnly()
      .transient(),
    abilityTags: tagCounts.default(defaults.tags?.map((tag) => [tag, 1])).ownerOnly(),
    abilityLevels: byAbility.ownerOnly(),
    abilityCooldowns: byAbility.ownerOnly(),
    abilityEffects: effects.ownerOnly(),
    abilityAck: struct({ peer: t.int(), order: t.int(), tick: t.float64() }).ownerOnly().transient(),
    abilityValues: values.serverOnly(),
    abilityShown: shown.transient(),
    ...Object.fromEntries(all.map((attribute) => [attribute.field, currentField(attribute, initialOf(attribute))])),
  };
}

function currentField({ condition, within }: Attribute, initial: number): object {
  const field = t.float64().default(initial).transient();
  const limited = condition === undefined ? field : field[condition]();
  return within === undefined ? limited : limited.within(within);
}

/** @internal Throws for a name that the system does not have, or an effect that has changed its shape, as after a load. */
export function readSheet({ system, tickRate, isServer }: Arena, entity: ActorEntity): Sheet {
  const { attributes, catalogue } = system;
  const values = isServer ? entity.abilityValues : { bases: entity.abilityBases, amounts: undefined };
  const tickOf = (seconds: number): number => Math.round(seconds * tickRate);
  const abilityOf = (name: string): Ability => known(catalogue.find(name, Ability), name, "an ability");
  const bases: Record<string, number> = {};
  for (const { name, initial } of attributes.values()) bases[name] = values.bases[name] ?? initial;
  const applied = (entity.abilityEffects.all ?? []).map((stored, i): Applied => {
    const { name, stacks, holder, instigator } = stored;
    const effect = known(catalogue.effect(name), name, "an effect");
    const amounts = [...(values.amounts?.[i] ?? stored.amounts)];
    known(amounts.length === effect.modifiers.length || undefined, name, `an effect with ${amounts.length} modifiers`);
    const [startTick, endTick, firstTick] = [stored.start, stored.end ?? Infinity, stored.first].map(tickOf);
    return { effect, startTick, endTick, firstTick, paidTick: startTick, stacks, amounts, holder, instigator };
  });
  return new Sheet(attributes, {
    bases,
    applied,
    tags: mapped(entity.abilityTags, (tag, count) => [tag, count]),
    levels: mapped(entity.abilityLevels.all, (name, level) => [abilityOf(name), level]),
    readyTicks: mapped(entity.abilityCooldowns.all, (name, seconds) => [abilityOf(name), tickOf(seconds)]),
  });
}

/** @internal Tells the owner the bases that it may know. */
export function showBases({ attributes }: AbilitySystem, entity: ActorEntity, bases: Sections["bases"]): void {
  const shown: Record<string, number> = {};
  for (const { name, isSecret } of attributes.values()) if (!isSecret) shown[name] = bases[name];
  entity.abilityBases = shown;
}

/** @internal Writes the sections of `sheet` that are not the ones that were last `written`. */
export function writeSheet(
  system: AbilitySystem,
  entity: ActorEntity,
  sheet: Sections,
  written: Sections,
  tickRate: number,
): void {
  const { bases, tags, levels, readyTicks, applied } = sheet;
  const isSecret = (name: string): boolean => system.attributes.get(name)?.isSecret === true;
  const stored = ({
    effect,
    startTick,
    endTick,
    firstTick,
    stacks,
    amounts,
    holder,
    instigator,
  }: Applied): StoredEffect => ({
    name: effect.name,
    start: startTick / tickRate,
    end: endTick === Infinity ? undefined : endTick / tickRate,
    first: firstTick / tickRate,
    stacks,
    amounts: amounts.map((amount, i) => (isSecret(effect.modifiers[i].attribute) ? 0 : amount)),
    holder,
    instigator,
  });
  if (bases !== written.bases) showBases(system, entity, bases);
  if (tags !== written.tags) entity.abilityTags = tags;
  if (levels !== written.levels) entity.abilityLevels = { all: mapped(levels, ({ name }, level) => [name, level]) };
  if (readyTicks !== written.readyTicks)
    entity.abilityCooldowns = { all: mapped(readyTicks, ({ name }, tick) => [name, tick / tickRate]) };
  if (applied !== written.applied)
    entity.abilityEffects = { all: applied.length > 0 ? applied.map(stored) : undefined };
  if (bases !== written.bases || applied !== written.applied)
    entity.abilityValues = { bases, amounts: applied.length > 0 ? applied.map(({ amounts }) => amounts) : undefined };
}

function mapped<From, To>(
  map: ReadonlyMap<From, number> | undefined,
  change: (key: From, value: number) => [To, number],
): ReadonlyMap<To, number> {
  return map?.size ? new Map([...map].map(([key, value]) => change(key, value))) : NOTHING;
}

function known<Found>(found: Found | undefined, name: string, what: string): Found {
  if (found === undefined) throw new Error(`${name}: an actor's state has this as ${what}, which it no longer is`);
  return found;
}
