import { command, defineGame, entity, t } from "wildwire";

// A board of 40 × 30 metres. Everyone sees all of it.
const position = t.position2d({ min: 0, max: { x: 40, y: 30 }, clamp: true });

export const Player = entity({ position, target: position, score: t.int() }, { cullDistance: Infinity });
export const Coin = entity({ position }, { cullDistance: Infinity });
export const GoTo = command({ target: position });
export const game = defineGame({ entities: { Player, Coin }, commands: { GoTo } });
