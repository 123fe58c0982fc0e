import { entity, getRow, t } from "wildwire";
import type { Ability, AbilityOptions, TagQuery } from "wildwire/abilities";
import { Boss, Creature } from "../creatures/shared.ts";
import { AXE, type Item, Items, type Stack } from "../items/shared.ts";
import { position, VIEW_METRES } from "../land/space.ts";
import { Player } from "../players/shared.ts";
import { type Combat, combat } from "./rules.ts";

export const BOW = getRow(Items, "bow");
const ARROW_DAMAGE = 25;
export const STOMP_METRES = 6;
export const BLIGHT_METRES = 4;
const STRIKE_DAMAGE = [15, 20, 35];

/** What a player's attacks hurt, which is not other players. */
export const PREY: TagQuery<Combat["tag"]> = { none: ["Character.Player"] };

export const Wolf = entity(
  {
    position,
    yaw: t.angle({ bits: 8 }),
    ...combat.fields({ attributes: { health: 70, maxHealth: 70, might: 0.5 }, tags: ["Character.Monster"] }),
  },
  {
    cullDistance: VIEW_METRES,
    hitShapes: { body: { radius: 0.5, from: { x: 0, y: 0.7, z: -0.6 }, to: { x: 0, y: 0.7, z: 0.4 } } },
  },
);

/** Raised on whoever takes damage, and on whoever lands a strike. */
export const [Hurt, Struck] = [combat.event(), combat.event()];
export const [Impact, Sting, Bubbles] = [combat.cue(), combat.cue(), combat.cue()];
export const [Whoosh, Tracer, Spores, Quake] = [combat.cue(), combat.cue(), combat.cue(), combat.cue()];

/** Takes as much health as the magnitude that it is applied with. */
export const Wound = combat.effect({
  add: { health: ({ magnitude }) => -magnitude },
  tags: ["Harm.Wound"],
  cue: Impact,
  raises: Hurt,
});
export const Poison = combat.effect({
  seconds: 5,
  periodSeconds: 1,
  maxStacks: 3,
  add: { health: -3 },
  tags: ["Harm.Poison"],
  cue: Sting,
  lastingCue: Bubbles,
  raises: Hurt,
});
export const Shaken = combat.effect({ seconds: 5, maxStacks: 1, tags: ["State.Hurt"] });
export const Healing = combat.effect({
  seconds: Infinity,
  periodSeconds: 1,
  maxStacks: 1,
  add: { health: 5 },
  while: { none: ["State.Hurt"] },
});
export const Focus = combat.effect({ seconds: Infinity, periodSeconds: 1, maxStacks: 1, add: { mana: 3 } });
const Siphoned = combat.effect({ add: { mana: 5 } });
const Slowed = combat.effect({ seconds: Infinity, multiply: { pace: 0.5 } });
const Dashing = combat.effect({ seconds: 0.25, tags: ["State.Dashing"], immuneTo: "Harm.Wound" });

export const Slash = combat.timeline({ seconds: 0.5, marks: { hit: 0.2, chain: 0.35 } });
export const Backhand = combat.timeline({ seconds: 0.5, marks: { hit: 0.2, chain: 0.35 } });
export const Smash = combat.timeline({ seconds: 0.8, marks: { hit: 0.4, chain: 0.8 } });
export const Draw = combat.timeline({ seconds: 0.7, marks: { hit: 0.4 } });
export const Cast = combat.timeline({ seconds: 0.5, marks: { hit: 0.2 } });
export const Lunge = combat.timeline({ seconds: 0.9, marks: { hit: 0.5 } });
export const Heave = combat.timeline({ seconds: 2, marks: { hit: 1.2 } });

/** What each item does when its holder attacks. */
export const WEAPONS = new Map<Item, Ability>();

export function itemHeldBy(player: { readonly bag?: Iterable<Stack>; readonly handUid?: number }): Item | undefined {
  for (const { uid, item } of player.bag ?? []) if (uid === player.handUid) return item;
  return undefined;
}

/** An ability that every player has while the item is in hand. List it in `combat.define`. */
export function weapon(item: Item, options: AbilityOptions<Combat, undefined>): Ability {
  const ability = combat.ability({
    tags: ["State.Attacking"],
    blockedBy: { any: ["State.Attacking", "State.Casting"] },
    cancelledBy: "State.Dashing",
    allows: (actor) => itemHeldBy(actor.as(Player) ?? {}) === item,
    ...options,
  });
  WEAPONS.set(item, ability);
  return ability;
}

/** The hit check of players and wolves alike. Its level is the combo's step. */
export const Strike = combat.ability({
  *run(strike) {
    const { actor, level } = strike;
    const victims = actor.has("Character.Player") ? { matching: PREY } : { only: [Player] };
    const reach = { shape: "cone", rangeMetres: 2.6, angleRadians: 2.2, flat: true } as const;
    const { hits } = yield* strike.target({ ...reach, ...victims, maxTargets: 4, raises: Struck });
    const magnitude = Math.round(STRIKE_DAMAGE[level - 1] * actor.attribute("might"));
    for (const hit of hits) strike.apply(Wound, hit, { magnitude });
  },
});

export const Combo = weapon(AXE, {
  *run(combo) {
    combo.hold(Slowed);
    for (const [step, timeline] of [Slash, Backhand, Smash].entries()) {
      const swing = combo.play(timeline);
      yield* swing.until("hit");
      combo.cue(Whoosh, { magnitude: step + 1 });
      combo.activate(Strike, { level: step + 1 });
      yield* swing.until("chain");
      if (timeline === Smash || !(yield* combo.input({ seconds: 0.3 }))) return;
    }
  },
});

/** A strike that lands on something alive gives back mana. */
export const Siphon = combat.ability({
  trigger: Struck,
  run: (siphon) => siphon.event.target && siphon.apply(Siphoned),
});

export const Shoot = weapon(BOW, {
  *run(shoot) {
    shoot.hold(Slowed);
    const draw = shoot.play(Draw);
    yield* draw.until("hit");
    const { hits, point } = yield* shoot.target({ shape: "ray", rangeMetres: 60, matching: PREY });
    shoot.cue(Tracer, { point: hits.at(0)?.point ?? point });
    for (const hit of hits) {
      shoot.apply(Wound, hit, { magnitude: ARROW_DAMAGE });
      shoot.apply(Poison, hit);
    }
    yield* draw.until("end");
  },
});

/** Poisons all that stands on a patch of ground. Nothing is paid until the place is confirmed. */
export const Blight = combat.ability({
  cost: { mana: 40 },
  cooldownSeconds: 4,
  commit: "manual",
  tags: ["State.Casting"],
  blockedBy: "State.Attacking",
  *run(blight) {
    const patch = { shape: "sphere", rangeMetres: 25, radiusMetres: BLIGHT_METRES, onGround: true } as const;
    const { hits, point } = yield* blight.target({
      ...patch,
      confirm: "user",
      matching: PREY,
      only: [Wolf, Boss, Creature],
    });
    if (!blight.commit()) return;
    const cast = blight.play(Cast);
    yield* cast.until("hit");
    blight.cue(Spores, { point });
    for (const hit of hits) {
      blight.apply(Wound, hit, { magnitude: 20 });
      blight.apply(Poison, hit);
    }
  },
});

export const Dash = combat.ability({ cooldownSeconds: 1.5, run: (dash) => dash.apply(Dashing) });

export const Bite = combat.ability({
  cooldownSeconds: 1.6,
  tags: ["State.Attacking"],
  *run(bite) {
    const lunge = bite.play(Lunge);
    yield* lunge.until("hit");
    bite.activate(Strike);
    yield* lunge.until("end");
  },
});

export const Stomp = combat.ability({
  cooldownSeconds: 3.5,
  tags: ["State.Attacking"],
  *run(stomp) {
    const heave = stomp.play(Heave);
    yield* heave.until("hit");
    const { hits } = yield* stomp.target({ shape: "sphere", radiusMetres: STOMP_METRES, only: [Player] });
    stomp.cue(Quake);
    for (const hit of hits) stomp.apply(Wound, hit, { magnitude: 35 });
    yield* heave.until("end");
  },
});

/** What the axe or an arrow does to something that has no attributes, such as a tree. */
export function damageOf(ability: Ability, level: number): number {
  return ability === Strike ? STRIKE_DAMAGE[level - 1] : ARROW_DAMAGE;
}

export const fighting = combat.define({
  ...{ Player, Wolf, Boss, Creature },
  ...{ Hurt, Struck, Impact, Sting, Bubbles, Whoosh, Tracer, Spores, Quake },
  ...{ Wound, Poison, Shaken, Healing, Focus, Siphoned, Slowed, Dashing },
  ...{ Slash, Backhand, Smash, Draw, Cast, Lunge, Heave },
  ...{ Strike, Combo, Siphon, Shoot, Blight, Dash, Bite, Stomp },
});
