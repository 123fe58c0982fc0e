// A game with every kind of relevancy and every condition, and a description of it for the model.

import { defineGame, entity, place, t } from "wildwire";

const number = () => t.int({ min: 0, max: 9999 });
const smooth = () => t.float({ min: 0, max: 9999, precision: 1 });

const MAKERS = {
  position: () => t.position(),
  number,
  smooth,
  list: () => t.list(number(), { maxLength: 8 }),
  blob: () => t.bytes({ maxLength: 4000 }),
  ref: () => t.ref(),
};

/** Each field is its kind of value, then its conditions. A number among those is a gate's metres. */
function kind(name, fields, options = {}) {
  const made = Object.entries(fields).map(([field, [value, ...conditions]]) => [
    field,
    conditions.reduce((made, one) => (typeof one === "number" ? made.within(one) : made[one]()), MAKERS[value]()),
  ]);
  return { name, fields, options, definition: entity(Object.fromEntries(made), options) };
}

const position = ["position"];
const health = ["number"];

export const KINDS = {
  Unit: kind(
    "Unit",
    {
      position,
      health,
      speed: ["smooth"],
      friend: ["ref"],
      gold: ["number", "ownerOnly"],
      aim: ["smooth", "ownerOnly"],
      sway: ["smooth", "skipOwner"],
      skin: ["number", "initialOnly"],
      size: ["smooth", "initialOrOwner"],
      stamina: ["smooth", "predictingOnly"],
      pose: ["number", "othersOnly"],
      orders: ["list", "groupOnly"],
      plan: ["number", "serverOnly"],
      secret: ["number", "byRule"],
    },
    { cullDistance: 80 },
  ),
  Weapon: kind("Weapon", { health, etching: ["blob"], ammo: ["number", "ownerOnly"] }, { relevancy: "as-owner" }),
  Chest: kind(
    "Chest",
    { position, health, items: ["list", 40], map: ["blob", 40], wiring: ["smooth", 30, "byRule"] },
    { cullDistance: 120, updatesPerSecond: 5 },
  ),
  Ghost: kind(
    "Ghost",
    { position: ["position", "groupOnly"], health },
    { cullDistance: Infinity, slowerWithDistance: [{ beyond: 60, updatesPerSecond: 4 }] },
  ),
  Rogue: kind("Rogue", { position, health }, { cullDistance: 100 }),
  Mine: kind("Mine", { position, health }, { cullDistance: 50 }),
  Boss: kind("Boss", { position, health, rage: ["smooth", 60] }, { relevancy: "always" }),
  Waypoint: kind("Waypoint", { position, health }, { relevancy: "owner-only" }),
  Quest: kind("Quest", { health, friend: ["ref"] }),
};

/** What a type's rule makes of the default answer, for a pair that the game has marked. */
export const RULES = {
  Rogue: { onlyHides: true, ifMarked: () => false },
  Mine: { onlyHides: false, ifMarked: (byDefault, mark) => (mark === "show" ? true : byDefault && mark !== "hide") },
};

const spot = (i) => ({ x: 35 * (i % 5) - 70, y: 0, z: 45 * (i % 3) - 45 });
const placed = (count, values) => Array.from({ length: count }, (_, i) => ({ position: spot(i), ...values(i) }));

export const game = defineGame({
  entities: Object.fromEntries(Object.values(KINDS).map(({ name, definition }) => [name, definition])),
  level: [
    place(
      KINDS.Unit.definition,
      placed(4, (i) => ({ health: i, skin: 7 + i, size: 3, gold: 5 })),
    ),
    place(
      KINDS.Chest.definition,
      placed(3, (i) => ({ items: [i, 1] })),
    ),
    place(
      KINDS.Mine.definition,
      placed(2, (i) => ({ health: i })),
    ),
  ],
});
