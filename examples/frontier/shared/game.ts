import { command, defineGame, entity, t } from "wildwire";
import { SPECIES_NAMES } from "./species.ts";
import { WORLD_REACH_METRES } from "./terrain.ts";

export const SOCKET_PATH = "/play";
export const VIEW_METRES = 150;
export const MAX_NAME_LENGTH = 24;

const position = t.position({
  min: { x: -WORLD_REACH_METRES, y: -50, z: -WORLD_REACH_METRES },
  max: { x: WORLD_REACH_METRES, y: 200, z: WORLD_REACH_METRES },
  clamp: true,
});

// As in three.js, a yaw of 0 faces -Z, and a larger one turns left.

export const Player = entity(
  { position, yaw: t.angle(), name: t.string({ maxLength: MAX_NAME_LENGTH }), hue: t.int({ min: 0, max: 359 }) },
  { cullDistance: VIEW_METRES },
);

export const Creature = entity(
  {
    position,
    yaw: t.angle({ bits: 8 }),
    species: t.enum(SPECIES_NAMES),
    size: t.float({ min: 0.5, max: 1.5, precision: 0.05 }),
  },
  { cullDistance: VIEW_METRES },
);

/** The keys that are held, and where the camera faces. Each replaces the last, so a lost one is not sent again. */
export const Move = command(
  { forward: t.int({ min: -1, max: 1 }), right: t.int({ min: -1, max: 1 }), sprint: t.bool(), yaw: t.angle() },
  { reliable: false, maxPerSecond: 60 },
);

export const game = defineGame({ entities: { Player, Creature }, commands: { Move } });
