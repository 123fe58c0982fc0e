import { abilitySystem, type VocabularyOf } from "wildwire/abilities";

export const combat = abilitySystem({
  attributes: {
    health: { initial: 100, min: 0, max: "maxHealth", fatal: true },
    maxHealth: { initial: 100, min: 1 },
    mana: { initial: 100, min: 0, max: 100, condition: "ownerOnly" },
    /** Multiplies the damage of a strike. */
    might: { initial: 1, condition: "ownerOnly" },
    /** Multiplies the speed of walking. */
    pace: { initial: 1, min: 0, condition: "ownerOnly" },
  },
  tags: [
    "Character.Player",
    "Character.Monster",
    "Character.Animal",
    "State.Attacking",
    "State.Casting",
    "State.Dashing",
    "State.Hurt",
    "Harm.Wound",
    "Harm.Poison",
  ],
  origin: { x: 0, y: 1.1, z: 0 },
});

export type Combat = VocabularyOf<typeof combat>;
