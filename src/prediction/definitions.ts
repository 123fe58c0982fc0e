import type { GameDefinitions } from "../schema/game.ts";
import type { Control } from "./control.ts";
import type { PredictedSpawn } from "./predicted-spawn.ts";

/** The messages of controls and predicted spawns, named after their keys, as an argument for `defineGame`. */
export function predicted(named: Readonly<Record<string, Control | PredictedSpawn>>): GameDefinitions {
  const parts = Object.entries(named).map(([name, definition]) => definition.definitions(name));
  return {
    commands: Object.assign({}, ...parts.map((part) => part.commands)),
    events: Object.assign({}, ...parts.map((part) => part.events)),
  };
}
