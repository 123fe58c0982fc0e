// What every game's page imports.

export { command, connect, defineGame, entity, event, t } from "wildwire";
