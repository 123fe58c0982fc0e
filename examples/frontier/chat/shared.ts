import { command, event, type GameDefinitions, t } from "wildwire";
import { Player } from "../players/shared.ts";

export const MAX_LINE_LENGTH = 140;

const text = t.string({ maxLength: MAX_LINE_LENGTH });

export const Say = command({ text }, { maxPerSecond: 2 });

/** It carries the name, because everyone hears a speaker whom only some see. The game's own news has none. */
export const Said = event({ name: t.optional(t.string()), speaker: t.ref(Player), text });

export const chat: GameDefinitions = { commands: { Say }, events: { Said } };
