import { entity, type GameDefinitions, Priority, t } from "wildwire";
import { position, VIEW_METRES, yaw } from "../land/space.ts";
import { SPECIES_NAMES } from "./species.ts";

/** From afar, a step is too small to need every tick. */
const slowerWithDistance = [
  { beyond: 40, updatesPerSecond: 10 },
  { beyond: 90, updatesPerSecond: 4 },
];

export const Creature = entity(
  {
    position,
    yaw: t.angle({ bits: 8 }),
    species: t.enum(SPECIES_NAMES),
    size: t.float({ min: 0.5, max: 1.5, precision: 0.05 }),
  },
  { cullDistance: VIEW_METRES, slowerWithDistance },
);

/** Every compass points to it, from anywhere on the island. */
export const Boss = entity(
  { position, yaw, name: t.string() },
  { relevancy: "always", priority: Priority.character, slowerWithDistance },
);

export const creatures: GameDefinitions = { entities: { Creature, Boss } };
