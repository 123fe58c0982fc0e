import type { Client, EntityDefinition, Server, Vec3 } from "../index.ts";
import type { Ability } from "./ability.ts";
import type { Actor, AnyEntity } from "./actor.ts";
import type { Dose } from "./applying.ts";
import type { Cause } from "./cause.ts";
import type { Effect } from "./effect.ts";
import { Handlers } from "./handlers.ts";
import type { SentOccasion } from "./messages.ts";
import type { Cue, GameplayEvent, Occasion, TargetKind } from "./names.ts";
import type { Run } from "./run.ts";
import type { Runner } from "./runner.ts";
import { Scenery } from "./scenery.ts";
import type { Shot, TraceOptions } from "./swing.ts";
import type { AbilitySystem } from "./system.ts";

/** Whose ability's code is running. */
export interface Scope {
  readonly run: Run;
  readonly cause: Cause;
  /** Whether the other side runs this same code too. */
  readonly isShared: boolean;
}

/** A hit on a thing of a target kind. */
export interface KindHit<A = Actor> {
  readonly actor: A;
  readonly ability: Ability;
  readonly level: number;
  readonly id: number;
  readonly point: Vec3;
  /** The way that the actor aimed. */
  readonly direction: Vec3;
}

/** A trace that was confirmed, for drawing. */
export interface Trace extends Shot {
  readonly actor: Actor;
  readonly options: TraceOptions;
}

/** What publishes its changes once a batch is over. */
interface Settling {
  isUnsettled: boolean;
  settle(): void;
}

/** Keeps a sum such as 0.1 × 30 from being rounded up to the next tick. */
const ROUNDING_TICKS = 1e-6;
const MAX_DEPTH = 100;
/** Handlers that keep changing the actors that they are told of are stopped after this many rounds. */
const MAX_ROUNDS = 100;

/** One side's actors and handlers, and what the code of abilities needs from that side. */
export abstract class Arena {
  abstract readonly isServer: boolean;
  readonly system: AbilitySystem;
  readonly scenery: Scenery;
  readonly actors = new Map<number, Actor>();
  readonly attributeHandlers = new Handlers<string, (actor: Actor, value: number, previous: number) => unknown>();
  readonly tagHandlers = new Handlers<string, (actor: Actor, count: number, previous: number) => unknown>();
  readonly eventHandlers = new Handlers<GameplayEvent, (actor: Actor, occasion: Occasion) => unknown>();
  readonly hitHandlers = new Handlers<TargetKind, (hit: KindHit) => unknown>();
  readonly traceHandlers = new Handlers<"trace", (trace: Trace) => unknown>();
  scope: Scope | undefined = undefined;
  private unsettled: Settling[] = [];
  private readonly errors: unknown[] = [];
  private depth = 0;

  constructor(system: AbilitySystem, side: Server | Client) {
    this.system = system;
    this.scenery = new Scenery(side, this);
  }

  abstract get tickRate(): number;
  /** The time at which to draw an actor's timeline. */
  abstract drawnTime(actor: Actor): number;
  /** A smooth field as this side shows it. */
  abstract seen(entity: AnyEntity, field: string): unknown;
  /** At least the entities of these types whose positions are within a ball. */
  abstract near(types: readonly EntityDefinition[], centre: Vec3, radius: number): AnyEntity[];
  abstract playCue(cue: Cue, occasion: Occasion): void;
  /** Told of what a handler returned while `cause` was running, which may be a function that takes it back. */
  abstract keepUndo(cause: Cause | undefined, result: unknown): void;

  /** Has the zone that owns a target land an effect on it. */
  forward(_effect: Effect, _dose: Dose, _occasion: Occasion & { readonly target: Actor }): void {}

  ticksOf(seconds: number): number {
    return Math.max(0, Math.ceil(seconds * this.tickRate - ROUNDING_TICKS));
  }

  /** The scope, if it is one of this runner's. */
  scopeOf(runner: Runner | undefined): Scope | undefined {
    return this.scope?.run.runner === runner ? this.scope : undefined;
  }

  /** The key by which a cue in this scope is known on both sides. */
  cueKey(cue: Cue, { target }: Occasion): number | undefined {
    return this.scope?.cause.idFor(`${cue.name} ${target?.id}`);
  }

  within<Result>(scope: Scope | undefined, work: () => Result): Result {
    const outer = this.scope;
    this.scope = scope;
    try {
      return work();
    } finally {
      this.scope = outer;
    }
  }

  /** Does `work`, and once the outermost call is over, settles what changed. It then throws the first error of any game code. */
  batch<Result>(work: () => Result): Result {
    if (this.depth >= MAX_DEPTH) throw new RangeError("Abilities and events are triggering each other without end");
    this.depth++;
    let result: Result;
    try {
      result = work();
    } finally {
      if (this.depth === 1) this.settle();
      this.depth--;
    }
    if (this.depth === 0 && this.errors.length > 0) throw this.errors.splice(0)[0];
    return result;
  }

  unsettle(changed: Settling): void {
    if (!changed.isUnsettled) this.unsettled.push(changed);
    changed.isUnsettled = true;
  }

  fail(error: unknown): void {
    this.errors[0] ??= error;
  }

  /** Calls a game's handlers, outside any ability's scope. One that throws does not stop the others. */
  tell<Args extends unknown[]>(handlers: readonly ((...args: Args) => unknown)[], ...args: Args): unknown[] {
    return handlers.map((handler) => this.attempt(() => handler(...args)));
  }

  /** Runs `work` outside any ability's scope, and keeps what it throws for the end of the batch. */
  attempt<Result>(work: () => Result): Result | undefined {
    try {
      return this.within(undefined, work);
    } catch (error) {
      this.fail(error);
      return undefined;
    }
  }

  /** As `tell`, for something that a prediction may have to take back. */
  tellUndoably<Args extends unknown[]>(handlers: readonly ((...args: Args) => unknown)[], ...args: Args): void {
    for (const result of this.tell(handlers, ...args)) this.keepUndo(this.scope?.cause, result);
  }

  received({ instigator, target, magnitude, point }: SentOccasion): Occasion {
    return { instigator: this.actors.get(instigator ?? 0), target: this.actors.get(target ?? 0), magnitude, point };
  }

  private settle(): void {
    for (let round = 0; this.unsettled.length > 0; round++) {
      const changed = this.unsettled;
      this.unsettled = [];
      for (const each of changed) each.isUnsettled = false;
      if (round === MAX_ROUNDS) this.fail(new RangeError("Handlers are changing actors without end"));
      else for (const each of changed) this.attempt(() => each.settle());
    }
  }
}

export function sent({ instigator, target, magnitude, point }: Occasion): SentOccasion {
  return { instigator: instigator?.id, target: target?.id, magnitude, point: point && { ...point } };
}
