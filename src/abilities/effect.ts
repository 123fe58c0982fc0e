import { within } from "../core/errors.ts";
import type { Actor } from "./actor.ts";
import { type Attribute, checkedAmount, isAmount } from "./attributes.ts";
import { type Cue, type GameplayEvent, Named, type Vocabulary } from "./names.ts";
import type { TagQuery } from "./tags.ts";

/** What an amount can depend on. */
export interface Scaling<V extends Vocabulary = Vocabulary> {
  readonly level: number;
  /** As given to `apply`, or else 1. */
  readonly magnitude: number;
  /** Who applies it. Without anyone, the target. */
  readonly instigator: Actor<V>;
  readonly target: Actor<V>;
}

/** A number, or a function that is asked once, on applying. */
export type Amount<V extends Vocabulary = Vocabulary> = number | ((scaling: Scaling<V>) => number);
export type Amounts<V extends Vocabulary = Vocabulary> = { readonly [Name in V["attribute"]]?: Amount<V> };

export interface EffectOptions<V extends Vocabulary = Vocabulary> {
  /** How long it lasts, which can be `Infinity`. Without this it is instant, and changes base values. */
  readonly seconds?: Amount<V>;
  /** Makes it change base values this often while it lasts, instead of changing current ones. */
  readonly periodSeconds?: number;
  readonly add?: Amounts<V>;
  readonly multiply?: Amounts<V>;
  readonly override?: Amounts<V>;
  /** Applying it again restarts its time and adds a stack, up to this many. Without this, each application stands alone. */
  readonly maxStacks?: number;
  /** `"instigator"` keeps each instigator's stacks apart (default `"target"`). */
  readonly stackBy?: "target" | "instigator";
  /** The target has these while it lasts. They are also what `immuneTo` and `removes` know it by. */
  readonly tags?: readonly V["tag"][];
  /** It is applied only to a target that matches. */
  readonly requires?: TagQuery<V["tag"]>;
  /** It changes attributes only while the target matches. */
  readonly while?: TagQuery<V["tag"]>;
  /** While it lasts, effects whose tags match are not applied. */
  readonly immuneTo?: TagQuery<V["tag"]>;
  /** Ends the target's effects whose tags match. */
  readonly removes?: TagQuery<V["tag"]>;
  /** `true` lets it work on the dead. */
  readonly whileDead?: boolean;
  /** Played when it is applied or, if it has a period, in each. */
  readonly cue?: Cue;
  /** Played for as long as it lasts, also for those who come into view later. */
  readonly lastingCue?: Cue;
  /** Raised on the target, on the server, whenever `cue` would be played. */
  readonly raises?: GameplayEvent;
}

export interface Modifier {
  readonly attribute: Attribute;
  readonly operation: (typeof OPERATIONS)[number];
  readonly amount: Amount;
}

export const OPERATIONS = ["add", "multiply", "override"] as const;
export const MAX_MODIFIERS = 16;
export const MAX_STACKS = 65_535;

/** A change to an actor's attributes and tags. */
export class Effect extends Named {
  readonly kind = "effect";
  /** @internal */
  readonly options: EffectOptions;
  readonly tags: readonly string[];
  /** @internal In the order in which they work. It has them once it is listed in `define`. */
  modifiers: readonly Modifier[] = [];
  /** @internal Whether it changes an attribute that the owner may not know. */
  hasSecrets = false;
  /** @internal Set if it only stands for a timeline that is playing. */
  timeline: Named | undefined = undefined;

  /** @internal Whether it belongs to an ability or a timeline, and is no effect of the game's. */
  readonly isHeld: boolean;

  /** @internal */
  constructor(options: EffectOptions, isHeld = false) {
    super();
    this.isHeld = isHeld;
    this.options = options;
    this.tags = options.tags ?? [];
  }

  /** @internal Finds its attributes, and throws if any option is wrong. */
  resolve(attributeNamed: (name: string) => Attribute): void {
    const { name, options } = this;
    this.modifiers = OPERATIONS.flatMap((operation) =>
      Object.entries(options[operation] ?? {})
        .sort(([a], [b]) => (a < b ? -1 : 1))
        .map(([attribute, amount = 0]) => ({ attribute: attributeNamed(attribute), operation, amount })),
    );
    this.hasSecrets = this.modifiers.some(({ attribute }) => attribute.isSecret);
    within(`${name}: the number of its modifiers`, this.modifiers.length, 0, MAX_MODIFIERS);
    within(`${name}.periodSeconds`, options.periodSeconds ?? 1, 0.001, 1e9);
    within(`${name}.maxStacks`, options.maxStacks ?? 1, 1, MAX_STACKS);
    if (typeof options.seconds === "number") within(`${name}.seconds`, options.seconds, 0, Infinity);
    const lasting = ["periodSeconds", "maxStacks", "while", "immuneTo", "lastingCue"] as const;
    const needsTime = lasting.find((option) => options[option] !== undefined);
    if (needsTime && options.seconds === undefined)
      throw new RangeError(`${name}: ${needsTime} needs seconds, which can be Infinity`);
  }

  /** @internal */
  amountsFor(scaling: Scaling): number[] {
    return this.modifiers.map(({ attribute, amount }) => {
      const value = scaled(amount, scaling);
      return isAmount(value) ? value : checkedAmount(`${this.name}: its amount of ${attribute.name}`, value);
    });
  }
}

export function scaled(amount: Amount, scaling: Scaling): number {
  return typeof amount === "function" ? amount(scaling) : amount;
}
