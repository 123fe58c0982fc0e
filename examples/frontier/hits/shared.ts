import { command, event, type GameDefinitions, t } from "wildwire";
import { position } from "../land/space.ts";
import { KEY_PRESS, Player } from "../players/shared.ts";

export const SWING_SECONDS = 0.4;

/** Swings at the nearest creature or giant. The server decides which that is, and whether it is in reach. */
export const Swing = command({}, KEY_PRESS);

/** It carries its own place, because it is sent further than its source is seen. */
export const Hit = event({ source: t.ref(Player), position, surface: t.enum(["fur", "stone"]) });

export const hits: GameDefinitions = { commands: { Swing }, events: { Hit } };
