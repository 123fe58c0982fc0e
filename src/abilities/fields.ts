// An actor's fields. Times in them are seconds of `server.time`, so a save can be loaded at another tick rate.
// A collection is absent until it is first needed, which keeps an actor that nothing has happened to small.
//
//   abilityBases, …Tags, …Levels,   the owner   all that is durable, and all that the owner predicts from
//   …Cooldowns, …Effects
//   abilityAck                      the owner   how far the server has got. It shares their condition, so it arrives with them
//   abilitySecrets                  nobody      the bases and amounts of attributes that the owner may not know
//   abilityShown                    everyone    tag counts, effects with a lasting cue, and the timeline
//   …Attribute                      by choice   one attribute's current value

import { struct, t } from "../index.ts";
import { Ability } from "./ability.ts";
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
  abilitySecrets?: { readonly bases: Sections["bases"]; readonly amounts: readonly (readonly number[])[] | undefined };
  abilityAck: Ack | undefined;
  abilityShown: Shown;
}

/** @internal */
export function actorFields({ attributes, tags, catalogue }: AbilitySystem, defaults: ActorDefaults): object {
  const initialOf = ({ name, initial }: Attribute): number =>
    checkedAmount(name, defaults.attributes?.[name] ?? initial);
  const all = [...attributes.values()];
  const secret = all.filter(({ isSecret }) => isSecret);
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
  const secrets = struct({ bases: bases(secret), amounts: t.optional(t.list(amounts, { maxLength: MOST_EFFECTS })) });
  return {
    abilityBases: bases(all.filter(({ isSecret }) => !isSecret)).ownerOnly(),
    abilityTags: tagCounts.default(defaults.tags?.map((tag) => [tag, 1])).ownerOnly(),
    abilityLevels: byAbility.ownerOnly(),
    abilityCooldowns: byAbility.ownerOnly(),
    abilityEffects: effects.ownerOnly(),
    abilityAck: struct({ peer: t.int(), order: t.int(), tick: t.float64() }).ownerOnly().transient(),
    ...(secret.length > 0 && { abilitySecrets: secrets.serverOnly() }),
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
export function readSheet({ attributes, catalogue }: AbilitySystem, entity: ActorEntity, tickRate: number): Sheet {
  const { abilityBases, abilitySecrets: secrets } = entity;
  const tickOf = (seconds: number): number => Math.round(seconds * tickRate);
  const abilityOf = (name: string): Ability => known(catalogue.find(name, Ability), name, "an ability");
  const bases: Record<string, number> = {};
  for (const { name, initial, isSecret } of attributes.values())
    bases[name] = isSecret ? (secrets?.bases[name] ?? initial) : abilityBases[name];
  const applied = (entity.abilityEffects.all ?? []).map((stored, i): Applied => {
    const { name, stacks, holder, instigator } = stored;
    const effect = known(catalogue.effect(name), name, "an effect");
    const amounts = [...(secrets?.amounts?.[i] ?? stored.amounts)];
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

/** @internal Writes the sections of `sheet` that are not the ones that were last `written`. */
export function writeSheet(
  { attributes }: AbilitySystem,
  entity: ActorEntity,
  sheet: Sections,
  written: Sections,
  tickRate: number,
): void {
  const { bases, tags, levels, readyTicks, applied } = sheet;
  const hasSecrets = entity.abilitySecrets !== undefined;
  const isSecret = (name: string): boolean => attributes.get(name)?.isSecret === true;
  const basesOf = (secret: boolean): Sections["bases"] =>
    Object.fromEntries(Object.entries(bases).filter(([name]) => isSecret(name) === secret));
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
  if (bases !== written.bases) entity.abilityBases = hasSecrets ? basesOf(false) : bases;
  if (tags !== written.tags) entity.abilityTags = tags;
  if (levels !== written.levels) entity.abilityLevels = { all: mapped(levels, ({ name }, level) => [name, level]) };
  if (readyTicks !== written.readyTicks)
    entity.abilityCooldowns = { all: mapped(readyTicks, ({ name }, tick) => [name, tick / tickRate]) };
  if (applied !== written.applied)
    entity.abilityEffects = { all: applied.length > 0 ? applied.map(stored) : undefined };
  if (hasSecrets && (bases !== written.bases || applied !== written.applied))
    entity.abilitySecrets = { bases: basesOf(true), amounts: applied.map(({ amounts }) => amounts) };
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
