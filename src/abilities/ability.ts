import { within } from "../core/errors.ts";
import type { Activation } from "./activation.ts";
import { type Amount, type Amounts, Effect } from "./effect.ts";
import { type GameplayEvent, Named, type Vocabulary } from "./names.ts";
import type { TagQuery } from "./tags.ts";

/** Where a player's ability runs, and who starts it. An AI's always runs on the server alone. */
export type Policy = "local-only" | "local-predicted" | "server-initiated" | "server-only";

export interface AbilityOptions<V extends Vocabulary = Vocabulary, State = unknown> {
  /** Default `"local-predicted"`. */
  readonly policy?: Policy;
  /** Taken from base values, which may not fall below their `min`, or below 0 if they have none. */
  readonly cost?: Amounts<V>;
  readonly cooldownSeconds?: Amount<V>;
  /** `"manual"` leaves the cost and the cooldown until `commit()` (default `"start"`). */
  readonly commit?: "start" | "manual";
  /** The actor has these while it runs. They are also what `cancels` knows it by. */
  readonly tags?: readonly V["tag"][];
  /** It starts only if the actor matches. */
  readonly requires?: TagQuery<V["tag"]>;
  /** It does not start if the actor matches. */
  readonly blockedBy?: TagQuery<V["tag"]>;
  /** As `blockedBy`, and it is cancelled when the actor comes to match. */
  readonly cancelledBy?: TagQuery<V["tag"]>;
  /** On starting, it cancels the actor's abilities whose tags match. */
  readonly cancels?: TagQuery<V["tag"]>;
  /** A last condition for starting, such as a weapon in hand. Both sides ask it. */
  readonly allows?: (actor: Activation<V>["actor"]) => boolean;
  /** Starts it in an actor that has been granted it. A client then cannot ask for it. */
  readonly trigger?: GameplayEvent;
  /** `true` lets it run several times at once. */
  readonly concurrent?: boolean;
  /** `true` lets its player cancel it. */
  readonly cancellable?: boolean;
  readonly whileDead?: boolean;
  /** Makes what one actor's activations share. Each side has its own, which is not saved or rolled back. */
  readonly state?: () => State;
  /** The ability, which lasts until this returns. It is a generator if it waits. */
  readonly run: (activation: Activation<V, State>) => unknown;
}

/** Something that an actor can do. */
export class Ability extends Named {
  readonly kind = "ability";
  readonly policy: Policy;
  /** @internal */
  readonly options: AbilityOptions;
  /** @internal What gives the actor its tags. */
  readonly held: Effect;
  /** @internal */
  readonly trigger: GameplayEvent | undefined;
  /** @internal By the attribute's name. */
  readonly costs: readonly [string, Amount | undefined][];

  /** @internal */
  constructor(options: AbilityOptions) {
    super();
    this.options = options;
    this.policy = options.policy ?? "local-predicted";
    this.trigger = options.trigger;
    this.costs = Object.entries(options.cost ?? {});
    this.held = new Effect({ seconds: Infinity, tags: options.tags, whileDead: true }, true);
  }
}

export interface TimelineOptions<Mark extends string = string> {
  readonly seconds: number;
  /** Named moments, in seconds from the start. */
  readonly marks?: Readonly<Record<Mark, number>>;
}

/** An animation as the game's rules know it: its length and its moments. */
export class Timeline<Mark extends string = string> extends Named {
  readonly kind = "timeline";
  readonly seconds: number;
  readonly marks: Readonly<Record<Mark, number>>;
  /** @internal What says that the actor is playing it. */
  readonly held: Effect;

  /** @internal */
  constructor({ seconds, marks }: TimelineOptions<Mark>) {
    super();
    this.seconds = within("timeline: seconds", seconds, 0.001, 1e6);
    this.marks = marks ?? ({} as Record<Mark, number>);
    for (const [mark, at] of Object.entries<number>(this.marks)) within(`timeline: marks.${mark}`, at, 0, seconds);
    this.held = new Effect({ seconds, whileDead: true }, true);
    this.held.timeline = this;
  }
}
