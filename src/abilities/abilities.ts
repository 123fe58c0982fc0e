import type { Unsubscribe } from "../index.ts";
import type { Actor } from "./actor.ts";
import type { Arena, KindHit, Trace } from "./arena.ts";
import type { GameplayEvent, Occasion, TargetKind, Vocabulary } from "./names.ts";
import type { Targets } from "./targets.ts";

/** One side's abilities. `A` is that side's kind of actor. */
export abstract class Abilities<V extends Vocabulary = Vocabulary, A extends Actor<V> = Actor<V>> {
  /** @internal */
  abstract readonly arena: Arena;

  /** The actor of an entity, or of anything with its id. It throws if that is not a living actor here. */
  of(entity: { readonly id: number }): A {
    const actor = this.find(entity);
    if (actor !== undefined) return actor;
    throw new TypeError("of: this entity is gone, or its type is not listed in the ability system's define({ … })");
  }

  /** As `of`, but gives `undefined` for what is no actor. */
  find(entity: { readonly id: number } | undefined): A | undefined {
    return entity && (this.arena.actors.get(entity.id) as A | undefined);
  }

  /** Called when an attribute's current value has changed. */
  onAttribute(name: V["attribute"], handler: (actor: A, value: number, previous: number) => unknown): Unsubscribe {
    this.arena.system.checkNames("onAttribute", [name], []);
    return this.arena.attributeHandlers.add(name, handler as never);
  }

  /** Called when the count of a tag, with those below it, has changed. */
  onTag(tag: V["tag"], handler: (actor: A, count: number, previous: number) => unknown): Unsubscribe {
    this.arena.system.checkNames("onTag", [], [tag]);
    return this.arena.tagHandlers.add(tag, handler as never);
  }

  /** Called for an event that is raised on this side. On a client, a function that it returns is called if that is rolled back. */
  onEvent(event: GameplayEvent, handler: (actor: A, occasion: Occasion<A>) => unknown): Unsubscribe {
    return this.arena.eventHandlers.add(event, handler as never);
  }

  /** Lets traces meet things of a kind. Call it on both sides. */
  addTargets(kind: TargetKind, targets: Targets): Unsubscribe {
    const { kinds } = this.arena.scenery;
    const { name } = kind;
    if (kinds.has(kind)) throw new Error(`${name}: this kind already has its targets`);
    kinds.set(kind, targets);
    return () => void (kinds.get(kind) === targets && kinds.delete(kind));
  }

  /**
   * Called for each hit on a thing of a kind: on the server once it is accepted, and at once on the attacker's client,
   * where a function that it returns is called if the hit is refused.
   */
  onHit(kind: TargetKind, handler: (hit: KindHit<A>) => unknown): Unsubscribe {
    return this.arena.hitHandlers.add(kind, handler as never);
  }

  /** Called for each trace that is confirmed on this side. */
  onTrace(handler: (trace: Trace) => unknown): Unsubscribe {
    return this.arena.traceHandlers.add("trace", handler);
  }
}
