import { type Entity, t } from "../../index.ts";
import type { Actor } from "../actor.ts";
import { type Dose, land, takes } from "../applying.ts";
import { type Effect, MAX_MODIFIERS } from "../effect.ts";
import { GameplayEvent, type Occasion } from "../names.ts";
import type { ServerArena } from "./arena.ts";

const name = t.string({ maxLength: 1024 });
const OCCASION = {
  instigator: t.ref(),
  target: t.ref(),
  magnitude: t.optional(t.float64()),
  point: t.optional(t.vector()),
};

export type Referring = Omit<Occasion, "instigator" | "target"> & { instigator?: Entity; target?: Entity };

/** An occasion with entities for its actors, which mean the same in any zone. */
export function referring({ instigator, target, magnitude, point }: Occasion): Referring {
  const entityOf = (actor: Actor | undefined): Entity | undefined => actor?.entity as Entity | undefined;
  return { instigator: entityOf(instigator), target: entityOf(target), magnitude, point: point && { ...point } };
}

/** Takes effects and events to the zone that owns their actor. */
export class Abroad {
  private readonly errands;

  constructor(arena: ServerArena) {
    const { server, system, actors } = arena;
    const actorOf = (entity: Entity | undefined): Actor | undefined => entity && actors.get(entity.id);
    const occasionOf = ({ instigator, target, magnitude, point }: Referring): Occasion => ({
      instigator: actorOf(instigator),
      target: actorOf(target),
      magnitude,
      point,
    });
    const dose = { amounts: t.list(t.float64(), { maxLength: MAX_MODIFIERS }), seconds: t.optional(t.float64()) };
    this.errands = {
      apply: server.errand("AbilityEffect", { name, ...dose, ...OCCASION }, (sent, entity) => {
        const effect = system.catalogue.effect(sent.name) as Effect;
        const { periodSeconds, raises } = effect.options;
        const target = actorOf(entity) as Actor;
        const occasion = { ...occasionOf(sent), target, point: sent.point ?? target.centre };
        const seconds = sent.seconds === Number.MAX_VALUE ? Infinity : sent.seconds;
        if (!takes(target, effect, occasion.instigator)) return;
        arena.batch(() => {
          land(arena, effect, { amounts: sent.amounts, seconds, holder: 0 }, occasion);
          // The attacker's zone has played the cue.
          if (raises !== undefined && periodSeconds === undefined) target.runner?.raise(raises, occasion);
        });
      }),
      raise: server.errand("AbilityEvent", { name, ...OCCASION }, (sent, entity) =>
        actorOf(entity)?.runner?.raise(
          system.catalogue.find(sent.name, GameplayEvent) as GameplayEvent,
          occasionOf(sent),
        ),
      ),
    };
  }

  apply({ name }: Effect, { amounts, seconds }: Dose, occasion: Occasion & { readonly target: Actor }): void {
    const finite = seconds && Math.min(seconds, Number.MAX_VALUE);
    this.errands.apply(occasion.target.entity as Entity, { name, amounts, seconds: finite, ...referring(occasion) });
  }

  raise(actor: Actor, { name }: GameplayEvent, occasion: Occasion): void {
    this.errands.raise(actor.entity as Entity, { name, ...referring(occasion) });
  }
}
