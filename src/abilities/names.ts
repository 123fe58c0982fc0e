import type { Vec3 } from "../index.ts";
import type { Actor } from "./actor.ts";

/** The names that a system's types are made of. */
export interface Vocabulary {
  readonly attribute: string;
  readonly tag: string;
}

/** A definition that is named after its key in `define`. */
export abstract class Named {
  abstract readonly kind: string;
  /** @internal */
  givenName: string | undefined = undefined;

  get name(): string {
    if (this.givenName !== undefined) return this.givenName;
    throw new TypeError(`This ${this.kind} is not part of the game; list it in the ability system's define({ … })`);
  }
}

/** Something cosmetic, such as a sound or sparks. */
export class Cue extends Named {
  readonly kind = "cue";
}

/** Something that happens to an actor. It triggers abilities, ends waits and calls handlers. */
export class GameplayEvent extends Named {
  readonly kind = "event";
}

/** A kind of thing other than entities that traces meet: see `addTargets`. */
export class TargetKind extends Named {
  readonly kind = "target kind";
}

/** What an event, a cue or an activation is about. */
export interface Occasion<A = Actor> {
  readonly instigator?: A;
  readonly target?: A;
  readonly magnitude?: number;
  readonly point?: Readonly<Vec3>;
}
