import { entity, type GameDefinitions, Priority, t } from "wildwire";
import { combat } from "../combat/rules.ts";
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
    ...combat.fields({ attributes: { health: 30, maxHealth: 30 }, tags: ["Character.Animal"] }),
  },
  {
    cullDistance: VIEW_METRES,
    slowerWithDistance,
    hitShapes: { body: { radius: 0.55, from: { x: 0, y: 0.75, z: -0.4 }, to: { x: 0, y: 0.75, z: 0.3 } } },
  },
);

/** Every compass points to it, from anywhere on the island. */
export const Boss = entity(
  {
    position,
    yaw,
    name: t.string(),
    ...combat.fields({ attributes: { health: 900, maxHealth: 900 }, tags: ["Character.Monster"] }),
  },
  {
    relevancy: "always",
    priority: Priority.character,
    slowerWithDistance,
    hitShapes: { body: { radius: 1.8, from: { x: 0, y: 1, z: 0 }, to: { x: 0, y: 6.4, z: 0 } } },
  },
);

export const creatures: GameDefinitions = { entities: { Creature, Boss } };
