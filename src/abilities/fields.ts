// An actor's fields. Times in them are seconds of `server.time`, so a save can be loaded at another tick rate.
//
//   abilityState    the owner   bases, effects, tags, grants and cooldowns: all that is durable, and all that it predicts from
//   abilitySecrets  nobody      the bases and amounts that were left out of that, for attributes that the owner may not know
//   abilityAck      the owner   how far the server has got. It shares a condition with the state, so they arrive together
//   abilityShown    everyone    tag counts, effects with a lasting cue, and the timeline
//   …Attribute      by choice   one attribute's current value

import { struct, t } from "../index.ts";
import { Ability } from "./ability.ts";
import { type Attribute, checkedAmount } from "./attributes.ts";
import { type Effect, MOST_MODIFIERS, MOST_STACKS } from "./effect.ts";
import type { Vocabulary } from "./names.ts";
import { type Applied, MOST_EFFECTS, Sheet } from "./sheet.ts";
import type { AbilitySystem } from "./system.ts";

/** The most abilities that one actor can be granted, and the most cooldowns. */
export const MOST_ABILITIES = 256;

/** What the actors of one type start with. */
export interface ActorDefaults<V extends Vocabulary = Vocabulary> {
  readonly attributes?: { readonly [Name in V["attribute"]]?: number };
  readonly tags?: readonly V["tag"][];
}

type OpaqueField = ReturnType<typeof struct<Record<never, never>>>;

export type ActorFields<V extends Vocabulary = Vocabulary> = {
  readonly [Name in "abilityState" | "abilityShown" | `${V["attribute"]}Attribute`]: OpaqueField;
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

interface State {
  readonly bases: Readonly<Record<string, number>>;
  readonly tags: ReadonlyMap<string, number>;
  readonly levels: ReadonlyMap<string, number>;
  readonly cooldowns: ReadonlyMap<string, number>;
  readonly effects: readonly StoredEffect[];
}

interface Secrets {
  readonly bases: State["bases"];
  readonly amounts: readonly (readonly number[])[];
}

export interface Ack {
  readonly peer: number;
  /** The state includes that peer's orders up to this one, and what their abilities did up to `tick`. */
  readonly order: number;
  readonly tick: number;
}

export interface Shown {
  readonly tags: ReadonlyMap<string, number>;
  readonly stacks: ReadonlyMap<string, number>;
  readonly timeline: { readonly name: string; readonly start: number; readonly end: number } | undefined;
}

/** An actor's entity, as the kit uses it. */
export interface ActorEntity {
  readonly id: number;
  readonly alive: boolean;
  abilityState: State | undefined;
  abilitySecrets?: Secrets;
  abilityAck: Ack | undefined;
  abilityShown: Shown;
}

export function actorFields({ attributes, tags, catalogue }: AbilitySystem, defaults: ActorDefaults): object {
  const initialOf = ({ name, initial }: Attribute): number =>
    checkedAmount(name, defaults.attributes?.[name] ?? initial);
  const all = [...attributes.values()];
  const bases = (some: Attribute[]): OpaqueField =>
    struct(Object.fromEntries(some.map((each) => [each.name, t.float64().default(initialOf(each))])));
  const tagCounts = t.map(t.enum([...tags]), t.int({ min: 1 }), { maxLength: tags.size });
  const amounts = t.list(t.float64(), { maxLength: MOST_MODIFIERS });
  const secret = all.filter(({ isSecret }) => isSecret);
  // The getters put off naming effects and abilities until `defineGame`, since those can refer to this entity type.
  const state = struct({
    bases: bases(all.filter(({ isSecret }) => !isSecret)),
    tags: tagCounts.default((defaults.tags ?? []).map((tag) => [tag, 1])),
    get levels() {
      return t.map(catalogue.nameField, t.float64(), { maxLength: MOST_ABILITIES });
    },
    get cooldowns() {
      return t.map(catalogue.nameField, t.float64(), { maxLength: MOST_ABILITIES });
    },
    get effects() {
      const times = { start: t.float64(), end: t.optional(t.float64()), first: t.float64() };
      const stacks = t.int({ min: 1, max: MOST_STACKS });
      const effect = { name: catalogue.nameField, ...times, stacks, amounts, holder: t.int(), instigator: t.ref() };
      return t.list(struct(effect), { maxLength: MOST_EFFECTS });
    },
  });
  const shown = struct({
    tags: tagCounts,
    get stacks() {
      return t.map(catalogue.nameField, t.int({ min: 1 }), { maxLength: MOST_EFFECTS });
    },
    get timeline() {
      return t.optional(struct({ name: catalogue.nameField, start: t.float64(), end: t.float64() }));
    },
  });
  const secrets = struct({ bases: bases(secret), amounts: t.list(amounts, { maxLength: MOST_EFFECTS }) });
  return {
    abilityState: state.ownerOnly(),
    ...(secret.length > 0 && { abilitySecrets: secrets.serverOnly() }),
    abilityAck: struct({ peer: t.int(), order: t.int(), tick: t.float64() }).ownerOnly().transient(),
    abilityShown: shown.transient(),
    ...Object.fromEntries(all.map((attribute) => [attribute.field, currentField(attribute, initialOf(attribute))])),
  };
}

function currentField({ condition, within }: Attribute, initial: number): object {
  const field = t.float64().default(initial).transient();
  const limited = condition === undefined ? field : field[condition]();
  return within === undefined ? limited : limited.within(within);
}

/** Throws for a name that the system does not have, or an effect that has changed its shape, as after a load. */
export function readSheet({ attributes, catalogue }: AbilitySystem, entity: ActorEntity, tickRate: number): Sheet {
  const { bases, tags, levels, cooldowns, effects } = entity.abilityState as State;
  const secrets = entity.abilitySecrets;
  const tickOf = (seconds: number): number => Math.round(seconds * tickRate);
  const abilityOf = (name: string): Ability => known(catalogue.find(name, Ability), name, "an ability");
  const sheet = new Sheet(attributes);
  for (const { name, initial } of attributes.values())
    sheet.bases.set(name, bases[name] ?? secrets?.bases[name] ?? initial);
  for (const [tag, count] of tags) sheet.tags.set(tag, count);
  for (const [name, level] of levels) sheet.levels.set(abilityOf(name), level);
  for (const [name, seconds] of cooldowns) sheet.readyTicks.set(abilityOf(name), tickOf(seconds));
  sheet.applied = effects.map(({ name, start, end, first, stacks, amounts, holder, instigator }, i) => {
    const effect = known(catalogue.effect(name), name, "an effect");
    known(amounts.length === effect.modifiers.length || undefined, name, `an effect with ${amounts.length} modifiers`);
    const [startTick, endTick, firstTick] = [tickOf(start), tickOf(end ?? Infinity), tickOf(first)];
    const all = [...(secrets?.amounts[i] ?? amounts)];
    return { effect, startTick, endTick, firstTick, paidTick: startTick, stacks, amounts: all, holder, instigator };
  });
  return sheet;
}

function known<Found>(found: Found | undefined, name: string, what: string): Found {
  if (found === undefined) throw new Error(`${name}: an actor's state has this as ${what}, which it no longer is`);
  return found;
}

export function writeSheet({ attributes }: AbilitySystem, entity: ActorEntity, sheet: Sheet, tickRate: number): void {
  const isSecret = (name: string): boolean => attributes.get(name)?.isSecret === true;
  const basesOf = (secret: boolean): State["bases"] =>
    Object.fromEntries([...sheet.bases].filter(([name]) => isSecret(name) === secret));
  const openAmounts = ({ modifiers }: Effect, amounts: readonly number[]): number[] =>
    amounts.map((amount, i) => (isSecret(modifiers[i].attribute) ? 0 : amount));
  entity.abilityState = {
    bases: basesOf(false),
    tags: sheet.tags,
    levels: new Map([...sheet.levels].map(([{ name }, level]) => [name, level])),
    cooldowns: new Map([...sheet.readyTicks].map(([{ name }, tick]) => [name, tick / tickRate])),
    effects: sheet.applied.map(({ effect, startTick, endTick, firstTick, stacks, amounts, holder, instigator }) => ({
      name: effect.name,
      start: startTick / tickRate,
      end: endTick === Infinity ? undefined : endTick / tickRate,
      first: firstTick / tickRate,
      stacks,
      amounts: openAmounts(effect, amounts),
      holder,
      instigator,
    })),
  };
  if (entity.abilitySecrets !== undefined)
    entity.abilitySecrets = { bases: basesOf(true), amounts: sheet.applied.map(({ amounts }) => amounts) };
}

/** What everyone may know of a sheet while these effects last. */
export function shownOf(sheet: Sheet, lasting: readonly Applied[], tickRate: number): Shown {
  const stacks = new Map<string, number>();
  for (const { effect, stacks: count } of lasting)
    if (effect.options.lastingCue) stacks.set(effect.name, (stacks.get(effect.name) ?? 0) + count);
  const playing = lasting.findLast(({ effect }) => effect.timeline !== undefined);
  const timeline = playing && {
    name: playing.effect.name,
    start: playing.startTick / tickRate,
    end: playing.endTick / tickRate,
  };
  return { tags: sheet.tagCounts(lasting), stacks, timeline };
}
