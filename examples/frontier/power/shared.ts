import { command, entity, type GameDefinitions, place, t } from "wildwire";
import { type Located, metresBetween, nearCamp, position, VIEW_METRES } from "../land/space.ts";
import { KEY_PRESS } from "../players/shared.ts";

export const WIRE_SIGHT_METRES = 25;
const LONGEST_WIRE_METRES = 26;

export const Pole = entity(
  {
    position,
    name: t.string(),
    isGenerator: t.bool(),
    /** Anyone can see its lamp. */
    isPowered: t.bool(),
    /** The poles that it is wired to, each of which lists it too. The rule is that the player holds the wiring tool. */
    get wires() {
      return t.set(t.ref(Pole)).within(WIRE_SIGHT_METRES).byRule();
    },
  },
  { cullDistance: VIEW_METRES, persistent: true },
);

export function canSpan(from: Located, to: Located): boolean {
  return from !== to && metresBetween(from, to) <= LONGEST_WIRE_METRES;
}

/** Says how it should end up, so that two players who do the same thing do not undo each other. */
export const Wire = command({ from: t.ref(Pole), to: t.ref(Pole), isConnected: t.bool() }, KEY_PRESS);

export const power: GameDefinitions = {
  entities: { Pole },
  commands: { Wire },
  level: [
    place(Pole, [
      { name: "Generator", position: nearCamp(17, -12), isGenerator: true },
      { name: "Hill pole", position: nearCamp(7, -25) },
      { name: "Meadow pole", position: nearCamp(-4, -24) },
      { name: "Lake pole", position: nearCamp(-15, -19) },
    ]),
  ],
};
