import { command, entity, type GameDefinitions, place, t } from "wildwire";
import { amount, Stack, uid } from "../items/shared.ts";
import { nearCamp, position, VIEW_METRES, yaw } from "../land/space.ts";
import { KEY_PRESS } from "../players/shared.ts";

export const CHEST_SLOTS = 10;
export const CHEST_SIGHT_METRES = 10;

export const Chest = entity(
  {
    position,
    yaw,
    name: t.string(),
    contents: t.list(Stack, { maxLength: CHEST_SLOTS }).within(CHEST_SIGHT_METRES),
  },
  { cullDistance: VIEW_METRES, persistent: true },
);

export const Take = command({ chest: t.ref(Chest), uid, amount }, KEY_PRESS);
export const Put = command({ chest: t.ref(Chest), uid, amount }, KEY_PRESS);

export const CHESTS = [
  { name: "Supply chest", position: nearCamp(4, -12), yaw: Math.PI },
  { name: "Spare chest", position: nearCamp(-1, -16), yaw: 3.4 },
];

export const chests: GameDefinitions = {
  entities: { Chest },
  commands: { Take, Put },
  // The server fills them: whatever is written here, every client knows.
  level: [place(Chest, CHESTS)],
};
