// The kit's messages. Entities go as plain ids, since what they name can be gone by the time that they are repeated.
//
//   AbilityOrder    client, reliable     what a player did, numbered, with the tick at which it did so
//   AbilityRepeats  client, unreliable   the newest orders again, so that a loss costs a tick and not a round trip
//   AbilityNotice   server, reliable     what the owner's copy of an ability cannot know by itself
//   AbilityCue      server, graded       a cue, with a key by which the client that predicted it knows it again

import { type CommandDefinition, command, type EventDefinition, event, struct, t, type Vec3 } from "../index.ts";
import type { Catalogue } from "./catalogue.ts";

/** The most targets of one swing. */
export const MAX_TARGETS = 64;
export const MAX_REPEATS = 8;
export const LONGEST_REASON = 48;
/** Waits are numbered round this. */
export const WAIT_NUMBERS = 256;

export interface ClaimedHit {
  /** A target kind's name, or none for an entity. */
  readonly kind: string | undefined;
  readonly id: number;
  /** The index of an entity's hit shape. */
  readonly shape: number;
  readonly point: Vec3;
}

/** What a client's trace found. */
export interface Claim {
  readonly origin: Vec3;
  readonly direction: Vec3;
  readonly point: Vec3;
  readonly shownTime: number;
  readonly hits: readonly ClaimedHit[];
}

export interface Order {
  readonly number: number;
  readonly actor: number;
  readonly tick: number;
  /** `yes` and `no` answer a wait; `sync` only asks for an ack. */
  readonly verb: "activate" | "yes" | "no" | "cancel" | "sync";
  readonly ability?: string;
  readonly run?: number;
  readonly wait?: number;
  readonly claim?: Claim;
}

export interface SentOccasion {
  readonly instigator?: number;
  readonly target?: number;
  readonly magnitude?: number;
  readonly point?: Readonly<Vec3>;
}

export interface Notice {
  readonly actor: number;
  readonly started?: { run: number; tick: number; ability: string; level: number; occasion: SentOccasion };
  /** A wait for an event is over. */
  readonly resumed?: { run: number; tick: number; wait: number; occasion?: SentOccasion };
  readonly ended?: { run: number; tick: number };
  /** `hit` is the index of one claimed hit; without it, the whole order is refused. */
  readonly refused?: { order: number; hit?: number; reason: string };
}

export interface SentCue {
  readonly cue: string;
  readonly occasion: SentOccasion;
  /** For a cue with no point: where its actor is, for a client that does not see that. */
  readonly near?: Vec3;
  readonly predicted?: { readonly peer: number; readonly key: number };
}

export interface Messages {
  readonly AbilityOrder: CommandDefinition<object>;
  readonly AbilityRepeats: CommandDefinition<object>;
  readonly AbilityNotice: EventDefinition<object>;
  readonly AbilityCue: EventDefinition<object>;
}

export function messagesOf(catalogue: Catalogue): Messages {
  const [id, tick, run, point] = [t.float64(), t.float64(), t.int(), t.vector()];
  const wait = t.int({ min: 0, max: WAIT_NUMBERS - 1 });
  const number = t.int({ min: 1 });
  const maybe = t.optional;
  const occasion = struct({
    instigator: maybe(id),
    target: maybe(id),
    magnitude: maybe(t.float64()),
    point: maybe(point),
  });
  const order = (): ReturnType<typeof struct<object>> => {
    const hit = struct({ kind: maybe(catalogue.nameField), id, shape: t.int({ min: 0, max: 255 }), point });
    const hits = t.list(hit, { maxLength: MAX_TARGETS });
    return struct({
      number,
      actor: id,
      tick,
      verb: t.enum(["activate", "yes", "no", "cancel", "sync"]),
      ability: maybe(catalogue.nameField),
      run: maybe(run),
      wait: maybe(wait),
      claim: maybe(struct({ origin: point, direction: point, point, shownTime: t.float64(), hits })),
    });
  };
  // The getters put off naming the definitions until `defineGame`, when all have been listed.
  return {
    AbilityOrder: command({
      get order() {
        return order();
      },
    }),
    AbilityRepeats: command(
      {
        get orders() {
          return t.list(order(), { maxLength: MAX_REPEATS });
        },
      },
      { reliable: false },
    ),
    AbilityNotice: event({
      actor: id,
      get started() {
        return maybe(struct({ run, tick, ability: catalogue.nameField, level: t.float64(), occasion }));
      },
      resumed: maybe(struct({ run, tick, wait, occasion: maybe(occasion) })),
      ended: maybe(struct({ run, tick })),
      refused: maybe(
        struct({
          order: number,
          hit: maybe(t.int({ min: 0, max: MAX_TARGETS })),
          reason: t.string({ maxLength: LONGEST_REASON }),
        }),
      ),
    }),
    AbilityCue: event({
      get cue() {
        return catalogue.nameField;
      },
      // References, since a cue can cross into a zone where ids differ.
      occasion: struct({ ...occasion.fields, instigator: t.ref(), target: t.ref() }),
      near: maybe(point),
      predicted: maybe(struct({ peer: t.int(), key: t.int() })),
    }),
  };
}
