// An actor's fields. Times in them are seconds of `server.time`, so a save can be loaded at another tick rate.
// A collection is absent until it is first needed, which keeps an actor that nothing has happened to small.
//
//   abilityTags, …Levels,    the owner   all that the owner predicts from, without the amounts that it may not know
//   …Cooldowns, …Effects
//   …AttributeBase           the owner   one attribute's base. Nobody gets that of a secret one
//   abilityAck               the owner   how far the server has got. It shares their condition, so it arrives with them
//   abilityAmounts           nobody      the amounts of every effect, while any of those is secret
//   abilityShown             everyone    tag counts, effects with a lasting cue, and the timeline
//   …Attribute               by choice   one attribute's current value

import { struct, t } from "../index.ts";
import { Ability } from "./ability.ts";
import type { Arena } from "./arena.ts";
import { type Attribute, checkedAmount } from "./attributes.ts";
import { MAX_MODIFIERS, MAX_STACKS } from "./effect.ts";
import type { Vocabulary } from "./names.ts";
import { type Applied, MAX_EFFECTS, NO_EFFECTS, NOTHING, Sheet } from "./sheet.ts";
import type { Shown } from "./shown.ts";
import type { AbilitySystem } from "./system.ts";

/** The most abilities that one actor can be granted, and the most cooldowns. */
export const MAX_ABILITIES = 256;
export const OWNER_FIELDS = ["abilityTags", "abilityLevels", "abilityCooldowns", "abilityEffects", "abilityAck"];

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

export interface StoredEffect {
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

export type Numbers = Record<string, number>;
type ByName = ReadonlyMap<string, number>;

/** An actor's entity, as the server and its owner have it. Other clients have no `abilityAck`. */
export interface ActorEntity {
  readonly id: number;
  readonly alive: boolean;
  abilityTags: ByName | undefined;
  abilityLevels: { readonly all: ByName } | undefined;
  abilityCooldowns: { readonly all: ByName } | undefined;
  abilityEffects: { readonly all: readonly StoredEffect[] } | undefined;
  abilityAmounts: readonly (readonly number[])[] | undefined;
  abilityAck: Ack | undefined;
  abilityShown: Shown | undefined;
}

/** @internal */
export function actorFields({ attributes, tags, catalogue }: AbilitySystem, defaults: ActorDefaults): object {
  const initialOf = ({ name, initial }: Attribute): number =>
    checkedAmount(name, defaults.attributes?.[name] ?? initial);
  const tagCounts = t.optional(t.map(t.enum([...tags]), t.int({ min: 1 }), { maxLength: tags.size }));
  const amounts = t.list(t.float64(), { maxLength: MAX_MODIFIERS });
  const stacks = t.int({ min: 1, max: MAX_STACKS });
  // The getters put off naming effects and abilities until `defineGame`, since those can refer to this entity type.
  const byAbility = struct({
    get all() {
      return t.map(catalogue.nameField, t.float64(), { maxLength: MAX_ABILITIES });
    },
  });
  const effects = struct({
    get all() {
      const times = { start: t.float64(), end: t.optional(t.float64()), first: t.float64() };
      const effect = { name: catalogue.nameField, ...times, stacks, amounts, holder: t.int(), instigator: t.ref() };
      return t.list(struct(effect), { maxLength: MAX_EFFECTS });
    },
  });
  const shown = struct({
    tags: tagCounts,
    get stacks() {
      return t.optional(t.map(catalogue.nameField, t.int({ min: 1 }), { maxLength: MAX_EFFECTS }));
    },
    get timeline() {
      return t.optional(struct({ name: catalogue.nameField, start: t.float64() }));
    },
  });
  const fieldsOf = (attribute: Attribute): [string, object][] => {
    const base = t.float64().default(initialOf(attribute));
    return [
      [attribute.field, currentField(attribute, initialOf(attribute))],
      [attribute.baseField, attribute.isSecret ? base.serverOnly() : base.ownerOnly()],
    ];
  };
  return {
    abilityTags: tagCounts.default(defaults.tags?.map((tag) => [tag, 1])).ownerOnly(),
    abilityLevels: t.optional(byAbility).ownerOnly(),
    abilityCooldowns: t.optional(byAbility).ownerOnly(),
    abilityEffects: t.optional(effects).ownerOnly(),
    abilityAck: struct({ peer: t.int(), order: t.int(), tick: t.float64() }).ownerOnly().transient(),
    abilityAmounts: t.optional(t.list(amounts, { maxLength: MAX_EFFECTS })).serverOnly(),
    abilityShown: t.optional(shown).transient(),
    ...Object.fromEntries(attributes.flatMap(fieldsOf)),
  };
}

function currentField({ condition, within }: Attribute, initial: number): object {
  const field = t.float64().default(initial).transient();
  const limited = condition === undefined ? field : field[condition]();
  return within === undefined ? limited : limited.within(within);
}

/** @internal Throws for a name that the system does not have, or an effect that has changed its shape, as after a load. */
export function readSheet({ system, tickRate }: Arena, entity: ActorEntity): Sheet {
  const { attributes, catalogue } = system;
  const tickOf = (seconds: number): number => Math.round(seconds * tickRate);
  const abilityOf = (name: string): Ability => known(catalogue.find(name, Ability), name, "an ability");
  const applied = entity.abilityEffects?.all.map((stored, i): Applied => {
    const { name, stacks, holder, instigator } = stored;
    const effect = known(catalogue.effect(name), name, "an effect");
    const amounts = [...(entity.abilityAmounts?.[i] ?? stored.amounts)];
    if (amounts.length !== effect.modifiers.length)
      known(undefined, name, `an effect with ${amounts.length} modifiers`);
    const [startTick, endTick, firstTick] = [stored.start, stored.end ?? Infinity, stored.first].map(tickOf);
    return { effect, startTick, endTick, firstTick, paidTick: startTick, stacks, amounts, holder, instigator };
  });
  return new Sheet(attributes, {
    bases: attributes.map(({ baseField, initial }) => (entity as unknown as Numbers)[baseField] ?? initial),
    applied: applied ?? NO_EFFECTS,
    tags: mapped(entity.abilityTags, (tag, count) => [tag, count]),
    levels: mapped(entity.abilityLevels?.all, (name, level) => [abilityOf(name), level]),
    readyTicks: mapped(entity.abilityCooldowns?.all, (name, seconds) => [abilityOf(name), tickOf(seconds)]),
  });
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
